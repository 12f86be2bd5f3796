#pragma once

#include <string>

#include "util/diagnostic.h"
#include "util/text_versions.h"

namespace ccgs::os {

/// Merges with `git merge-file`. On a conflict it saves the text with its markers in the user's state folder, and
/// throws `conflict` with a hint that names that file. Once the user has taken the markers out, the file is the result.
[[nodiscard]] std::string merge_texts(const TextVersions& texts, Diagnostic conflict);

/// The three texts decide it, so one solution serves every project with that conflict, and no other.
[[nodiscard]] std::string conflict_name(const TextVersions& texts);
/// Whether a merge of these has stopped on this machine.
[[nodiscard]] bool was_conflict(const TextVersions& texts);

}  // namespace ccgs::os
