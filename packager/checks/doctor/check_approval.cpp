#include <fmt/core.h>

#include <algorithm>

#include "codex/codex_home.h"
#include "doctor/checks.h"
#include "install/fit_git.h"

namespace ccgs::doctor {
namespace {

constexpr const char* kApprove = "start Codex in the project, type `/hooks`, and review and trust them";

std::vector<Json> loaded_hooks(const CodexView& view, const ExaminedPack& pack, const Strings& commands) {
  std::vector<Json> hooks;
  for (const Json& hook : field(view.hooks(), {"hooks"})) {
    if (text_field(hook, {"pluginId"}) == pack.plugin_id &&
        (!pack.plugin_id.empty() || has_item(commands, text_field(hook, {"command"})))) {
      hooks.push_back(hook);
    }
  }
  return hooks;
}

Diagnostic not_loaded(const CodexView& view, const ExaminedPack& pack, std::size_t loaded, std::size_t declared) {
  Diagnostic problem{
      .code = "hooks-not-loaded",
      .message = fmt::format("Codex loads {} of the {} of `{}`", loaded, counted(declared, "hook"), pack.name()),
      .hint = fmt::format("mend the hooks file, which must have no byte-order mark, or {}", pack.repair("--clean"))};
  if (view.setting({"features", "hooks"}) == false) {
    problem.hint = "remove `hooks = false` under `[features]` in your Codex config";
  }
  for (const Json& warning : field(view.hooks(), {"warnings"})) {
    problem.notes.push_back(view.as_at_home(text_field(warning)));
  }
  for (const Json& error : field(view.hooks(), {"errors"})) {
    problem.notes.push_back(view.as_at_home(text_field(error, {"message"})));
  }
  return problem;
}

void check_approval(const ExaminedPack& pack, const std::vector<Json>& hooks, Diagnostics& problems) {
  const auto report = [&](const char* key, const Json& value, const char* cause, Diagnostic problem) {
    if (const auto count =
            std::ranges::count_if(hooks, [&](const Json& hook) { return field(hook, {key}) == value; })) {
      problem.message = fmt::format("Codex skips {} of `{}`: {}", counted(static_cast<std::size_t>(count), "hook"),
                                    pack.name(), cause);
      problems.error(std::move(problem));
    }
  };
  report("trustStatus", "untrusted", "not approved yet", {.code = "hooks-unapproved", .hint = kApprove});
  report("trustStatus", "modified", "changed since your approval, as by an update",
         {.code = "hooks-changed", .hint = kApprove});
  report("enabled", false, "switched off",
         {.code = "hooks-off", .hint = "start Codex in the project, type `/hooks`, and switch them on"});
}

}  // namespace

Verdict check_trust(const ProjectFacts& facts, Diagnostics& problems) {
  if (facts.files.before.packs.empty()) {
    return skipped("no pack has files here");
  }
  if (!facts.view->is_trusted()) {
    problems.error({.code = "project-untrusted",
                    .place = {facts.project.string()},
                    .message = "Codex does not trust the project, so it ignores its config, hooks, rules and agents",
                    .hint = fmt::format("start Codex in the project and trust it; if it does not ask, set "
                                        "`trust_level = \"trusted\"` for it in {}",
                                        codex::user_config_file().string())});
  }
  return {"Codex trusts the project"};
}

// Codex judges, because how it hashes a plugin's files is neither documented nor promised to stay.
Verdict check_hooks(const ProjectFacts& facts, Diagnostics& problems) {
  for (Diagnostic& problem : install::worktree_problems(facts.project, facts.files.before)) {
    problems.error(std::move(problem));
  }
  if (problems.has_errors()) {
    return {};
  }
  std::size_t total = 0;
  for (const ExaminedPack& pack : facts.packs) {
    const Strings commands = pack.is_on ? pack.hook_commands() : Strings();
    const std::vector<Json> hooks = loaded_hooks(*facts.view, pack, commands);
    if (hooks.size() < commands.size()) {
      problems.error(not_loaded(*facts.view, pack, hooks.size(), commands.size()));
    }
    check_approval(pack, hooks, problems);
    total += hooks.size();
  }
  return total == 0 ? skipped("no pack that is on has hooks")
                    : Verdict{counted(total, "hook") + " loaded and approved"};
}

}  // namespace ccgs::doctor
