// Claude Code runs what SessionStart hooks wrote to CLAUDE_ENV_FILE before each shell command.
#include "os/environment.h"
#include "runner/store.h"

namespace ccgs::runner {
namespace {

/// With `.` and not `export`, Codex still splits the text into commands and holds each against its rules.
std::string loading_lines(const HookRun& run) {
  const os::Path folder = store_folder(run, "environment", Owner::session);
  std::string lines;
  for (const os::DirectoryEntry& entry : os::visible_entries(folder)) {
    if (!entry.name.starts_with('.') && os::target_status(folder / entry.name).size > 0) {
      // Codex cannot split a text that has a backslash outside quotes either.
      lines += ". " + replace_all(shell_quote((folder / entry.name).generic_string()), R"('\'')", R"('"'"')") + "\n";
    }
  }
  return lines;
}

}  // namespace

std::string new_environment_file(const HookRun& run) {
  const os::Path file = store_folder(run, "environment", Owner::session) / (hook_key(run) + ".sh");
  if (!run.call.writes_environment) {
    return "/dev/null";
  }
  drop_stale_folders(file.parent_path());
  if (os::is_missing(file)) {
    store_file(file, "", hook_key(run));
  }
  return file.generic_string();
}

std::string with_environment_files(const HookRun& run, const std::string& command) {
  // Codex applies a patch that comes through the shell itself, but only if nothing else stands before it.
  const bool is_patch =
      contains_any(rest_of_line(trim(command), 0), {"apply_patch <<", "apply_patch<<", "applypatch <<"});
  return is_patch || os::kIsWindows ? command : loading_lines(run) + command;
}

void load_environment_files(HookRun& run) {
  const std::string command = text_field(run.payload, {"tool_input", "command"});
  if (std::string longer = with_environment_files(run, command); !command.empty() && longer != command) {
    run.reply.updated_input = {{"command", std::move(longer)}};
  }
}

std::string without_environment_files(const HookRun& run, const std::string& command) {
  const std::string lines = command.starts_with(". ") ? loading_lines(run) : "";
  return command.substr(command.starts_with(lines) ? lines.size() : 0);
}

}  // namespace ccgs::runner
