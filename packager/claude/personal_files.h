#pragma once

#include <string_view>

#include "util/rel_path.h"

/// What must never enter a pack, because packs are published.
namespace ccgs::claude {

[[nodiscard]] bool is_personal_path(const RelPath& path);
[[nodiscard]] bool is_secret_key(std::string_view bytes);
/// What an editor, a file manager or an interpreter leaves behind, which would make builds differ.
[[nodiscard]] bool is_litter(std::string_view name);

}  // namespace ccgs::claude
