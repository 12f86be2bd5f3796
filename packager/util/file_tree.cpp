#include "util/file_tree.h"

#include <fmt/core.h>

#include "util/hash.h"

namespace ccgs {

const std::string& File::sha256() const {
  std::call_once(content_->hashed, [&] { content_->sha256 = sha256_hex(content_->bytes); });
  return content_->sha256;
}

const File* find_file(const FileTree& tree, const RelPath& path) {
  const auto found = tree.find(path);
  return found == tree.end() ? nullptr : &found->second;
}

void graft(FileTree& tree, const RelPath& folder, const FileTree& inner) {
  for (const auto& [path, file] : inner) {
    tree.insert_or_assign(folder / path, file);
  }
}

FileTree subtree(const FileTree& tree, const RelPath& folder) {
  FileTree inner;
  for (auto entry = tree.upper_bound(folder); entry != tree.end(); ++entry) {
    const auto path = entry->first.relative_to(folder);
    if (!path) {
      break;
    }
    inner.emplace(*path, entry->second);
  }
  return inner;
}

std::string tree_hash(const FileTree& tree) {
  std::string listing;
  for (const auto& [path, file] : tree) {
    listing += fmt::format("{} {} {}\n", file.sha256(), file.executable() ? 'x' : '-', path.str());
  }
  return sha256_hex(listing);
}

}  // namespace ccgs
