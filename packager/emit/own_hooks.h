#pragma once

#include <vector>

#include "emit/emission.h"

/// The hooks that a pack adds to those of its source.
namespace ccgs::emit {

/// Adds the deny rules and Claude Code's names to what the other emitters have put in the table.
void complete_table(Emission& emission);

[[nodiscard]] bool needs_guard(const Emission& emission);

struct ThreadHook {
  const char* event;
  const char* name;  // in Codex's list of hooks
};

/// The events at which the runner must follow a thread, and no more, since each costs the user an approval.
[[nodiscard]] std::vector<ThreadHook> thread_hooks(const Emission& emission);

}  // namespace ccgs::emit
