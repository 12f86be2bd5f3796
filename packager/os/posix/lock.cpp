#include "os/lock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "util/diagnostic.h"

namespace ccgs::os {
namespace {

bool is_still_at(const FileHandle& handle, const Path& path) {
  struct stat held{};
  struct stat named{};
  return ::fstat(handle.get(), &held) == 0 && ::stat(path.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

}  // namespace

std::optional<FolderLock> FolderLock::try_acquire(const Path& folder) {
  FileHandle handle(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (handle.is_open() && ::flock(handle.get(), LOCK_EX | LOCK_NB) == 0) {
    return is_still_at(handle, folder) ? std::optional(FolderLock(std::move(handle))) : std::nullopt;
  }
  const int error = errno;
  if (error == EWOULDBLOCK || error == ENOENT) {
    return std::nullopt;
  }
  throw Failure({.code = "cannot-lock",
                 .place = {folder.string()},
                 .message = fmt::format("cannot lock this folder: {}", std::generic_category().message(error)),
                 .hint = "name a folder that you can read, on a file system that has locks"});
}

FileLock::FileLock(const Path& file) : handle_(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (!handle_.is_open() || ::flock(handle_.get(), LOCK_EX | LOCK_NB) != 0) {
    const int error = errno;
    throw Failure({.code = "cannot-lock",
                   .place = {file.string()},
                   .message = fmt::format("cannot lock this file: {}", std::generic_category().message(error)),
                   .hint = "use a folder that you can write, on a file system that has locks"});
  }
}

}  // namespace ccgs::os
