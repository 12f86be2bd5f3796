#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "bundle/launchers.h"
#include "emit/emission.h"
#include "emit/node_packages.h"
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

bundle::ToolLimits limits_of(const Emission& emission, const model::Skill& skill) {
  bundle::ToolLimits limits{
      .denied = emission.tool_names(skill.disallowed_tools,
                                    {.speaker = translate::Speaker::skill, .path = skill.source, .skill = &skill})};
  limits.commands = limits.grants("Bash") ? Strings() : own_commands(emission, skill);
  return limits;
}

/// What Claude Code does around a skill, as instructions.
Strings duties(const Emission& emission, const model::Skill& skill, std::set<std::string>& notes) {
  Strings lines;
  if (skill.forks_to) {
    const auto role = emission.vocabulary.agents.find(*skill.forks_to);
    lines.push_back(fmt::format(
        "Unless you are a subagent already, do not do this work yourself: spawn {}, tell it to read and follow this "
        "file, pass on the arguments, and report its result.",
        role != emission.vocabulary.agents.end() ? fmt::format("the `{}` role", role->second)
        : *skill.forks_to == "Explore"           ? "the `explorer` role"
                                                 : "a subagent"));
  }
  if (skill.in_worktree) {
    lines.emplace_back(kWorktreeDuty);
  }
  std::string texts = skill.text.body + "\n" + join(skill.context_commands, "\n");
  if (emission.pack.scope == model::Scope::everywhere) {
    std::ranges::for_each(skill.files, [&](const auto& file) {
      texts += is_text(file.second.bytes()) ? "\n" + file.second.bytes() : "";
    });
  }
  std::ranges::move(bin_duty(emission, texts, notes), std::back_inserter(lines));
  std::ranges::move(limits_in_words(limits_of(emission, skill)), std::back_inserter(lines));
  return lines;
}

/// The start of the list "In Codex".
Strings opening_lines(const Emission& emission, const model::Skill& skill, std::set<std::string>& notes) {
  Strings lines = duties(emission, skill, notes);
  if (!skill.argument_hint.empty()) {
    const std::string hint = emission.translate(skill.argument_hint).text;
    lines.insert(lines.begin(), "Usage: " + code_span(emission.vocabulary.call(skill.name) + " " + hint) +
                                    ". What follows the name in the user's message is the argument.");
  }
  if (skill.forks_to) {
    notes.insert("delegation");
  } else if (!bundle::ToolLimits{.denied = skill.disallowed_tools}.grants("Agent")) {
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
    if (field.key != "argument-hint" && standard_key(field).empty() &&
        (field.key != "context" || skill.context_commands.empty())) {
      lines += fmt::format("- {}\n", code_span(field.key + ": " + shortened(one_line(field.value), kLongestValue)));
    }
  }
  return lines.empty() ? "" : "\n## Ported metadata\n\nKeys from Claude Code, for reference.\n\n" + lines;
}

RelPath place_companion(Emission& emission, const model::Skill& skill, const RelPath& path, const Place& origin) {
  RelPath target = translate::companion_path(skill, path);
  if (target != path) {
    emission.record(
        origin, "", model::Fate::approximated, "",
        fmt::format("It is renamed to {}, because Codex or Claude Code would load it by its name.", target.str()),
        "A script that makes up its path does not find it.");
  }
  return target;
}

bool names_project_file(std::string_view text) { return contains(text, ".codex/"); }

/// Whether the model must run a shell script, or a command in a form that PowerShell lacks.
bool needs_bash(const model::Skill& skill, const translate::Rewritten& body) {
  const auto is_shell_script = [](const auto& file) {
    return translate::text_kind(file.first, file.second.bytes()) == translate::TextKind::shell;
  };
  return !skill.context_commands.empty() || body.notes.contains("commands") || body.notes.contains("shared-data") ||
         contains_any(body.text, {".sh`", ".sh ", ".sh\"", ".sh\n", "2>/dev/null", "${CODEX_THREAD_ID}"}) ||
         std::ranges::any_of(skill.files, is_shell_script);
}

Place companion_origin(const model::Skill& skill, const RelPath& path) {
  return {skill.origin.file.substr(0, skill.origin.file.rfind('/') + 1) + path.str()};
}

std::string notice_of(const Emission& emission, const model::Skill& skill) {
  return emission.notice(!emission.is_plugin() && emission.family.skills.shared.contains(skill.name));
}

