// The part of unicode.h that needs Unicode's tables.
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <memory>

#include "util/text.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

/// `text` composed, with utf8proc's `options` applied. Invalid text stays as it is.
std::string mapped(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
                                   static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  return length < 0 ? std::string(text) : std::string(result, result + length);
}

}  // namespace

std::string fold_name(std::string_view name) {
  return std::ranges::all_of(name, is_ascii) ? to_lower(name) : mapped(name, UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

std::string composed(std::string_view text) { return mapped(text, 0); }

std::string without_accents(std::string_view text) { return mapped(text, UTF8PROC_STRIPMARK); }

}  // namespace ccgs
