#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::cli {

/// A flag (`--check`), an option with a value (`--out DIR`) or, without dashes, a positional argument.
struct Option {
  std::string name;
  std::string value_name;  // empty for a flag or a positional argument
  std::string help;
  bool many = false;     // takes all the words that follow
  bool repeats = false;  // takes one word each time it is given
  bool required = false;
  Strings choices;  // for completion; the command checks the value

  [[nodiscard]] bool has_dashes() const { return name.starts_with('-'); }
};

/// What the user typed, by option name.
class Arguments {
 public:
  explicit Arguments(std::map<std::string, Strings> given) : given_(std::move(given)) {}

  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }
  [[nodiscard]] Strings values(const std::string& name) const { return has(name) ? given_.at(name) : Strings(); }
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(given_.at(name).back()) : std::nullopt;
  }

 private:
  std::map<std::string, Strings> given_;
};

/// What a command has to say. An error among the diagnostics makes the exit status 1.
struct Outcome {
  bool is_json = false;
  Diagnostics diagnostics;
  Strings lines;                   // for people; the last one says what happened and what to do next
  Json result = Json::object();    // for programs, under `--json`
  bool prints_notes = true;        // if not, `lines` counts them, and only `--json` lists them
  bool prints_diagnostics = true;  // if not, `lines` holds them
  bool groups_by_code = false;     // the diagnostics, except under `--json`
  bool keeps_tabs = false;         // in `lines`, which hold a patch
};

/// A command is data, so that parsing, help and completions cannot drift apart.
struct Command {
  std::string name;  // "build", or "marketplace add" for one of a group
  std::string summary;
  std::vector<Option> options;
  Strings examples;
  void (*run)(const Arguments&, Outcome&) = nullptr;  // may throw a `Failure`; null for a group
  std::string activity;                               // shown on a terminal at the start, if the work can take long
  std::string audience;  // the heading that `--help` lists it under; empty for a member of a group
};

inline const Option kDryRunOption = {.name = "--dry-run", .help = "Show what would happen, and write nothing"};
inline constexpr const char* kDryRunLine = "Nothing was written; run it without `--dry-run` to apply this.";

inline const Option kKeyOption = {
    .name = "--key",
    .value_name = "FILE",
    .help = "Sign with this secret key; its password is CCGS_PACK_PASSWORD or is asked for"};
inline const Option kCheckOption = {.name = "--check", .help = "Write nothing, and exit 1 if the output is stale"};
inline const Option kStrictOption = {.name = "--strict", .help = "Treat warnings as errors"};

/// The last line of a command that refused.
[[nodiscard]] inline std::string nothing_written(const Diagnostics& diagnostics) {
  return counted(diagnostics.count(Severity::error), "error") + "; nothing was written.";
}

/// A `Failure` that makes the exit status 2.
[[nodiscard]] inline Failure usage_error(std::string message, std::string hint) {
  return Failure({.code = "usage", .message = std::move(message), .hint = std::move(hint)});
}

}  // namespace ccgs::cli
