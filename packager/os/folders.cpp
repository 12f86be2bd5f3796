// The part of disk.h that is the same on every system.
#include <random>
#include <system_error>

#include "os/disk.h"
#include "os/disk_failures.h"

namespace ccgs::os {
namespace {

void read_into(FileTree& tree, const Path& folder, const RelPath& place) {
  for (const DirectoryEntry& entry : list_directory(folder)) {
    const Path path = folder / entry.name;
    if (entry.kind == Kind::directory && entry.name != ".git") {
      read_into(tree, path, place / entry.name);
    } else if (entry.kind == Kind::file) {
      tree.emplace(place / entry.name, read_file(path));
    } else if (entry.kind == Kind::link) {
      tree.emplace(place / entry.name, File("a link to " + link_target(path).generic_string()));
    }
  }
}

}  // namespace

Kind visible_kind(const Path& path) {
  return unless_it_fails([&] { return target_status(path).kind; }).value_or(Kind::missing);
}

std::vector<DirectoryEntry> visible_entries(const Path& folder) {
  return unless_it_fails([&] { return list_directory(folder); }).value_or(std::vector<DirectoryEntry>());
}

std::optional<Path> nearest_folder(const Path& folder, const std::function<bool(const Path&)>& fits) {
  if (fits(folder)) {
    return folder;
  }
  return folder.has_relative_path() ? nearest_folder(folder.parent_path(), fits) : std::nullopt;
}

std::vector<DirectoryEntry> list_if_folder(const Path& path) {
  return leads_to_folder(path) ? list_directory(path) : std::vector<DirectoryEntry>();
}

std::vector<DirectoryEntry> files_below(const Path& folder) {
  std::vector<DirectoryEntry> files;
  for (const DirectoryEntry& entry : list_directory(folder)) {
    if (entry.kind != Kind::directory) {
      files.push_back(entry);
      continue;
    }
    for (const DirectoryEntry& inner : files_below(folder / entry.name)) {
      files.push_back({entry.name + "/" + inner.name, inner.kind});
    }
  }
  return files;
}

void replace_file(const Path& path, const File& file) {
  const Status old = os::status(path);
  const Path temporary = fmt::format("{}.{}.tmp", path.string(), std::random_device()());
  create_file(temporary, file,
              {.permissions = old.kind == Kind::file ? std::optional(old.permissions) : std::nullopt, .durable = true});
  try {
    os::rename(temporary, path);
  } catch (const Failure&) {
    succeeds([&] { remove_file(temporary); });  // the first failure is the one to report
    throw;
  }
}

TempDirectory::~TempDirectory() {
  succeeds([&] { remove_tree(path_); });  // the system clears what stays
}

FileTree read_folder(const Path& folder) {
  FileTree tree;
  read_into(tree, folder, RelPath());
  return tree;
}

void write_files(const Path& folder, const FileTree& files) {
  for (const auto& [path, file] : files) {
    const Path target = folder / path.str();
    make_directories(target.parent_path());
    remove_file(target);
    create_file(target, file);
  }
}

void copy_tree(const Path& from, const Path& to) {
  using Options = std::filesystem::copy_options;
  make_directories(to.parent_path());
  std::error_code error;
  std::filesystem::copy(system_path(from), system_path(to), Options::recursive | Options::copy_symlinks, error);
  if (error) {
    throw Failure({.code = "cannot-read",
                   .place = {from.string()},
                   .message = "cannot copy it: " + error.message(),
                   .hint = "check its permissions, and the free space in TMPDIR"});
  }
}

void link_file(const Path& target, const Path& link) {
  std::error_code error;
  std::filesystem::create_symlink(system_path(target), system_path(link), error);
  if (error) {  // Windows keeps symbolic links for administrators and developers
    std::filesystem::create_hard_link(system_path(target), system_path(link), error);
  }
  if (error) {
    throw Failure({.code = "cannot-write",
                   .place = {link.string()},
                   .message = fmt::format("cannot link it to {}: {}", target.string(), error.message()),
                   .hint = "set TMPDIR, or TEMP on Windows, to a folder on the same drive"});
  }
}

bool is_same(const Path& one, const Path& other) {
  std::error_code missing;
  return std::filesystem::equivalent(system_path(one), system_path(other), missing);
}

std::chrono::hours age_of(const Path& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(system_path(path), error);
  return error
             ? std::chrono::hours(0)
             : std::chrono::duration_cast<std::chrono::hours>(std::filesystem::file_time_type::clock::now() - written);
}

}  // namespace ccgs::os
