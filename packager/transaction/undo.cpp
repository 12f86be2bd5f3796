#include "transaction/undo.h"

#include <map>
#include <set>

namespace ccgs::transaction {

FileChanges inverse_of(const os::Path& root, const FileChanges& changes) {
  const auto kind = [&](const RelPath& path) { return os::target_status(root / path.str()).kind; };
  FileChanges inverse;
  std::set<RelPath> visited;
  std::set<RelPath> made;
  for (const FileChange& change : changes.files) {
    FileChange back{.path = change.path};
    if (change.seen != "" && kind(change.path) == os::Kind::file) {
      back.file = os::read_file(root / change.path.str());
      back.permissions = os::target_status(root / change.path.str()).permissions;
    }
    if (change.file || back.file) {
      inverse.files.push_back(std::move(back));
    }
    for (RelPath folder = change.path.parent();
         !folder.is_root() && visited.insert(folder).second && kind(folder) != os::Kind::directory;
         folder = folder.parent()) {
      made.insert(folder);
    }
  }
  inverse.prune_folders.assign(made.begin(), made.end());
  return inverse;
}

FileChanges guarded(FileChanges inverse, const FileChanges& changes) {
  std::map<RelPath, std::string> written;
  for (const FileChange& change : changes.files) {
    if (change.file) {
      written.emplace(change.path, change.file->sha256());
    }
  }
  for (FileChange& back : inverse.files) {
    if (const auto hash = written.find(back.path); hash != written.end()) {
      back.seen = hash->second;
    }
  }
  return inverse;
}

}  // namespace ccgs::transaction
