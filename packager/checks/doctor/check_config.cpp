#include <fmt/core.h>

#include <algorithm>

#include "codex/codex_home.h"
#include "doctor/checks.h"
#include "install/fit_git.h"
#include "install/model_binding.h"

namespace ccgs::doctor {
namespace {

std::string file_of(const CodexView& view, const Json& layer) {
  const std::string folder = text_field(layer, {"name", "dotCodexFolder"});
  return view.as_at_home(folder.empty() ? text_field(layer, {"name", "file"}) : folder + "/config.toml");
}

/// The permission profiles that the packs select.
Strings our_profiles(const ProjectFacts& facts) {
  Strings profiles;
  for (const ExaminedPack& pack : facts.packs) {
    for (const edit::Entry& entry : pack.entries(bundle::kConfigFile)) {
      if (entry.path.size() > 1 && entry.path.front() == "permissions" && !has_item(profiles, entry.path[1])) {
        profiles.push_back(entry.path[1]);
      }
    }
  }
  return profiles;
}

constexpr const char* kApprove = "start Codex in the project, and review and trust them when it asks or in `/hooks`";

std::vector<Json> loaded_hooks(const CodexView& view, const ExaminedPack& pack, const Strings& commands) {
  return items_where(field(view.hooks(), {"hooks"}), [&](const Json& hook) {
    return text_field(hook, {"pluginId"}) == pack.plugin_id &&
           (!pack.plugin_id.empty() || has_item(commands, text_field(hook, {"command"})));
  });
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

Verdict check_config(const ProjectFacts& facts, Diagnostics& problems) {
  // Ours is the better message for a syntax error, since it has the line.
  for (const os::Path& file : {codex::user_config_file(), facts.project / bundle::kConfigFile}) {
    problems.attempt([&] { return codex::read_toml(file); });
  }
  if (!problems.has_errors()) {
    problems.append(facts.view_problems);
  }
  return facts.view ? Verdict{"Codex accepts your config and the project's"} : skipped("Codex could not be asked");
}

Verdict check_subfolders(const ProjectFacts& facts, Diagnostics& problems) {
  if (facts.files.before.packs.empty()) {
    return skipped("no pack has files here");
  }
  if (!codex::project_root(facts.project)) {
    problems.warning(
        {.code = "no-project-root",
         .place = {facts.project.string()},
         .message = "Codex finds no root here, so a session in a subfolder gets none of the hooks and instructions",
         .hint = fmt::format("run `git init`, or set `project_root_markers = [\".git\", \".codex\"]` at the top of {}",
                             codex::user_config_file().string())});
  }
  return {"a session in a subfolder finds the project"};
}

// The role files are what Codex reads, whether .codex/models.toml or a hand put the model there.
Verdict check_models(const ProjectFacts& facts, Diagnostics& problems) {
  std::vector<bundle::ModelChoice> choices;
  for (const ExaminedPack& pack : facts.packs) {
    for (const auto& [name, agent] : pack.descriptor.agents) {
      const os::Path file = facts.project / bundle::kAgents / (name + ".toml");
      Json role;
      problems.attempt([&] { role = codex::read_toml(file); });
      bundle::ModelChoice choice{
          text_field(role, {"model"}), text_field(role, {"model_reasoning_effort"}), {file.string()}};
      const auto is_same = [&](const auto& it) { return it.model == choice.model && it.effort == choice.effort; };
      if (!choice.model.empty() && std::ranges::none_of(choices, is_same)) {
        choices.push_back(std::move(choice));
      }
    }
  }
  install::check_choices(facts.project, choices, [&] { return facts.view->run({"debug", "models"}); }, problems);
  return {choices.empty() ? "no agent names a model of its own"
                          : "Codex has each model and effort that the agents name"};
}

Verdict check_sandbox(const ProjectFacts& facts, Diagnostics& problems) {
  const Strings profiles = our_profiles(facts);
  if (profiles.empty()) {
    return skipped("no pack has a permission profile");
  }
  // The strongest file with either key decides, and within one file the profile wins.
  for (const Json& layer : facts.view->layers()) {
    if (!text_field(layer, {"config", "default_permissions"}).empty()) {
      break;
    }
    if (const std::string mode = text_field(layer, {"config", "sandbox_mode"}); !mode.empty()) {
      problems.error({.code = "profile-overridden",
                      .place = {file_of(*facts.view, layer)},
                      .message = fmt::format("`sandbox_mode = \"{}\"` overrides the permission profile {}", mode,
                                             code_list(profiles)),
                      .hint = fmt::format("replace it with `default_permissions = \"{}\"`", profiles.front())});
      return {};
    }
  }
  const std::string chosen = text_field(facts.view->setting({"default_permissions"}));
  for (const ExaminedPack& pack : facts.packs) {
    for (const edit::Entry& entry : pack.entries(bundle::kConfigFile)) {
      const Json roots = field(Json::parse(entry.value), {"filesystem", ":workspace_roots"});
      if (entry.path == Strings{"permissions", chosen} &&
          (field(roots, {".git"}) == "write" || field(roots, {std::string(bundle::kLooseSkills)}) == "write")) {
        problems.warning({.code = "open-sandbox",
                          .place = {(facts.project / bundle::kConfigFile).string()},
                          .message = fmt::format("`{}` makes `.git` or the skills writable, so a sandboxed command can "
                                                 "get a program run outside the sandbox",
                                                 pack.name()),
                          .hint = "unless you chose that with `permissions.writable`, " + pack.repair()});
      }
    }
  }
  if (!has_item(profiles, chosen)) {
    problems.warning(
        {.code = "profile-overridden",
         .place = {(facts.project / bundle::kConfigFile).string()},
         .message = fmt::format("`default_permissions` does not select {}", code_list(profiles, "or")),
         .hint = fmt::format("set `default_permissions = \"{}\"` at the top of this file", profiles.front())});
  }
  return {fmt::format("the profile `{}` is in force", chosen)};
}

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
