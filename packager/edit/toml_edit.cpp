#include "edit/toml_edit.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include <cstddef>
#include <optional>
#include <vector>
#include "edit/line_edit.h"
#include "edit/values.h"
#include "util/diagnostic.h"
#include "util/toml.h"

namespace ccgs::edit {
namespace {

/// Where a header or a key stands in a TOML text.
struct TomlItem {
  enum class Syntax { header, line, member };  // a member is a key of an inline table

  Syntax kind = Syntax::line;
  Strings path;           // from the root
  std::size_t depth = 0;  // how many keys of `path` come from the enclosing header or inline table
  std::size_t begin = 0;  // begin to end is what goes with it: whole lines, or a member and one comma
  std::size_t end = 0;
  std::size_t value_begin = 0;
  std::size_t value_end = 0;  // of a header, after its bracket
};

/// Lists the items of valid TOML in the order of their start. toml++ gives neither bytes nor the extent of a key.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text), at_(text_start(text)) {}

  std::vector<TomlItem> scan() {
    Strings section;
    while (at_ < text_.size()) {
      const std::size_t begin = at_;
      const std::size_t index = items_.size();
      skip(" \t\r");
      if (peek() == '[') {
        skip("[");
        section = keys({});
        skip("]");
        items_.push_back({.kind = TomlItem::Syntax::header, .path = section, .value_begin = at_, .value_end = at_});
      } else if (peek() != '#' && peek() != '\n') {
        pair(TomlItem::Syntax::line, section);
      }
      at_ = next_line(text_, at_);
      if (index < items_.size()) {
        items_[index].begin = begin;
        items_[index].end = at_;
      }
    }
    return std::move(items_);
  }

 private:
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  void skip(std::string_view any) { at_ = std::min(text_.find_first_not_of(any, at_), text_.size()); }
  void skip_to(std::string_view any) { at_ = std::min(text_.find_first_of(any, at_), text_.size()); }
  void advance() { at_ = std::min(at_ + 1, text_.size()); }
  void skip_string() { at_ = std::min(toml_string_end(text_, at_) + 1, text_.size()); }

  Strings keys(Strings path) {
    while (true) {
      skip(" \t");
      const std::size_t begin = at_;
      if (peek() == '"' || peek() == '\'') {
        skip_string();
        path.push_back(parse_toml(std::string(text_.substr(begin, at_ - begin)) + "=0", "").begin().key());
      } else {
        skip_to(" \t.=]");
        path.emplace_back(text_.substr(begin, at_ - begin));
      }
      skip(" \t");
      if (peek() != '.') {
        return path;
      }
      advance();
    }
  }

  void pair(TomlItem::Syntax kind, const Strings& table) {
    const std::size_t index = items_.size();
    const std::size_t begin = at_;
    const Strings path = keys(table);
    skip("= \t");
    items_.push_back({.kind = kind, .path = path, .depth = table.size(), .begin = begin, .value_begin = at_});
    if (peek() == '{') {
      members(path);
    } else if (peek() == '[') {
      skip_array();
    } else if (peek() == '"' || peek() == '\'') {
      skip_string();
    } else {
      skip_to(",}#\n");
      at_ = trim_end(text_.substr(0, at_)).size();
    }
    items_[index].end = items_[index].value_end = at_;
  }

  void members(const Strings& table) {
    advance();
    std::optional<std::size_t> previous;
    const std::size_t first = items_.size();
    for (skip(" \t"); at_ < text_.size() && peek() != '}'; skip(" \t,")) {
      const std::size_t index = items_.size();
      if (previous == first) {
        items_[first].end = at_;
      }
      pair(TomlItem::Syntax::member, table);
      if (previous) {
        items_[index].begin = items_[*previous].value_end;
      }
      previous = index;
    }
    advance();
  }

  void skip_array() {
    int depth = 0;
    do {
      if (peek() == '"' || peek() == '\'') {
        skip_string();
      } else if (peek() == '#') {
        skip_to("\n");
      } else {
        depth += static_cast<int>(peek() == '[') - static_cast<int>(peek() == ']');
        advance();
      }
    } while (depth > 0 && at_ < text_.size());
  }

  std::string_view text_;
  std::size_t at_;
  std::vector<TomlItem> items_;
};

using Syntax = TomlItem::Syntax;

bool is_filled_table(const Json& value) { return value.is_object() && !value.empty(); }

class Editor {
 public:
  explicit Editor(std::string_view text) : text_(text) {}

