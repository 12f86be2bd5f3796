#pragma once

#include <string_view>

#include "util/diagnostic.h"
#include "util/rel_path.h"
#include "util/text.h"

namespace ccgs {

/// Throws a `Failure` (glob-too-large) for a pattern that is too costly to match. So does matching, with no place.
void check_glob(std::string_view pattern, const Place& origin);

/// Matches from the root. `*`, `?` and `[a-z]` stay inside a segment, `**` spans any number, `{a,b}` is either, and
/// a pattern that matches a folder matches all under it.
[[nodiscard]] bool glob_matches(std::string_view pattern, const RelPath& path);
[[nodiscard]] bool any_glob_matches(const Strings& patterns, const RelPath& path);

/// The leading segments that hold no wildcard: the folder or file under which every match lies.
[[nodiscard]] RelPath glob_base(std::string_view pattern);

/// A pattern for `path` that is safe in a list of settings: `?` stands for each character with a meaning there.
[[nodiscard]] std::string glob_for(std::string path);

}  // namespace ccgs
