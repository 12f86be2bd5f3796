#pragma once

#include <map>

#include "transaction/root.h"

namespace ccgs::transaction {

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
