#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <utility>
#include <vector>

namespace ccgs {

enum class Severity { note, warning, error };

/// A file as the user would name it. Line 0 means the whole file; no file means the command itself.
struct Place {
  std::string file;
  int line = 0;

  [[nodiscard]] std::string str() const;
  bool operator==(const Place&) const = default;
};

struct Diagnostic {
  std::string code;  // stable, so that scripts can match it
  Place place;
  std::string message;             // the cause
  std::string hint;                // what to do next
  std::vector<std::string> notes;  // details, one line each
  Severity severity = Severity::error;

  bool operator==(const Diagnostic&) const = default;
};

/// Thrown where work cannot go on. Where it can, add to `Diagnostics` instead, so that one run shows every problem.
class Failure : public std::exception {
 public:
  explicit Failure(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}

  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
  [[nodiscard]] const char* what() const noexcept override { return diagnostic_.message.c_str(); }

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

  /// Turns each warning into an error, for `--strict`.
  void escalate_warnings();

  [[nodiscard]] const std::vector<Diagnostic>& all() const { return all_; }
  [[nodiscard]] std::size_t count(Severity severity) const;
  [[nodiscard]] bool has_errors() const { return count(Severity::error) > 0; }

 private:
  std::vector<Diagnostic> all_;
};

[[nodiscard]] const char* name_of(Severity severity);

}  // namespace ccgs
