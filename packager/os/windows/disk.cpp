// The calls of disk.h that the runner makes, for Windows. It has no modes, and its program runs in the UTF-8 code page.
#include "os/disk.h"

#include <io.h>
#include <windows.h>

#include <algorithm>
#include <cstdio>
#include <memory>

#include "os/disk_failures.h"

namespace ccgs::os {
namespace {

namespace fs = std::filesystem;
using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

int errno_of(const std::error_code& error) { return error.default_error_condition().value(); }

Stream open_stream(const Path& path, const wchar_t* mode) { return {::_wfopen(path.c_str(), mode), &std::fclose}; }

Status status_from(fs::file_status found, const Path& path) {
  if (!fs::is_regular_file(found)) {
    return {.kind = fs::is_symlink(found)     ? Kind::link
                    : fs::is_directory(found) ? Kind::directory
                    : fs::exists(found)       ? Kind::other
                                              : Kind::missing};
  }
  std::error_code vanished;
  const std::uintmax_t size = fs::file_size(path, vanished);
  return {.kind = Kind::file, .size = vanished ? 0 : size};
}

std::optional<std::string> last_bytes(const Path& path, std::uint64_t limit) {
  const Status found = target_status(path);
  const Stream stream = open_stream(path, L"rbN");
  std::string bytes(std::min(found.size, limit), '\0');
  if (found.kind != Kind::file || !stream ||
      ::_fseeki64(stream.get(), static_cast<long long>(found.size - bytes.size()), SEEK_SET) != 0) {
    return std::nullopt;
  }
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), stream.get()));
  return bytes;
}

}  // namespace

Status status(const Path& path) {
  // A junction leads elsewhere as a link does, but the library calls it a folder.
  WIN32_FIND_DATAW entry{};
  const HANDLE search = ::FindFirstFileW(path.c_str(), &entry);
  if (search != INVALID_HANDLE_VALUE) {
    ::FindClose(search);
  }
  const bool is_link =
      (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(entry.dwReserved0) != 0;
  return is_link ? Status{.kind = Kind::link} : target_status(path);
}

Status target_status(const Path& path) {
  std::error_code missing;
  return status_from(fs::status(path, missing), path);
}

bool is_writable(const Path& path) {
  constexpr int kWriteAccess = 2;
  return ::_waccess(path.c_str(), kWriteAccess) == 0;
}

std::vector<DirectoryEntry> list_directory(const Path& path) {
  std::error_code error;
  std::vector<DirectoryEntry> entries;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    entries.push_back({entry->path().filename().string(), os::status(entry->path()).kind});
  }
  if (error) {
    throw read_failure(path, errno_of(error));
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

File read_file(const Path& path, std::uint64_t limit) {
  if (target_status(path).size > limit) {
    throw read_failure(path, EFBIG);
  }
  auto bytes = last_bytes(path, limit);
  if (!bytes) {
    throw read_failure(path, errno);
  }
  return File(std::move(*bytes));
}

std::optional<File> read_if_present(const Path& path) {
  return target_status(path).kind == Kind::missing ? std::nullopt : std::optional(read_file(path));
}

std::string read_tail(const Path& path, std::size_t limit) { return last_bytes(path, limit).value_or(""); }

void create_file(const Path& path, const File& file, const WriteOptions& /*options*/) {
  Stream stream = open_stream(path, L"wbxN");
  if (!stream) {
    throw write_failure(path, errno);
  }
  const bool is_whole = std::fwrite(file.bytes().data(), 1, file.bytes().size(), stream.get()) == file.bytes().size();
  if (std::fclose(stream.release()) != 0 || !is_whole) {
    const int error = errno;
    ::_wremove(path.c_str());
    throw write_failure(path, error);
  }
}

void create_directory(const Path& path, std::optional<unsigned> /*permissions*/) {
  if (std::error_code error; !fs::create_directory(path, error)) {
    throw write_failure(path, error ? errno_of(error) : EEXIST);
  }
}

void make_directories(const Path& path) {
  if (std::error_code error; !fs::create_directories(path, error) && error) {
    throw write_failure(path, errno_of(error));
  }
}

void rename(const Path& from, const Path& to) {
  std::error_code error;
  fs::rename(from, to, error);
  if (error) {
    throw write_failure(to, errno_of(error));
  }
}

void remove_file(const Path& path) {
  if (std::error_code error; !fs::remove(path, error) && error) {
    throw write_failure(path, errno_of(error));
  }
}

}  // namespace ccgs::os
