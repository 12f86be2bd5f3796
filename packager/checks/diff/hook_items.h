#pragma once

#include "diff/contents.h"
#include "util/json.h"

namespace ccgs::diff {

/// Adds each hook of a hooks.json by its own command. One that is not wrapped exactly as we wrap it shows in full.
void add_hooks(Items& items, const Json& document, const std::string& pack, bundle::Layout layout);

/// The event, the matcher and the hook's own command, whichever pack it is of.
[[nodiscard]] std::string hook_name(const std::string& event, const Json& group, const Json& handler,
                                    bundle::Layout layout);

}  // namespace ccgs::diff
