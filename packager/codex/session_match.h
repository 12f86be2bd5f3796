#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "os/disk.h"
#include "os/process_list.h"

namespace ccgs::codex {

/// The files in which Codex records its threads. They grow without limit, so only their two ends are read.
struct SessionFile {
  os::Path path;
  std::string id;
  std::optional<os::Path> folder;
  os::Time began;
  os::Time written;
};

/// Whether a turn is under way. One that began before `since` died with an earlier process.
[[nodiscard]] bool is_in_turn(const SessionFile& file, os::Time since);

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

  /// The kind of process: `interactive`, `exec`, `review` or `app-server`.
  [[nodiscard]] std::string kind() const;
  /// Whether the process holds threads for other programs, such as an editor or Codex's own terminal interface.
  [[nodiscard]] bool is_server() const { return kind() == "app-server"; }
};

/// The user's Codex processes that can hold a session, whatever their home. Throws a `Failure` (no-process-list).
[[nodiscard]] std::vector<CodexProcess> running_codex();

struct Session {
  CodexProcess process;
  std::optional<SessionFile> file;  // Codex makes it with the first prompt

  [[nodiscard]] std::optional<os::Path> folder() const { return file && file->folder ? file->folder : process.folder; }
  /// The daemon loads skills, agents and hooks anew for each thread, so its own age says nothing.
  [[nodiscard]] os::Time started() const {
    return process.is_daemon && file ? std::max(process.started, file->began) : process.started;
  }
};

/// A session for each of `processes`, which all use `home`; more for one that has threads open in several folders.
/// The daemon has one only for a turn that goes on without a terminal.
[[nodiscard]] std::vector<Session> match_sessions(const std::vector<CodexProcess>& processes, const os::Path& home);

}  // namespace ccgs::codex
