#pragma once

#include "calls/file_uses.h"
#include "runner/hook_run.h"

namespace ccgs::runner {

/// The call that a payload is about.
struct ToolCall {
  /// Throws a `Failure` if the payload names none.
  explicit ToolCall(const HookRun& run);

  std::string tool;                     // Codex's name
  std::optional<calls::CallKind> kind;  // of a command or a patch
  std::string_view text;                // which is in the payload

  [[nodiscard]] bool is_spawn() const { return tool.ends_with("spawn_agent") && !tool.starts_with("mcp__"); }
};

/// The files that the call looks at or changes, with the shell's wildcards filled in. Throws as `calls::CallWalk` does.
[[nodiscard]] calls::FileUses files_of(const HookRun& run, const ToolCall& call);

}  // namespace ccgs::runner
