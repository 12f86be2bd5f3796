#include "os/process_list.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <fstream>
#include <sstream>

#include "util/diagnostic.h"

namespace ccgs::os {
namespace {

Path entry_of(int process, const char* name) { return fmt::format("/proc/{}/{}", process, name); }

/// These files claim a size of 0, so `read_file` would give nothing.
std::string read_entry(int process, const char* name) {
  std::ostringstream text;
  text << std::ifstream(entry_of(process, name)).rdbuf();
  return text.str();
}

/// The folder's owner would not do: it is root for a process that forbids debugging.
bool is_ours(int process) { return contains(read_entry(process, "status"), fmt::format("\nUid:\t{}\t", ::getuid())); }

/// /proc/stat has this too, but in whole seconds.
Time boot_time() {
  timespec up{};
  ::clock_gettime(CLOCK_BOOTTIME, &up);
  return std::chrono::system_clock::now() - std::chrono::seconds(up.tv_sec) - std::chrono::nanoseconds(up.tv_nsec);
}

std::optional<RunningProcess> describe(int id, std::string_view prefix, Time boot) {
  constexpr int kFieldsBetweenParentAndStart = 17;
  const std::string command = read_entry(id, "cmdline");  // empty for a zombie and for the kernel's many threads
  if (!Path(split(command, '\0').front()).filename().string().starts_with(prefix) || command.empty() || !is_ours(id)) {
    return std::nullopt;
  }
  const std::string stat = read_entry(id, "stat");
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));  // the name before it can hold anything
  char state = 0;
  int parent = 0;
  fields >> state >> parent;
  std::string skipped;
  for (int i = 0; i < kFieldsBetweenParentAndStart; ++i) {
    fields >> skipped;
  }
  std::int64_t ticks = 0;
  if (!(fields >> ticks)) {
    return std::nullopt;
  }
  const auto words = split(std::string_view(command).substr(0, command.size() - 1), '\0');
  // Rounded up, so that no process seems older than a file that was written before it.
  return RunningProcess{.id = id,
                        .parent = parent,
                        .argv = {words.begin(), words.end()},
                        .started = boot + std::chrono::milliseconds((ticks + 1) * 1000 / ::sysconf(_SC_CLK_TCK)),
                        .is_stopped = state == 'T'};
}

}  // namespace

std::vector<RunningProcess> running_processes(std::string_view prefix) {
  if (target_status("/proc/self/stat").kind != Kind::file) {
    throw Failure({.code = "no-process-list",
                   .message = "this system has no /proc, which is where ccgs-pack finds running programs",
                   .hint = "restart each Codex that was running during an install"});
  }
  const Time boot = boot_time();
  std::vector<RunningProcess> processes;
  for (const DirectoryEntry& entry : list_directory("/proc")) {
    const auto id = parse_int(entry.name);
    if (const auto process = id ? describe(*id, prefix, boot) : std::nullopt) {
      processes.push_back(*process);
    }
  }
  std::ranges::sort(processes, {}, &RunningProcess::id);
  return processes;
}

std::optional<Path> working_folder_of(int process) {
  // The process may have ended, or be another user's.
  const auto folder = unless_it_fails([&] { return link_target(entry_of(process, "cwd")); });
  return folder && visible_kind(*folder) == Kind::directory ? folder : std::nullopt;
}

std::vector<Path> open_files_of(int process) {
  std::vector<Path> files;
  const Path folder = entry_of(process, "fd");
  for (const DirectoryEntry& entry : visible_entries(folder)) {
    // The process may have closed the file since the listing.
    succeeds([&] { files.push_back(link_target(folder / entry.name)); });
  }
  return files;
}

Strings environment_of(int process) {
  const std::string all = read_entry(process, "environ");
  const auto entries = split(all, '\0');
  return {entries.begin(), entries.end()};
}

}  // namespace ccgs::os
