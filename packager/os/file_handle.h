#pragma once

#include <type_traits>
#include <utility>

#include "os/system.h"

namespace ccgs::os {

/// Owns a POSIX file descriptor, or a handle of Windows. For the other files of this folder only.
class FileHandle {
 public:
  using Native = std::conditional_t<kIsWindows, void*, int>;

  FileHandle() = default;
  /// Takes what the system returned, which may stand for a failure.
  explicit FileHandle(Native native);
  FileHandle(FileHandle&& other) noexcept : native_(other.native_), is_open_(std::exchange(other.is_open_, false)) {}
  FileHandle& operator=(FileHandle&& other) noexcept {
    std::swap(native_, other.native_);
    std::swap(is_open_, other.is_open_);
    return *this;
  }
  ~FileHandle() { close(); }

  /// Once it is closed, this is a value that the system ignores or refuses.
  [[nodiscard]] Native get() const;
  [[nodiscard]] bool is_open() const { return is_open_; }
  /// Says whether it closed cleanly; some file systems report a full disk only here.
  bool close();

 private:
  Native native_{};
  bool is_open_ = false;
};

}  // namespace ccgs::os
