#include "codex/codex_config.h"

#include "codex/codex_home.h"
#include "edit/toml_edit.h"
#include "edit/values.h"
#include "util/diagnostic.h"
#include "util/toml.h"

namespace ccgs::codex {
namespace {

/// The fewest keys that turn `from` into `to`.
CodexConfig::Values differences(const Json& from, const Json& to) {
  CodexConfig::Values values;
  std::vector<Strings> pending = {{}};
  for (std::size_t next = 0; next < pending.size(); ++next) {
    const Strings key = pending[next];
    const Json before = field(from, key);
    const Json after = field(to, key);
    if (edit::same_value(before, after)) {
      continue;
    }
    // A section such as `plugins` is never written as one value, so that each table keeps a header of its own.
    const bool is_section = key.size() == 1 && (before.is_null() || after.is_null());
    Json names = before.is_object() ? before : Json::object();
    names.update(after.is_object() ? after : Json::object());
    if (names.empty() || !(is_section || after.is_object())) {
      values.emplace_back(key, after);
      continue;
    }
    for (const auto& item : names.items()) {
      pending.push_back(edit::child_of(key, item.key()));
    }
  }
  return values;
}

/// Whether an emptied section keeps its header depends on who emptied it.
Json without_empty_sections(Json table) {
  for (const char* section : {"marketplaces", "plugins"}) {
    if (table.contains(section) && table[section].empty()) {
      table.erase(section);
    }
  }
  return table;
}

}  // namespace

CodexConfig::CodexConfig() : path_(user_config_file()) {
  if (const os::Status status = os::target_status(path_); status.kind != os::Kind::missing) {
    original_ = os::read_file(path_).bytes();
    permissions_ = status.permissions;
  }
  table_ = parse_toml(original_.value_or(""), path_.string());
}

Json CodexConfig::value(const Strings& key) const { return field(table_, key); }

std::optional<bool> CodexConfig::is_enabled(const std::string& id) const {
  return value({"plugins", id}).is_object() ? std::optional(value({"plugins", id, "enabled"}) != false) : std::nullopt;
}

Strings CodexConfig::enabled_ids(const std::string& pack) const {
  Strings ids;
  const Json plugins = value({"plugins"});
  for (const auto& item : plugins.items()) {
    if (item.key().starts_with(pack + "@") && is_enabled(item.key()) == true) {
      ids.push_back(item.key());
    }
  }
  return ids;
}

std::string CodexConfig::with_values(std::string text, const Values& values) const {
  const std::string file = path_.string();
  for (const auto& [key, wanted] : values) {
    if (!edit::same_value(field(parse_toml(text, file), key), wanted)) {
      text = wanted.is_null() ? edit::without_toml_key(text, key, file) : edit::with_toml_key(text, key, wanted, file);
    }
  }
  return text;
}

std::string CodexConfig::in_original_bytes(const std::string& text) const {
  const Json wanted = without_empty_sections(parse_toml(text, path_.string()));
  std::string result = text;
  // Where our editor cannot say the same, Codex's own text stands.
  succeeds([&] {
    std::string edited = with_values(original_.value_or(""), differences(without_empty_sections(table_), wanted));
    if (edit::same_value(without_empty_sections(parse_toml(edited, path_.string())), wanted)) {
      result = std::move(edited);
    }
  });
  return result;
}

void CodexConfig::write_values(const Values& values, bool drop_if_empty) const {
  const os::Path file = os::real_path(path_);
  const std::string present = os::read_if_present(file).value_or(File()).bytes();
  const std::string text = in_original_bytes(with_values(present, values));
  const os::Status status = os::status(file);
  const unsigned permissions = permissions_.value_or(status.kind == os::Kind::file ? status.permissions : 0600U);
  if (text.empty() && (drop_if_empty || status.kind == os::Kind::missing)) {
    os::remove_file(file);
  } else if (text != present || permissions != status.permissions) {
    const os::Path draft = file.string() + ".ccgs-pack.tmp";
    os::remove_file(draft);
    os::create_file(draft, File(text), {.permissions = permissions, .durable = true});
    os::rename(draft, file);
  }
}

}  // namespace ccgs::codex
