#pragma once

#include <initializer_list>
#include <utility>

#include "util/json.h"
#include "util/text.h"

namespace ccgs {

/// Looks into JSON that another program wrote, where any key may be absent or of another type.

/// A null pointer if there is none.
[[nodiscard]] const Json* value_at(const Json& root, const Strings& path);
/// JSON's null if there is none.
[[nodiscard]] Json field(const Json& root, const Strings& path);
/// Empty unless it is text. With no `path`, that of `root` itself.
[[nodiscard]] std::string text_field(const Json& root, const Strings& path = {});

/// As `Json{{key, value}, …}` for distinct keys, with a third of the allocations. For the rows of a long list.
[[nodiscard]] Json json_object(std::initializer_list<std::pair<std::string_view, Json>> members);

}  // namespace ccgs
