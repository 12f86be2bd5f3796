#include "studio/test_counts.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "studio/game.h"
#include "util/json.h"

namespace ccgs::studio {
namespace {

/// No suite has more tests, and sums of such counts cannot overflow.
constexpr int kMostTests = 100'000'000;

/// Counts the cases one by one, since GUT's totals count assertions.
class XmlReport {
 public:
  std::optional<TestCounts> read(std::string_view xml) {
    for (std::size_t at = xml.find('<'); at != std::string_view::npos; at = xml.find('<', at + 1)) {
      const std::string_view rest = xml.substr(at + 1);
      if (rest.starts_with("![CDATA[")) {
        at = std::min(xml.find("]]>", at), xml.size() - 1);
      } else {
        const std::string_view tag = rest.substr(0, rest.find('<'));
        read_tag(tag.substr(0, tag.find_first_of(" \t\r\n>/", 1)), one_line(tag));
      }
    }
    counts_.failed = counts_.failed == 0 && (has_failed_ || depth_ != 0) ? 1 : counts_.failed;
    return is_report_ ? std::optional(counts_) : std::nullopt;
  }

 private:
  void read_tag(std::string_view name, const std::string& tag) {
    const bool is_empty = contains(tag, "/>");
    if (has_item({"testsuites", "testsuite", "test-run"}, name)) {
      is_report_ = true;
      depth_ += is_empty ? 0 : 1;
      has_failed_ = has_failed_ || (name == "test-run" && contains(tag, " result=\"Failed"));
    } else if (has_item({"/testsuites", "/testsuite", "/test-run"}, name)) {
      --depth_;
    } else if (name == "test-case") {
      ++(contains(tag, " result=\"Passed\"")   ? counts_.passed
         : contains(tag, " result=\"Failed\"") ? counts_.failed
                                               : counts_.skipped);
    } else if (name == "testcase") {
      const bool did_not_run =
          std::ranges::any_of(Strings{"pending", "no asserts", "risky", "skipped", "notrun", "disabled"},
                              [&](const std::string& word) { return contains(tag, " status=\"" + word + "\""); });
      open_case_ = did_not_run ? &counts_.skipped : &counts_.passed;
    } else if (name == "failure" || name == "error") {
      has_failed_ = true;
      open_case_ = open_case_ == nullptr ? nullptr : &counts_.failed;
    } else if (name == "skipped" && open_case_ == &counts_.passed) {
      open_case_ = &counts_.skipped;
    }
    if (open_case_ != nullptr && (name == "/testcase" || (name == "testcase" && is_empty))) {
      ++*std::exchange(open_case_, nullptr);
    }
  }

  TestCounts counts_;
  int* open_case_ = nullptr;  // the count that the case will add to
  int depth_ = 0;
  bool is_report_ = false;
  bool has_failed_ = false;
};

/// How sure it is that a line is a runner's.
enum class Standing {
  phrase,    // it has a count somewhere, as the game's own log may
  tap_case,  // Node prints these for suites too, so its totals count in their place
  tap_total,
  summary,
};

/// One line of output, in lower case. A count that it lacks is 0.
class SummaryLine {
 public:
  explicit SummaryLine(std::string_view text) : text_(text), content_(trim(text)) {}

  Standing standing = Standing::summary;  // once `counts` has run

  /// The first rule that fits takes the line.
  std::optional<TestCounts> counts() {
    if (is_about_something_else()) {
      return std::nullopt;
    }
    const TestCounts found = by_runner().value_or(TestCounts());
    return has_count_ ? std::optional(found) : std::nullopt;
  }

 private:
  [[nodiscard]] bool starts_with_any(const Strings& starts) const {
    return std::ranges::any_of(starts, [&](const std::string& start) { return content_.starts_with(start); });
  }

  /// A line with a mark has one test's name. Jest and Vitest also count files, and Vitest has a line for each:
  /// "a.test.js (3 tests | 1 failed)".
  [[nodiscard]] bool is_about_something_else() const {
    return starts_with_any({"test suites:", "test files ", "snapshots:", "statistics:", "assertions:", "✓", "✔", "√",
                            "✕", "✖", "✘", "×", "○", "✎", "# subtest"}) ||
           (contains(text_, " (") && contains_any(text_, {" tests | ", " test | "}) && !contains(text_, "summary:"));
  }

