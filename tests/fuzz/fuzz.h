#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "util/diagnostic.h"

namespace ccgs {

/// Each target defines it. A `Failure` is a proper refusal of the input; any other exception is a finding.
void fuzz(std::string_view input);

inline void require(bool holds, std::string_view property) {
  if (!holds) {
    fmt::print(stderr, "not true: {}\n", property);
    std::abort();
  }
}

/// Runs a step that has no right to refuse its input.
template <typename Work>
auto unrefused(std::string_view property, const Work& work) {
  try {
    return work();
  } catch (const Failure& failure) {
    fmt::print(stderr, "not true: {} ({})\n", property, failure.what());
    std::abort();
  }
}

/// Takes the first line off `input`, as a second argument for the code under test.
inline std::string_view take_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(line.size() < input.size() ? line.size() + 1 : line.size());
  return line;
}

}  // namespace ccgs

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    ccgs::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const ccgs::Failure& failure) {
    const ccgs::Diagnostic& refusal = failure.diagnostic();
    ccgs::require(!refusal.code.str().empty() && !refusal.message.empty() && !refusal.hint.empty(),
                  "a refusal has a code, a cause and a next step");
  }
  return 0;
}
