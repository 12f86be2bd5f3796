#pragma once

#include <optional>
#include <utility>

#include "os/disk.h"
#include "os/file_handle.h"

namespace ccgs::os {

/// An exclusive advisory lock on a folder itself. It leaves no file, and ends with this object or with the process.
class FolderLock {
 public:
  /// The lock; empty when someone else holds it, or has just removed the folder. Throws a `Failure` (cannot-lock).
  [[nodiscard]] static std::optional<FolderLock> try_acquire(const Path& folder);

 private:
  explicit FolderLock(FileHandle handle) : handle_(std::move(handle)) {}

  FileHandle handle_;
};

/// The same on a file, which is made if need be, for a lock that another program looks at.
class FileLock {
 public:
  /// Throws a `Failure` (cannot-lock), also when someone else holds it.
  explicit FileLock(const Path& file);

 private:
  FileHandle handle_;
};

}  // namespace ccgs::os
