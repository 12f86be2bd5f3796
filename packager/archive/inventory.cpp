#include "archive/inventory.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/unicode.h"

namespace ccgs::archive {

void Inventory::add_bytes(std::uint64_t count) {
  if (count > limits_.bytes - bytes_) {
    throw too_many_bytes();
  }
  bytes_ += count;
}

RelPath Inventory::add(std::string_view name, bool is_folder) {
  if (name.size() > limits_.name_bytes) {
    throw too_large(fmt::format("a path of more than {} bytes", limits_.name_bytes));
  }
  // `tar cf FILE .` starts each name with `./`, and folders end in a slash.
  std::string_view plain = name.starts_with("./") ? name.substr(2) : name;
  const bool is_root = is_folder && (name == "." || name == "./");
  if (is_folder && plain.ends_with('/')) {
    plain.remove_suffix(1);
  }
  const auto path = is_root ? RelPath() : RelPath::parse(plain);
  if (!path) {
    throw unsafe(name, "is not a plain relative path");
  }
  ListedPath item{*path, is_folder};
  while (!item.path.is_root() && claim(item)) {
    item = {item.path.parent(), true};
  }
  if (std::max(++entries_, by_folded_name_.size()) > limits_.entries) {
    throw too_large(fmt::format("more than {} files and folders", limits_.entries));
  }
  return *path;
}

/// Says whether the name is new. Only a folder may come again.
bool Inventory::claim(const ListedPath& item) {
  const auto [found, is_new] = by_folded_name_.try_emplace(fold_name(item.path.str()), item);
  const ListedPath& earlier = found->second;
  if (earlier.path != item.path) {
    throw unsafe(item.path.str(), fmt::format("and `{}` are one name on some file systems", earlier.path.str()));
  }
  if (earlier.is_folder != item.is_folder) {
    throw unsafe(item.path.str(), "is both a file and a folder");
  }
  if (!is_new && !item.is_folder) {
    throw unsafe(item.path.str(), "appears twice");
  }
  return is_new;
}

Failure Inventory::unsafe(std::string_view name, std::string_view cause) const {
  return Failure({.code = "unsafe-archive",
                  .place = {file_},
                  .message = fmt::format("the archive's entry `{}` {}", printable(name), cause),
                  .hint = "rename or remove it in the source, and build the release again"});
}

Failure Inventory::too_many_bytes() const {
  return too_large(fmt::format("more than {} bytes unpacked", limits_.bytes));
}

Failure Inventory::too_large(std::string_view excess) const {
  return Failure({.code = "too-large",
                  .place = {file_},
                  .message = fmt::format("the archive holds {}, which is the limit", excess),
                  .hint = "leave some of it out of the source, and build the release again"});
}

}  // namespace ccgs::archive
