#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

#include "os/disk.h"
#include "util/diagnostic.h"

/// For the other files of this folder only. `error` is a value of `errno`.
namespace ccgs::os {

/// The form of `path` that the system takes whatever its length.
[[nodiscard]] Path system_path(const Path& path);

inline Failure read_failure(const Path& path, int error) {
  return Failure({.code = "cannot-read",
                  .place = {path.string()},
                  .message = fmt::format("cannot read this: {}", std::generic_category().message(error)),
                  .hint = error == EACCES ? "give your user permission to read it" : "check the path"});
}

inline void check_readable(const Path& path, const Status& found, std::uint64_t limit) {
  if (found.kind != Kind::file) {
    throw Failure(
        {.code = "cannot-read",
         .place = {path.string()},
         .message = found.kind == Kind::directory ? "this is a folder, not a file" : "this is not a plain file",
         .hint = "put a plain file there, or name another path"});
  }
  if (found.size > limit) {
    throw Failure({.code = "too-large",
                   .place = {path.string()},
                   .message = fmt::format("this file has {} bytes, and the limit is {}", found.size, limit),
                   .hint = "make it smaller or leave it out"});
  }
}

inline Failure write_failure(const Path& path, int error) {
#ifdef EDQUOT
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
#else
  const bool full = error == ENOSPC || error == EFBIG;
#endif
  return Failure({.code = "cannot-write",
                  .place = {path.string()},
                  .message = fmt::format("cannot write this: {}", std::generic_category().message(error)),
                  .hint = full ? "free some disk space and run the command again"
                               : "check the path and its permissions, and run the command again"});
}

}  // namespace ccgs::os
