#pragma once

#include <compare>
#include <cstddef>
#include <exception>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "util/diagnostic_codes.h"

namespace ccgs {

enum class Severity { note, warning, error };

/// A file as the user would name it. Line 0 means the whole file; no file means the command itself.
struct Place {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string str() const;
  auto operator<=>(const Place&) const = default;
};

/// The stable name of a kind of problem, which scripts can match. A name that `codes::kTable` lacks does not compile.
class DiagnosticCode {
 public:
  DiagnosticCode() = default;
  // NOLINTNEXTLINE(google-explicit-constructor): a literal stands for its code.
  consteval DiagnosticCode(const char* name) : name_(name) {
    if (codes::find(name) == nullptr) {
      add_this_code_to_diagnostic_codes_h();
    }
  }

  [[nodiscard]] std::string str() const { return std::string(name_); }
  auto operator<=>(const DiagnosticCode&) const = default;

 private:
  /// This is not constexpr, so the compiler refuses a call to it, and prints its name.
  static void add_this_code_to_diagnostic_codes_h() {}

  std::string_view name_;
};

struct Diagnostic {
  DiagnosticCode code;
  Place place;
  std::string message;             // the cause
  std::string hint;                // what to do next
  std::vector<std::string> notes;  // details, one line each
  Severity severity = Severity::error;

  auto operator<=>(const Diagnostic&) const = default;
};

/// Thrown where work cannot go on. Where it can, add to `Diagnostics` instead, so that one run shows every problem.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}

  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
  [[nodiscard]] const char* what() const noexcept override { return diagnostic_.message.c_str(); }
  /// The same failure, at the place that a caller knows better.
  [[nodiscard]] Failure at(Place place) const;

 private:
  Diagnostic diagnostic_;
};

/// Diagnostics in the order of discovery. An exact repeat is dropped.
class Diagnostics {
 public:
  void add(Diagnostic diagnostic);
  void error(Diagnostic diagnostic);
  void warning(Diagnostic diagnostic);
  void note(Diagnostic diagnostic);
  void append(const Diagnostics& other);
  void append_if(const Diagnostics& other, const std::function<bool(const Diagnostic&)>& fits);

  /// Runs `work`, records a `Failure` that it throws, and says whether it finished.
  template <typename Work>
  bool attempt(Work&& work) {
    try {
      std::forward<Work>(work)();
      return true;
    } catch (const Failure& failure) {
      add(failure.diagnostic());
      return false;
    }
  }

  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }
  [[nodiscard]] std::size_t count(Severity severity) const;
  [[nodiscard]] bool has(DiagnosticCode code) const;
  [[nodiscard]] bool has_errors() const { return count(Severity::error) > 0; }

 private:
  std::vector<Diagnostic> all_;
  std::set<Diagnostic> seen_;
};

/// What `work` returns, or nothing if it throws a `Failure`. The caller says in a comment why the error may be dropped.
template <typename Work>
[[nodiscard]] auto unless_it_fails(const Work& work) -> std::optional<std::decay_t<decltype(work())>> {
  try {
    return work();
  } catch (const Failure&) {
    return std::nullopt;
  }
}

/// Whether `work` ends without a `Failure`. The caller says in a comment why the error may be dropped.
template <typename Work>
bool succeeds(const Work& work) {
  Diagnostics dropped;
  return dropped.attempt(work);
}

[[nodiscard]] const char* name_of(Severity severity);

}  // namespace ccgs
