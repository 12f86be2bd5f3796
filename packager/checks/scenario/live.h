#pragma once

#include <optional>
#include <string>
#include <vector>

#include "codex/exec_session.h"
#include "scenario/scenario.h"

/// Runs a scenario's prompts on the user's own model.
namespace ccgs::scenario {

struct FileChange {
  std::string path;
  std::string change;  // added, changed or removed
  std::string diff;    // empty for a file that is not text
};

struct LiveTurn {
  codex::ExecTurn said;
  std::vector<FileChange> files;  // by the model or by a hook
};

/// Its texts hold no secret and no path of this machine, and long ones are cut.
struct LiveRun {
  std::vector<LiveTurn> turns;
  std::optional<Diagnostic> failure;

  /// Whether Codex got far enough for the expectations to say something about the pack.
  [[nodiscard]] bool is_judged() const { return !failure || failure->code != "scenario-not-judged"; }
  [[nodiscard]] codex::Tokens tokens() const;
  [[nodiscard]] std::chrono::milliseconds duration() const;
};

/// Adds an error for each skill or role that the scenario names and the pack lacks, so that no tokens go to a slip.
void check_names(const Scenario& scenario, const bundle::Bundle& pack, Diagnostics& diagnostics);

/// An empty `model` leaves the choice to the user's config.
[[nodiscard]] LiveRun run_live(const Scenario& scenario, const bundle::Bundle& pack, const codex::Account& account,
                               const std::string& model);

[[nodiscard]] Json tokens_json(const codex::Tokens& tokens);
[[nodiscard]] Json turn_json(const LiveTurn& turn);

}  // namespace ccgs::scenario
