#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/disk.h"
#include "util/text.h"

/// Other processes, as Linux's /proc shows them. What a process hides, or no longer has, is empty.
namespace ccgs::os {

struct RunningProcess {
  int id = 0;
  int parent = 0;
  Strings argv;  // never empty
  Time started;
  bool is_stopped = false;
};

/// The user's own, by id. Throws a `Failure` (no-process-list).
[[nodiscard]] std::vector<RunningProcess> running_processes();

[[nodiscard]] std::optional<Path> working_folder_of(int process);
[[nodiscard]] std::vector<Path> open_files_of(int process);
/// The variables among `names` that the process started with and that are not blank.
[[nodiscard]] std::map<std::string, std::string> variables_of(int process, const Strings& names);

}  // namespace ccgs::os
