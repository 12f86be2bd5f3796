#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace ccgs {

[[nodiscard]] std::string sha256_hex(std::string_view bytes);
/// The same for bytes that need not fit in memory. `next` gives them piece by piece, and then an empty one.
[[nodiscard]] std::string sha256_of_pieces(const std::function<std::string()>& next);

}  // namespace ccgs
