#include <fmt/core.h>

#include <map>

#include "install/collisions.h"
#include "util/toml.h"

namespace ccgs::install {
namespace {

constexpr std::size_t kNamesShown = 5;

std::string names_of(const std::vector<SkillCollision>& group) {
  Strings names;
  for (std::size_t at = 0; at < group.size() && at < kNamesShown; ++at) {
    names.push_back(group[at].other.name);
  }
  return group.size() > kNamesShown ? fmt::format("`{}` and {} more", join(names, "`, `"), group.size() - kNamesShown)
                                    : code_list(names);
}

/// An entry by name would switch off both of two loose skills, and a plugin's paths change with its version.
std::string disabling_hint(const codex::LoadedSkill& skill, bool is_one) {
  const std::string entry = fmt::format(
      "add the lines `[[skills.config]]`, `{}` and `enabled = false` to {}",
      skill.plugin.empty() ? "path = " + toml_string(skill.file.string()) : "name = " + toml_string(skill.full_name),
      codex::user_config_file().string());
  if (is_one) {
    return "to switch the other one off, " + entry;
  }
  if (skill.plugin.empty()) {
    return fmt::format("move them out of this folder, or switch each off: for `{}`, {}", skill.name, entry);
  }
  return fmt::format(
      "to switch the whole plugin off in this project, set `enabled = false` under `[plugins.{}]` in its {}; "
      "for one skill, {}",
      toml_key(skill.plugin), bundle::kConfigFile, entry);
}

Diagnostic skill_warning(const std::vector<SkillCollision>& group, const bundle::Descriptor& pack) {
  const SkillCollision& first = group.front();
  const bool is_one = group.size() == 1;
  const std::string holder =
      first.other.plugin.empty() ? "this folder" : fmt::format("the enabled plugin `{}`", first.other.plugin);
  const std::string effect = first.ambiguous
                                 ? fmt::format("`${}` will load neither", first.other.full_name)
                                 : fmt::format("Codex will offer both, the other as `${}`", first.other.full_name);
  const std::string ours = first.ours.empty() ? fmt::format("in the plugin `{}`", pack.pack) : first.ours.string();
  Diagnostic warning{.code = "skill-collision", .hint = disabling_hint(first.other, is_one)};
  if (is_one) {
    warning.place = {first.other.file.string()};
    warning.message = fmt::format("`{}` also has a skill named `{}`, so {}", pack.pack, first.other.name, effect);
    warning.notes = {"the pack's is " + ours};
  } else {
    warning.place = {first.other.root.string()};
    warning.message = fmt::format("{} in {} have the names of skills of `{}`: {}", counted(group.size(), "skill"),
                                  holder, pack.pack, names_of(group));
    warning.notes = {fmt::format("for example, {}", effect), "the pack's is " + ours,
                     "the other is " + first.other.file.string()};
  }
  return warning;
}

Diagnostic agent_error(const AgentCollision& agent, const bundle::Descriptor& pack) {
  const std::string in_source =
      "rename the pack's agent with a `[[patch]]` of its `name`, or list it in `source.exclude`";
  if (!agent.other) {
    return {.code = "agent-collision",
            .place = {agent.ours.string()},
            .message = fmt::format("the agent `{}` of `{}` would replace Codex's built-in role", agent.name, pack.pack),
            .hint = in_source};
  }
  return {.code = "agent-collision",
          .place = {agent.other->string()},
          .message = fmt::format("`{}` also has an agent named `{}`, and Codex keeps only one", pack.pack, agent.name),
          .hint = "change `name` in this file or move the file away; or " + in_source,
          .notes = {"the pack's is " + agent.ours.string()}};
}

}  // namespace

void report_collisions(const Collisions& found, const bundle::Descriptor& pack, Diagnostics& diagnostics) {
  std::map<os::Path, std::vector<SkillCollision>> by_root;
  for (const SkillCollision& skill : found.skills) {
    by_root[skill.other.root].push_back(skill);
  }
  for (const auto& [root, group] : by_root) {
    diagnostics.warning(skill_warning(group, pack));
  }
  for (const AgentCollision& agent : found.agents) {
    diagnostics.error(agent_error(agent, pack));
  }
  if (const auto& plugin = found.prefixing_plugin) {
    diagnostics.warning(
        {.code = "skills-prefixed",
         .place = {plugin->file.string()},
         .message =
             fmt::format("because of this manifest the skills will answer only to `${}:NAME`, while the texts of "
                         "`{}` say `$NAME`",
                         plugin->name, pack.pack),
         .hint = "move the manifest's plugin into a folder of its own, or install the pack as a plugin"});
  }
  for (const auto& [ours, other] : found.overrides) {
    diagnostics.warning(
        {.code = "instructions-hidden",
         .place = {other.string()},
         .message = fmt::format("Codex reads this file in place of the AGENTS.md beside it, so it will miss the "
                                "instructions of `{}`",
                                pack.pack),
         .hint = "move its text into AGENTS.md, and delete it"});
  }
  for (const auto& [ours, other] : found.other_cases) {
    diagnostics.warning({.code = "instructions-case",
                         .place = {other.string()},
                         .message = "this name differs from AGENTS.md only in letter case, so the two are one file on "
                                    "macOS, and on Linux Codex does not read this one",
                         .hint = "rename it to AGENTS.md, or move its text there"});
  }
}

}  // namespace ccgs::install
