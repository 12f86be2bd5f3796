#pragma once

#include <optional>

#include "util/text.h"

namespace ccgs::emit {

/// Instructions that stand for Claude Code's tool lists, which Codex does not enforce. No `allowed` means all tools.
[[nodiscard]] Strings tool_limits(const std::optional<Strings>& allowed, const Strings& disallowed);

/// Whether those lists leave any role to spawn.
[[nodiscard]] bool may_spawn(const std::optional<Strings>& allowed, const Strings& disallowed);

}  // namespace ccgs::emit
