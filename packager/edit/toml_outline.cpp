#include "edit/toml_outline.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>

#include "edit/line_edit.h"
#include "util/toml.h"

namespace ccgs::edit {
namespace {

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
        items_.push_back({.kind = TomlItem::Kind::header, .path = section, .value_begin = at_, .value_end = at_});
      } else if (peek() != '#' && peek() != '\n') {
        pair(TomlItem::Kind::line, section);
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
  [[nodiscard]] bool sees(std::string_view word) const { return text_.substr(at_).starts_with(word); }
  void skip(std::string_view any) { at_ = std::min(text_.find_first_not_of(any, at_), text_.size()); }
  void skip_to(std::string_view any) { at_ = std::min(text_.find_first_of(any, at_), text_.size()); }
  void advance(std::size_t count = 1) { at_ = std::min(at_ + count, text_.size()); }

  void skip_string() {
    const char quote = peek();
    const std::string delimiter(sees(std::string(3, quote)) ? 3 : 1, quote);
    advance(delimiter.size());
    while (at_ < text_.size() && !sees(delimiter)) {
      advance(quote == '"' && peek() == '\\' ? 2 : 1);
    }
    // A multi-line string may end in quotes of its own.
    skip(delimiter);
  }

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

  void pair(TomlItem::Kind kind, const Strings& table) {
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
      pair(TomlItem::Kind::member, table);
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

}  // namespace

std::vector<TomlItem> outline_toml(std::string_view text) { return Scanner(text).scan(); }

}  // namespace ccgs::edit
