#include "model/settings_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/names.h"
#include "util/glob.h"
#include "util/toml.h"
#include "util/version.h"

namespace ccgs::model {
namespace {

constexpr int kSmallestBudget = 2048;
const Strings kRowTables = {"patch", "rewrite", "file", "blank", "withhold"};

Failure bad_value(const Place& place, const std::string& key, const Json& value, const std::string& legal) {
  return Failure({.code = "bad-setting",
                  .place = place,
                  .message = fmt::format("`{}` cannot be {}", key, toml_value(value)),
                  .hint = "use " + legal});
}

Failure unknown_key(const Place& place, const std::string& key, const Strings& known) {
  auto meant = nearest(key, known);
  for (const std::string& candidate : known) {
    meant = !meant && candidate.ends_with("." + key.substr(key.rfind('.') + 1)) ? candidate : meant;
  }
  return Failure({.code = "unknown-setting",
                  .place = place,
                  .message = fmt::format("there is no setting `{}`", key),
                  .hint = did_you_mean(meant, "use " + code_list(known, "or"))});
}

bool is_host_pattern(std::string_view text) {
  text.remove_prefix(text.starts_with("**.") ? 3 : text.starts_with("*.") ? 2 : 0);
  return std::ranges::all_of(split(text, '.'), [](std::string_view label) {
    return !label.empty() && std::ranges::all_of(label, [](char c) { return is_word(c) || c == '-'; });
  });
}

/// What a legal value looks like, if `text` is not one.
std::optional<std::string> unmet_form(const std::string& key, const std::string& text) {
  if ((key == "pack.name" || key == "marketplace.name" || key == "permissions.profile") && plain_name(text) != text) {
    return fmt::format("lower-case letters, digits, `_` and `-`, such as `{}`", plain_name(text));
  }
  if (key == "marketplace.name" && text.starts_with("openai-")) {
    return "a name that does not start with `openai-`, which Codex reserves";
  }
  if (key == "pack.version" && !is_version(text)) {
    return "letters, digits, `.`, `+`, `_` and `-`, such as `1.2.0`";
  }
  const bool names_folders = key == "permissions.writable" || key == "documents.untracked";
  if (names_folders && RelPath().resolve(text).value_or(RelPath()).is_root()) {
    return "folders inside the project, such as `.codex/docs`";
  }
  if (names_folders && text.find_first_of("*?[~") != std::string::npos) {
    return "folders without wildcards, such as `.codex/docs`";
  }
  if (key == "permissions.network_domains" && !is_host_pattern(text)) {
    return "host names without a scheme, a port or a path, such as `example.com` or `*.example.com`";
  }
  return std::nullopt;
}

struct Assign {
  const Setting& setting;
  const Json& value;
  const Place& place;

  [[nodiscard]] Failure refuse(const std::string& legal) const { return bad_value(place, setting.key, value, legal); }
  [[nodiscard]] std::string as_typed() const { return value.is_string() ? value.get<std::string>() : value.dump(); }

  void operator()(std::string* target) const {
    if (!value.is_string() && !(value.is_boolean() && has_item(setting.legal, "true"))) {
      throw refuse(setting.legal.empty() ? "text in quotes" : code_list(setting.legal, "or"));
    }
    const std::string text = as_typed();
    const auto choice = std::ranges::find(setting.legal, to_lower(text), to_lower);
    const bool stays_unset = text.empty() && setting.key == "pack.category";
    if (!setting.legal.empty() && choice == setting.legal.end() && !stays_unset) {
      throw refuse(code_list(setting.legal, "or"));
    }
    if (const auto form = text.empty() ? std::nullopt : unmet_form(setting.key, text)) {
      throw refuse(*form);
    }
    *target = choice == setting.legal.end() ? text : *choice;
  }

