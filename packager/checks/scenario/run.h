#pragma once

#include <string>

#include "scenario/workspace.h"

/// What a live run shares with a simulated one.
namespace ccgs::scenario {

/// Plays the steps, and throws a `Failure` at the first that fails. It keeps `line` at what is being done.
void play_steps(const Scenario& scenario, const Workspace& workspace, int& line);
/// Throws a `Failure` if the plugin's folder is not as it was installed.
void check_plugin_unchanged(const Workspace& workspace);

/// Why an expectation of a path or of a file's text is not met, or empty. It adds the text to `notes`.
[[nodiscard]] std::string file_fault(const Expectation& wanted, const Workspace& workspace, Strings& notes);
/// Adds the first lines of `text` to `notes`.
void quote(Strings& notes, const std::string& label, const std::string& text);

/// The failure as a `scenario-failed` at a line of the scenario.
[[nodiscard]] Diagnostic failure_at(const Failure& failure, const Scenario& scenario, int line);

}  // namespace ccgs::scenario
