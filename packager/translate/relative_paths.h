#pragma once

#include <optional>
#include <string>

#include "model/pack.h"

namespace ccgs::translate {

/// Skills, agents and rules land in other folders than their neighbours, so a `../` path from one of them to another
/// file of the pack would break. Gives the Markdown `text` with each such path from the root, for the rewriter to move.
/// The same goes for a plugin's script that the text runs by a path from the plugin's root, as in `node scripts/x.js`.
/// Nothing if the text has no such path.
[[nodiscard]] std::optional<std::string> with_rooted_paths(const model::Pack& pack, const model::Text& text);

}  // namespace ccgs::translate
