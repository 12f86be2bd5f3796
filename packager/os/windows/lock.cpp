#include "os/lock.h"

#include "os/windows/win32.h"

#include <fmt/core.h>

#include "os/disk_failures.h"
#include "util/diagnostic.h"

namespace ccgs::os {

// Windows locks no folder. An event that bears its id stands in, and exists for as long as its maker holds it.
std::optional<FolderLock> FolderLock::try_acquire(const Path& folder) {
  const std::string id = folder_id(folder);
  if (id.empty()) {
    return os::is_missing(folder) ? std::nullopt
                                  : throw Failure({.code = "cannot-lock",
                                                   .place = {folder.string()},
                                                   .message = "cannot lock this folder, since it cannot be opened",
                                                   .hint = "name a folder that you can read"});
  }
  const std::wstring name = wide("Global\\ccgs-pack-lock-" + id);
  FileHandle event(::CreateEventW(nullptr, TRUE, FALSE, name.c_str()));
  const bool is_ours = event.is_open() && ::GetLastError() != ERROR_ALREADY_EXISTS;
  return is_ours && folder_id(folder) == id ? std::optional(FolderLock(std::move(event))) : std::nullopt;
}

FileLock::FileLock(const Path& file)
    : handle_(::CreateFileW(system_path(file).c_str(), GENERIC_READ | GENERIC_WRITE,
                            FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_ALWAYS,
                            FILE_ATTRIBUTE_NORMAL, nullptr)) {
  OVERLAPPED from_start{};
  if (::LockFileEx(handle_.get(), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, MAXDWORD, MAXDWORD,
                   &from_start) == 0) {
    throw Failure({.code = "cannot-lock",
                   .place = {file.string()},
                   .message = "cannot lock this file",
                   .hint = "use a folder that you can write, on a file system that has locks"});
  }
}

}  // namespace ccgs::os
