#pragma once

#include <array>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "util/text.h"

/// The arguments with which one hook starts the pack's runner.
namespace ccgs::bundle {

enum class HookJob {
  source,  // runs one of the source's hooks
  compaction_replay,
  guard,
  source_notice,
  environment,  // gives shell commands what hooks wrote to CLAUDE_ENV_FILE
  thread,       // gives a thread its instructions, and keeps what the guard must know of it
  studio,       // the studio kit's status, run cards and story gate
  foreign,      // a command that is not exactly one that we write
};

/// The tools of Claude Code's whose work a shell command does in Codex.
inline constexpr std::array<std::string_view, 4> kLookingTools = {"Read", "Grep", "Glob", "Skill"};

struct HookCall {
  HookJob job = HookJob::foreign;
  std::string command;  // the source's own, or all of a foreign one
  std::string pack;
  bool needs_setup = false;  // it does nothing in a project that is not set up for the plugin
  std::string event;
  std::string matcher;  // in Claude Code's terms, as are the next two
  std::string condition;
  Strings environment;     // each as NAME=VALUE
  bool is_native = false;  // it was written for Codex, so nothing is translated for it
  std::string timeout;     // in seconds, for each file of a patch
  bool reads_transcript = false;
  bool writes_environment = false;
  std::string role;  // it fires only for that role, or while that skill is in use
  std::string skill;
  bool runs_once = false;
  bool fails_closed = false;  // a run that fails counts as a block
  bool is_installed = false;  // the machine's ccgs-pack runs it
};

[[nodiscard]] Strings arguments_of(const HookCall& call, Layout layout);

struct ReadCall {
  HookCall call;
  Layout layout = Layout::loose;
  std::string problem;  // empty if there is none
};

[[nodiscard]] ReadCall read_arguments(const Strings& words);

/// The variable that holds the arguments on Windows, where PowerShell 5.1 would drop their quotes. It has them as a
/// POSIX shell would, and percent-encoded.
inline constexpr const char* kArgumentsVariable = "CCGS_HOOK_ARGUMENTS";

/// The runner's notice of a run that passed `HookCall::timeout` has these words.
inline constexpr std::string_view kTimedOut = "was stopped after";

/// Whether a file or folder under `.claude/` differs between people or sessions, and so has no checksum. The memories
/// of agents do only in the sums of a pack for other projects.
[[nodiscard]] bool varies_by_person(const RelPath& path, bool is_own = false);

}  // namespace ccgs::bundle
