#include "util/file_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "util/hash.h"
#include "util/text.h"

namespace ccgs {

const std::string& File::sha256() const {
  std::call_once(content_->hashed, [&] { content_->sha256 = sha256_hex(content_->bytes); });
  return content_->sha256;
}

bool is_program(std::string_view path, std::string_view bytes) {
  // These start a script, and a program for Linux, for one kind of Mac, or for several.
  constexpr std::array<std::string_view, 4> kStarts = {"#!", "\177ELF", "\xCF\xFA\xED\xFE", "\xCA\xFE\xBA\xBE"};
  const auto parts = split(path, '/');
  const std::string name = to_lower(parts.back());
  const std::string extension = name.substr(std::min(name.rfind('.'), name.size()));
  const bool is_among_scripts = parts.size() > 1 && has_item({"bin", "hooks", "scripts"}, parts[parts.size() - 2]);
  // Java's classes and Rust's attributes share those starts.
  return has_item({".sh", ".bash", ".exe"}, extension) || (extension.empty() && is_among_scripts) ||
         (!has_item({".class", ".rs"}, extension) &&
          std::ranges::any_of(kStarts, [&](std::string_view start) { return without_bom(bytes).starts_with(start); }));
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
