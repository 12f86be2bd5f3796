#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "os/disk.h"
#include "util/diagnostic.h"

namespace ccgs::transaction {

/// The folder that lies at the top of the root for as long as a transaction is unfinished.
inline constexpr std::string_view kWorkFolder = ".ccgs-pack-work";

struct RootRules {
  /// The guard asks this about a path and each folder above it, both as named and with links resolved, after
  /// `fold_name`. The work folder and any `.git` are always forbidden.
  std::function<bool(std::string_view folded_path)> forbidden;
  /// 0644 and 0755 whatever the umask. Otherwise the umask counts, and a replaced file keeps its permissions.
  bool exact_modes = false;
  /// Called before each change to the disk, from any thread. Tests throw from it.
  std::function<void()> before_write;
};

/// The folder that a transaction changes, and every call that changes it. These calls check no path: see `PathGuard`.
class Root {
 public:
  Root(const os::Path& path, RootRules rules);

  [[nodiscard]] const os::Path& path() const { return path_; }
  [[nodiscard]] const RootRules& rules() const { return rules_; }
  [[nodiscard]] os::Path at(const RelPath& inner) const { return inner.is_root() ? path_ : path_ / inner.str(); }
  [[nodiscard]] os::Kind kind(const RelPath& inner) const { return os::status(at(inner)).kind; }
  /// A file's SHA-256, or "" for nothing, "folder", "link" or "other".
  [[nodiscard]] std::string fingerprint(const RelPath& inner) const;
  /// All that is below a folder, parents first and following no link.
  [[nodiscard]] std::map<RelPath, os::Kind> contents(const RelPath& folder) const;
  /// Those of the `contents` that are no folders.
  [[nodiscard]] std::vector<RelPath> files_in(const RelPath& folder) const;
  [[nodiscard]] Failure failure(const RelPath& inner, DiagnosticCode code, std::string message, std::string hint) const;

  void create_file(const RelPath& inner, const File& file, const os::WriteOptions& options) const;
  void create_folder(const RelPath& inner) const;
  void duplicate(const RelPath& from, const RelPath& to) const;
  void rename(const RelPath& from, const RelPath& to) const;
  /// Removes whatever is there, if anything.
  void remove(const RelPath& inner) const;
  void prune(const RelPath& folder) const;
  void sync(const RelPath& folder) const;

 private:
  [[nodiscard]] os::Path to_change(const RelPath& inner) const;

  os::Path path_;
  RootRules rules_;
};

struct Resolved {
  RelPath path;  // with no link above it
  os::Status status;
};

/// Says where a path really leads, and throws a `Failure` (unsafe-path) if that is outside the root or forbidden.
/// It remembers what it saw, so use a new one after changing the disk.
class PathGuard {
 public:
  explicit PathGuard(const Root& root) : root_(root) {}

  /// Follows every link.
  [[nodiscard]] Resolved target(const RelPath& path);
  /// Follows the links above `path`, but not one at it.
  [[nodiscard]] Resolved entry(const RelPath& path);
  /// Judges this one name, without looking at the disk.
  void check(const RelPath& path) const;

 private:
  [[nodiscard]] bool is_forbidden(const RelPath& path) const;
  /// Checks `reached` and the folders above it, with a refusal that names the link that leads there.
  void check_through(const RelPath& link, const RelPath& reached) const;
  [[nodiscard]] RelPath link_above(const RelPath& path) const;
  [[nodiscard]] RelPath destination_of(const RelPath& link) const;

  const Root& root_;
  std::map<RelPath, Resolved> targets_;
};

}  // namespace ccgs::transaction