  void operator()(Strings* target) const {
    Strings items;
    if (value.is_string()) {
      items = split_list(as_typed(), ",");
    } else if (value.is_array() && std::ranges::all_of(value, [](const Json& item) { return item.is_string(); })) {
      items = value.get<Strings>();
    } else {
      throw refuse(R"(a list of texts, such as ["a", "b"])");
    }
    for (const std::string& item : items) {
      if (const auto form = unmet_form(setting.key, item)) {
        throw bad_value(place, setting.key, item, *form);
      }
      if (has_item({"source.exclude", "source.include", "source.verbatim", "documents.filled", "documents.starters",
                    "documents.seeds", "hooks.json_preflight", "part.skills", "part.agents", "part.engine_agents"},
                   setting.key)) {
        check_glob(item, place);
      }
    }
    *target = std::move(items);
  }

  void operator()(bool* target) const {
    const auto flag = parse_bool(as_typed());
    if (!flag) {
      throw refuse("`true` or `false`");
    }
    *target = *flag;
  }

  void operator()(int* target) const {
    const auto number = parse_int(as_typed());
    if (!number || *number < kSmallestBudget) {
      throw refuse(fmt::format("a whole number from {}", kSmallestBudget));
    }
    *target = *number;
  }
};

void set(Settings& settings, const std::string& typed_key, const Json& value, const Place& place) {
  const std::string key = replace_all(to_lower(typed_key), "-", "_");
  const std::vector<Setting> table = setting_table(settings);
  const auto setting = std::ranges::find(table, key, &Setting::key);
  if (setting == table.end()) {
    Strings known = kRowTables;
    std::ranges::transform(table, std::back_inserter(known), &Setting::key);
    throw unknown_key(place, typed_key, known);
  }
  std::visit(Assign{*setting, value, place}, setting->value);
  settings.origins[key] = place;
}

/// The values of `keys` in one `[[name]]` table. Only the last may be empty.
Strings texts_of(const Json& row, const std::string& name, const Strings& keys, const Place& place) {
  const std::string form = fmt::format("a `[[{}]]` table with the texts {}", name, code_list(keys));
  if (!row.is_object()) {
    throw bad_value(place, name, row, form);
  }
  for (const auto& [key, value] : row.items()) {
    if (!has_item(keys, key)) {
      throw unknown_key(place, key, keys);
    }
  }
  Strings texts;
  for (const std::string& key : keys) {
    if (!row.contains(key) || !row[key].is_string() || (row[key] == "" && key != keys.back())) {
      throw Failure({.code = "bad-setting",
                     .place = place,
                     .message = fmt::format("this `[[{}]]` has no text for `{}`", name, key),
                     .hint = "use " + form});
    }
    texts.push_back(row[key].get<std::string>());
  }
  return texts;
}

RelPath path_in_source(const std::string& path, const std::string& key, const std::string& typed, const Place& place) {
  const auto resolved = RelPath().resolve(path);
  if (!resolved || resolved->is_root()) {
    throw bad_value(place, key, typed, "a relative path that stays inside the source");
  }
  return *resolved;
}

void add_row(Settings& settings, const std::string& name, const Json& row, const Place& place) {
  if (name == "patch") {
    const Strings texts = texts_of(row, name, {"file", "old", "new"}, place);
    settings.patches.push_back({texts[0], texts[1], texts[2], place});
  } else if (name == "rewrite") {
    const Strings texts = texts_of(row, name, {"old", "new"}, place);
    settings.rewrites.push_back({texts[0], texts[1], place});
  } else if (name == "withhold") {
    const Strings texts = texts_of(row, name, {"file", "sign", "unfilled"}, place);
    settings.withholdings.push_back({path_in_source(texts[0], "withhold.file", texts[0], place),
                                     path_in_source(texts[1], "withhold.sign", texts[1], place), texts[2]});
  } else if (name == "blank" && row.contains("keep")) {
    const Strings texts = texts_of(row, name, {"keep", "file"}, place);
    settings.blanks.push_back({.path = path_in_source(texts[1], "blank.file", texts[1], place),
                               .origin = place,
                               .kept_keys = split_list(texts[0], ",")});
  } else if (name == "blank") {
    const Strings texts = texts_of(row, name, {"file", "sha256", "text"}, place);
    const std::size_t mark = std::min(texts[0].find('#'), texts[0].size());
    const RelPath path = path_in_source(texts[0].substr(0, mark), "blank.file", texts[0], place);
    settings.blanks.push_back(
        {path, texts[0].substr(std::min(mark + 1, texts[0].size())), to_lower(texts[1]), texts[2], place});
  } else {
    const Strings texts = texts_of(row, name, {"path", "text"}, place);
    settings.files.push_back({path_in_source(texts[0], "file.path", texts[0], place), texts[1], place});
  }
}

/// In a profile, a row's `versions` names those that it holds for, and `shared` is that of its file.
void add_profile_row(Settings& settings, const std::string& name, Json row, const Json& shared, const Place& place) {
  const Json versions = row.value("versions", shared);
  row.erase("versions");
  if (versions.is_null() || is_among(settings.source_version, versions)) {
    add_row(settings, name, row, place);
    if (name == "patch") {
      settings.patches.back().is_for_any_version = versions.is_null() || contains(versions.dump(), "+");
    }
  }
}

}  // namespace

bool is_among(const std::string& version, const Json& versions) {
  return std::ranges::any_of(versions, [&](const Json& entry) {
    const std::string listed = entry.get<std::string>();
    return listed.ends_with('+') ? std::is_gteq(compare_versions(version, listed.substr(0, listed.size() - 1)))
                                 : version == listed || version.starts_with(listed + ".");
  });
}

void apply_settings_file(Settings& settings, std::string_view toml, const std::string& file, Diagnostics& diagnostics) {
  Json document = Json::object();
  KeyLines lines;
  diagnostics.attempt([&] { document = parse_toml(toml, file, &lines); });
  if (constexpr std::size_t kMaxValues = 5'000; lines.size() > kMaxValues + 1) {  // one line is the file's own
    diagnostics.error({.code = "bad-toml",
                       .place = {file},
                       .message = fmt::format("these settings have more than {} values", kMaxValues),
                       .hint = "shorten them; a glob can stand for many paths"});
    return;
  }
  const bool is_profile = file.starts_with("builtin:");
  const Json versions = is_profile ? document.value("versions", Json()) : Json();
  const bool is_for_source = versions.is_null() || is_among(settings.source_version, versions);
  for (const auto& section : document.items()) {
    const std::string& name = section.key();
    if (is_profile && (name == "detect" || name == "versions" || !(is_for_source || has_item(kRowTables, name)))) {
      continue;
    }
    if (has_item(kRowTables, to_lower(name))) {
      const Json rows = section.value().is_array() ? section.value() : Json::array({section.value()});
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const int line = std::max(lines[fmt::format("{}[{}]", name, i)], lines[name]);
        diagnostics.attempt([&] {
          is_profile ? add_profile_row(settings, name, rows[i], versions, {file, line})
                     : add_row(settings, to_lower(name), rows[i], {file, line});
        });
      }
    } else if (section.value().is_object()) {
      for (const auto& entry : section.value().items()) {
        const std::string key = fmt::format("{}.{}", name, entry.key());
        diagnostics.attempt([&] { set(settings, key, entry.value(), {file, lines[key]}); });
      }
    } else {
      diagnostics.attempt([&] { set(settings, name, section.value(), {file, lines[name]}); });
    }
  }
}

void apply_assignment(Settings& settings, std::string_view assignment, Diagnostics& diagnostics) {
  const Place place{"--set"};
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    diagnostics.error({.code = "usage",
                       .message = fmt::format("`--set {}` has no value", assignment),
                       .hint = "write it as KEY=VALUE, such as `--set pack.version=1.2.0`"});
    return;
  }
  const std::string typed(trim(assignment.substr(equals + 1)));
  diagnostics.attempt([&] {
    // `[beta] Tools` and `[ab]*.md` are text, and `["a"` is a broken list.
    const bool is_toml = typed.starts_with("[\"") || typed.starts_with("['") ||
                         (typed.starts_with('[') && typed.ends_with(']')) ||
                         (typed.starts_with('"') && typed.ends_with('"'));
    const Json value = is_toml ? parse_toml("value = " + typed, place.file)["value"] : Json(typed);
    set(settings, std::string(trim(assignment.substr(0, equals))), value, place);
  });
}

}  // namespace ccgs::model
