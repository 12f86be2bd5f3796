// A hooks file's entries. A group's path is `hooks`, its event, its command, and a count from the second group on that
// has the same command. Codex keys its trust in a hook by index, so a group is added last and replaced in place.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include <string>
#include <string_view>
#include <vector>
#include "edit/entry_file.h"
#include "edit/line_edit.h"
#include "edit/values.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::edit {
namespace {

// Changes one value of a user's JSON, in the style around it, and keeps every other byte. A path names an array's item
// by its index, and must exist. Each edit is checked by parsing its result, and throws a `Failure` (bad-json,
// not-utf8, cannot-merge) that names `file`.

constexpr std::string_view kBlanks = " \t\r\n";

/// Where a value stands in valid JSON.
struct Node {
  std::string key;
  std::size_t begin = 0;  // of its key, if it has one
  std::size_t value_begin = 0;
  std::size_t end = 0;
  std::vector<Node> children;
};

Node scan(std::string_view text, std::size_t at) {
  at = text.find_first_not_of(kBlanks, at);
  Node node = {.begin = at, .value_begin = at};
  const char first = text[at];
  if (first == '"') {
    for (++at; text[at] != '"'; at += text[at] == '\\' ? 2 : 1) {
    }
  } else if (first == '{' || first == '[') {
    for (at = text.find_first_not_of(kBlanks, at + 1); text[at] != '}' && text[at] != ']';
         at = text.find_first_not_of(" \t\r\n,", node.children.back().end)) {
      Node child = scan(text, at);
      std::string key = std::to_string(node.children.size());
      if (first == '{') {
        key = parse_json(text.substr(at, child.end - at), "").get<std::string>();
        child = scan(text, text.find(':', child.end) + 1);
      }
      child.key = std::move(key);
      child.begin = at;
      node.children.push_back(std::move(child));
    }
  } else {
    at = std::min(text.find_first_of(" \t\r\n,]}", at), text.size()) - 1;
  }
  node.end = at + 1;
  return node;
}

Json& child_value(Json& container, const std::string& key) {
  return container.is_array() ? container.at(std::stoul(key)) : container.at(key);
}

/// A text, and the value that it must have after an edit.
class Document {
 public:
  Document(std::string_view text, const std::string& file)
      : text_(text), file_(file), expected_(parse_json(text, file)), root_(scan(text, text_start(text))) {}

  [[nodiscard]] int line_of(const Strings& path) const { return line_at(text_, node_at(path).begin); }

  std::string add(const Strings& container, const std::string& key, const Json& value) {
    Json& target = expected_at(container);
    const std::string label = target.is_object() ? Json(key).dump() + ": " : "";
    (target.is_object() ? target[key] : target[target.size()]) = value;
    const Node& node = node_at(container);
    if (!node.children.empty()) {
      const Node& last = node.children.back();
      const std::string_view lead = blanks_before(last.begin);
      const std::string item = label + render(value, last);
      return splice(last.end, last.end,
                    contains(lead, "\n") ? "," + new_line(last.begin) + item : fmt::format(",{}{}", lead, item));
    }
    const std::size_t inside = node.value_begin + 1;
    if (!root_.children.empty() && !starts_line(root_.children.front())) {
      return splice(inside, inside, label + value.dump());
    }
    const std::string outer = new_line(node.value_begin);
    const std::string inner = outer + indent_step();
    return splice(inside, inside, inner + label + indented(value, inner) + outer);
  }

  std::string replace(const Strings& path, const Json& value) {
    expected_at(path) = value;
    const Node& node = node_at(path);
    return splice(node.value_begin, node.end, render(value, node));
  }

