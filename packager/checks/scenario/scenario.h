#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bundle/bundle.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"
#include "util/text.h"

/// Reads a pack's behaviour scenarios, and runs them without Codex. docs/checking.md describes the files.
namespace ccgs::scenario {

enum class StepAction { session_start, prompt, shell, patch, write, edit, subagent, compact, stop, session_end, run };

struct Expectation {
  enum class Aspect {
    blocked,
    exit,
    reason,
    context,
    message,
    output,
    path,
    file,
    answer,
    asks,
    role,
    command,
    change,
    other_change
  };
  Aspect subject = Aspect::blocked;
  int line = 0;
  bool holds = true;  // false for `blocked = false`, `missing` and each `_lacks`
  int status = 0;
  std::string text;
  std::string glob;  // of the files that it is about
  Strings choices;   // texts or globs, of which one is enough
};

/// One turn for a real model.
struct Prompt {
  std::string text;
  int line = 0;
  std::vector<Expectation> expectations;
};

struct ScenarioStep {
  StepAction action = StepAction::run;
  int line = 0;
  std::string subject;                         // the value of the action's key
  std::map<std::string, std::string> details;  // the action's other keys, such as `old` and `new`
  FileTree files;                              // written first, unseen by hooks
  std::vector<Expectation> expectations;       // the implied one included

  [[nodiscard]] std::string detail(const std::string& key) const {
    return details.contains(key) ? details.at(key) : "";
  }
};

struct Scenario {
  std::string name;
  std::string description;
  std::string file;
  FileTree files;
  RelPath start;
  std::optional<std::string> branch;  // absent without git
  FileTree staged;
  int timeout = 60;  // seconds, for a command or a turn
  std::vector<ScenarioStep> steps;
  std::vector<Prompt> prompts;  // after the steps
  bool can_write = false;       // the model can, in the project
};

/// Adds each mistake to `diagnostics`, with its line.
[[nodiscard]] Scenario parse_scenario(std::string_view bytes, const std::string& file, Diagnostics& diagnostics);

/// Runs the scenario in a scratch folder, up to its first failure, which it returns as a `scenario-failed`.
[[nodiscard]] std::optional<Diagnostic> run_scenario(const Scenario& scenario, const bundle::Bundle& pack);

/// What ends a scenario as failed. The runner adds the place.
[[nodiscard]] inline Failure failed(std::string message, std::string hint, Strings notes = {}) {
  return Failure(
      {.code = "scenario-failed", .message = std::move(message), .hint = std::move(hint), .notes = std::move(notes)});
}

}  // namespace ccgs::scenario
