#include "transaction/root.h"

namespace ccgs::transaction {

Root::Root(const os::Path& path, RootRules rules) : path_(os::real_path(path)), rules_(std::move(rules)) {}

std::string Root::fingerprint(const RelPath& inner) const {
  switch (kind(inner)) {
    case os::Kind::missing:
      return "";
    case os::Kind::file:
      return os::read_file(at(inner)).sha256();
    case os::Kind::directory:
      return "folder";
    case os::Kind::link:
      return "link";
    case os::Kind::other:
      break;
  }
  return "other";
}

std::map<RelPath, os::Kind> Root::contents(const RelPath& folder) const {
  std::map<RelPath, os::Kind> found;
  for (const os::DirectoryEntry& entry : os::list_directory(at(folder))) {
    found.emplace(folder / entry.name, entry.kind);
    if (entry.kind == os::Kind::directory) {
      found.merge(contents(folder / entry.name));
    }
  }
  return found;
}

Failure Root::failure(const RelPath& inner, DiagnosticCode code, std::string message, std::string hint) const {
  return Failure({.code = code, .place = {at(inner).string()}, .message = std::move(message), .hint = std::move(hint)});
}

os::Path Root::to_change(const RelPath& inner) const {
  if (rules_.before_write) {
    rules_.before_write();
  }
  return at(inner);
}

void Root::create_file(const RelPath& inner, const File& file, const os::WriteOptions& options) const {
  os::create_file(to_change(inner), file, options);
}

void Root::create_folder(const RelPath& inner) const {
  os::create_directory(to_change(inner), rules_.exact_modes ? std::optional(0755U) : std::nullopt);
}

void Root::duplicate(const RelPath& from, const RelPath& to) const { os::duplicate_file(at(from), to_change(to)); }
void Root::rename(const RelPath& from, const RelPath& to) const { os::rename(at(from), to_change(to)); }
void Root::remove(const RelPath& inner) const { os::remove_tree(to_change(inner)); }
void Root::prune(const RelPath& folder) const { os::remove_if_empty(to_change(folder)); }
void Root::sync(const RelPath& folder) const { os::sync_directory(to_change(folder)); }

}  // namespace ccgs::transaction
