#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "lint/text_checks.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::lint {
namespace {

struct HiddenRange {
  char32_t first;
  char32_t last;
  const char* kind;
};

constexpr const char* kBidirectional = "bidirectional control";
constexpr const char* kZeroWidth = "zero-width character";
constexpr const char* kSelector = "variation selector";
constexpr std::array<HiddenRange, 15> kHidden = {{{0x061C, 0x061C, kBidirectional},
                                                  {0x115F, 0x1160, kZeroWidth},
                                                  {0x180E, 0x180E, kZeroWidth},
                                                  {0x200B, 0x200D, kZeroWidth},
                                                  {0x200E, 0x200F, kBidirectional},
                                                  {0x202A, 0x202E, kBidirectional},
                                                  {0x2060, 0x2064, kZeroWidth},
                                                  {0x2066, 0x2069, kBidirectional},
                                                  {0x206A, 0x206F, kZeroWidth},
                                                  {0x3164, 0x3164, kZeroWidth},
                                                  {0xFE00, 0xFE0F, kSelector},
                                                  {0xFEFF, 0xFEFF, kZeroWidth},
                                                  {0xFFA0, 0xFFA0, kZeroWidth},
                                                  {0xE0000, 0xE007F, "tag character"},
                                                  {0xE0100, 0xE01EF, kSelector}}};

const char* hidden_kind(char32_t c) {
  const auto range =
      std::ranges::find_if(kHidden, [&](const HiddenRange& one) { return c >= one.first && c <= one.last; });
  return range == kHidden.end() ? nullptr : range->kind;
}

bool is_emoji(char32_t c) { return (c >= 0x2190 && c <= 0x2BFF) || (c >= 0x1F000 && c <= 0x1FAFF); }
bool is_right_to_left(char32_t c) { return c >= 0x0590 && c <= 0x08FF && hidden_kind(c) == nullptr; }
/// Arabic and the scripts of India spell words with joiners.
bool is_joining_letter(char32_t c) { return c >= 0x0600 && c <= 0x0DFF && hidden_kind(c) == nullptr; }

/// The length of the tags that make a black flag England's, Scotland's or Wales's. No other tags are ever drawn.
std::size_t flag_tags(std::u32string_view rest) {
  for (const std::string_view region : {"gbeng\x7f", "gbsct\x7f", "gbwls\x7f"}) {
    if (std::ranges::equal(rest.substr(0, region.size()), region,
                           [](char32_t tag, char c) { return tag == 0xE0000U + static_cast<unsigned char>(c); })) {
      return region.size();
    }
  }
  return 0;
}

/// Whether the character at `index` shapes the visible ones beside it.
bool is_spelling(const std::u32string& line, std::size_t index) {
  const char32_t c = line[index];
  const char32_t before = index > 0 ? line[index - 1] : U' ';
  const char32_t after = line[index + 1];
  if (c == 0x200C || c == 0x200D) {
    return is_joining_letter(before) || (c == 0x200D && (is_emoji(before) || before == 0xFE0F) && is_emoji(after));
  }
  if (c == 0x200E || c == 0x200F || c == 0x061C) {
    return is_right_to_left(before) || is_right_to_left(after);
  }
  return hidden_kind(c) == std::string_view(kSelector) && hidden_kind(before) == nullptr &&
         (before > 0x7F || after == 0x20E3 || c == 0xFE0F);
}

void check_line(const std::u32string& line, const Place& place, Diagnostics& diagnostics) {
  std::map<std::string, std::size_t> counts;
  std::size_t first = line.size();
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == 0x1F3F4) {
      i += flag_tags(std::u32string_view(line).substr(i + 1));
    } else if (const char* kind = hidden_kind(line[i]); kind != nullptr && !is_spelling(line, i)) {
      ++counts[kind];
      first = std::min(first, i);
    }
  }
  Strings kinds;
  for (const auto& [kind, count] : counts) {
    kinds.push_back(counted(count, kind));
  }
  if (!kinds.empty()) {
    diagnostics.warning({.code = "hidden-unicode",
                         .place = place,
                         .message = fmt::format("this line holds {}, starting with U+{:04X} in column {}",
                                                join(kinds, " and "), static_cast<unsigned>(line[first]), first + 1),
                         .hint = "a model reads what a reviewer cannot see; delete it, or write it as an escape"});
  }
}

}  // namespace

void check_hidden_unicode(std::string_view text, const std::string& file, Diagnostics& diagnostics) {
  int number = 0;
  for (const std::string_view line : split_lines(text)) {
    ++number;
    if (std::ranges::any_of(line, [](char c) { return static_cast<unsigned char>(c) > 0x7F; })) {
      check_line(code_points(line), {file, number}, diagnostics);
    }
  }
}

}  // namespace ccgs::lint
