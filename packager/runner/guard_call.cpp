// The one hook that sees every call, so that all of enforcement costs a call one start of the runner.
#include <fmt/core.h>

#include "calls/guard.h"
#include "calls/patch.h"
#include "runner/instructions.h"
#include "runner/limits.h"

namespace ccgs::runner {
namespace {

void hold_to_deny_rules(HookRun& run, const bundle::HookTable& table, const ToolCall& call) {
  if (!call.kind || (table.denied.empty() && table.json_globs.empty())) {
    return;
  }
  const calls::Guarded guarded{
      .owner = run.call.pack,
      .rules = list_of(table.denied, [](const auto& rule) { return calls::DenyRule{rule.first, rule.second}; }),
      .json_globs = table.json_globs,
      .places = run.places(),
      .read_file = text_of};
  for (const std::string& refusal : refusals_of(guarded, *call.kind, call.text, run.session_folder)) {
    run.reply.block(refusal);
  }
}

}  // namespace

void guard_call(HookRun& run) {
  const auto table = read_table(run);
  if (!table) {
    throw cannot_run(fmt::format("its {} is missing or damaged.", bundle::kHookTable),
                     fmt::format("Install or export the pack {} again.", run.call.pack));
  }
  const ToolCall call(run);
  hold_to_deny_rules(run, *table, call);
  if (!table->enforces && table->denied_tools.empty()) {
    return;
  }
  const Thread thread(run, *table);
  // A call that cannot be analysed is refused only where a limit could apply to it.
  const bool is_limited = !thread.role().empty() || !thread.skills_of_turn().empty();
  // No system starts a longer command, so only a limit is worth the time to go through one.
  constexpr std::size_t kLongestCommand = 1U << 20U;
  calls::FileUses files;
  if (is_limited) {
    files = files_of(run, call);
  } else if (call.text.size() <= kLongestCommand || contains(call.text, calls::kBeginPatch)) {
    succeeds([&] { files = files_of(run, call); });
  }
  hold_to_tools(thread, call, files);
  // An edit that waits for its rule takes no turn, as Claude Code would have had the rule in time.
  const bool is_refused = !run.reply.reasons_to_block.empty();
  if (!table->enforces || (!is_refused && give_texts_for(thread, files))) {
    return;
  }
  hold_to_turns(thread, call);
  for (const calls::Look& look : files.looks) {
    // A model that lists skills reads the top of each.
    constexpr int kFrontmatter = 20;
    const bool is_glance = look.is_by_wildcard || (look.part.lines > 0 && look.part.lines <= kFrontmatter);
    if (look.tool == "Read" && !is_glance && run.reply.reasons_to_block.empty()) {
      thread.note_reading(look.path);
    }
  }
}

}  // namespace ccgs::runner
