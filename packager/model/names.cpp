#include "model/names.h"

#include <algorithm>

#include "util/hash.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::model {

std::string plain_name(std::string_view text) {
  constexpr std::size_t kHashDigits = 6;
  std::string name;
  bool lost_letters = false;
  for (const char c : to_lower(without_accents(text))) {
    lost_letters = lost_letters || static_cast<unsigned char>(c) >= 0x80;
    if (is_word(c)) {
      name += c;
    } else if (!name.empty() && name.back() != '-') {
      name += '-';
    }
  }
  const bool needs_hash = lost_letters || name.empty() || name.size() > kMaxName;
  name.resize(std::min(name.size(), needs_hash ? kMaxName - kHashDigits - 1 : kMaxName));
  if (name.ends_with('-')) {
    name.pop_back();
  }
  return needs_hash ? (name.empty() ? "x" : name) + "-" + sha256_hex(fold_name(text)).substr(0, kHashDigits) : name;
}

std::string title_of(std::string_view name) {
  std::string title;
  for (const char c : name) {
    const bool starts_word = title.empty() || title.back() == ' ';
    title += c == '-' || c == '_' ? " " : starts_word ? to_upper({&c, 1}) : std::string(1, c);
  }
  return title;
}

bool is_version(std::string_view text) {
  return !text.empty() && text.size() <= kMaxName && is_alnum(text.front()) &&
         std::ranges::all_of(text, [](char c) { return is_word(c) || c == '.' || c == '+' || c == '-'; });
}

bool is_builtin_role(std::string_view name) { return name == "default" || name == "explorer" || name == "worker"; }

}  // namespace ccgs::model
