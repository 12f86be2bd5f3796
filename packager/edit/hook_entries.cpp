// A hooks file's entries. A group's path is `hooks`, its event, its command, and a count from the second group on that
// has the same command. Codex keys its trust in a hook by index, so a group is added last and replaced in place.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "edit/entry_file.h"
#include "edit/line_edit.h"
#include "edit/values.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::edit {

/// A JSON value with every byte around it, so that it prints as it was read.
struct TextNode {
  std::string key;    // in an object
  std::string lead;   // the blanks before it
  std::string label;  // its key as written, up to the value
  std::string token;  // a plain value, or an opening bracket
  std::vector<TextNode> children;
  std::string closing;  // the blanks after its last child, and the bracket
  std::string trail;    // the blanks before a comma that follows it
  std::string indent;   // of the line that holds `token`
  int line = 0;

  [[nodiscard]] bool starts_line() const { return contains(lead, "\n"); }
  [[nodiscard]] std::string lead_indent() const { return std::string(start_of_line(lead, lead.size())); }

  void print(std::string& text) const {
    text.append(lead).append(label).append(token);
    for (const TextNode& child : children) {
      child.print(text);
      if (&child != &children.back()) {
        text.append(child.trail).append(",");
      }
    }
    text += closing;
  }
};

/// Reads valid JSON into nodes.
struct NodeReader {
  std::string_view rest;
  std::string indent;
  int line = 1;

  std::string take(std::size_t size) {
    std::string taken(rest.substr(0, size));
    rest.remove_prefix(taken.size());
    return taken;
  }

  std::string take_blanks() {
    std::string blanks = take(rest.find_first_not_of(" \t\r\n"));
    if (contains(blanks, "\n")) {
      indent = start_of_line(blanks, blanks.size());
      line += line_at(blanks, blanks.size()) - 1;
    }
    return blanks;
  }

  std::string take_token() {
    if (rest.front() != '"') {
      return take(rest.front() == '{' || rest.front() == '[' ? 1 : rest.find_first_of(" \t\r\n,]}"));
    }
    return take(json_string_end(rest, 0) + 1);
  }

  TextNode take_node(std::string lead, bool has_key) {
    TextNode node = {.lead = std::move(lead), .line = line};
    if (has_key) {
      node.label = take_token();
      node.key = parse_json(node.label, "").get<std::string>();
      node.label += take_blanks();
      node.label += take(1);
      node.label += take_blanks();
    }
    node.indent = indent;
    node.token = take_token();
    if (node.token == "{" || node.token == "[") {
      std::string blanks = take_blanks();
      while (rest.front() != '}' && rest.front() != ']') {
        if (!node.children.empty()) {
          node.children.back().trail = blanks;
          take(1);
          blanks = take_blanks();
        }
        node.children.push_back(take_node(blanks, node.token == "{"));
        blanks = take_blanks();
      }
      node.closing = blanks + take(1);
    }
    return node;
  }
};

/// Changes values of a user's JSON, in the style around them, and keeps every other byte. A path names an array's item
/// by its index, and must exist. It throws a `Failure` (bad-json, not-utf8, cannot-merge) that names `file`.
class JsonDocument {
 public:
  JsonDocument(std::string_view text, std::string file)
      : file_(std::move(file)), line_end_(line_end_of(text)), before_(text.substr(0, text_start(text))) {
    NodeReader reader = {.rest = without_bom(text)};
    before_ += reader.take_blanks();
    if (!trim(reader.rest).empty()) {
      value_ = parse_json(text, file_);
      root_ = reader.take_node("", false);
    }
    after_ = reader.rest;
  }

  /// The value is null while the text is blank.
  [[nodiscard]] const Json& value() const { return value_; }
  [[nodiscard]] bool is_blank() const { return root_.token.empty(); }
  [[nodiscard]] int line_of(const Strings& path) const { return node_at(root_, path).line; }

