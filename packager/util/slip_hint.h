#pragma once

#include "util/text.h"

namespace ccgs {

/// The hint for a `word` that is none of `known`: the one that it is likely a slip for, or else `otherwise`.
[[nodiscard]] inline std::string slip_hint(std::string_view word, const Strings& known, const std::string& otherwise) {
  const auto meant = nearest(word, known);
  return meant ? "did you mean `" + *meant + "`?" : otherwise;
}

/// The same, where the alternative is to list them all.
[[nodiscard]] inline std::string slip_hint(std::string_view word, const Strings& known) {
  return slip_hint(word, known, "use " + code_list(known, "or"));
}

}  // namespace ccgs
