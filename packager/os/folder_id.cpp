#include "os/folder_id.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

namespace ccgs::os {

// A deleted folder's inode is soon given to another, so the time of birth is part of the id.
std::string folder_id([[maybe_unused]] const Path& folder) {
#ifdef STATX_BTIME
  struct statx info{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &info) == 0 && (info.stx_mask & STATX_BTIME) != 0) {
    return fmt::format("{}-{}.{}", info.stx_ino, info.stx_btime.tv_sec, info.stx_btime.tv_nsec);
  }
#endif
  return "";
}

}  // namespace ccgs::os
