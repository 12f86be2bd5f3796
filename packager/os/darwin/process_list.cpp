#include "os/process_list.h"

#include <libproc.h>
#include <sys/proc.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "util/diagnostic.h"

namespace ccgs::os {
namespace {

struct StartingText {
  Strings argv;
  Strings variables;
};

/// The kernel gives the count of arguments, the program's path, padding, the arguments and the variables.
StartingText starting_text(int process) {
  std::string bytes(static_cast<std::size_t>(::sysconf(_SC_ARG_MAX)), '\0');
  std::array<int, 3> name = {CTL_KERN, KERN_PROCARGS2, process};
  std::size_t size = bytes.size();
  int count = 0;
  if (::sysctl(name.data(), name.size(), bytes.data(), &size, nullptr, 0) != 0 || size < sizeof count) {
    return {};
  }
  bytes.resize(size);
  std::memcpy(&count, bytes.data(), sizeof count);
  const std::size_t start = bytes.find_first_not_of('\0', bytes.find('\0', sizeof count));
  StartingText text;
  for (const std::string_view word : split(std::string_view(bytes).substr(std::min(start, size)), '\0')) {
    (std::ssize(text.argv) < count ? text.argv : text.variables).emplace_back(word);
  }
  return text;
}

/// `fill(buffer, bytes)` returns how many bytes it used, or with no buffer how many it needs.
template <typename Item, typename Fill>
std::vector<Item> kernel_list(const Fill& fill) {
  constexpr std::size_t kNewcomers = 64;
  const auto count = [](int bytes) { return static_cast<std::size_t>(std::max(bytes, 0)) / sizeof(Item); };
  std::vector<Item> items(count(fill(nullptr, 0)) + kNewcomers);
  items.resize(count(fill(items.data(), static_cast<int>(items.size() * sizeof(Item)))));
  return items;
}

}  // namespace

std::vector<RunningProcess> running_processes(std::string_view prefix) {
  const auto ids = kernel_list<int>(
      [](void* buffer, int bytes) { return ::proc_listpids(PROC_RUID_ONLY, ::getuid(), buffer, bytes); });
  if (ids.empty()) {
    throw Failure({.code = "no-process-list",
                   .message = "macOS does not let this program list the running ones",
                   .hint = "run it outside a sandbox, or restart each Codex that was running during an install"});
  }
  std::vector<RunningProcess> processes;
  for (const int id : ids) {
    proc_bsdinfo info{};
    if (::proc_pidinfo(id, PROC_PIDTBSDINFO, 0, &info, sizeof info) != sizeof info) {
      continue;
    }
    Strings argv = starting_text(id).argv;
    if (!argv.empty() && Path(argv.front()).filename().string().starts_with(prefix)) {
      processes.push_back({.id = id,
                           .parent = static_cast<int>(info.pbi_ppid),
                           .argv = std::move(argv),
                           .started = Time(std::chrono::seconds(info.pbi_start_tvsec) +
                                           std::chrono::microseconds(info.pbi_start_tvusec)),
                           .is_stopped = info.pbi_status == SSTOP});
    }
  }
  std::ranges::sort(processes, {}, &RunningProcess::id);
  return processes;
}

std::optional<Path> working_folder_of(int process) {
  proc_vnodepathinfo info{};
  ::proc_pidinfo(process, PROC_PIDVNODEPATHINFO, 0, &info, sizeof info);
  const Path folder = std::string(std::data(info.pvi_cdir.vip_path));
  return visible_kind(folder) == Kind::directory ? std::optional(folder) : std::nullopt;
}

std::vector<Path> open_files_of(int process) {
  const auto descriptors = kernel_list<proc_fdinfo>(
      [&](void* buffer, int bytes) { return ::proc_pidinfo(process, PROC_PIDLISTFDS, 0, buffer, bytes); });
  std::vector<Path> files;
  for (const proc_fdinfo& descriptor : descriptors) {
    vnode_fdinfowithpath info{};
    if (descriptor.proc_fdtype == PROX_FDTYPE_VNODE &&
        ::proc_pidfdinfo(process, descriptor.proc_fd, PROC_PIDFDVNODEPATHINFO, &info, sizeof info) == sizeof info) {
      files.emplace_back(std::string(std::data(info.pvip.vip_path)));
    }
  }
  return files;
}

Strings environment_of(int process) { return starting_text(process).variables; }

}  // namespace ccgs::os
