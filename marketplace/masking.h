#pragma once

#include <string>
#include <string_view>

namespace ccgs::marketplace {

/// A command or an address with `•••` for each value that its name, place or shape marks as a secret. Shell syntax is
/// never hidden, so that a command cannot pass as a secret.
[[nodiscard]] std::string without_secrets(std::string_view text);

}  // namespace ccgs::marketplace
