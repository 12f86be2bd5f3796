#pragma once

#include <map>
#include <string>
#include <utility>

#include "plan/plan.h"

/// A pack's texts as it installed them, which an update merges the user's edits against. Each text is one line of
/// the stored file, so git joins the bases of two branches by keeping the lines of both.
namespace ccgs::plan {

/// The installed texts, by path and SHA-256. After a merge of two branches, a path can have several texts.
using MergeBase = std::map<std::pair<RelPath, std::string>, File>;

/// Where the first format kept the same files, as a tar.gz. The next install replaces it.
[[nodiscard]] RelPath base_archive_path(const std::string& pack);

[[nodiscard]] MergeBase merge_base_of(const WantedPack& pack);
[[nodiscard]] std::string merge_base_text(const MergeBase& base);

/// Reads the base from whichever of the two forms is among a project's `files`. What is damaged is left out, since only
/// a merge needs it. Throws a `Failure` (newer-format).
[[nodiscard]] MergeBase read_merge_base(const FileTree& files, const std::string& pack);

}  // namespace ccgs::plan
