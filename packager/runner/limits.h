#pragma once

#include "runner/thread.h"
#include "runner/tool_call.h"

namespace ccgs::runner {

/// Refuses a call that a deny rule for a tool forbids, or the thread's role, or a skill that it has in use.
void hold_to_tools(const Thread& thread, const ToolCall& call, const calls::FileUses& files);

/// Refuses a call of a role that has used up its turns, and tells it of its last one.
void hold_to_turns(const Thread& thread, const ToolCall& call);

}  // namespace ccgs::runner
