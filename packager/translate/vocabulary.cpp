#include "translate/vocabulary.h"

#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// Leaves out a name that stands for itself, and one with a prefix that `is_prefix` takes for the source's own.
template <typename Test>
Names aliases_in(const Names& names, Test is_prefix) {
  Names aliases;
  for (const auto& [alias, name] : names) {
    const std::size_t colon = alias.find(':');
    if (alias != name && (colon == std::string::npos || !is_prefix(alias.substr(0, colon)))) {
      aliases.emplace(alias, name);
    }
  }
  return aliases;
}

bool has_codex_call(std::string_view text, const Vocabulary& vocabulary) {
  for (std::size_t at = text.find("`$"); at != std::string_view::npos; at = text.find("`$", at + 1)) {
    if (vocabulary.skills.contains(
            leading_run(text.substr(at + 2), [](char c) { return is_word_or_dash(c) || c == ':'; }))) {
      return true;
    }
  }
  return false;
}

Strings patched_lines(const model::Settings& settings) {
  Strings lines;
  const auto add = [&](std::string_view text) {
    for (const std::string_view line : split_lines(text)) {
      lines.emplace_back(trim(line));
    }
  };
  std::ranges::for_each(settings.patches, add, &model::Patch::new_text);
  std::ranges::for_each(settings.files, add, &model::AddedFile::text);
  std::erase(lines, "");
  return lines;
}

}  // namespace

const std::string* Vocabulary::find_skill(std::string_view alias) const {
  for (const Names* names : {&skills, family_skills}) {
    if (names != nullptr && names->contains(alias)) {
      return &names->find(alias)->second;
    }
  }
  return nullptr;
}

Vocabulary vocabulary_of(const model::Pack& pack, const model::Settings& settings, bundle::Layout layout) {
  const bool in_project = layout == bundle::Layout::loose || hooks_need_project(pack);
  const HookHome hook_home = settings.hook_scripts == "in-place" ? HookHome::in_place
                             : in_project                        ? HookHome::project
                                                                 : HookHome::plugin;
  Vocabulary vocabulary{pack.identity.name, layout, {}, {}, Placement(pack, hook_home), settings.rewrites};
  vocabulary.patched_lines = patched_lines(settings);
  vocabulary.traces_changes = settings.traces_changes;
  for (const model::Skill& skill : pack.skills) {
    vocabulary.skills.emplace(skill.name, skill.name);
  }
  for (const model::Skill& skill : pack.skills) {
    for (const std::string& alias : skill.aliases) {
      vocabulary.skills.emplace(alias, skill.name);
    }
  }
  vocabulary.has_codex_calls = std::ranges::any_of(pack.skills, [&](const model::Skill& skill) {
    return pack.codex_skills.contains(skill.source) &&
           (has_codex_call(skill.text.body, vocabulary) || std::ranges::any_of(skill.files, [&](const auto& file) {
              return has_codex_call(file.second.bytes(), vocabulary);
            }));
  });
  for (const model::Agent& agent : pack.agents) {
    for (const std::string& alias : agent.aliases) {
      if (!vocabulary.agents.contains(alias) && alias == agent.name) {
        vocabulary.plain_agents.insert(alias);
      } else if (!vocabulary.plain_agents.contains(alias)) {
        vocabulary.agents.emplace(alias, agent.name);
      }
    }
  }
  return vocabulary;
}

bundle::Translation translation_of(const Vocabulary& vocabulary, model::Scope scope) {
  // A plugin's or an agent's prefix may be the name of the source's folder, which no output may depend on.
  const auto is_skill_prefix = [&](const std::string& prefix) {
    return prefix == "project" || scope == model::Scope::everywhere;
  };
  bundle::Translation translation{.paths = vocabulary.placement.exceptions(),
                                  .skills = aliases_in(vocabulary.skills, is_skill_prefix),
                                  .agents = aliases_in(vocabulary.agents, [](const std::string&) { return true; }),
                                  .hooks_in_project = vocabulary.placement.hook_home() == HookHome::project,
                                  .hooks_in_place = vocabulary.placement.hook_home() == HookHome::in_place};
  if (vocabulary.family_skills != nullptr && scope != model::Scope::everywhere) {
    translation.skills.merge(aliases_in(*vocabulary.family_skills, is_skill_prefix));
  }
  for (const model::Rewrite& rewrite : vocabulary.rewrites) {
    translation.rewrites.emplace_back(rewrite.old_text, rewrite.new_text);
  }
  return translation;
}

Vocabulary vocabulary_of(const bundle::Descriptor& descriptor) {
  const bundle::Translation stored = descriptor.translation.value_or(bundle::Translation());
  const HookHome hook_home = stored.hooks_in_place ? HookHome::in_place
                             : descriptor.layout == bundle::Layout::loose || stored.hooks_in_project ? HookHome::project
                                                                                                     : HookHome::plugin;
  Vocabulary vocabulary{descriptor.pack, descriptor.layout, stored.skills, stored.agents,
                        Placement(descriptor.pack, hook_home, stored.paths)};
  for (const std::string& name : descriptor.skills) {
    vocabulary.skills.emplace(name, name);
  }
  const std::string prefix = descriptor.scope == model::Scope::project ? "project:" : descriptor.pack + ":";
  for (const auto& [alias, name] : Names(vocabulary.skills)) {
    vocabulary.skills.emplace(prefix + alias, name);
  }
  for (const auto& agent : descriptor.agents) {
    vocabulary.plain_agents.insert(agent.first);
  }
  for (const auto& [old_text, new_text] : stored.rewrites) {
    vocabulary.rewrites.push_back({.old_text = old_text, .new_text = new_text});
  }
  return vocabulary;
}

}  // namespace ccgs::translate
