#include "os/disk.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>
#include "os/disk_failures.h"
#include "os/file_handle.h"
#include "util/diagnostic.h"

namespace ccgs::os {
namespace {

Status status_from(int result, const struct stat& info, const Path& path) {
  if (result != 0) {
    if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP) {
      return {};
    }
    throw read_failure(path, errno);
  }
  const Kind kind = S_ISREG(info.st_mode)   ? Kind::file
                    : S_ISDIR(info.st_mode) ? Kind::directory
                    : S_ISLNK(info.st_mode) ? Kind::link
                                            : Kind::other;
  return {.kind = kind, .size = static_cast<std::uint64_t>(info.st_size), .permissions = info.st_mode & 0777U};
}

std::string read_range(const FileHandle& handle, const Path& path, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < bytes.size()) {
    const ssize_t count =
        ::pread(handle.get(), bytes.data() + filled, bytes.size() - filled, static_cast<off_t>(offset + filled));
    if (count < 0) {
      throw read_failure(path, errno);
    }
    if (count == 0) {
      break;
    }
    filled += static_cast<std::size_t>(count);
  }
  bytes.resize(filled);
  return bytes;
}

Status readable_status(const FileHandle& handle, const Path& path, std::uint64_t limit) {
  if (!handle.is_open()) {
    throw read_failure(path, errno);
  }
  struct stat info{};
  const Status found = status_from(::fstat(handle.get(), &info), info, path);
  check_readable(path, found, limit);
  return found;
}

File read_open_file(const FileHandle& handle, const Path& path, std::uint64_t limit) {
  const Status found = readable_status(handle, path, limit);
  return File(read_range(handle, path, 0, found.size), found.executable());
}

