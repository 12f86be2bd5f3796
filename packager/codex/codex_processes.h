#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/process_list.h"

namespace ccgs::codex {

struct CodexProcess {
  int id = 0;
  os::Time started;
  bool is_stopped = false;
  // The server that a terminal starts for its threads. It outlives the terminal.
  bool is_daemon = false;
  Strings words;  // its arguments without the options: a command and what follows it, or a prompt
  std::optional<os::Path> folder;
  os::Path home;
  std::vector<os::Path> open_files;  // those below `home`/sessions

  /// `interactive`, `exec`, `review` or `app-server`.
  [[nodiscard]] std::string kind() const;
  /// It holds threads for other programs, such as an editor or Codex's own terminal interface.
  [[nodiscard]] bool is_server() const { return kind() == "app-server"; }
};

/// The user's Codex processes that can hold a session, whatever their home. Throws a `Failure` (no-process-list).
[[nodiscard]] std::vector<CodexProcess> running_codex();

}  // namespace ccgs::codex
