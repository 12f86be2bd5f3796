#pragma once

#include <string>
#include <string_view>

#include "util/json.h"

namespace ccgs::marketplace {

/// Fills a template in a subset of Mustache. `{{key}}` is escaped for text or a quoted attribute, and `{{&key}}` is
/// not. `{{#key}}…{{/key}}` repeats for each item of a list, or appears once for another value that is not empty, zero
/// or false; `{{^key}}…{{/key}}` appears otherwise. `{{.}}` is the item. A key that nothing has is a logic error.
[[nodiscard]] std::string render_html(std::string_view page, const Json& data);

}  // namespace ccgs::marketplace
