#include "edit/json_edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <vector>

#include "edit/line_edit.h"
#include "edit/values.h"
#include "util/diagnostic.h"

namespace ccgs::edit {
namespace {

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

}  // namespace

std::string with_json_added(std::string_view text, const Strings& container, const std::string& key, const Json& value,
                            const std::string& file) {
  return Document(text, file).add(container, key, value);
}

std::string with_json_replaced(std::string_view text, const Strings& path, const Json& value, const std::string& file) {
  return Document(text, file).replace(path, value);
}

std::string without_json_value(std::string_view text, const Strings& path, const std::string& file) {
  return Document(text, file).remove(path);
}

int line_of_json_value(std::string_view text, const Strings& path) { return Document(text, "").line_of(path); }

}  // namespace ccgs::edit
