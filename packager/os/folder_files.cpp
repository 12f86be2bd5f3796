#include "os/folder_files.h"

#include "util/diagnostic.h"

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

}  // namespace ccgs::os
