#pragma once

#include "calls/file_uses.h"
#include "runner/thread.h"

/// Gives a thread the texts that Claude Code would have loaded for it. Each comes once, and again after a compaction.
namespace ccgs::runner {

/// Adds to the reply what is loaded from the start: the imports of the instructions, and a role's skills.
void give_standing_texts(const Thread& thread);

/// Adds the rules for the files of a call, and all of a skill that is too long for Codex to show. Refuses a change, and
/// says so, if the model made it without having read a rule for it.
bool give_texts_for(const Thread& thread, const calls::FileUses& files);

}  // namespace ccgs::runner
