// A hooks file's entries. A group's path is `hooks`, its event, its command, and a count from the second group on that
// has the same command. Codex keys its trust in a hook by index, so a group is added last and replaced in place.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "edit/entry_file.h"
#include "edit/json_edit.h"
#include "edit/line_edit.h"
#include "edit/values.h"
#include "util/diagnostic.h"
#include "util/json_fields.h"

namespace ccgs::edit {
namespace {

constexpr std::size_t kEventDepth = 2;
constexpr std::size_t kCommandDepth = 3;

Strings commands_of(const Json& group) {
  Strings commands;
  if (const Json* handlers = value_at(group, {"hooks"})) {
    for (const Json& handler : *handlers) {
      if (const Json* command = value_at(handler, {"command"}); command != nullptr && command->is_string()) {
        commands.push_back(command->get<std::string>());
      }
    }
  }
  return commands.empty() ? Strings{""} : commands;
}

Strings event_of(const Strings& path) { return {path[0], path[1]}; }
int count_of(const Strings& path) { return path.size() > kCommandDepth ? parse_int(path.back()).value_or(1) : 1; }

Strings group_path(const std::string& event, const std::string& command, int count) {
  const Strings path = {"hooks", event, command};
  return count == 1 ? path : child_of(path, std::to_string(count));
}

Json empty_container(const Strings& path) { return path.size() == kEventDepth ? Json::array() : Json::object(); }

class HookEntries final : public EntryFile {
 public:
  explicit HookEntries(const EntriesRequest& request) : request_(request) { change(request.current.value_or("")); }

  [[nodiscard]] std::vector<Entry> entries() const override {
    std::vector<Entry> found;
    if (const Json* events = value_at(root_, {"hooks"})) {
      for (const auto& [event, groups] : events->items()) {
        std::map<std::string, int> counts;
        for (const Json& group : groups) {
          const std::string command = commands_of(group).front();
          found.push_back({group_path(event, command, ++counts[command]), group.dump()});
        }
      }
    }
    return found;
  }

  [[nodiscard]] bool is_entry(const Strings& path) const override { return path.size() >= kCommandDepth; }

  [[nodiscard]] std::optional<Occupant> find(const Strings& path) const override {
    const std::optional<std::size_t> index = index_of(path);
    if (!index) {
      return std::nullopt;
    }
    return Occupant{value_at(root_, event_of(path))->at(*index).dump(), line_of_json_value(text_, place_of(path))};
  }

  [[nodiscard]] bool can_succeed(const Strings& dropped, const Strings& added) const override {
    // Neither may change the count of another group.
    return event_of(dropped) == event_of(added) && count_of(added) == 1 &&
           !index_of(group_path(dropped[1], dropped[2], count_of(dropped) + 1));
  }

  void put(const Strings& place, const Entry& entry) override {
    const Json group = parse_json(entry.value, request_.file);
    if (index_of(place)) {
      change(with_json_replaced(text_, place_of(place), group, request_.file));
      return;
    }
    for (const Strings& container : {Strings(), Strings{place[0]}, event_of(place)}) {
      make_container(container);
    }
    add(event_of(place), "", group);
  }

  void remove(const Strings& path) override { change(without_json_value(text_, place_of(path), request_.file)); }

  /// JSON has no comments to take back.
  void release(const Strings&) override {}

  /// Removes our emptied containers, and adds to `owned` those that hold its entries.
  void settle(std::vector<Entry>& owned) override {
    std::vector<Strings> containers = made_;
    for (const std::vector<Entry>* entries : {&request_.installed, &request_.shared}) {
      for (const Entry& entry : *entries) {
        if (!is_entry(entry.path)) {
          containers.push_back(entry.path);
        }
      }
    }
    // Inner ones first.
    std::sort(containers.rbegin(), containers.rend());
    containers.erase(std::unique(containers.begin(), containers.end()), containers.end());
    for (const Strings& path : containers) {
      const Json* value = value_at(root_, path);
      if (std::ranges::any_of(owned, [&](const Entry& entry) { return is_within(entry.path, path); })) {
        owned.push_back({path, empty_container(path).dump()});
      } else if (value != nullptr && *value == empty_container(path)) {
        change(path.empty() ? text_.substr(0, text_.find('{')) : without_json_value(text_, path, request_.file));
      }
    }
  }

  [[nodiscard]] std::optional<std::string> text() const override {
    const bool is_ours = request_.made_by_us || !request_.current;
    return is_ours && root_.empty() ? std::nullopt : std::optional(text_);
  }

  [[nodiscard]] bool has_our_layout() const override { return clean_text(text_) == json_text(root_); }

  [[nodiscard]] std::string show_key(const Strings& path) const override {
    return fmt::format("{}: {}", dotted(event_of(path)), path[2]);
  }
  [[nodiscard]] std::string show_value(const Json& value) const override { return value.dump(); }

  [[nodiscard]] std::string show_entries(const std::vector<Entry>& shown) const override {
    Json root = Json::object();
    for (const Entry& entry : shown) {
      root[entry.path[0]][entry.path[1]].push_back(parse_json(entry.value, request_.file));
    }
    return json_text(root);
  }

 private:
  void change(std::string text) {
    text_ = std::move(text);
    root_ = trim(without_bom(text_)).empty() ? Json() : parse_json(text_, request_.file);
    is_as_dumped_ = text_ == json_text(root_);
  }

  /// An edit in place parses the whole text three times, and only a text of another layout needs one.
  void add(const Strings& container, const std::string& key, const Json& value) {
    if (!is_as_dumped_) {
      change(with_json_added(text_, container, key, value, request_.file));
      return;
    }
    Json* target = &root_;
    for (const std::string& name : container) {
      target = &target->at(name);
    }
    (target->is_object() ? (*target)[key] : (*target)[target->size()]) = value;
    text_ = json_text(root_);
  }

  [[nodiscard]] std::optional<std::size_t> index_of(const Strings& path) const {
    const Json* groups = value_at(root_, event_of(path));
    int count = count_of(path);
    for (std::size_t i = 0; groups != nullptr && groups->is_array() && i < groups->size(); ++i) {
      if (has_item(commands_of(groups->at(i)), path[2]) && --count == 0) {
        return i;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Strings place_of(const Strings& path) const {
    return child_of(event_of(path), std::to_string(index_of(path).value()));
  }

  void make_container(const Strings& path) {
    const Json empty = empty_container(path);
    const Json* value = value_at(root_, path);
    if (trim(without_bom(text_)).empty()) {
      change(text_ + "{}" + line_end_of(text_));
      made_.push_back(path);
    } else if (value == nullptr) {
      add(parent_of(path), path.back(), empty);
      made_.push_back(path);
    } else if (value->type() != empty.type()) {
      throw Failure({.code = "cannot-merge",
                     .place = {request_.file, line_of_json_value(text_, path)},
                     .message = fmt::format("{} is not an {}, so no hook can be added to it",
                                            path.empty() ? "the file" : "`" + dotted(path) + "`", empty.type_name()),
                     .hint = R"(give the file the form {"hooks": {"EVENT": [GROUP, ...]}})"});
    }
  }

  const EntriesRequest& request_;
  std::string text_;
  Json root_;  // null while the text is blank
  bool is_as_dumped_ = false;
  std::vector<Strings> made_;
};

}  // namespace

std::unique_ptr<EntryFile> open_hook_entries(const EntriesRequest& request) {
  return std::make_unique<HookEntries>(request);
}

}  // namespace ccgs::edit