  int number_at(std::string_view digits) {
    has_count_ = has_count_ || !digits.empty();
    return std::min(parse_int(digits).value_or(0), kMostTests);
  }

  int after(std::string_view label) {
    const std::size_t at = text_.find(label);
    return at == std::string_view::npos
               ? 0
               : number_at(leading_run(without_leading(text_.substr(at + label.size()), " "), is_digit));
  }

  int before(std::string_view word) {
    const std::string_view start = text_.substr(0, contains(text_, word) ? text_.find(word) : 0);
    return number_at(start.substr(start.find_last_not_of("0123456789") + 1));
  }

  /// The number must open a phrase and the word must close it, so "level 2 failed to load" is not a count.
  int phrase(const Strings& words) {
    for (std::size_t at = 0; at < text_.size(); at = std::min(text_.find_first_of(",;:=|.(", at), text_.size()) + 1) {
      std::string_view rest = without_leading(text_.substr(at), " ");
      rest = at == 0 && rest.starts_with("tests ") ? without_leading(rest.substr(6), " ") : rest;  // Vitest
      const std::string_view digits = leading_run(rest, is_digit);
      rest.remove_prefix(digits.size());
      for (const std::string_view noun : {" tests", " test"}) {
        rest.remove_prefix(rest.starts_with(noun) ? noun.size() : 0);
      }
      const auto closes = [&](const std::string& word) {
        const std::string_view end = rest.substr(std::min(word.size() + 1, rest.size()));
        return rest.starts_with(" " + word) &&
               (end.starts_with(" in ") || contains(",;.|()=!", without_leading(end, " ").substr(0, 1)));
      };
      if (!digits.empty() && std::ranges::any_of(words, closes)) {
        return number_at(digits);
      }
    }
    return 0;
  }

  /// Whether the line is one of `labels` and a number.
  [[nodiscard]] bool is_labelled(std::initializer_list<std::string_view> labels) const {
    const std::string_view label = content_.substr(0, content_.find_last_not_of("0123456789") + 1);
    return label.size() < content_.size() && has_item(labels, trim(label));
  }

  std::optional<TestCounts> by_runner() {
    const auto one = [&](int TestCounts::* count, int number) {
      has_count_ = true;
      TestCounts counts;
      counts.*count = number;
      return counts;
    };
    const auto last = [&] { return number_at(content_.substr(content_.find_last_not_of("0123456789") + 1)); };
    const auto starts_case = [&](std::string_view lead) {
      return text_.starts_with(lead) && !leading_run(text_.substr(lead.size()), is_digit).empty();
    };
    if (contains(text_, "overall summary:")) {  // gdUnit4
      const int failed = before(" errors") + before(" failures");
      const int skipped = before(" skipped");
      return TestCounts{before(" test") - failed - skipped, failed, skipped};
    }
    standing = content_.starts_with('#') ? Standing::tap_total : standing;
    // These are of GUT, Node and dotnet test.
    if (is_labelled({"passing", "passing tests", "ℹ pass", "# pass", "passed:"})) {
      return one(&TestCounts::passed, last());
    }
    if (is_labelled({"failing", "failing tests", "ℹ fail", "# fail", "ℹ cancelled", "# cancelled", "failed:"})) {
      return one(&TestCounts::failed, last());
    }
    if (is_labelled({"ℹ skipped", "# skipped", "ℹ todo", "# todo"})) {
      return one(&TestCounts::skipped, last());
    }
    if (starts_case("ran ") && contains_any(text_, {" test in", " tests in"})) {  // unittest
      return TestCounts{after("ran ")};
    }
    if (starts_with_any({"ok (", "failed ("}) && contains(text_, "=")) {
      const int failed = after("(failures=") + after("errors=");
      const int skipped = after("skipped=");
      return TestCounts{-failed - skipped, failed, skipped};
    }
    if (contains(text_, " failed out of ")) {  // CTest
      const int failed = before(" tests failed") + before(" test failed");
      return TestCounts{after("out of") - failed, failed};
    }
    if (starts_with_any({"[  passed  ]", "[  failed  ]"})) {  // GoogleTest
      return contains(text_, " test") ? TestCounts{after("passed  ]"), after("failed  ]")} : TestCounts();
    }
    if (starts_case("ok ") || starts_case("not ok ")) {  // TAP
      standing = Standing::tap_case;
      const bool is_ok = text_.starts_with("ok");
      const bool is_excused = contains(replace_all(text_, "# ", "#"), is_ok ? "#skip" : "#todo");
      return one(is_excused ? &TestCounts::skipped : is_ok ? &TestCounts::passed : &TestCounts::failed, 1);
    }
    if (contains(text_, "logautomationcontroller") && contains(text_, "test completed. result={")) {  // Unreal
      return one(contains_any(text_, {"result={success}", "result={passed}"}) ? &TestCounts::passed
                 : contains(text_, "result={fail")                            ? &TestCounts::failed
                                                                              : &TestCounts::skipped,
                 1);
    }
    if (contains(text_, "failed:") && contains(text_, "passed:")) {  // dotnet test
      if (const TestCounts counts{after("passed:"), after("failed:"), after("skipped:")}; has_count_) {
        return counts;
      }
    }
    const bool opens_with_count = !leading_run(without_leading(content_, "= "), is_digit).empty();
    standing = opens_with_count || starts_with_any({"tests:", "tests ", "test result:"}) ? Standing::summary
                                                                                         : Standing::phrase;
    // Playwright's flaky tests passed at a later try.
    const TestCounts counts{phrase({"passed", "passing"}) + phrase({"flaky"}),
                            phrase({"failed", "failing", "failure", "failures"}) + phrase({"interrupted"}),
                            phrase({"skipped", "ignored", "pending"}) + phrase({"todo", "did not run"})};
    has_count_ = has_count_ || says_none_ran();
    return counts;
  }

