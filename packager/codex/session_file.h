#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/disk.h"

/// The files in which Codex records its threads. They grow without limit, so only their two ends are read.
namespace ccgs::codex {

struct SessionFile {
  os::Path path;
  std::string id;
  std::optional<os::Path> folder;
  os::Time began;
  os::Time written;
};

/// Every session file of a Codex home, unopened.
[[nodiscard]] std::vector<os::Path> session_paths(const os::Path& home);

/// Nothing for a subagent's thread or a broken file.
[[nodiscard]] std::optional<SessionFile> read_session_file(const os::Path& path);

/// Whether a turn is under way. One that began before `since` died with an earlier process.
[[nodiscard]] bool is_in_turn(const SessionFile& file, os::Time since);

}  // namespace ccgs::codex
