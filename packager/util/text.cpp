#include "util/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace ccgs {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t substitution = diagonal + (c == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({substitution, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool contains_any(std::string_view text, const Strings& parts) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return contains(text, part); });
}

bool ends_with_any(std::string_view text, const Strings& endings) {
  return std::ranges::any_of(endings, [&](const std::string& ending) { return text.ends_with(ending); });
}

bool has_item(const Strings& list, std::string_view item) { return std::ranges::find(list, item) != list.end(); }

bool has_item(std::initializer_list<std::string_view> list, std::string_view item) {
  return std::ranges::find(list, item) != list.end();
}

std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  return trim_end(text);
}

std::string to_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](char c) { return is_upper(c) ? static_cast<char>(c + 32) : c; });
  return result;
}

std::string to_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](char c) { return is_lower(c) ? static_cast<char>(c - 32) : c; });
  return result;
}

std::string replace_all(std::string_view text, std::string_view old_text, std::string_view new_text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t at = text.find(old_text); !old_text.empty() && at != std::string_view::npos;
       at = text.find(old_text)) {
    result.append(text.substr(0, at)).append(new_text);
    text.remove_prefix(at + old_text.size());
  }
  result.append(text);
  return result;
}

std::string_view leading_run(std::string_view text, bool (*fits)(char)) {
  return {text.begin(), std::ranges::find_if_not(text, fits)};
}

bool is_bare_name(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_word_or_dash); }

std::string percent_encoded(std::string_view text, bool (*plain)(char)) {
  std::string encoded;
  for (const char c : text) {
    encoded += plain(c) ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string value;
  while (!text.empty()) {
    unsigned char byte = 0;
    const bool is_escape = text.size() >= 3 && text.front() == '%' &&
                           std::from_chars(text.data() + 1, text.data() + 3, byte, 16).ptr == text.data() + 3;
    value += is_escape ? static_cast<char>(byte) : text.front();
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return value;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t at = text.find(separator); at != std::string_view::npos; at = text.find(separator)) {
    pieces.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  pieces.push_back(text);
  return pieces;
}

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  if (lines.back().empty()) {
    lines.pop_back();
  }
  for (std::string_view& line : lines) {
    if (line.ends_with('\r')) {
      line.remove_suffix(1);
    }
  }
  return lines;
}

Strings split_list(std::string_view text, std::string_view separators) {
  Strings items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    const std::string_view c = text.substr(i, 1);
    if (c.empty() || (depth == 0 && contains(separators, c))) {
      if (const std::string_view item = trim(text.substr(start, i - start)); !item.empty()) {
        items.emplace_back(item);
      }
      start = i + 1;
    } else if (contains("([{", c)) {
      ++depth;
    } else if (depth > 0 && contains(")]}", c)) {
      --depth;
    }
  }
  return items;
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  text.reserve(std::transform_reduce(parts.begin(), parts.end(), parts.size() * separator.size(), std::plus(),
                                     [](const std::string& part) { return part.size(); }));
  for (const std::string& part : parts) {
    text.append(&part == parts.data() ? "" : separator).append(part);
  }
  return text;
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view kBom = "\xEF\xBB\xBF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

std::string clean_text(std::string_view text) { return replace_all(without_bom(text), "\r\n", "\n"); }

std::string clean_page(std::string_view text) {
  if (!contains(text, "\r")) {
    return clean_text(text);
  }
  std::string page = replace_all(clean_text(text), "\r\n", "\n");  // a second conversion to CRLF leaves two CRs
  std::ranges::replace(page, '\r', '\n');
  return page;
}

std::string one_line(std::string_view text) {
  std::string result;
  for (const char c : trim(text)) {
    if (!is_space(c)) {
      result += c;
    } else if (!result.ends_with(' ')) {
      result += ' ';
    }
  }
  return result;
}

int line_at(std::string_view text, std::size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

std::string_view start_of_line(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return before.substr(before.rfind('\n') + 1);
}

std::string_view rest_of_line(std::string_view text, std::size_t offset) {
  const std::string_view after = text.substr(offset);
  return after.substr(0, after.find('\n'));
}

std::optional<bool> parse_bool(std::string_view text) {
  const std::string word = to_lower(trim(text));
  if (has_item({"true", "yes", "on", "1"}, word)) {
    return true;
  }
  return has_item({"false", "no", "off", "0"}, word) ? std::optional(false) : std::nullopt;
}

std::optional<int> parse_int(std::string_view text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string code_list(const Strings& items, std::string_view conjunction) {
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) {
      result += i + 1 == items.size() ? fmt::format(" {} ", conjunction) : ", ";
    }
    result += fmt::format("`{}`", items[i]);
  }
  return result;
}

std::string first_few(const Strings& items, std::size_t most) {
  Strings shown = items;
  shown.resize(std::min(items.size(), most));
  return join(shown, ", ") + (items.size() > most ? fmt::format(" and {} more", items.size() - most) : "");
}

std::string short_code_list(const Strings& items, std::size_t most) {
  const Strings quoted = list_of(items, [](const std::string& item) { return code_list({item}); });
  return items.size() > most ? first_few(quoted, most) : code_list(items);
}

std::string did_you_mean(const std::optional<std::string>& meant, const std::string& otherwise) {
  return meant ? fmt::format("did you mean `{}`?", *meant) : otherwise;
}

std::string shell_quote(std::string_view text) {
  const auto is_plain = [](char c) { return is_word(c) || contains("-./:@+,", std::string_view(&c, 1)); };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) {
    return std::string(text);
  }
  return fmt::format("'{}'", replace_all(text, "'", R"('\'')"));
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  std::optional<std::string> best;
  std::size_t limit = std::max<std::size_t>(2, word.size() / 3) + 1;
  for (const std::string& candidate : candidates) {
    if (const std::size_t distance = edit_distance(to_lower(word), to_lower(candidate)); distance < limit) {
      limit = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace ccgs
