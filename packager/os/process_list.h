#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/disk.h"
#include "util/text.h"

/// Other processes. What a process hides, or no longer has, is empty.
namespace ccgs::os {

struct RunningProcess {
  int id = 0;
  int parent = 0;
  Strings argv;  // never empty
  Time started;
  bool is_stopped = false;
};

/// The user's own whose program's name starts with `prefix`, by id. Throws a `Failure` (no-process-list).
[[nodiscard]] std::vector<RunningProcess> running_processes(std::string_view prefix);

[[nodiscard]] std::optional<Path> working_folder_of(int process);
[[nodiscard]] std::vector<Path> open_files_of(int process);
/// The `NAME=VALUE` entries of the process's environment.
[[nodiscard]] Strings environment_of(int process);

}  // namespace ccgs::os