  [[nodiscard]] const std::string& text() const {
    if (!text_) {
      root_.print(text_.emplace(before_));
      *text_ += after_;
    }
    return *text_;
  }

  /// Adds `value` at the end of an array, or of an object as `key`.
  void add(const Strings& container, const std::string& key, const Json& value) {
    Json& target = value_to_edit(container);
    (target.is_object() ? target[key] : target[target.size()]) = value;
    TextNode& parent = node_at(root_, container);
    TextNode place = {.key = key, .label = target.is_object() ? Json(key).dump() + ": " : "", .indent = parent.indent};
    if (!parent.children.empty()) {
      TextNode& last = parent.children.back();
      last.trail.clear();
      place.lead = last.starts_line() ? line_end_ + last.lead_indent() : last.lead;
    } else if (root_.children.empty() || root_.children.front().starts_line()) {
      place.lead = line_end_ + parent.indent + indent_step();
      parent.closing.insert(0, line_end_ + parent.indent);
    }
    parent.children.push_back(written_at(place, value));
  }

  void replace(const Strings& path, const Json& value) {
    value_to_edit(path) = value;
    TextNode& node = node_at(root_, path);
    node = written_at(node, value);
  }

  /// Undoes `add` to the byte.
  void remove(const Strings& path) {
    TextNode& parent = node_at(root_, parent_of(path));
    const auto node = parent.children.begin() + (&node_at(root_, path) - parent.children.data());
    if (Json& container = value_to_edit(parent_of(path)); container.is_array()) {
      container.erase(std::stoul(path.back()));
    } else if (std::ranges::count(parent.children, path.back(), &TextNode::key) > 1) {
      throw Failure({.code = "cannot-merge",
                     .place = {file_, node->line},
                     .message = "this value cannot be changed without changing others",
                     .hint = "see that no object has the same key twice"});
    } else {
      container.erase(path.back());
    }
    if (node != parent.children.begin()) {
      std::prev(node)->trail = node->trail;
    } else if (parent.children.size() > 1) {
      std::next(node)->lead = node->lead;
    } else if (node->starts_line() && contains(parent.closing, "\n")) {
      parent.closing.erase(0, std::min(next_line(parent.closing, 0) + parent.indent.size(), parent.closing.size() - 1));
    }
    parent.children.erase(node);
  }

  /// Puts an empty object into a blank text.
  void add_root() { *this = JsonDocument(text() + "{}" + line_end_, file_); }
  void remove_root() { *this = JsonDocument(before_, file_); }

 private:
  template <typename MaybeConstNode>
  static MaybeConstNode& node_at(MaybeConstNode& root, const Strings& path) {
    MaybeConstNode* node = &root;
    for (const std::string& key : path) {
      auto& children = node->children;
      // Of a repeated key, the parser keeps the last.
      node = node->token == "[" ? &children.at(std::stoul(key))
                                : &*std::ranges::find(children.rbegin(), children.rend(), key, &TextNode::key);
    }
    return *node;
  }

  Json& value_to_edit(const Strings& path) {
    text_.reset();
    Json* value = &value_;
    for (const std::string& key : path) {
      value = value->is_array() ? &value->at(std::stoul(key)) : &value->at(key);
    }
    return *value;
  }

  [[nodiscard]] std::string indent_step() const {
    const bool is_indented = !root_.children.empty() && root_.children.front().starts_line();
    const std::string step = is_indented ? root_.children.front().lead_indent() : "";
    return step.empty() ? "  " : step;
  }

  /// A node for `value` with the surroundings of `place`. It is indented if it starts a line, and else compact.
  [[nodiscard]] TextNode written_at(const TextNode& place, const Json& value) const {
    const std::string indent = place.starts_line() ? place.lead_indent() : place.indent;
    const std::string text = place.starts_line() ? replace_all(replace_all(value.dump(1, '\t'), "\t", indent_step()),
                                                               "\n", line_end_ + indent)
                                                 : value.dump();
    TextNode node = NodeReader{text, indent, place.line}.take_node(place.lead, false);
    node.key = place.key;
    node.label = place.label;
    node.trail = place.trail;
    return node;
  }