  [[nodiscard]] bool says_none_ran() const {
    const std::size_t zero = text_.find("0 tests");
    return (contains(text_, "no test") && contains_any(text_, {" found", " ran", " run", " executed", " available"})) ||
           text_.starts_with("1..0") || (zero != std::string_view::npos && (zero == 0 || !is_digit(text_[zero - 1])));
  }

  std::string_view text_;
  std::string_view content_;
  bool has_count_ = false;
};

}  // namespace

TestCounts& TestCounts::operator+=(const TestCounts& more) {
  for (int TestCounts::* count : {&TestCounts::passed, &TestCounts::failed, &TestCounts::skipped}) {
    this->*count = std::clamp(this->*count + more.*count, -kMostTests, kMostTests);
  }
  return *this;
}

std::optional<TestCounts> counts_in_report(std::string_view report) {
  const std::string text = saved_text(report);
  if (!trim(text).starts_with('{')) {
    return XmlReport().read(text);
  }
  // A report that cannot be read leaves the run without counts, and so without a pass.
  const Json index = unless_it_fails([&] { return parse_json(text, ""); }).value_or(Json());
  const auto count = [&](const char* key) {
    return std::min(parse_int(json_line(field(index, {key}))).value_or(0), kMostTests);
  };
  if (!index.contains("succeeded")) {
    return std::nullopt;
  }
  return TestCounts{count("succeeded") + count("succeededWithWarnings"), count("failed") + count("inProcess"),
                    count("notRun")};
}

std::optional<TestCounts> counts_in_output(std::string_view output) {
  const std::string text = to_lower(without_colours(output));
  std::map<Standing, TestCounts> sums;
  for (const std::string_view line : split_lines(text)) {
    // Most lines of a long log say nothing of tests.
    static const Strings kSigns = {"pass", "fail",  "test", "ok",   "skip",        "ignor",    "pend",
                                   "todo", "flaky", "run",  "1..0", "interrupted", "cancelled"};
    SummaryLine read(line);
    if (const auto counts = contains_any(line, kSigns) ? read.counts() : std::nullopt) {
      sums[read.standing] += *counts;
    }
  }
  if (sums.empty()) {
    return std::nullopt;
  }
  if (sums.contains(Standing::tap_total)) {
    sums.erase(Standing::tap_case);
  }
  if (sums.size() > 1) {
    sums.erase(Standing::phrase);
  }
  TestCounts total;
  for (const auto& sum : sums) {
    total += sum.second;
  }
  total.passed = std::max(total.passed, 0);
  return total;
}

std::string without_colours(std::string_view output) {
  std::string plain;
  for (std::size_t at = 0; at < output.size(); ++at) {
    if (output.substr(at).starts_with("\x1b[")) {
      at = std::min(output.find_first_not_of("0123456789;?", at + 2), output.size());
    } else if (output[at] != '\0' && output[at] != '\r') {
      plain += output[at];
    }
  }
  return plain;
}

}  // namespace ccgs::studio