  std::string remove(const Strings& path) {
    Json& container = expected_at(parent_of(path));
    if (container.is_array()) {
      container.erase(std::stoul(path.back()));
    } else {
      container.erase(path.back());
    }
    const Node& parent = node_at(parent_of(path));
    const Node& node = node_at(path);
    const auto index = static_cast<std::size_t>(&node - parent.children.data());
    if (index > 0) {
      return splice(parent.children[index - 1].end, node.end, "");
    }
    if (parent.children.size() > 1) {
      return splice(node.begin, parent.children[1].begin, "");
    }
    std::size_t end = node.end;
    if (starts_line(node) && next_line(text_, end) < parent.end) {
      end = std::min(next_line(text_, end) + indent_at(parent.value_begin).size(), parent.end - 1);
    }
    return splice(parent.value_begin + 1, end, "");
  }

 private:
  [[nodiscard]] Failure cannot_edit(std::size_t offset) const {
    return Failure({.code = "cannot-merge",
                    .place = {file_, line_at(text_, offset)},
                    .message = "this value cannot be changed without changing others",
                    .hint = "see that no object has the same key twice"});
  }

  [[nodiscard]] const Node& node_at(const Strings& path) const {
    const Node* node = &root_;
    for (const std::string& key : path) {
      // Of a repeated key, the parser keeps the last.
      const auto child = std::find_if(node->children.rbegin(), node->children.rend(),
                                      [&](const Node& candidate) { return candidate.key == key; });
      if (child == node->children.rend()) {
        throw cannot_edit(node->begin);
      }
      node = &*child;
    }
    return *node;
  }

  Json& expected_at(const Strings& path) {
    Json* value = &expected_;
    for (const std::string& key : path) {
      value = &child_value(*value, key);
    }
    return *value;
  }

  [[nodiscard]] std::string_view blanks_before(std::size_t offset) const {
    const std::string_view before = text_.substr(0, offset);
    return before.substr(trim_end(before).size());
  }

  [[nodiscard]] bool starts_line(const Node& node) const { return contains(blanks_before(node.begin), "\n"); }

  [[nodiscard]] std::string indent_at(std::size_t offset) const {
    const std::string_view line = start_of_line(text_, offset);
    return std::string(line.substr(0, line.find_first_not_of(" \t")));
  }

  [[nodiscard]] std::string new_line(std::size_t offset) const { return line_end_of(text_) + indent_at(offset); }

  [[nodiscard]] std::string indent_step() const {
    const std::string step = root_.children.empty() ? "" : indent_at(root_.children.front().begin);
    return step.empty() ? "  " : step;
  }

  [[nodiscard]] std::string indented(const Json& value, const std::string& line_start) const {
    return replace_all(replace_all(value.dump(1, '\t'), "\t", indent_step()), "\n", line_start);
  }

  [[nodiscard]] std::string render(const Json& value, const Node& like) const {
    return starts_line(like) ? indented(value, new_line(like.begin)) : value.dump();
  }

  [[nodiscard]] std::string splice(std::size_t begin, std::size_t end, const std::string& replacement) const {
    std::string edited = std::string(text_).replace(begin, end - begin, replacement);
    Json actual;
    if (!Diagnostics().attempt([&] { actual = parse_json(edited, file_); }) || !same_value(actual, expected_)) {
      throw cannot_edit(begin);
    }
    return edited;
  }

  std::string_view text_;
  std::string file_;
  Json expected_;
  Node root_;
};

/// Adds `value` at the end of an array, or of an object as `key`.
std::string with_json_added(std::string_view text, const Strings& container, const std::string& key, const Json& value,
                            const std::string& file) {
  return Document(text, file).add(container, key, value);
}

std::string with_json_replaced(std::string_view text, const Strings& path, const Json& value, const std::string& file) {
  return Document(text, file).replace(path, value);
}

/// Undoes `with_json_added` to the byte.
std::string without_json_value(std::string_view text, const Strings& path, const std::string& file) {
  return Document(text, file).remove(path);
}

/// `text` must be valid JSON.
int line_of_json_value(std::string_view text, const Strings& path) { return Document(text, "").line_of(path); }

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