FileHandle open_to_read(const Path& path) {
  return FileHandle(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

bool write_all(const FileHandle& handle, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(handle.get(), bytes.data(), bytes.size());
    if (count < 0) {
      return false;
    }
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

Time time_of(const timespec& time) {
  return Time(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

std::string read_end(const Path& path, std::size_t limit, bool is_tail) {
  const FileHandle handle = open_to_read(path);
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

int flush(const FileHandle& handle) {
#ifdef F_BARRIERFSYNC
  // On macOS, `fsync` lets the drive reorder what it has been given.
  if (::fcntl(handle.get(), F_BARRIERFSYNC) == 0) {
    return 0;
  }
#endif
  return ::fsync(handle.get());
}

}  // namespace

FileHandle::FileHandle(Native native) : native_(native), is_open_(native >= 0) {}
int FileHandle::get() const { return is_open_ ? native_ : -1; }
bool FileHandle::close() { return !std::exchange(is_open_, false) || ::close(native_) == 0; }

Path system_path(const Path& path) { return path; }

Status status(const Path& path) {
  struct stat info{};
  return status_from(::lstat(path.c_str(), &info), info, path);
}

Status target_status(const Path& path) {
  struct stat info{};
  return status_from(::stat(path.c_str(), &info), info, path);
}

bool is_writable(const Path& path) { return ::access(path.c_str(), W_OK) == 0; }

std::vector<DirectoryEntry> list_directory(const Path& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(path.c_str()), &::closedir);
  if (!folder) {
    throw read_failure(path, errno);
  }
  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = ::readdir(folder.get())) {
    const std::string name = entry->d_name;
    if (name != "." && name != "..") {
      entries.push_back({name, entry->d_type == DT_REG   ? Kind::file
                               : entry->d_type == DT_DIR ? Kind::directory
                                                         : os::status(path / name).kind});
    }
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

File read_file(const Path& path, std::uint64_t limit) { return read_open_file(open_to_read(path), path, limit); }

std::string read_part(const Path& path, std::uint64_t offset, std::uint64_t count) {
  const FileHandle handle = open_to_read(path);
  const std::uint64_t size = readable_status(handle, path, UINT64_MAX).size;
  return read_range(handle, path, offset, std::min(count, size - std::min(offset, size)));
}

std::optional<File> read_if_present(const Path& path) {
  const FileHandle handle = open_to_read(path);
  if (handle.is_open()) {
    return read_open_file(handle, path, kMaxFileBytes);
  }
  if (errno == ENOENT || errno == ENOTDIR) {
    return std::nullopt;
  }
  throw read_failure(path, errno);
}

void create_file(const Path& path, const File& file, const WriteOptions& options) {
  const unsigned permissions = options.permissions.value_or(file.executable() ? 0755U : 0644U);
  FileHandle handle(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
  if (!handle.is_open()) {
    throw write_failure(path, errno);
  }
  if ((options.permissions && ::fchmod(handle.get(), permissions) != 0) || !write_all(handle, file.bytes()) ||
      (options.durable && flush(handle) != 0) || !handle.close()) {
    const int error = errno;
    ::unlink(path.c_str());
    throw write_failure(path, error);
  }
}

void duplicate_file(const Path& from, const Path& to) {
  if (::link(from.c_str(), to.c_str()) != 0) {
    create_file(to, read_file(from), {.permissions = os::status(from).permissions, .durable = true});
  }
}

void create_directory(const Path& path, std::optional<unsigned> permissions) {
  if (::mkdir(path.c_str(), permissions.value_or(0777U)) != 0 ||
      (permissions && os::status(path).permissions != *permissions && ::chmod(path.c_str(), *permissions) != 0)) {
    throw write_failure(path, errno);
  }
}

void sync_directory(const Path& path) {
  const FileHandle handle = open_to_read(path);
  // EINVAL comes from file systems that have nothing to flush for a folder.
  if (!handle.is_open() || (flush(handle) != 0 && errno != EINVAL)) {
    throw write_failure(path, errno);
  }
}

void make_directories(const Path& path) {
  if (path.empty() || ::mkdir(path.c_str(), 0777) == 0) {
    return;
  }
  const int error = errno;
  if (error == ENOENT && path.has_relative_path() && os::status(path.parent_path()).kind == Kind::missing) {
    make_directories(path.parent_path());
    make_directories(path);
  } else if (target_status(path).kind != Kind::directory) {
    throw write_failure(path, error == EEXIST ? ENOTDIR : error);
  }
}

void rename(const Path& from, const Path& to) {
  if (::rename(from.c_str(), to.c_str()) != 0) {
    throw write_failure(to, errno);
  }
}

void remove_file(const Path& path) {
  if (::unlink(path.c_str()) != 0 && errno != ENOENT && errno != ENOTDIR) {
    throw write_failure(path, errno);
  }
}

Path link_target(const Path& link) {
  std::error_code error;
  Path target = std::filesystem::read_symlink(link, error);
  if (error) {
    throw read_failure(link, error.default_error_condition().value());
  }
  return target;
}

Path real_path(const Path& path) {
  std::error_code error;
  Path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path.empty() ? "." : path), error);
  if (error) {
    throw read_failure(path, error.default_error_condition().value());
  }
  return real.has_filename() ? real : real.parent_path();
}

void remove_tree(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) {
    throw write_failure(path, error.default_error_condition().value());
  }
}

bool remove_if_empty(const Path& folder) { return ::rmdir(folder.c_str()) == 0; }

TempDirectory::TempDirectory() {
  std::string name = (std::filesystem::temp_directory_path() / "ccgs-pack-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    throw write_failure(name, errno);
  }
  path_ = name;
}

// A deleted folder's inode is soon given to another, so the time of birth is part of the id.
std::string folder_id(const Path& folder) {
#ifdef __APPLE__
  struct stat info{};
  if (::stat(folder.c_str(), &info) == 0) {
    return fmt::format("{}-{}.{}", info.st_ino, info.st_birthtimespec.tv_sec, info.st_birthtimespec.tv_nsec);
  }
#else
  struct statx info{};
  if (::statx(AT_FDCWD, folder.c_str(), 0, STATX_INO | STATX_BTIME, &info) == 0 && (info.stx_mask & STATX_BTIME) != 0) {
    return fmt::format("{}-{}.{}", info.stx_ino, info.stx_btime.tv_sec, info.stx_btime.tv_nsec);
  }
#endif
  return "";
}

std::optional<FileTimes> file_times(const Path& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) {
    return std::nullopt;
  }
#ifdef __APPLE__
  return FileTimes{.written = time_of(info.st_mtimespec), .placed = time_of(info.st_ctimespec)};
#else
  return FileTimes{.written = time_of(info.st_mtim), .placed = time_of(info.st_ctim)};
#endif
}

std::string read_head(const Path& path, std::size_t limit) { return read_end(path, limit, false); }
std::string read_tail(const Path& path, std::size_t limit) { return read_end(path, limit, true); }

}  // namespace ccgs::os
