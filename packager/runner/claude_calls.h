#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "calls/file_uses.h"
#include "runner/hook_run.h"

/// A call of Codex's, in the names and shapes that Claude Code would give a hook.
namespace ccgs::runner {

/// A matcher is empty or `*`, a list of exact names, or else an unanchored JavaScript regex. This gives the first of
/// `names` that it accepts, in the matcher's own spelling if it lists that name.
[[nodiscard]] std::optional<std::string> accepted_name(const std::string& matcher, const Strings& names);

/// Each gives Claude Code's name first, and Codex's last.
[[nodiscard]] Strings names_of_role(const std::string& role, const bundle::HookTable& table);
[[nodiscard]] Strings names_of_tool(const HookRun& run, const bundle::HookTable& table);

/// Whether a payload in Claude Code's terms matches the permission rule in the hook's `if`.
[[nodiscard]] bool meets_condition(const HookRun& run, const Json& payload, const bundle::HookTable& table);

/// The arguments of `spawn_agent`, with the names of the Agent tool added.
[[nodiscard]] Json agent_input(Json arguments);

/// The arguments of `update_plan`, as those of TodoWrite.
[[nodiscard]] Json todo_input(const Json& arguments);

/// The input of the Read, Grep or Glob that a look amounts to, and its result where the command printed `output`.
[[nodiscard]] Json look_input(const calls::Look& look);
[[nodiscard]] Json look_response(std::string_view tool, const Json& input, const std::string& output);

/// Calls `visit` for each Write and Edit that a patch amounts to. `fields` makes what the payload gets for one.
void for_each_edit(const HookRun& run, std::string_view patch,
                   const std::function<void(const char* tool, const std::function<Json()>& fields)>& visit);

}  // namespace ccgs::runner
