#include "transaction/path_guard.h"

#include "util/unicode.h"

namespace ccgs::transaction {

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
  const std::string inner = os::real_path(root_.at(link)).lexically_relative(root_.path()).string();
  const auto destination = inner == "." ? RelPath() : RelPath::parse(inner);
  if (!destination) {
    throw root_.failure(link, "unsafe-path", "this link leads out of " + root_.path().string(), hint);
  }
  return *destination;
}

}  // namespace ccgs::transaction
