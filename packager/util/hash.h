#pragma once

#include <string>
#include <string_view>

namespace ccgs {

[[nodiscard]] std::string sha256_hex(std::string_view bytes);

}  // namespace ccgs
