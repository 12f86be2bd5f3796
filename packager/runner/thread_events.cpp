// What the pack does at the events of a thread that are not calls.
#include "runner/instructions.h"

namespace ccgs::runner {

void follow_thread(HookRun& run) {
  const bundle::HookTable table = read_table(run).value_or(bundle::HookTable());
  const Thread thread(run, table);
  const std::string& event = run.call.event;
  if (event == "PreModelRequest") {
    thread.start_request();
  } else if (event == "UserPromptSubmit") {
    thread.end_skills_of_turn();
    const std::string prompt = run.field("prompt");
    for (const SkillCall& call : skill_calls_in(prompt, thread)) {
      thread.start_skill(call.skill);
    }
  } else if (event == "SessionEnd") {
    thread.end_session();
  } else {
    succeeds([&] { thread.forget_deliveries(); });  // what cannot be removed must not cost the thread its instructions
    if (event != "PostCompact") {
      give_standing_texts(thread);
    }
    if (has_item({"startup", "resume"}, run.field("source"))) {
      notice_source_changes(run);
    }
  }
}

}  // namespace ccgs::runner
