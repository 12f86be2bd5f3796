#include <fmt/core.h>

#include "calls/guard.h"
#include "os/environment.h"
#include "runner/hook_run.h"

namespace ccgs::runner {

void guard_call(HookRun& run) {
  const auto table = read_table(run);
  if (!table) {
    throw cannot_run(fmt::format("its {} is missing or damaged.", bundle::kHookTable),
                     fmt::format("Install or export the pack {} again.", run.call.pack));
  }
  const std::string tool = run.field("tool_name");
  if (!tool.empty() && tool != "Bash" && tool != "apply_patch") {
    return;
  }
  const Json* text = value_at(run.payload, {"tool_input", "command"});
  if (tool.empty() || text == nullptr || !text->is_string()) {
    throw unreadable_payload();
  }
  const calls::Guarded guarded{
      .pack = run.call.pack,
      .rules = list_of(table->denied, [](const auto& rule) { return calls::DenyRule{rule.first, rule.second}; }),
      .json_globs = table->json_globs,
      .places = run.places(),
      .read_file = text_of};
  using enum calls::CallKind;
  const calls::CallKind kind = tool != "Bash" ? patch : os::kIsWindows ? powershell : shell;
  for (const std::string& refusal :
       refusals_of(guarded, kind, text->get_ref<const std::string&>(), run.session_folder)) {
    run.reply.block(refusal);
  }
}

}  // namespace ccgs::runner
