#include "util/unicode.h"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs {
namespace {

struct Character {
  char32_t point = U'\uFFFD';
  std::size_t length = 0;  // 0 if it is invalid
};

/// The runner links no library, so this is not left to one.
Character first_character(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length >= kLeast.size() || length > text.size()) {
    return length == 0 ? Character{lead, 1} : Character();
  }
  char32_t point = lead & (0x7FU >> length);
  for (const char c : text.substr(1, length - 1)) {
    if ((c & 0xC0) != 0x80) {
      return {};
    }
    point = point << 6U | (c & 0x3F);
  }
  const bool is_surrogate = point >= 0xD800 && point <= 0xDFFF;
  return point < kLeast.at(length) || point > 0x10FFFF || is_surrogate ? Character() : Character{point, length};
}

/// Whether `c` is a control of C0 or C1, a line separator, or a character that reorders the text after it.
bool steers_terminal(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

}  // namespace

std::size_t find_invalid_utf8(std::string_view bytes) {
  const auto next_wide = [&](std::size_t from) {
    for (std::uint64_t eight = 0; from + sizeof eight <= bytes.size(); from += sizeof eight) {
      std::memcpy(&eight, &bytes[from], sizeof eight);
      if ((eight & 0x8080808080808080U) != 0) {
        break;
      }
    }
    const auto* const found = std::find_if(bytes.begin() + from, bytes.end(), [](char c) { return !is_ascii(c); });
    return static_cast<std::size_t>(found - bytes.begin());
  };
  for (std::size_t at = next_wide(0); at < bytes.size();) {
    const std::size_t length = first_character(bytes.substr(at)).length;
    if (length == 0) {
      return at;
    }
    at = next_wide(at + length);
  }
  return std::string_view::npos;
}

std::string decode_text(std::string_view bytes, const std::string& file) {
  const std::size_t bad = std::min(find_invalid_utf8(bytes), bytes.find('\0'));
  if (bad != std::string_view::npos) {
    const bool is_utf16 =
        bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") || (bad < 2 && bytes[bad] == 0);
    const std::string cause =
        is_utf16 ? "it looks like UTF-16, which some Windows tools call Unicode"
                 : fmt::format("it holds the byte 0x{:02X}, as {} would", static_cast<unsigned char>(bytes[bad]),
                               bytes[bad] == 0 ? "a binary file" : "Latin-1 or a Windows code page");
    throw Failure({.code = "not-utf8",
                   .place = {file, line_at(bytes, bad)},
                   .message = "this file is not UTF-8 text: " + cause,
                   .hint = "save it as UTF-8"});
  }
  return clean_text(bytes);
}

std::string printable(std::string_view bytes) {
  std::string result;
  while (!bytes.empty()) {
    const Character first = first_character(bytes);
    const std::size_t length = steers_terminal(first.point) ? 0 : first.length;
    result += length == 0 ? fmt::format("\\x{:02X}", static_cast<unsigned char>(bytes[0]))
                          : std::string(bytes.substr(0, length));
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string shortened(std::string_view text, std::size_t limit) {
  std::size_t last_start = 0;
  std::size_t end = 0;
  for (std::size_t count = 0; count < limit && end < text.size(); ++count) {
    last_start = end;
    end += std::max<std::size_t>(first_character(text.substr(end)).length, 1);
  }
  if (end == text.size()) {
    return std::string(text);
  }
  const std::size_t space = text.rfind(' ', last_start);
  return std::string(text.substr(0, space == std::string_view::npos ? last_start : space)) + "…";
}

std::u32string code_points(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    const Character first = first_character(text);
    points += first.point;
    text.remove_prefix(std::max<std::size_t>(first.length, 1));
  }
  return points;
}

}  // namespace ccgs