  std::string file_;
  std::string line_end_;
  std::string before_;
  TextNode root_;
  std::string after_;
  Json value_;
  mutable std::optional<std::string> text_;  // absent after an edit, until it is asked for
};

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

}  // namespace

/// Finds one event's groups by command. A group keeps its serial number when others are removed.
class GroupIndex {
 public:
  void add(const Json& group) {
    serials_.push_back(next_serial_++);
    list(serials_.size() - 1, group);
  }

  void replace(std::size_t index, const Json& old_group, const Json& group) {
    unlist(index, old_group);
    list(index, group);
  }

  void remove(std::size_t index, const Json& group) {
    unlist(index, group);
    serials_.erase(serials_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  /// The index of the `count`th group that has `command`.
  [[nodiscard]] std::optional<std::size_t> find(const std::string& command, int count) const {
    const auto found = by_command_.find(command);
    if (found == by_command_.end() || count < 1 || count > std::ssize(found->second)) {
      return std::nullopt;
    }
    return std::ranges::lower_bound(serials_, *std::next(found->second.begin(), count - 1)) - serials_.begin();
  }

 private:
  void list(std::size_t index, const Json& group) {
    for (const std::string& command : commands_of(group)) {
      by_command_[command].insert(serials_[index]);
    }
  }

  void unlist(std::size_t index, const Json& group) {
    for (const std::string& command : commands_of(group)) {
      by_command_[command].erase(serials_[index]);
    }
  }

  std::vector<int> serials_;  // by index, so they rise
  std::map<std::string, std::set<int>> by_command_;
  int next_serial_ = 0;
};

struct ParsedHooks {
  ParsedHooks(std::string_view text, const std::string& file) : document(text, file) {
    if (const Json* events = value_at(document.value(), {"hooks"}); events != nullptr && events->is_object()) {
      for (const auto& [event, groups] : events->items()) {
        for (std::size_t i = 0; groups.is_array() && i < groups.size(); ++i) {
          indexes[event].add(groups[i]);
        }
      }
    }
  }

  JsonDocument document;
  std::map<std::string, GroupIndex> indexes;  // by event
};

namespace {

class HookEntries final : public EntryFile {
 public:
  HookEntries(const EntriesRequest& request, std::shared_ptr<ParsedHooks> parsed)
      : request_(request), parsed_(std::move(parsed)) {}

  [[nodiscard]] std::vector<Entry> entries() const override {
    std::vector<Entry> found;
    if (const Json* events = value_at(root(), {"hooks"})) {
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
    if (!index_of(path)) {
      return std::nullopt;
    }
    return Occupant{group_at(path).dump(), parsed_->document.line_of(place_of(path))};
  }

  [[nodiscard]] bool can_succeed(const Strings& dropped, const Strings& added) const override {
    // Neither may change the count of another group.
    return event_of(dropped) == event_of(added) && count_of(added) == 1 &&
           !index_of(group_path(dropped[1], dropped[2], count_of(dropped) + 1));
  }

  void put(const Strings& place, const Entry& entry) override {
    const Json group = parse_json(entry.value, request_.file);
    if (const auto index = index_of(place)) {
      const Strings json_path = place_of(place);
      parsed_->indexes[place[1]].replace(*index, group_at(place), group);
      parsed_->document.replace(json_path, group);
      return;
    }
    for (const Strings& container : {Strings(), Strings{place[0]}, event_of(place)}) {
      make_container(container);
    }
    parsed_->document.add(event_of(place), "", group);
    parsed_->indexes[place[1]].add(group);
  }

  void remove(const Strings& path) override {
    const Strings json_path = place_of(path);
    parsed_->indexes[path[1]].remove(index_of(path).value(), group_at(path));
    parsed_->document.remove(json_path);
  }

  /// JSON has no comments to take back.
  void release(const Strings&) override {}

  /// Removes our emptied containers, and adds to `owned` those that hold its entries.
  void finish_edit(std::vector<Entry>& owned) override {
    std::vector<Strings> containers = made_;
    for (const Entry& entry : request_.installed) {
      if (!is_entry(entry.path)) {
        containers.push_back(entry.path);
      }
    }
    for (const auto& [path, values] : request_.shared) {
      if (!is_entry(path)) {
        containers.push_back(path);
      }
    }
    // The inner containers go first.
    std::sort(containers.rbegin(), containers.rend());
    containers.erase(std::unique(containers.begin(), containers.end()), containers.end());
    for (const Strings& path : containers) {
      const Json* value = value_at(root(), path);
      if (std::ranges::any_of(owned, [&](const Entry& entry) { return is_within(entry.path, path); })) {
        owned.push_back({path, empty_container(path).dump()});
      } else if (value != nullptr && *value == empty_container(path)) {
        path.empty() ? parsed_->document.remove_root() : parsed_->document.remove(path);
      }
    }
  }

  [[nodiscard]] std::optional<std::string> text() const override {
    const bool is_ours = request_.made_by_us || !request_.current;
    return is_ours && root().empty() ? std::nullopt : std::optional(parsed_->document.text());
  }

  [[nodiscard]] bool has_our_layout() const override {
    return clean_text(parsed_->document.text()) == json_text(root());
  }

  [[nodiscard]] std::string show_key(const Strings& path) const override {
    return fmt::format("{}: {}", dotted(event_of(path)), path[2]);
  }
  [[nodiscard]] std::string show_value(const Json& value) const override { return value.dump(); }

  [[nodiscard]] std::string show_entries(const std::vector<Entry>& shown) const override {
    Json file = Json::object();
    for (const Entry& entry : shown) {
      file[entry.path[0]][entry.path[1]].push_back(parse_json(entry.value, request_.file));
    }
    return json_text(file);
  }

 private:
  [[nodiscard]] const Json& root() const { return parsed_->document.value(); }

  [[nodiscard]] std::optional<std::size_t> index_of(const Strings& path) const {
    const auto event = parsed_->indexes.find(path[1]);
    return event == parsed_->indexes.end() ? std::nullopt : event->second.find(path[2], count_of(path));
  }

  [[nodiscard]] const Json& group_at(const Strings& path) const {
    return value_at(root(), event_of(path))->at(index_of(path).value());
  }

  [[nodiscard]] Strings place_of(const Strings& path) const {
    return child_of(event_of(path), std::to_string(index_of(path).value()));
  }

  void make_container(const Strings& path) {
    const Json empty = empty_container(path);
    const Json* value = value_at(root(), path);
    if (parsed_->document.is_blank()) {
      parsed_->document.add_root();
      made_.push_back(path);
    } else if (value == nullptr) {
      parsed_->document.add(parent_of(path), path.back(), empty);
      made_.push_back(path);
    } else if (value->type() != empty.type()) {
      throw Failure({.code = "cannot-merge",
                     .place = {request_.file, parsed_->document.line_of(path)},
                     .message = fmt::format("{} is not an {}, so no hook can be added to it",
                                            path.empty() ? "the file" : "`" + dotted(path) + "`", empty.type_name()),
                     .hint = R"(give the file the form {"hooks": {"EVENT": [GROUP, ...]}})"});
    }
  }

  const EntriesRequest& request_;
  std::shared_ptr<ParsedHooks> parsed_;
  std::vector<Strings> made_;
};

}  // namespace

std::unique_ptr<EntryFile> open_hook_entries(const EntriesRequest& request, std::shared_ptr<ParsedHooks>& last) {
  const std::string_view text = request.current ? *request.current : std::string_view();
  if (!last || last->document.text() != text) {
    last = std::make_shared<ParsedHooks>(text, request.file);
  }
  return std::make_unique<HookEntries>(request, last);
}

}  // namespace ccgs::edit
