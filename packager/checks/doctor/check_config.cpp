#include <fmt/core.h>

#include <algorithm>

#include "codex/codex_home.h"
#include "doctor/checks.h"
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

}  // namespace

Verdict check_config(const ProjectFacts& facts, Diagnostics& problems) {
  // Ours is the better message for a syntax error, since it has the line.
  for (const os::Path& file : {codex::user_config_file(), facts.project / bundle::kConfigFile}) {
    problems.attempt([&] { return read_toml(file); });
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
      problems.attempt([&] { role = read_toml(file); });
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

}  // namespace ccgs::doctor
