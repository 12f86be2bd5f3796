#include "os/disk.h"

#include "os/windows/win32.h"

#include <aclapi.h>
#include <sddl.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <random>

#include "os/disk_failures.h"

namespace ccgs::os {
namespace {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
constexpr std::size_t kLongestPath = 32768;
constexpr std::wstring_view kVerbatim = LR"(\\?\)";
constexpr std::wstring_view kVerbatimShare = LR"(\\?\UNC\)";

using LocalMemory = std::unique_ptr<void, decltype(&::LocalFree)>;

int errno_of(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_CANT_RESOLVE_FILENAME:
      return ENOENT;
    case ERROR_DIRECTORY:
      return ENOTDIR;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
      return EEXIST;
    case ERROR_ACCESS_DENIED:
      return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
      return EBUSY;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
      return ENOSPC;
    case ERROR_DIR_NOT_EMPTY:
      return ENOTEMPTY;
    case ERROR_FILENAME_EXCED_RANGE:
      return ENAMETOOLONG;
    case ERROR_WRITE_PROTECT:
      return EROFS;
    default:
      return EIO;
  }
}

int last_errno() { return errno_of(::GetLastError()); }
bool is_absent(int error) { return error == ENOENT || error == ENOTDIR; }

/// A virus scanner or an indexer opens each new file for a moment, and nothing can replace or remove it meanwhile.
/// Returns 0, or why the last try failed.
int patiently(const std::function<bool()>& change) {
  constexpr DWORD kLongestPause = 1024;
  for (DWORD pause = 1; !change(); pause *= 2) {
    const int error = last_errno();
    if (pause > kLongestPause || (error != EBUSY && error != EACCES && error != ENOTEMPTY)) {
      return error;
    }
    ::Sleep(pause);
  }
  return 0;
}

/// Windows gives one error both for a file that is open and for one that is closed to us.
Failure change_failure(const Path& path, int error) {
  Diagnostic diagnostic = write_failure(path, error).diagnostic();
  if (error == EBUSY || error == EACCES) {
    diagnostic.message = "cannot change this: another program has it open, or you lack the permission";
    diagnostic.hint = "close Codex and any editor or game that uses it, and run the command again";
  }
  return Failure(diagnostic);
}

bool has(DWORD attributes, DWORD wanted) { return attributes != INVALID_FILE_ATTRIBUTES && (attributes & wanted) != 0; }

/// A read-only file can be neither replaced nor removed. Returns the attributes that it had.
DWORD make_writable(const Path& file) {
  const DWORD attributes = ::GetFileAttributesW(file.c_str());
  if (has(attributes, FILE_ATTRIBUTE_READONLY)) {
    ::SetFileAttributesW(file.c_str(), attributes & ~DWORD{FILE_ATTRIBUTE_READONLY});
  }
  return attributes;
}

template <typename Facts>
Status status_from(const Facts& facts) {
  const bool is_folder = has(facts.dwFileAttributes, FILE_ATTRIBUTE_DIRECTORY);
  return {.kind = is_folder ? Kind::directory : Kind::file,
          .size = (std::uint64_t{facts.nFileSizeHigh} << 32U) | facts.nFileSizeLow,
          .permissions = is_folder                                              ? 0755U
                         : has(facts.dwFileAttributes, FILE_ATTRIBUTE_READONLY) ? 0444U
                                                                                : 0644U};
}

Status status_of(const FileHandle& handle) {
  BY_HANDLE_FILE_INFORMATION facts{};
  const bool is_on_disk =
      ::GetFileType(handle.get()) == FILE_TYPE_DISK && ::GetFileInformationByHandle(handle.get(), &facts) != 0;
  return is_on_disk ? status_from(facts) : Status{.kind = Kind::other};
}

/// A junction counts as a link. A file that OneDrive holds is a reparse point too, but leads nowhere else.
Kind kind_of(const WIN32_FIND_DATAW& entry) {
  const bool is_link =
      has(entry.dwFileAttributes, FILE_ATTRIBUTE_REPARSE_POINT) && IsReparseTagNameSurrogate(entry.dwReserved0) != 0;
  return is_link ? Kind::link : status_from(entry).kind;
}

/// Up to `count` bytes from `offset`, or nothing after an error.
std::optional<std::string> read_range(const FileHandle& handle, std::uint64_t offset, std::uint64_t count) {
  std::string bytes(count, '\0');
  DWORD filled = 0;
  if (::SetFilePointerEx(handle.get(), {.QuadPart = static_cast<LONGLONG>(offset)}, nullptr, FILE_BEGIN) == 0 ||
      ::ReadFile(handle.get(), bytes.data(), static_cast<DWORD>(count), &filled, nullptr) == 0) {
    return std::nullopt;
  }
  bytes.resize(filled);
  return bytes;
}

/// Up to `count` bytes from `offset`, of a plain file of at most `limit` bytes.
std::string read_checked(const Path& path, std::uint64_t offset, std::uint64_t count, std::uint64_t limit) {
  FileHandle handle;
  if (const int error = patiently([&] { return (handle = open_existing(path, GENERIC_READ)).is_open(); }); error != 0) {
    throw error == EBUSY ? change_failure(path, error) : read_failure(path, error);
  }
  const Status found = status_of(handle);
  check_readable(path, found, limit);
  auto bytes = read_range(handle, offset, std::min(count, found.size - std::min(offset, found.size)));
  if (!bytes) {
    throw read_failure(path, last_errno());
  }
  return std::move(*bytes);
}

std::string read_end(const Path& path, std::uint64_t limit, bool is_tail) {
  const FileHandle handle = open_existing(path, GENERIC_READ);
  const Status found = status_of(handle);
  const std::uint64_t count = std::min(found.size, limit);
  return found.kind == Kind::file ? read_range(handle, is_tail ? found.size - count : 0, count).value_or("") : "";
}

/// The access list of a file that only its owner may read, or null for the one that its folder gives.
LocalMemory access_list_for(unsigned permissions) {
  void* descriptor = nullptr;
  if ((permissions & 0077U) == 0) {
    const std::wstring rules = L"D:P(A;;FA;;;SY)(A;;FA;;;" + user_of(::GetCurrentProcess()) + L")";
    ::ConvertStringSecurityDescriptorToSecurityDescriptorW(rules.c_str(), SDDL_REVISION_1, &descriptor, nullptr);
  }
  return {descriptor, &::LocalFree};
}

/// A moved file keeps the rights of its old folder, and those of `.codex` are what shuts Codex's sandbox out.
void inherit_rights(const Path& moved) {
  std::wstring name = moved.native();
  ACL* list = nullptr;
  void* descriptor = nullptr;
  ::GetNamedSecurityInfoW(name.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr, nullptr, &list, nullptr,
                          &descriptor);
  const LocalMemory owner(descriptor, &::LocalFree);
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  if (list != nullptr && ::GetSecurityDescriptorControl(descriptor, &control, &revision) != 0 &&
      !has(control, SE_DACL_PROTECTED)) {
    ::SetNamedSecurityInfoW(name.data(), SE_FILE_OBJECT,
                            DACL_SECURITY_INFORMATION | UNPROTECTED_DACL_SECURITY_INFORMATION, nullptr, nullptr, list,
                            nullptr);
  }
}

/// Removes a file, an empty folder or a link of either kind.
void remove_entry(const Path& path) {
  const Path name = system_path(path);
  const auto remove = has(make_writable(name), FILE_ATTRIBUTE_DIRECTORY) ? &::RemoveDirectoryW : &::DeleteFileW;
  if (const int error = patiently([&] { return remove(name.c_str()) != 0; }); error != 0 && !is_absent(error)) {
    throw change_failure(path, error);
  }
}

Path without_verbatim_prefix(std::wstring_view name) {
  return name.starts_with(kVerbatimShare)
             ? LR"(\\)" + std::wstring(name.substr(kVerbatimShare.size()))
             : std::wstring(name.substr(name.starts_with(kVerbatim) ? kVerbatim.size() : 0));
}

/// `fill(buffer, size)` returns the length of what it wrote, or the size that it needs.
std::wstring filled_by(const std::function<DWORD(wchar_t*, DWORD)>& fill) {
  std::wstring text(MAX_PATH, L'\0');
  DWORD length = fill(text.data(), MAX_PATH);
  if (length >= MAX_PATH) {
    text.resize(kLongestPath);
    length = fill(text.data(), kLongestPath);
  }
  return text.substr(0, length);
}

}  // namespace

