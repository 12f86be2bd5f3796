// The part of disk.h that is the same on every system.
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
      tree.emplace(place / entry.name, File("a link to " + link_target(path).string()));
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

void remove_tree(const Path& path) {
  std::error_code error;
  std::filesystem::remove_all(path, error);
  if (error) {
    throw write_failure(path, error.default_error_condition().value());
  }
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
  std::filesystem::copy(from, to, Options::recursive | Options::copy_symlinks, error);
  if (error) {
    throw Failure({.code = "cannot-read",
                   .place = {from.string()},
                   .message = "cannot copy it: " + error.message(),
                   .hint = "check its permissions, and the free space in TMPDIR"});
  }
}

bool is_same(const Path& one, const Path& other) {
  std::error_code missing;
  return std::filesystem::equivalent(one, other, missing);
}

std::chrono::hours age_of(const Path& path) {
  std::error_code error;
  const auto written = std::filesystem::last_write_time(path, error);
  return error
             ? std::chrono::hours(0)
             : std::chrono::duration_cast<std::chrono::hours>(std::filesystem::file_time_type::clock::now() - written);
}

}  // namespace ccgs::os