struct TranslatedSkill {
  TranslatedFile main;
  translate::Rewritten description;
  std::map<RelPath, TranslatedFile> companions;
  bool keeps_body = false;  // with nothing added
  bool uses_studio = false;
};

/// The keys of the open standard. Of a repeated key the last counts, as YAML allows only one.
std::string standard_keys(const model::Skill& skill) {
  std::map<std::string, std::string> keys;
  for (const model::Field& field : skill.fields) {
    keys[field.key] = standard_key(field);
  }
  return keys["license"] + keys["compatibility"] + keys["metadata"];
}

/// The page of a skill that is right for Codex as it is. The model gets the frontmatter too, so the duties go there.
File kept_page(const Emission& emission, const model::Skill& skill, const std::string& description) {
  const bool is_verbatim = emission.pack.verbatim.contains(skill.source);
  if (skill.loadable_file && (skill.declared_name.empty() || skill.declared_name == skill.name)) {
    return *skill.loadable_file;
  }
  std::string more = standard_keys(skill);
  std::set<std::string> notes;
  Strings lines = duties(emission, skill, notes);
  lines.insert(lines.end(), notes.empty() ? 0 : 1, one_line(emission.notes_text(notes)));
  for (const std::string& duty : lines) {
    more += fmt::format("# {}\n", printable(one_line(duty)));
  }
  std::string page = skill_frontmatter(skill.name, description, notice_of(emission, skill), more);
  page.pop_back();  // the body brings its own blank line, if it had one
  return File(page + (is_verbatim ? skill.text.as_saved : clean_page(skill.text.as_saved)));
}

constexpr const char* kLongPageNote =
    "Codex cuts long output. If this page came with a gap and you were not given all of it, read the rest with `sed "
    "-n`.\n\n";

File translated_page(const Emission& emission, const model::Skill& skill, TranslatedSkill& translated) {
  translate::Rewritten& body = translated.main.found;
  translate::Rewritten context = emission.translate(context_section(skill));
  body.notes.merge(context.notes);
  bool companions_need_project = false;
  for (auto& [path, companion] : translated.companions) {
    body.notes.merge(companion.found.notes);
    companions_need_project = companions_need_project || names_project_file(companion.file.bytes());
  }
  if (!skill.files.empty() && body.notes.contains("project-paths")) {
    body.notes.insert("own-files");
  }
  if (needs_bash(skill, body)) {
    body.notes.insert("bash");
  }
  const Strings more = opening_lines(emission, skill, body.notes);
  const bool spawns_roles = body.notes.contains("delegation") && !emission.pack.agents.empty();
  const bool needs_project =
      spawns_roles || companions_need_project || names_project_file(body.text) || names_project_file(context.text);
  const std::string setup = setup_skill(emission);
  const std::string text = join({needs_project && !setup.empty() ? bundle::setup_reminder(emission.name(), setup) : "",
                                 emission.notes_section(body.notes, more), context.text,
                                 std::string(trim_end(body.text)), "\n", metadata_section(skill)},
                                "");
  const std::string head =
      skill_frontmatter(skill.name, translated.description.text, notice_of(emission, skill), standard_keys(skill));
  return File(head + (is_long(skill) ? kLongPageNote : "") + text);
}

TranslatedSkill translate_skill(const Emission& emission, const model::Skill& skill) {
  TranslatedSkill translated{
      .main = {.found = emission.translate(
                   skill.text.body, {.speaker = translate::Speaker::skill, .path = skill.source, .skill = &skill})},
      .description = emission.translate(skill.description, {.path = skill.source, .skill = &skill})};
  if (!skill.paths.empty()) {
    translated.description.text += fmt::format(" Applies to files that match {}.", join(skill.paths, ", "));
  }
  for (const auto& [path, file] : skill.files) {
    if (const auto launcher = bundle::studio_script(file.bytes())) {
      translated.companions[path] = {File(*launcher, true)};
      translated.uses_studio = true;
      continue;
    }
    // The author wrote that file for Codex.
    translated.companions[path] =
        path.str() == model::kSkillPolicy
            ? TranslatedFile{file}
            : emission.translate_file(
                  file,
                  {.speaker = translate::Speaker::skill_file, .path = skill.source.parent() / path, .skill = &skill},
                  companion_origin(skill, path));
  }
  const bool is_portable = emission.pack.codex_skills.contains(skill.source) &&
                           translated.main.found.text == skill.text.body && skill.context_commands.empty();
  translated.keeps_body = is_portable || emission.pack.verbatim.contains(skill.source);
  translated.main.file = translated.keeps_body ? kept_page(emission, skill, translated.description.text)
                                               : translated_page(emission, skill, translated);
  translated.main.found.text = std::string();
  return translated;
}

