#pragma once

#include <set>
#include <string_view>

namespace ccgs::model {

/// Each word with a slash, as a view of its first use, without what only leads to a root: `./`, `../`, `/` or a
/// variable.
[[nodiscard]] std::set<std::string_view> paths_in(std::string_view text);

}  // namespace ccgs::model
