#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace ccgs::model {

/// Codex's limit on the name of a skill.
inline constexpr std::size_t kMaxName = 64;

/// `text` as a name of `a-z`, `0-9`, `_` and inner `-`. Where letters are lost or cut, a hash keeps names apart.
[[nodiscard]] std::string plain_name(std::string_view text);
/// A name as a title: "studio-kit" as "Studio Kit".
[[nodiscard]] std::string title_of(std::string_view name);
/// Whether Codex takes `text` as a version, which also makes it safe in a file name.
[[nodiscard]] bool is_version(std::string_view text);
/// Whether Codex has a role of this name already.
[[nodiscard]] bool is_builtin_role(std::string_view name);

}  // namespace ccgs::model
