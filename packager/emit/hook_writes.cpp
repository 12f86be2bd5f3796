// Codex approves a plugin's hooks for the content of its whole folder, so a hook that writes there switches all off.
#include "emit/emission.h"
#include "model/hook_scripts.h"
#include "translate/own_folder.h"

namespace ccgs::emit {
namespace {

bool runs_from_plugin(const Emission& emission, const RelPath& script) {
  if (script.is_under(RelPath(".claude/hooks"))) {
    return emission.vocabulary.placement.hook_home() == translate::HookHome::plugin;
  }
  return emission.pack.scope == model::Scope::everywhere && !script.is_under(RelPath(".claude"));
}

void warn_of_write(Emission& emission, const Place& place) {
  emission.diagnostics.warning(
      {.code = "hook-writes-plugin",
       .place = place,
       .message =
           "a hook writes in its plugin's folder here, after which Codex runs none of the plugin's hooks and guards",
       .hint = "write in `${CLAUDE_PLUGIN_DATA}` instead, or use `ccgs-pack export`, which makes no plugin"});
}

}  // namespace

void check_hook_writes(Emission& emission) {
  if (!emission.is_plugin()) {
    return;
  }
  for (const model::Hook& hook : emission.pack.hooks) {
    if (translate::first_own_write(hook.command, std::nullopt)) {
      warn_of_write(emission, hook.origin);
    }
  }
  const model::PackScripts scripts(emission.pack);
  for (const model::Script* script : scripts.reached_from(list_of(emission.pack.hooks, &model::Hook::command))) {
    // A project's hook scripts lie one folder less deep in the plugin.
    const RelPath path = script->source.relative_to(RelPath(".claude")).value_or(script->source);
    if (const auto line = translate::first_own_write(script->text, path);
        line && runs_from_plugin(emission, script->source)) {
      warn_of_write(emission, {script->file, line_at(script->text, offset_in(script->text, *line))});
    }
  }
}

}  // namespace ccgs::emit