FileHandle::FileHandle(Native native)
    : native_(native), is_open_(native != nullptr && native != INVALID_HANDLE_VALUE) {}
void* FileHandle::get() const { return is_open_ ? native_ : nullptr; }
bool FileHandle::close() { return !std::exchange(is_open_, false) || ::CloseHandle(native_) != 0; }

Path system_path(const Path& path) {
  std::wstring full =
      filled_by([&](wchar_t* buffer, DWORD size) { return ::GetFullPathNameW(path.c_str(), size, buffer, nullptr); });
  if (full.empty() || full.starts_with(kVerbatim) || full.starts_with(LR"(\\.\)")) {
    return full;
  }
  return full.starts_with(LR"(\\)") ? std::wstring(kVerbatimShare) + full.substr(2) : std::wstring(kVerbatim) + full;
}

FileHandle open_existing(const Path& path, DWORD access) {
  return FileHandle(::CreateFileW(system_path(path).c_str(), access, kShareAll, nullptr, OPEN_EXISTING,
                                  FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

Path final_path(const FileHandle& handle) {
  return without_verbatim_prefix(filled_by(
      [&](wchar_t* buffer, DWORD size) { return ::GetFinalPathNameByHandleW(handle.get(), buffer, size, 0); }));
}

Status status(const Path& path) {
  const Path name = system_path(path);
  WIN32_FILE_ATTRIBUTE_DATA facts{};
  if (::GetFileAttributesExW(name.c_str(), GetFileExInfoStandard, &facts) == 0) {
    const int error = last_errno();
    return is_absent(error) ? Status() : throw read_failure(path, error);
  }
  Status found = status_from(facts);
  if (has(facts.dwFileAttributes, FILE_ATTRIBUTE_REPARSE_POINT)) {
    WIN32_FIND_DATAW entry{};
    if (HANDLE search = ::FindFirstFileW(name.c_str(), &entry); search != INVALID_HANDLE_VALUE) {
      ::FindClose(search);
      found.kind = kind_of(entry);
    }
  }
  return found;
}

Status target_status(const Path& path) {
  const Status own = os::status(path);
  if (own.kind != Kind::link) {
    return own;
  }
  const FileHandle handle = open_existing(path);
  return handle.is_open() ? status_of(handle) : Status();
}

Path real_path(const Path& path) {
  Path full = without_verbatim_prefix(system_path(path.empty() ? "." : path).native());
  if (Path real = final_path(open_existing(full)); !real.empty()) {
    return real;
  }
  if (!full.has_relative_path()) {
    return full;
  }
  const Path above = real_path(full.parent_path());
  return full.has_filename() ? above / full.filename() : above;
}

Path link_target(const Path& link) {
  std::error_code junction;
  const Path written = std::filesystem::read_symlink(system_path(link), junction);
  return junction ? real_path(link) : written;
}

bool is_writable(const Path& path) { return open_existing(path, FILE_WRITE_DATA).is_open() || last_errno() == EBUSY; }

std::vector<DirectoryEntry> list_directory(const Path& path) {
  WIN32_FIND_DATAW entry{};
  HANDLE search = ::FindFirstFileW((system_path(path) / "*").c_str(), &entry);
  std::vector<DirectoryEntry> entries;
  for (bool has_more = search != INVALID_HANDLE_VALUE; has_more; has_more = ::FindNextFileW(search, &entry) != 0) {
    if (std::string name = narrow(std::data(entry.cFileName)); name != "." && name != "..") {
      entries.push_back({std::move(name), kind_of(entry)});
    }
  }
  const DWORD ending = ::GetLastError();
  ::FindClose(search);
  // The top of an empty drive has not even `.` in it.
  if (ending != ERROR_NO_MORE_FILES && (ending != ERROR_FILE_NOT_FOUND || !leads_to_folder(path))) {
    throw read_failure(path, errno_of(ending));
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

File read_file(const Path& path, std::uint64_t limit) {
  std::string bytes = read_checked(path, 0, limit, limit);
  const bool executable = is_program(narrow(path.generic_wstring()), bytes);
  return File(std::move(bytes), executable);
}

std::string read_part(const Path& path, std::uint64_t offset, std::uint64_t count) {
  return read_checked(path, offset, count, UINT64_MAX);
}

std::optional<File> read_if_present(const Path& path) {
  return target_status(path).kind == Kind::missing ? std::nullopt : std::optional(read_file(path));
}

std::string read_head(const Path& path, std::size_t limit) { return read_end(path, limit, false); }
std::string read_tail(const Path& path, std::size_t limit) { return read_end(path, limit, true); }

void create_file(const Path& path, const File& file, const WriteOptions& options) {
  const unsigned permissions = options.permissions.value_or(0644U);
  const LocalMemory access_list = access_list_for(permissions);
  SECURITY_ATTRIBUTES security{.nLength = sizeof security, .lpSecurityDescriptor = access_list.get()};
  const DWORD attributes = (permissions & 0200U) == 0 ? FILE_ATTRIBUTE_READONLY : FILE_ATTRIBUTE_NORMAL;
  const Path name = system_path(path);
  // Without the last flag, Windows would create the target of a dangling link.
  FileHandle handle(::CreateFileW(name.c_str(), GENERIC_WRITE, kShareAll, &security, CREATE_NEW,
                                  attributes | FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  if (!handle.is_open()) {
    throw write_failure(path, last_errno());
  }
  DWORD written = 0;
  if (::WriteFile(handle.get(), file.bytes().data(), static_cast<DWORD>(file.bytes().size()), &written, nullptr) == 0 ||
      (options.durable && ::FlushFileBuffers(handle.get()) == 0) || !handle.close()) {
    const int error = last_errno();
    handle.close();
    succeeds([&] { remove_entry(path); });  // the first failure is the one to report
    throw write_failure(path, error);
  }
}

// A hard link could not be removed for as long as another program had the file open.
void duplicate_file(const Path& from, const Path& to) {
  create_file(to, read_file(from), {.permissions = os::status(from).permissions, .durable = true});
}

// The folders that we keep private lie in the user's profile, whose rights do that already.
void create_directory(const Path& path, std::optional<unsigned> /*permissions*/) {
  if (::CreateDirectoryW(system_path(path).c_str(), nullptr) == 0) {
    throw write_failure(path, last_errno());
  }
}

// Some file systems cannot flush a folder, and each rename is written through anyway.
void sync_directory(const Path& path) { ::FlushFileBuffers(open_existing(path, FILE_APPEND_DATA).get()); }

void make_directories(const Path& path) {
  if (path.empty() || leads_to_folder(path)) {
    return;
  }
  if (path.has_relative_path()) {
    make_directories(path.parent_path());
  }
  if (::CreateDirectoryW(system_path(path).c_str(), nullptr) == 0) {
    if (const int error = last_errno(); !leads_to_folder(path)) {  // otherwise another thread or run was quicker
      throw write_failure(path, error == EEXIST ? ENOTDIR : error);
    }
  }
}

void rename(const Path& from, const Path& to) {
  const Path source = system_path(from);
  const Path target = system_path(to);
  const DWORD attributes = make_writable(target);
  const int error = patiently([&] {
    return ::MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != 0;
  });
  if (error != 0) {
    const bool replaces = attributes != INVALID_FILE_ATTRIBUTES;
    if (replaces) {
      ::SetFileAttributesW(target.c_str(), attributes);
    }
    throw change_failure(replaces ? to : from, error);
  }
  if (from.parent_path() != to.parent_path()) {
    inherit_rights(target);
  }
}

void remove_file(const Path& path) {
  if (os::status(path).kind == Kind::directory) {
    throw write_failure(path, EISDIR);
  }
  remove_entry(path);
}

bool remove_if_empty(const Path& folder) {
  return unless_it_fails([&] { return os::status(folder).kind; }) == Kind::directory &&
         ::RemoveDirectoryW(system_path(folder).c_str()) != 0;
}

// The library's `remove_all` would empty the folder that a junction leads to.
void remove_tree(const Path& path) {
  const Kind kind = os::status(path).kind;
  if (kind == Kind::directory) {
    std::ranges::for_each(list_directory(path), [&](const DirectoryEntry& entry) { remove_tree(path / entry.name); });
  }
  if (kind != Kind::missing) {
    remove_entry(path);
  }
}

TempDirectory::TempDirectory() {
  std::random_device random;
  path_ = real_path(std::filesystem::temp_directory_path()) / fmt::format("ccgs-pack-{:x}{:x}", random(), random());
  os::create_directory(path_);
}

std::string folder_id(const Path& folder) {
  BY_HANDLE_FILE_INFORMATION facts{};
  return ::GetFileInformationByHandle(open_existing(folder).get(), &facts) == 0
             ? ""
             : fmt::format("{:x}-{:x}.{:x}", facts.dwVolumeSerialNumber, facts.nFileIndexHigh, facts.nFileIndexLow);
}

std::optional<FileTimes> file_times(const Path& path) {
  const FileHandle handle = open_existing(path);
  FILE_BASIC_INFO facts{};
  if (status_of(handle).kind != Kind::file ||
      ::GetFileInformationByHandleEx(handle.get(), FileBasicInfo, &facts, sizeof facts) == 0) {
    return std::nullopt;
  }
  const auto time = [](LARGE_INTEGER ticks) { return time_of(std::bit_cast<FILETIME>(ticks)); };
  return FileTimes{.written = time(facts.LastWriteTime), .placed = time(facts.ChangeTime)};
}

}  // namespace ccgs::os