  [[nodiscard]] const std::string& text() const { return text_; }

  void set(const Strings& path, const Json* old, const Json& value) {
    if (old != nullptr && same_value(*old, value)) {
      return;
    }
    if (const auto item = last([&](const TomlItem& it) { return it.kind != Syntax::header && it.path == path; })) {
      text_.replace(item->value_begin, item->value_end - item->value_begin, toml_value(value));
    } else if (is_filled_table(value) && (old == nullptr ? !inline_table_of(path) : old->is_object())) {
      set_table(path, old == nullptr ? Json::object() : *old, value);
    } else {
      remove(path);
      add(path, value);
    }
  }

  void remove(const Strings& path) {
    while (const auto item = last([&](const TomlItem& it) { return is_within(it.path, path); })) {
      erase(*item);
    }
    leave_header(parent_of(path));
  }

  void unmark(const Strings& path) {
    while (const auto item = last([&](const TomlItem& it) { return is_within(it.path, path) && is_marked(it); })) {
      erase_mark(*item);
    }
    leave_header(parent_of(path));
  }

 private:
  template <typename Test>
  [[nodiscard]] std::optional<TomlItem> last(Test test) const {
    const std::vector<TomlItem> items = Scanner(text_).scan();
    const auto found = std::find_if(items.rbegin(), items.rend(), test);
    return found == items.rend() ? std::nullopt : std::optional(*found);
  }

  [[nodiscard]] std::optional<TomlItem> header_of(const Strings& table) const {
    return last([&](const TomlItem& it) { return it.kind == Syntax::header && it.path == table; });
  }

  [[nodiscard]] std::optional<TomlItem> inline_table_of(const Strings& path) const {
    return last([&](const TomlItem& it) { return it.kind != Syntax::header && is_within(path, it.path); });
  }

  static bool is_directly_in(const TomlItem& item, const Strings& table) {
    return item.kind != Syntax::header && item.depth == table.size() && is_within(item.path, table);
  }

  [[nodiscard]] std::string_view comment_of(const TomlItem& item) const {
    return item.kind == Syntax::member
               ? std::string_view()
               : trim(std::string_view(text_).substr(item.value_end, item.end - item.value_end));
  }

  [[nodiscard]] bool is_marked(const TomlItem& item) const {
    const std::string_view mark = trim(kTomlMark);
    const std::string_view comment = comment_of(item);
    return comment == mark || (comment.starts_with(mark) && trim(comment.substr(mark.size())).starts_with('#'));
  }

  void erase_mark(const TomlItem& item) {
    const std::string_view mark = trim(kTomlMark);
    text_.erase(item.value_end, text_.find(mark, item.value_end) + mark.size() - item.value_end);
  }

  void set_table(const Strings& path, const Json& old, const Json& table) {
    for (const bool subtables : {false, true}) {
      for (const auto& [key, value] : table.items()) {
        if (is_filled_table(value) == subtables) {
          set(child_of(path, key), value_at(old, {key}), value);
        }
      }
    }
    for (const auto& [key, value] : old.items()) {
      if (!table.contains(key)) {
        remove(child_of(path, key));
      }
    }
  }

  void add(const Strings& path, const Json& value) {
    const auto pair = [&](std::size_t depth) { return fmt::format("{} = {}", dotted(path, depth), toml_value(value)); };
    const auto line = [&](std::size_t depth) { return fmt::format("{}{}\n", pair(depth), kTomlMark); };
    if (const auto braces = inline_table_of(path)) {
      const auto member = last([&](const TomlItem& it) { return is_directly_in(it, braces->path); });
      text_.insert(member ? member->value_end : braces->value_begin + 1,
                   (member ? ", " : "") + pair(braces->path.size()));
      return;
    }
    const Strings table = parent_of(path);
    const auto sibling = last([&](const TomlItem& it) {
      return it.kind == Syntax::line && it.depth <= table.size() && is_within(it.path, table);
    });
    if (sibling) {
      insert_lines(text_, sibling->end, line(sibling->depth));
    } else if (table.empty()) {
      insert_lines(text_, after_opening_comments(), line(0));
    } else if (const auto header = header_of(table)) {
      insert_lines(text_, header->end, line(table.size()));
    } else {
      append_paragraph(text_, fmt::format("[{}]{}\n{}", dotted(table), kTomlMark, line(table.size())));
    }
  }

