#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "scenario/live.h"
#include "source/source_settings.h"

namespace ccgs::commands {

struct LiveRequest {
  std::string model;  // empty for the user's own
  int repeat = 1;
  std::optional<std::string> page;            // the HTML file to write
  std::function<void(std::size_t)> announce;  // gets the number of runs, before the first
};

struct TestRequest {
  std::string source;
  source::SourceOptions options;
  Strings filters;
  std::vector<bundle::Layout> layouts;
  std::optional<LiveRequest> live;
};

/// One scenario in one layout.
struct TestRun {
  std::string pack;
  std::string name;
  std::string description;
  std::string file;
  bundle::Layout layout = bundle::Layout::loose;
  std::optional<Diagnostic> failure;
  int attempt = 1;
  scenario::LiveRun live;  // empty without a prompt

  [[nodiscard]] const char* verdict() const { return !failure ? "pass" : live.is_judged() ? "FAIL" : "ERROR"; }
};

struct TestResults {
  std::vector<TestRun> runs;
  Strings left_for_live;        // the scenarios that were not run because they have a prompt
  std::size_t not_started = 0;  // the live runs that were given up, since the model was out of reach
  bool has_page = false;
};

/// The sums over some runs. One that was not judged is no part of the pass rate.
struct Tally {
  std::size_t passed = 0;
  std::size_t judged = 0;
  std::size_t not_judged = 0;
  codex::Tokens tokens;
  std::chrono::milliseconds duration{};

  void add(const TestRun& run);
  /// Such as "3 of 4 runs passed (75%)".
  [[nodiscard]] std::string rate() const;
};

[[nodiscard]] Tally tally_of(const std::vector<TestRun>& runs);
/// By "PACK: SCENARIO", in the order of the runs.
[[nodiscard]] std::vector<std::pair<std::string, Tally>> tallies_by_scenario(const std::vector<TestRun>& runs);
[[nodiscard]] std::string duration_text(std::chrono::milliseconds duration);
/// The number with a comma before each three digits.
[[nodiscard]] std::string grouped_digits(std::int64_t number);

/// Runs the scenarios that have one of `filters` in their name, or all: those with a prompt if the request is `live`,
/// and else the others. Nothing runs if the source or any scenario has an error. Each failure is also added to
/// `diagnostics`.
[[nodiscard]] TestResults test_packs(const TestRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
