#include "os/file_peek.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "os/file_handle.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

namespace ccgs::os {
namespace {

Time time_of(const timespec& time) {
  return Time(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

std::string read_end(const Path& path, std::size_t limit, bool is_tail) {
  const FileHandle handle(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat info{};
  if (!handle.is_open() || ::fstat(handle.get(), &info) != 0 || !S_ISREG(info.st_mode)) {
    return "";
  }
  std::string bytes(std::min(limit, static_cast<std::size_t>(info.st_size)), '\0');
  const off_t offset = is_tail ? info.st_size - static_cast<off_t>(bytes.size()) : 0;
  const ssize_t count = ::pread(handle.get(), bytes.data(), bytes.size(), offset);
  bytes.resize(count < 0 ? 0 : static_cast<std::size_t>(count));
  return bytes;
}

}  // namespace

std::optional<FileTimes> file_times(const Path& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) {
    return std::nullopt;
  }
  return FileTimes{.written = time_of(info.st_mtim), .placed = time_of(info.st_ctim)};
}

std::string read_head(const Path& path, std::size_t limit) { return read_end(path, limit, false); }
std::string read_tail(const Path& path, std::size_t limit) { return read_end(path, limit, true); }

}  // namespace ccgs::os
