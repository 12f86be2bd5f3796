#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "emit/emission.h"
#include "emit/ported_fields.h"
#include "util/markdown.h"
#include "util/parallel.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

std::string context_section(const model::Skill& skill) {
  return skill.context_commands.empty() ? ""
                                        : "Run this first, and use its output as context:\n\n" +
                                              code_block(join(skill.context_commands, "\n"), "sh") + "\n";
}

/// What the frontmatter made Claude Code do, as instructions.
Strings duties(const Emission& emission, const model::Skill& skill, std::set<std::string>& notes) {
  Strings lines;
  if (!skill.argument_hint.empty()) {
    const std::string hint = emission.translate(skill.argument_hint).text;
    lines.push_back("Usage: " + code_span(emission.vocabulary.call(skill.name) + " " + hint) +
                    ". What follows the name in the user's message is the argument.");
  }
  if (skill.forks_to) {
    const auto role = emission.vocabulary.agents.find(*skill.forks_to);
    lines.push_back(fmt::format(
        "Unless you are a subagent already, do not do this work yourself: spawn {}, tell it to read and follow this "
        "file, pass on the arguments, and report its result.",
        role != emission.vocabulary.agents.end() ? fmt::format("the `{}` role", role->second)
        : *skill.forks_to == "Explore"           ? "the `explorer` role"
                                                 : "a subagent"));
    notes.insert("delegation");
  }
  if (skill.in_worktree) {
    lines.emplace_back(kWorktreeDuty);
  }
  std::ranges::move(tool_limits(std::nullopt, skill.disallowed_tools), std::back_inserter(lines));
  if (!may_spawn(std::nullopt, skill.disallowed_tools) && !skill.forks_to) {
    notes.erase("delegation");
  }
  if (notes.contains("delegation")) {
    lines.emplace_back(
        "A subagent cannot reach the user. If it returns a question or asks for approval, put that to the user, then "
        "send it the answer with `followup_task`. When you spawn one, say what the user has already approved.");
  }
  return lines;
}

std::string metadata_section(const model::Skill& skill) {
  constexpr std::size_t kLongestValue = 200;
  std::string lines;
  for (const model::Field& field : skill.fields) {
    if (field.key != "argument-hint" && (field.key != "context" || skill.context_commands.empty())) {
      lines += fmt::format("- {}\n", code_span(field.key + ": " + shortened(one_line(field.value), kLongestValue)));
    }
  }
  return lines.empty()
             ? ""
             : "\n## Ported metadata\n\nKeys from Claude Code, for reference. Codex does not act on them.\n\n" + lines;
}

RelPath companion_path(Emission& emission, const RelPath& path, const Place& origin) {
  RelPath target = translate::without_claude_names(path);
  if (to_lower(path.name()) == "skill.md") {
    target = target.parent() / "SKILL.nested.md";
  }
  if (target != path) {
    emission.record(
        origin, "", model::Fate::approximated, "",
        fmt::format("It is renamed to {}, because Codex or Claude Code would load it by its name.", target.str()),
        "A script that opens it by name does not find it.");
  }
  return target;
}

bool names_project_file(std::string_view text) { return contains(text, ".codex/"); }

Place companion_origin(const model::Skill& skill, const RelPath& path) {
  return {skill.origin.file.substr(0, skill.origin.file.rfind('/') + 1) + path.str()};
}

std::string notice_of(const Emission& emission, const model::Skill& skill) {
  return emission.notice(!emission.is_plugin() && emission.family.skills.shared.contains(skill.name));
}

struct TranslatedSkill {
  TranslatedFile main;
  std::string description;
  std::map<RelPath, TranslatedFile> companions;  // all but a policy that ours replaces
};

TranslatedSkill translate_skill(const Emission& emission, const model::Skill& skill) {
  translate::Rewritten body = emission.translate(
      skill.text.body, {.speaker = translate::Speaker::skill, .path = skill.source, .skill = &skill});
  translate::Rewritten context = emission.translate(context_section(skill));
  body.notes.merge(context.notes);
  std::map<RelPath, TranslatedFile> companions;
  bool companions_need_project = false;
  for (const auto& [path, file] : skill.files) {
    if (skill.model_invocable || path.str() != kSkillPolicy) {
      TranslatedFile& companion = companions[path] = emission.translate_file(
          file, {.speaker = translate::Speaker::skill_file, .path = skill.source.parent() / path, .skill = &skill},
          companion_origin(skill, path));
      body.notes.merge(companion.found.notes);
      companions_need_project = companions_need_project || names_project_file(companion.file.bytes());
    }
  }
  std::string description = emission.translate(skill.description).text;
  if (!skill.paths.empty()) {
    description += fmt::format(" Applies to files that match {}.", join(skill.paths, ", "));
  }
  if (!skill.files.empty() && body.notes.contains("project-paths")) {
    body.notes.insert("own-files");
  }
  const Strings more = duties(emission, skill, body.notes);
  const bool spawns_roles = body.notes.contains("delegation") && !emission.pack.agents.empty();
  const bool needs_project =
      spawns_roles || companions_need_project || names_project_file(body.text) || names_project_file(context.text);
  const std::string setup = setup_skill(emission);
  File main(join({skill_frontmatter(skill.name, description, notice_of(emission, skill)),
                  needs_project && !setup.empty() ? bundle::setup_reminder(emission.name(), setup) : "",
                  emission.notes_section(body.notes, more), context.text,
                  std::string(trim_end(std::exchange(body.text, {}))), "\n", metadata_section(skill)},
                 ""));
  return {{std::move(main), std::move(body)}, std::move(description), std::move(companions)};
}

void emit_companions(Emission& emission, const model::Skill& skill, const TranslatedSkill& translated) {
  for (const auto& [path, file] : skill.files) {
    const Place origin = companion_origin(skill, path);
    const auto companion = translated.companions.find(path);
    if (companion == translated.companions.end()) {
      emission.record(origin, "", model::Fate::dropped, "", "A generated file with the skill's policy replaces it.",
                      "Its labels and icons are not shown.");
      continue;
    }
    const RelPath target = RelPath(skill.name) / companion_path(emission, path, origin);
    emission.remember(companion->second, origin);
    emission.add_skill_file(target, companion->second.file, origin);
    emission.record_file(origin, RelPath(bundle::kLooseSkills) / target, is_translated(file, companion->second.file));
  }
}

void emit_skill(Emission& emission, const model::Skill& skill, const TranslatedSkill& translated) {
  emission.remember(translated.main.found, skill.text.origin);
  emit_companions(emission, skill, translated);
  const RelPath folder(skill.name);
  emission.add_skill_file(folder / "SKILL.md", translated.main.file, skill.origin);
  if (!skill.model_invocable) {
    emission.add_skill_file(folder / kSkillPolicy,
                            File(manual_only_policy(skill.name, translated.description, notice_of(emission, skill))));
  }
  emission.record_file(skill.origin, RelPath(bundle::kLooseSkills) / folder / "SKILL.md", true);
  record_fields(emission, skill.fields, skill.origin.file, "skill");
  emission.out.descriptor.skills.push_back(skill.name);
}

}  // namespace

void emit_skills(Emission& emission) {
  const auto translated =
      parallel_map(emission.pack.skills, [&](const model::Skill& skill) { return translate_skill(emission, skill); });
  for (std::size_t i = 0; i < translated.size(); ++i) {
    emit_skill(emission, emission.pack.skills[i], translated[i]);
  }
  std::ranges::sort(emission.out.descriptor.skills);
}

}  // namespace ccgs::emit
