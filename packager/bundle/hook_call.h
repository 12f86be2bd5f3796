#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bundle/layout.h"
#include "util/text.h"

/// What a pack tells its runner: the arguments of one hook, and the table that all of them share.
namespace ccgs::bundle {

enum class HookJob {
  source,  // runs one of the source's hooks
  compaction_replay,
  guard,
  source_notice,
  environment,  // gives shell commands what hooks wrote to CLAUDE_ENV_FILE
  foreign,      // a command that is not exactly one that we write
};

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

/// This is a file and not arguments, so that changing it costs a loose hook no approval.
struct HookTable {
  std::vector<std::pair<std::string, std::string>> denied;  // each a tool and a pattern
  Strings json_globs;
  std::map<std::string, std::string> agents;   // Claude Code's name for a role, where it has another
  std::map<std::string, std::string> servers;  // the same for an MCP server, by its name in Codex's tools
  bool shares_data_folder = false;             // with a server or a text, which get none from Codex
};

[[nodiscard]] std::string table_text(const HookTable& table);
/// Throws a `Failure` (bad-hook-table, newer-format).
[[nodiscard]] HookTable parse_table(std::string_view bytes, const std::string& file);

/// Whether a file or folder under `.claude/` differs between people or sessions, and so has no line in `kSourceSums`.
[[nodiscard]] bool varies_by_person(const RelPath& path);

}  // namespace ccgs::bundle
