// A configuration's entries: each server and permission profile as a whole, and every other key by itself.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "edit/entry_file.h"
#include "edit/line_edit.h"
#include "edit/toml_edit.h"
#include "edit/values.h"
#include "util/json.h"
#include "util/toml.h"

namespace ccgs::edit {
namespace {

constexpr std::string_view kConfigNotice =
    "# Made by ccgs-pack. Add your own settings: an update or an uninstall keeps them.";
constexpr const char* kCodexDefaultProfile = ":workspace";

void collect(const Json& table, const Strings& path, std::vector<Entry>& entries) {
  const bool holds_units = path == Strings{"mcp_servers"} || path == Strings{"permissions"};
  for (const auto& [key, value] : table.items()) {
    if (value.is_object() && !holds_units) {
      collect(value, child_of(path, key), entries);
    } else {
      entries.push_back({child_of(path, key), value.dump()});
    }
  }
}

struct ConfigValue {
  Strings path;
  Json value;
};

/// What `after` needs back from `before`, so that Codex starts and the profiles that remain open no more network.
std::vector<ConfigValue> settings_still_needed(const Json& before, const Json& after) {
  const Json profiles = field(after, {"permissions"});
  std::set<std::string> named = {text_field(after, {"default_permissions"})};
  bool has_network = false;
  for (const Json& profile : profiles) {
    named.insert(text_field(profile, {"extends"}));
    has_network |= field(profile, {"network", "enabled"}) == true;
  }
  std::vector<ConfigValue> needed;
  const auto is_gone = [&](const Strings& path) {
    return value_at(before, path) != nullptr && value_at(after, path) == nullptr;
  };
  for (const std::string& name : named) {
    if (is_gone({"permissions", name})) {
      needed.push_back({{"permissions", name, "extends"}, kCodexDefaultProfile});
    }
  }
  if (!profiles.empty() && is_gone({"default_permissions"})) {
    const std::string selected = text_field(before, {"default_permissions"});
    needed.push_back({{"default_permissions"}, profiles.contains(selected) ? selected : kCodexDefaultProfile});
  }
  // Without the proxy, Codex ignores a list of hosts and allows every one.
  if (const Strings proxy = {"features", "network_proxy"}; has_network && is_gone(proxy)) {
    needed.push_back({proxy, field(before, proxy)});
  }
  return needed;
}

class TomlEntries final : public EntryFile {
 public:
  explicit TomlEntries(const EntriesRequest& request)
      : request_(request), text_(request.current.value_or(std::string(kConfigNotice) + "\n")), table_(parse()) {}

  [[nodiscard]] std::vector<Entry> entries() const override {
    std::vector<Entry> found;
    collect(table_, {}, found);
    return found;
  }

  [[nodiscard]] bool is_entry(const Strings& path) const override { return !path.empty(); }

  /// A value that stands where the entry needs a table is in its place too.
  [[nodiscard]] std::optional<Occupant> find(const Strings& path) const override {
    for (Strings place = path; !place.empty(); place.pop_back()) {
      if (const Json* value = value_at(table_, place); value != nullptr && (place == path || !value->is_object())) {
        // Wrapped, so that it cannot pass for the entry's own value.
        const Json shown = place == path ? *value : Json::object({{dotted(place), *value}});
        return Occupant{shown.dump(), line_of_toml_key(text_, place)};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] bool can_succeed(const Strings&, const Strings&) const override { return false; }

  void put(const Strings& place, const Entry& entry) override {
    change(with_toml_key(text_, place, parse_json(entry.value, request_.file), request_.file));
  }
  void remove(const Strings& path) override { change(without_toml_key(text_, path, request_.file)); }
  void release(const Strings& path) override { change(without_toml_marks(text_, path, request_.file)); }

  /// Our headers carry a mark, so they need no record. The permission profiles that remain must still work.
  void finish_edit(std::vector<Entry>&) override {
    const Strings selection = {"default_permissions"};
    const Json before = parse_toml(request_.current.value_or(""), request_.file);
    const Strings selected = {"permissions", text_field(table_, selection)};
    if (value_at(before, selected) != nullptr && value_at(table_, selected) == nullptr && is_marked(selection)) {
      remove(selection);
    }
    const auto others = std::ranges::find_if(request_.shared, is_profile, &EntryCounts::value_type::first);
    for (const ConfigValue& setting : settings_still_needed(before, table_)) {
      if (setting.path == selection && others != request_.shared.end() && setting.value != field(before, selection)) {
        // Another pack's profile takes over. The line keeps our mark, and so goes with that profile.
        change(with_toml_key(text_, selection, others->first.back(), request_.file));
      } else {
        change(with_toml_key(text_, setting.path, setting.value, request_.file));
        release(setting.path);
      }
    }
  }

  [[nodiscard]] std::optional<std::string> text() const override {
    const bool is_ours = request_.made_by_us || !request_.current;
    const auto is_filler = [](std::string_view line) {
      return trim(line).empty() || line == kConfigNotice || (line.starts_with('[') && !contains(line, "#"));
    };
    if (is_ours && entries().empty() && std::ranges::all_of(split_lines(without_bom(text_)), is_filler)) {
      return std::nullopt;
    }
    std::string text = text_;
    if (const std::size_t start = text_start(text); !request_.installed.empty() && request_.wanted.empty() &&
                                                    request_.shared.empty() &&
                                                    trim(rest_of_line(text, start)) == kConfigNotice) {
      const std::size_t second = next_line(text, start);
      erase_lines(text, start, trim(rest_of_line(text, second)).empty() ? next_line(text, second) : second);
    }
    return text;
  }

  [[nodiscard]] bool has_our_layout() const override { return true; }

  [[nodiscard]] std::string show_key(const Strings& path) const override { return dotted(path); }
  [[nodiscard]] std::string show_value(const Json& value) const override { return toml_value(value); }

  [[nodiscard]] std::string show_entries(const std::vector<Entry>& shown) const override {
    Json table = Json::object();
    for (const Entry& entry : shown) {
      Json* value = &table;
      for (const std::string& key : entry.path) {
        value = &(*value)[key];
      }
      *value = parse_json(entry.value, request_.file);
    }
    return toml_text(table);
  }

 private:
  [[nodiscard]] Json parse() const { return parse_toml(text_, request_.file); }

  [[nodiscard]] bool is_marked(const Strings& path) const {
    return without_toml_marks(text_, path, request_.file) != text_;
  }

  void change(std::string text) {
    text_ = std::move(text);
    table_ = parse();
  }

  const EntriesRequest& request_;
  std::string text_;
  Json table_;
};

}  // namespace

std::unique_ptr<EntryFile> open_toml_entries(const EntriesRequest& request) {
  return std::make_unique<TomlEntries>(request);
}

}  // namespace ccgs::edit
