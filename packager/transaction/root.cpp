#include "transaction/root.h"

#include <fmt/core.h>

#include "util/lists.h"
#include "util/unicode.h"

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

std::vector<RelPath> Root::files_in(const RelPath& folder) const {
  std::map<RelPath, os::Kind> found = contents(folder);
  std::erase_if(found, [](const auto& entry) { return entry.second == os::Kind::directory; });
  return keys_of(found);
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

Resolved PathGuard::target(const RelPath& path) {
  if (path.is_root()) {
    return {path, {.kind = os::Kind::directory}};
  }
  if (const auto known = targets_.find(path); known != targets_.end()) {
    return known->second;
  }
  Resolved found = entry(path);
  if (found.status.kind == os::Kind::link) {
    const RelPath destination = destination_of(found.path);
    check_through(found.path, destination);
    found = target(destination);
  }
  return targets_.emplace(path, std::move(found)).first->second;
}

Resolved PathGuard::entry(const RelPath& path) {
  const Resolved folder = target(path.parent());
  check(path);
  Resolved found{path};
  if (folder.path != path.parent()) {
    found.path = folder.path / path.name();
    check_through(link_above(path), found.path);
  }
  if (folder.status.kind == os::Kind::directory) {
    found.status = os::status(root_.at(found.path));
  }
  return found;
}

bool PathGuard::is_forbidden(const RelPath& path) const {
  const std::string folded = fold_name(path.str());
  const auto& forbidden = root_.rules().forbidden;
  return path.is_root() || folded == kWorkFolder || folded == ".git" || folded.ends_with("/.git") ||
         (forbidden && forbidden(folded));
}

void PathGuard::check(const RelPath& path) const {
  if (const std::string fault = os::kIsWindows ? fault_on_windows(path.name()) : ""; !fault.empty()) {
    throw root_.failure(path.parent(), "unsafe-path",
                        fmt::format("Windows cannot hold the name `{}`, because {}", path.name(), fault),
                        "rename it in the source, or list it in `source.exclude`");
  }
  if (is_forbidden(path)) {
    throw root_.failure(path, "unsafe-path", "a change would reach this path, which ccgs-pack never writes",
                        "remove the entry that leads here");
  }
}

void PathGuard::check_through(const RelPath& link, const RelPath& reached) const {
  for (RelPath part = reached; !part.is_root(); part = part.parent()) {
    if (is_forbidden(part)) {
      throw root_.failure(
          link, "unsafe-path",
          "through this link a change would reach `" + reached.str() + "`, which ccgs-pack never writes",
          "put a real file or folder in place of the link");
    }
  }
}

RelPath PathGuard::link_above(const RelPath& path) const {
  RelPath folder = path.parent();
  while (!folder.is_root() && root_.kind(folder) != os::Kind::link) {
    folder = folder.parent();
  }
  return folder;
}

RelPath PathGuard::destination_of(const RelPath& link) const {
  const char* const hint = "put a real file or folder in place of the link";
  if (os::target_status(root_.at(link)).kind == os::Kind::missing) {
    throw root_.failure(link, "unsafe-path", "this link leads nowhere", hint);
  }
  const std::string inner = os::real_path(root_.at(link)).lexically_relative(root_.path()).generic_string();
  const auto destination = inner == "." ? RelPath() : RelPath::parse(inner);
  if (!destination) {
    throw root_.failure(link, "unsafe-path", "this link leads out of " + root_.path().string(), hint);
  }
  return *destination;
}

}  // namespace ccgs::transaction
