#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "os/path.h"
#include "os/system.h"
#include "util/file_tree.h"

/// The calls to the file system. Each throws a `Failure` (cannot-read, cannot-write) with the path and the cause.
namespace ccgs::os {

enum class Kind { missing, file, directory, link, other };

struct Status {
  Kind kind = Kind::missing;
  std::uint64_t size = 0;
  unsigned permissions = 0;  // on Windows 0644, or 0444 if it is read-only

  [[nodiscard]] bool executable() const { return (permissions & 0100U) != 0; }
};

struct DirectoryEntry {
  std::string name;
  Kind kind;
};

/// Describes a link itself, never its target.
[[nodiscard]] Status status(const Path& path);
/// Describes what a link leads to; a dangling or looping one is `missing`.
[[nodiscard]] Status target_status(const Path& path);
/// The path made absolute and with links resolved, as far as the path exists.
[[nodiscard]] Path real_path(const Path& path);
/// The kind that `target_status` gives, for a search in which a path that is closed to us counts as missing.
[[nodiscard]] Kind visible_kind(const Path& path);
[[nodiscard]] inline bool leads_to_folder(const Path& path) { return target_status(path).kind == Kind::directory; }
/// Whether nothing is at `path`, not even a dangling link.
[[nodiscard]] inline bool is_missing(const Path& path) { return os::status(path).kind == Kind::missing; }
/// Whether both paths lead to one thing that exists.
[[nodiscard]] bool is_same(const Path& one, const Path& other);
[[nodiscard]] bool is_writable(const Path& path);
/// The time since the file or folder was last written; none if it is missing.
[[nodiscard]] std::chrono::hours age_of(const Path& path);
/// The nearest of `folder` and the folders above it that `fits`.
[[nodiscard]] std::optional<Path> nearest_folder(const Path& folder, const std::function<bool(const Path&)>& fits);
/// What a link holds, as it was written.
[[nodiscard]] Path link_target(const Path& link);
/// The folder's entries, sorted by name.
[[nodiscard]] std::vector<DirectoryEntry> list_directory(const Path& path);
/// The same, or none if `path` leads to no folder.
[[nodiscard]] std::vector<DirectoryEntry> list_if_folder(const Path& path);
/// All below the folder but folders, depth first and following no link. Each name is a path from `folder`.
[[nodiscard]] std::vector<DirectoryEntry> files_below(const Path& folder);
/// The entries of `folder`, for a search in which a folder that is missing or closed to us counts as empty.
[[nodiscard]] std::vector<DirectoryEntry> visible_entries(const Path& folder);

inline constexpr std::uint64_t kMaxFileBytes = 1ULL << 30U;

/// Follows links. Refuses anything but a plain file of at most `limit` bytes, so a FIFO never blocks.
[[nodiscard]] File read_file(const Path& path, std::uint64_t limit = kMaxFileBytes);
/// Up to `count` bytes from `offset`, of a plain file of any size.
[[nodiscard]] std::string read_part(const Path& path, std::uint64_t offset, std::uint64_t count);
/// The file, as `read_file` gives it, or nothing when nothing is there.
[[nodiscard]] std::optional<File> read_if_present(const Path& path);

/// Whether a file that was read is `wanted`, as far as this system can hold that.
[[nodiscard]] inline bool is_kept_as(const File& read, const File& wanted) {
  return kKeepsExecuteBits ? read == wanted : read.bytes() == wanted.bytes();
}

struct WriteOptions {
  std::optional<unsigned> permissions;  // exactly these; otherwise 0644 or 0755, less the umask
  bool durable = false;                 // on the device before the call returns
};

/// Fails if anything is at `path`, a dangling link included, and leaves no partial file.
void create_file(const Path& path, const File& file, const WriteOptions& options = {});
/// Writes beside `path` and renames, so a reader sees the old bytes or the new. An existing file keeps its permissions.
void replace_file(const Path& path, const File& file);

/// Gives the file at `from` a second name, or a copy where hard links will not do. Fails if `to` exists.
void duplicate_file(const Path& from, const Path& to);
/// Makes `link` lead to the file at `target`, so that a write through it changes that file. It is never a copy.
void link_file(const Path& target, const Path& link);

/// Makes one folder, with exactly `permissions` if given. Fails if anything is at `path`.
void create_directory(const Path& path, std::optional<unsigned> permissions = std::nullopt);
/// Puts the folder's list of names on the device, so that a power cut cannot undo a rename.
void sync_directory(const Path& path);
void make_directories(const Path& path);
/// Replaces a file at `to`. On Windows, this and each removal wait a little for a program that has the file open.
void rename(const Path& from, const Path& to);
/// A missing file is fine.
void remove_file(const Path& path);
/// Says whether it removed the folder.
bool remove_if_empty(const Path& folder);
/// Follows no link.
void remove_tree(const Path& path);

/// A private folder that is removed with this object.
class TempDirectory {
 public:
  TempDirectory();
  ~TempDirectory();
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// What a folder keeps when it is renamed, and no copy of it has. Empty if the system cannot say.
[[nodiscard]] std::string folder_id(const Path& folder);

/// Whole folders at once. Each call throws a `Failure` (cannot-read, cannot-write).
/// The files in `folder`, but for git's. A link stands as a file that names its target.
[[nodiscard]] FileTree read_folder(const Path& folder);

/// Writes into a scratch folder only, since it replaces what is there, outside any transaction.
void write_files(const Path& folder, const FileTree& files);

/// Copies a file or a folder with its modes and links, to a place whose parents are made if need be.
void copy_tree(const Path& from, const Path& to);

/// A cheap look at files that another program is writing. Anything but a readable plain file gives nothing.
using Time = std::chrono::time_point<std::chrono::system_clock, std::chrono::nanoseconds>;

struct FileTimes {
  Time written;
  Time placed;  // also moves when it is renamed or unpacked, and no program can set it back
};

[[nodiscard]] std::optional<FileTimes> file_times(const Path& path);

/// The start of the file, of at most `limit` bytes.
[[nodiscard]] std::string read_head(const Path& path, std::size_t limit);
[[nodiscard]] std::string read_tail(const Path& path, std::size_t limit);

}  // namespace ccgs::os
