#include "scenario/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/interrupt.h"
#include "scenario/session.h"

namespace ccgs::scenario {
namespace {

using Aspect = Expectation::Aspect;

constexpr std::size_t kLinesShown = 30;

void quote(Strings& notes, const std::string& label, const std::string& text) {
  const auto lines = split_lines(trim(text));
  for (std::size_t index = 0; index < std::min(lines.size(), kLinesShown); ++index) {
    notes.push_back(fmt::format("{}: {}", label, lines[index]));
  }
  if (lines.size() > kLinesShown) {
    notes.push_back(fmt::format("{}: (and {})", label, counted(lines.size() - kLinesShown, "more line")));
  }
}

/// All of it, since text that is missing in one place has often gone to another.
Strings evidence(const StepResult& seen) {
  Strings notes;
  quote(notes, "reason", join(seen.reasons, "\n"));
  quote(notes, "context", join(seen.context, "\n"));
  quote(notes, "message", join(seen.messages, "\n"));
  quote(notes, "output", seen.output);
  return notes.empty() ? Strings{"the step printed nothing"} : notes;
}

std::string text_fault(const Expectation& wanted, const std::string& what, const std::string& text) {
  return contains(text, wanted.text) == wanted.holds
             ? ""
             : fmt::format("{} {} {}", what, wanted.holds ? "lacks" : "must not hold", code_list({wanted.text}));
}

std::string file_fault(const Expectation& wanted, const Workspace& workspace, Strings& notes) {
  const std::vector<RelPath> paths = workspace.find(wanted.glob);
  if (wanted.subject == Aspect::path && !wanted.holds) {
    return paths.empty() ? "" : fmt::format("`{}` exists", paths.front().str());
  }
  if (paths.empty()) {
    return fmt::format("no file matches `{}`", wanted.glob);
  }
  if (wanted.subject == Aspect::path) {
    return "";
  }
  std::string text;
  for (const RelPath& path : paths) {
    text += os::read_file(workspace.project() / path.str()).bytes();
  }
  quote(notes, "file", text);
  return text_fault(wanted, code_list({wanted.glob}), text);
}

/// Empty if the expectation is met.
std::string fault(const Expectation& wanted, const StepResult& seen, const Workspace& workspace, Strings& notes) {
  switch (wanted.subject) {
    case Aspect::blocked:
      if (seen.reasons.empty() != wanted.holds) {
        return "";
      }
      return wanted.holds ? "no hook blocked this step" : "a hook blocked this step";
    case Aspect::exit:
      return seen.status == wanted.status ? ""
                                          : fmt::format("the exit status is {}, not {}", seen.status, wanted.status);
    case Aspect::reason:
      return text_fault(wanted, "the reason for the block", join(seen.reasons, "\n"));
    case Aspect::context:
      return text_fault(wanted, "the model's context", join(seen.context, "\n"));
    case Aspect::message:
      return text_fault(wanted, "the message for the user", join(seen.messages, "\n"));
    case Aspect::output:
      return text_fault(wanted, "the output", seen.output);
    case Aspect::path:
    case Aspect::file:
      break;
  }
  return file_fault(wanted, workspace, notes);
}

/// Keeps `line` at what is being done.
void play(const Scenario& scenario, const bundle::Bundle& pack, int& line) {
  const auto stop_if_interrupted = [] {
    if (os::DeferredInterrupt::is_pending()) {
      throw failed("it was interrupted", "run it again");
    }
  };
  stop_if_interrupted();
  const Workspace workspace(pack, scenario);
  HookSimulator session(workspace, scenario.timeout);
  for (const ScenarioStep& step : scenario.steps) {
    stop_if_interrupted();
    line = step.line;
    const StepResult seen = session.play(step);
    for (const Expectation& wanted : step.expectations) {
      line = wanted.line;
      Strings notes = evidence(seen);
      if (const std::string found = fault(wanted, seen, workspace, notes); !found.empty()) {
        throw failed(found, "correct the pack, or the scenario if the pack is right", notes);
      }
    }
  }
  line = 0;
  if (const Strings changed = workspace.plugin_changes(); !changed.empty()) {
    throw failed("the plugin's folder was changed, so Codex would stop running its hooks",
                 "write in the project, or in CLAUDE_PLUGIN_DATA", changed);
  }
}

}  // namespace

std::optional<Diagnostic> run_scenario(const Scenario& scenario, const bundle::Bundle& pack) {
  int line = 0;
  try {
    play(scenario, pack, line);
    return std::nullopt;
  } catch (const Failure& failure) {
    Diagnostic found = failure.diagnostic();
    if (!found.place.file.empty()) {
      found.notes.push_back("at " + found.place.str());
    }
    found.code = "scenario-failed";
    found.place = {scenario.file, line};
    return found;
  }
}

}  // namespace ccgs::scenario
