#pragma once

#include <optional>
#include <string_view>

/// Reads how many tests passed, failed and were skipped. Each function gives nothing if its text does not say.
namespace ccgs::studio {

struct TestCounts {
  int passed = 0;
  int failed = 0;
  int skipped = 0;

  TestCounts& operator+=(const TestCounts& more);
  bool operator==(const TestCounts&) const = default;
};

/// A report in JUnit's or NUnit 3's XML, or Unreal's index.json. One that was cut short counts as a failure.
[[nodiscard]] std::optional<TestCounts> counts_in_report(std::string_view report);

/// The summaries that test runners print, added up.
[[nodiscard]] std::optional<TestCounts> counts_in_output(std::string_view output);

/// A program's output without the codes that colour it.
[[nodiscard]] std::string without_colours(std::string_view output);

}  // namespace ccgs::studio