void emit_companions(Emission& emission, const model::Skill& skill, const TranslatedSkill& translated) {
  for (const auto& [path, companion] : translated.companions) {
    const Place origin = companion_origin(skill, path);
    const RelPath target = RelPath(skill.name) / place_companion(emission, skill, path, origin);
    emission.remember(companion, origin);
    emission.add_skill_file(target, companion.file, origin);
    emission.record_file(origin, RelPath(bundle::kLooseSkills) / target,
                         is_translated(skill.files.at(path), companion.file));
  }
}

/// A page that keeps its body has no "Ported metadata", and one that ships whole has no duties either.
void record_kept_fields(Emission& emission, const model::Skill& skill, bool is_whole) {
  for (const model::Field& field : skill.fields) {
    const bool is_duty =
        has_item({"context", "agent", "isolation", "disallowed-tools", "disallowedTools", "paths"}, field.key);
    if (!standard_key(field).empty() || has_item({"disable-model-invocation", "hooks"}, field.key) ||
        (is_duty && !is_whole) || (emission.enforces && to_lower(field.key).starts_with("disallowed"))) {
      record_fields(emission, {field}, skill.origin.file, "skill");
    } else {
      emission.record({skill.origin.file, field.line}, field.key, model::Fate::dropped, "",
                      "Codex does not act on it, and nothing is added to this skill's text.",
                      "What it does in Claude Code does not happen.");
    }
  }
}

/// Every skill is listed, so that a prompt's hooks see its call as Claude Code has it.
void add_to_table(Emission& emission, const model::Skill& skill) {
  // Claude Code puts a plugin's name before those of its skills.
  const std::size_t alias = emission.pack.scope == model::Scope::everywhere ? 1 : 0;
  bundle::SkillEntry& entry = emission.table.skills[skill.name];
  entry.call = alias < skill.aliases.size() ? skill.aliases[alias] : skill.name;
  if (emission.enforces) {
    entry.tools = limits_of(emission, skill);
    entry.has_hooks = std::ranges::count(emission.pack.hooks, skill.source, &model::Hook::owner) > 0;
    entry.forks = skill.forks_to && entry.is_followed();
  }
}

void report_long_description(Emission& emission, const model::Skill& skill, const std::string& description) {
  if (skill.model_invocable && shortened(description, bundle::kLongestListedDescription) != description) {
    emission.record(
        {skill.origin.file, skill.description_line}, "description", model::Fate::approximated, "",
        fmt::format("Codex lists at most {} characters of a description.", bundle::kLongestListedDescription),
        "The model sees its end only once it opens the skill.");
  }
}

void emit_skill(Emission& emission, const model::Skill& skill, const TranslatedSkill& translated) {
  emission.remember(translated.description, {skill.origin.file, skill.description_line});
  emission.remember(translated.main.found, skill.text.origin);
  // The agents that a skill spawns get only AGENTS.md.
  if (translated.main.found.notes.contains("bash")) {
    emission.notes_in_documents.insert("bash");
  }
  emit_companions(emission, skill, translated);
  emission.uses_studio = emission.uses_studio || translated.uses_studio;
  add_node_package(emission, skill);
  const RelPath folder(skill.name);
  emission.add_skill_file(folder / "SKILL.md", translated.main.file, skill.origin);
  if (!skill.model_invocable && !skill.files.contains(RelPath(model::kSkillPolicy))) {
    emission.add_skill_file(
        folder / model::kSkillPolicy,
        File(manual_only_policy(skill.name, translated.description.text, notice_of(emission, skill))));
  }
  const bool is_whole = skill.loadable_file == translated.main.file;
  emission.record_file(skill.origin, RelPath(bundle::kLooseSkills) / folder / "SKILL.md", !is_whole);
  if (translated.keeps_body) {
    record_kept_fields(emission, skill, is_whole);
  } else {
    record_fields(emission, skill.fields, skill.origin.file, "skill");
  }
  emission.out.descriptor.skills.push_back(skill.name);
  add_to_table(emission, skill);
  report_long_description(emission, skill, translated.description.text);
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
