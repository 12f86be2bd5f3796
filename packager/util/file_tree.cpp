#include "util/file_tree.h"

#include <fmt/core.h>

#include <tuple>
#include <vector>

#include "util/hash.h"
#include "util/parallel.h"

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
  auto next = tree.end();
  for (const auto& [path, file] : inner) {
    next = std::next(tree.insert_or_assign(next, folder / path, file));
  }
}

FileTree subtree(const FileTree& tree, const RelPath& folder) {
  FileTree inner;
  for (auto entry = tree.upper_bound(folder); entry != tree.end(); ++entry) {
    const auto path = entry->first.relative_to(folder);
    if (!path) {
      break;
    }
    inner.emplace_hint(inner.end(), *path, entry->second);
  }
  return inner;
}

void hash_ahead(const FileTree& tree) {
  std::vector<const File*> files;
  files.reserve(tree.size());
  for (const auto& [path, file] : tree) {
    files.push_back(&file);
  }
  parallel_for(files.size(), [&](std::size_t index) { std::ignore = files[index]->sha256(); });
}

std::string tree_hash(const FileTree& tree) {
  hash_ahead(tree);
  std::string listing;
  for (const auto& [path, file] : tree) {
    listing += fmt::format("{} {} {}\n", file.sha256(), file.executable() ? 'x' : '-', path.str());
  }
  return sha256_hex(listing);
}

}  // namespace ccgs
