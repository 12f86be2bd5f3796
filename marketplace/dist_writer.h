#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "bundle/layout.h"
#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"

/// Puts a finished build into the output folder, which may also hold the user's own files.
namespace ccgs::marketplace {

using bundle::kBuildRecord;

/// What a build changes in its folder, in sorted lists. The build record appears only when nothing else differs.
struct DistChanges {
  std::vector<RelPath> added;
  std::vector<RelPath> changed;
  std::vector<RelPath> removed;

  [[nodiscard]] bool empty() const { return added.empty() && changed.empty() && removed.empty(); }
};

/// What `write_dist` would change. Writes nothing. The remains of an interrupted build count as one removal.
[[nodiscard]] DistChanges compare_dist(const os::Path& out, const FileTree& wanted, Diagnostics& diagnostics,
                                       const std::set<RelPath>& kept = {});

/// Makes `out` hold `wanted`, all or nothing. It removes what the last build wrote and `wanted` lacks, and touches
/// nothing else. An unrecorded file with other bytes is in the way unless it is `replaceable`. Every failure becomes an
/// error in `diagnostics`, and the result is then empty.
/// What is `kept` has become the user's: it leaves the record and stays on disk.
DistChanges write_dist(const os::Path& out, const FileTree& wanted, Diagnostics& diagnostics,
                       const std::set<RelPath>& replaceable = {}, const std::set<RelPath>& kept = {});

/// What the last build wrote, sorted; nothing if there was none. Throws a `Failure` (bad-build-record, newer-format).
[[nodiscard]] std::vector<RelPath> recorded_files(const os::Path& out);

/// Adds a `.gitattributes` that keeps git from converting the line endings of what `dist` holds, which would break
/// its scripts and sums. One in `out` that no build wrote is the user's, and stays.
void add_git_attributes(FileTree& dist, const os::Path& out);

}  // namespace ccgs::marketplace
