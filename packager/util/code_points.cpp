#include "util/code_points.h"

#include <utf8proc.h>

#include <iterator>

namespace ccgs {

std::u32string code_points(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &point);
    points += length > 0 ? static_cast<char32_t>(point) : U'\uFFFD';
    text.remove_prefix(length > 0 ? static_cast<std::size_t>(length) : 1);
  }
  return points;
}

}  // namespace ccgs
