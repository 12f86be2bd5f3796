#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bundle/hook_call.h"
#include "bundle/hook_table.h"
#include "calls/rules.h"
#include "os/disk.h"
#include "runner/reply.h"
#include "util/json.h"

/// Every folder here is absolute, with `/` between its names and none at the end.
namespace ccgs::runner {

struct Project {
  std::string root;
  std::string home;  // its .codex/ holds the pack: for a linked worktree that is in the main checkout
};

/// One start of the runner by Codex.
struct HookRun {
  const bundle::HookCall& call;
  bundle::Layout layout;
  Reply& reply;
  std::string folder;          // the runner's
  std::string session_folder;  // where the call's relative paths start
  Project project;
  std::string input;
  Json payload;

  [[nodiscard]] std::string field(const char* key) const { return text_field(payload, {key}); }
  [[nodiscard]] calls::Places places() const;
};

/// Ends a run that cannot be carried out. Both parts are sentences.
[[nodiscard]] Failure cannot_run(std::string cause, std::string next_step);
[[nodiscard]] Failure unreadable_payload();
/// `path` in the form above.
[[nodiscard]] std::string plain_folder(const os::Path& path);
/// A file's bytes, if it is there and readable.
[[nodiscard]] std::optional<std::string> text_of(const std::string& path);
/// A file in the runner's folder of the project's own copy of the pack.
[[nodiscard]] std::string pack_file(const HookRun& run, std::string_view name);
/// The folder of the plugin, or what stands for it in a loose install.
[[nodiscard]] std::string plugin_folder(const HookRun& run);
/// The pack's table. A hook that is run by hand may have none.
[[nodiscard]] std::optional<bundle::HookTable> read_table(const HookRun& run);

/// Finds the project, and takes it off PATH. Empty where the hook must stay silent.
[[nodiscard]] std::optional<Project> find_project(const HookRun& run);

// The jobs.
void run_source_hook(HookRun& run);
void replay_compaction(HookRun& run);
void guard_call(HookRun& run);
void follow_thread(HookRun& run);
void notice_source_changes(HookRun& run);
void load_environment_files(HookRun& run);
void run_studio_hook(HookRun& run);

/// Says, once in a session, that the plugin is not the one that the project names.
void notice_other_build(HookRun& run);

/// Codex drops what hooks print around a compaction, so it waits for the SessionStart that follows.
void keep_for_after_compaction(HookRun& run);
/// Lets the turn end once hooks have kept it going too often in a row.
void limit_stop_blocks(HookRun& run);
/// Makes this hook's CLAUDE_ENV_FILE.
[[nodiscard]] std::string new_environment_file(const HookRun& run);
/// A shell command with the lines that load those files, and as the model wrote it.
[[nodiscard]] std::string with_environment_files(const HookRun& run, const std::string& command);
[[nodiscard]] std::string without_environment_files(const HookRun& run, const std::string& command);

}  // namespace ccgs::runner
