#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/lists.h"

/// Text helpers that never depend on the locale.
namespace ccgs {

using Strings = std::vector<std::string>;

constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_letter(char c) { return is_upper(c) || is_lower(c); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_alnum(char c) { return is_letter(c) || is_digit(c); }
constexpr bool is_word(char c) { return is_alnum(c) || c == '_'; }
constexpr bool is_word_or_dash(char c) { return is_word(c) || c == '-'; }
constexpr bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
[[nodiscard]] bool contains_any(std::string_view text, const Strings& parts);
[[nodiscard]] bool ends_with_any(std::string_view text, const Strings& endings);
[[nodiscard]] bool has_item(const Strings& list, std::string_view item);
[[nodiscard]] bool has_item(std::initializer_list<std::string_view> list, std::string_view item);

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string_view trim_end(std::string_view text);
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] std::string replace_all(std::string_view text, std::string_view old_text, std::string_view new_text);

/// The start of the text, up to the first character that `fits` refuses.
[[nodiscard]] std::string_view leading_run(std::string_view text, bool (*fits)(char));
/// Whether the text is letters, digits, `_` and `-`, and not empty.
[[nodiscard]] bool is_bare_name(std::string_view text);

/// The text with `%XX` for each byte that is not `plain`, and back. A `%` that starts no such escape stays.
[[nodiscard]] std::string percent_encoded(std::string_view text, bool (*plain)(char));
[[nodiscard]] std::string percent_decoded(std::string_view text);

/// Every piece, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
/// The lines without their LF or CRLF.
[[nodiscard]] std::vector<std::string_view> split_lines(std::string_view text);
/// The trimmed, non-empty items between any of `separators`, which do not count inside brackets of any kind.
[[nodiscard]] Strings split_list(std::string_view text, std::string_view separators);
[[nodiscard]] std::string join(const Strings& parts, std::string_view separator);

[[nodiscard]] std::string_view without_bom(std::string_view text);
/// The text without a byte-order mark, and with LF for CRLF.
[[nodiscard]] std::string clean_text(std::string_view text);
/// Clean text with LF for a lone CR too, which ends a line in Markdown and YAML but not in a script.
[[nodiscard]] std::string clean_page(std::string_view text);
/// The text with each run of white space as one space.
[[nodiscard]] std::string one_line(std::string_view text);
/// Where `part`, which is a view of `text`, starts in it.
[[nodiscard]] inline std::size_t offset_in(std::string_view text, std::string_view part) {
  return static_cast<std::size_t>(part.begin() - text.begin());
}
/// The 1-based line that holds byte `offset`.
[[nodiscard]] int line_at(std::string_view text, std::size_t offset);

/// The text on the line of byte `offset`, before it and from it on.
[[nodiscard]] std::string_view start_of_line(std::string_view text, std::size_t offset);
[[nodiscard]] std::string_view rest_of_line(std::string_view text, std::size_t offset);

/// Takes true/false, yes/no, on/off and 1/0, in any letter case.
[[nodiscard]] std::optional<bool> parse_bool(std::string_view text);
[[nodiscard]] std::optional<int> parse_int(std::string_view text);

/// A count with its noun: "1 skill", "2 skills".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);
/// The items as "`a`, `b` and `c`".
[[nodiscard]] std::string code_list(const Strings& items, std::string_view conjunction = "and");
/// The items as "a, b and 7 more", with the first `most` items; or all of them, between commas.
[[nodiscard]] std::string first_few(const Strings& items, std::size_t most);
/// The items as "`a`, `b` and 7 more", or the `code_list` of all the items.
[[nodiscard]] std::string short_code_list(const Strings& items, std::size_t most);
/// One POSIX shell word that stands for exactly `text`.
[[nodiscard]] std::string shell_quote(std::string_view text);
/// The candidate that `word` is most likely a slip for, if any is close.
[[nodiscard]] std::optional<std::string> nearest(std::string_view word, const Strings& candidates);

/// The hint "did you mean `a`?", or `otherwise` if nothing seems to be `meant`.
[[nodiscard]] std::string did_you_mean(const std::optional<std::string>& meant, const std::string& otherwise);
/// The hint for a `word` that is none of `known`: the one that it is likely a slip for, or else `otherwise`.
[[nodiscard]] inline std::string slip_hint(std::string_view word, const Strings& known, const std::string& otherwise) {
  return did_you_mean(nearest(word, known), otherwise);
}
/// The hint for a `word` that is none of `known`: the one that it is likely a slip for, or else a list of them all.
[[nodiscard]] inline std::string slip_hint(std::string_view word, const Strings& known) {
  return slip_hint(word, known, "use " + code_list(known, "or"));
}

}  // namespace ccgs