  /// Comments that touch a header are about it and stay with it, except for directives such as `#:schema`.
  [[nodiscard]] std::size_t after_opening_comments() const {
    const auto line = [&](std::size_t at) { return trim(rest_of_line(text_, at)); };
    const auto after = [&](std::string_view prefix) {
      std::size_t at = text_start(text_);
      while (line(at).starts_with(prefix)) {
        at = next_line(text_, at);
      }
      return at;
    };
    return line(after("#")).empty() ? after("#") : after("#:");
  }

  void erase(const TomlItem& item) {
    const std::string_view comment = trim(comment_of(item).substr(is_marked(item) ? trim(kTomlMark).size() : 0));
    if (item.kind == Syntax::member) {
      text_.erase(item.begin, item.end - item.begin);
    } else if (!comment.empty()) {
      text_.erase(item.begin, static_cast<std::size_t>(comment.data() - text_.data()) - item.begin);
    } else {
      erase_lines(text_, item.kind == Syntax::header ? with_empty_line_before(text_, item.begin) : item.begin,
                  item.end);
    }
  }

  /// A header that we added goes with its last key, and becomes the user's once only their keys are left.
  void leave_header(const Strings& table) {
    const auto header = header_of(table);
    if (!header || !is_marked(*header)) {
      return;
    }
    if (!last([&](const TomlItem& it) { return is_directly_in(it, table); })) {
      erase(*header);
    } else if (!last([&](const TomlItem& it) { return is_directly_in(it, table) && is_marked(it); })) {
      erase_mark(*header);
    }
  }

  std::string text_;
};

Failure cannot_edit(std::string_view text, const Strings& path, const std::string& file) {
  return Failure({.code = "cannot-merge",
                  .place = {file, line_of_toml_key(text, {path.front()})},
                  .message = fmt::format("`{}` cannot be changed without changing other settings", dotted(path)),
                  .hint = "write its table under a [header] of its own, or make the change by hand"});
}

/// Whether an emptied table remains depends on who wrote it, so the check ignores those above the key.
void drop_empty_tables(Json& table, const Strings& path, std::size_t depth = 0) {
  if (depth + 1 < path.size() && table.contains(path[depth]) && table[path[depth]].is_object()) {
    drop_empty_tables(table[path[depth]], path, depth + 1);
    if (table[path[depth]].empty()) {
      table.erase(path[depth]);
    }
  }
}

/// Sets the key, or removes it if `value` is null.
std::string checked_edit(std::string_view text, const Strings& path, const Json* value, const std::string& file) {
  const Json before = parse_toml(text, file);
  if (value == nullptr && value_at(before, path) == nullptr) {
    return std::string(text);
  }
  Json expected = before;
  Json* table = &expected;
  for (const std::string& key : parent_of(path)) {
    table = &*table->emplace(key, Json::object()).first;
    if (!table->is_object()) {
      throw cannot_edit(text, path, file);
    }
  }
  Editor editor(text);
  if (value == nullptr) {
    table->erase(path.back());
    editor.remove(path);
  } else {
    (*table)[path.back()] = *value;
    editor.set(path, value_at(before, path), *value);
  }
  // An edit that breaks the syntax is refused below, like one that changes another value.
  auto actual = unless_it_fails([&] { return parse_toml(editor.text(), file); });
  drop_empty_tables(expected, path);
  if (actual) {
    drop_empty_tables(*actual, path);
  }
  if (!actual || !same_value(*actual, expected)) {
    throw cannot_edit(text, path, file);
  }
  return editor.text();
}

}  // namespace

std::string with_toml_key(std::string_view text, const Strings& path, const Json& value, const std::string& file) {
  return checked_edit(text, path, &value, file);
}

std::string without_toml_key(std::string_view text, const Strings& path, const std::string& file) {
  return checked_edit(text, path, nullptr, file);
}

std::string without_toml_marks(std::string_view text, const Strings& path, const std::string& file) {
  const Json before = parse_toml(text, file);
  Editor editor(text);
  editor.unmark(path);
  return same_value(parse_toml(editor.text(), file), before) ? editor.text() : std::string(text);
}

int line_of_toml_key(std::string_view text, const Strings& path) {
  for (const TomlItem& item : Scanner(text).scan()) {
    if (is_within(item.path, path)) {
      return line_at(text, item.value_begin);
    }
  }
  return 0;
}

}  // namespace ccgs::edit
