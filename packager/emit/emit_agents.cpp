#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bundle/agent_models.h"
#include "emit/emission.h"
#include "emit/ported_fields.h"
#include "util/parallel.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

/// An agent that got another name keeps the folder that the source has for it.
RelPath memory_in(std::string_view folder, const Emission& emission, const model::Agent& agent) {
  const auto typed = agent.aliases.empty() ? std::nullopt : RelPath::parse(agent.aliases.front());
  const RelPath own = RelPath(".claude/agent-memory") / typed.value_or(RelPath());
  const bool has_memory = typed && std::ranges::any_of(emission.pack.documents, [&](const model::Document& document) {
                            return document.source.is_under(own);
                          });
  return RelPath(folder) / (has_memory ? *typed : RelPath(agent.name)) / "MEMORY.md";
}

const model::Skill* skill_called(const Emission& emission, const std::string& alias) {
  const std::string* name = emission.vocabulary.find_skill(alias);
  const auto& skills = emission.pack.skills;
  const auto own = name == nullptr ? skills.end() : std::ranges::find(skills, *name, &model::Skill::name);
  return own == skills.end() ? nullptr : &*own;
}

/// Claude Code passes plan mode on to a subagent. No hook can tell whose a subagent is, so a planner may not spawn
/// these.
Strings acting_roles(const model::Pack& pack) {
  Strings roles = {"default", "explorer", "worker"};
  for (const model::Agent& agent : pack.agents) {
    const bundle::ToolLimits tools{agent.tools, agent.disallowed_tools};
    const auto has = [&](const char* tool) { return tools.grants_any(tool); };
    roles.insert(roles.end(), !agent.plans_only && (has("Write") || has("Edit") || has("Bash") || has("Agent")) ? 1 : 0,
                 agent.name);
  }
  return roles;
}

bundle::RoleEntry entry_of(const Emission& emission, const model::Agent& agent) {
  bundle::RoleEntry role{
      .memory = agent.memory.empty() ? "" : memory_in(bundle::kAgentMemory, emission, agent).parent().str(),
      .max_turns = agent.max_turns};
  bundle::ToolLimits& tools = role.tools;
  const translate::TextSource source{translate::Speaker::agent, agent.source};
  tools.allowed = agent.tools ? std::optional(emission.tool_names(*agent.tools, source)) : std::nullopt;
  tools.denied = emission.tool_names(agent.disallowed_tools, source);
  if (agent.plans_only) {
    tools.commands = tools.grants("Bash") ? Strings{"git status *", "git diff *",  "git log *",
                                                    "git show *",   "git blame *", "git branch --show-current"}
                                          : Strings();
    tools.denied.insert(tools.denied.end(), {"Write", "Edit", "Bash", "Bash(git *--output*)",
                                             bundle::rule_text("Agent", join(acting_roles(emission.pack), ", "))});
  }
  for (const std::string& alias : agent.skills) {
    if (const model::Skill* skill = skill_called(emission, alias)) {
      role.skills.push_back(skill->name);
    }
  }
  for (const model::Skill& skill : emission.pack.skills) {
    const bool is_its_own =
        has_item(role.skills, skill.name) || (skill.forks_to && has_item(agent.aliases, *skill.forks_to));
    if (is_its_own && !tools.grants("Bash")) {
      std::ranges::move(own_commands(emission, skill), std::back_inserter(tools.commands));
    }
  }
  if (std::set<std::string> notes;
      !tools.granted_patterns("Bash").empty() && !bin_duty(emission, agent.text.body, notes).empty()) {
    tools.commands.push_back(path_command(emission));
  }
  // Claude Code makes the worktree itself.
  if (agent.in_worktree && !tools.grants("Bash")) {
    tools.commands.emplace_back("git worktree add *");
  }
  return role;
}

Strings duties(const Emission& emission, const model::Agent& agent, const bundle::ToolLimits& tools,
               std::set<std::string>& notes) {
  Strings lines;
  if (!agent.memory.empty()) {
    lines.push_back(fmt::format(
        "Before any role work, read your memory, `{}`. When you learn something that will matter in later sessions, "
        "record it there, briefly; the limits below do not cover that file.\nPorted Claude memory scope: {}",
        memory_in(bundle::kAgentMemory, emission, agent).str(), agent.memory));
  }
  lines.emplace_back(
      "You run as a subagent and cannot reach the user. Where you are to ask or to get approval, end your turn with "
      "the question and any draft; the answer comes as your next task. Approval that your task passes on counts.");
  Strings calls;
  for (const std::string& alias : agent.skills) {
    const std::string* skill = emission.vocabulary.find_skill(alias);
    calls.push_back(skill == nullptr ? alias : emission.vocabulary.call(*skill));
  }
  if (!calls.empty()) {
    lines.push_back(
        fmt::format("Your skills are {}. Read the `SKILL.md` of each one that bears on the task before you start{}.",
                    code_list(calls), emission.enforces ? ", unless you were given its text" : ""));
    notes.insert("calls");
  }
  if (agent.in_worktree) {
    lines.emplace_back(kWorktreeDuty);
  }
  std::ranges::move(bin_duty(emission, agent.text.body, notes), std::back_inserter(lines));
  std::ranges::move(limits_in_words(tools), std::back_inserter(lines));
  // That note asks for subagents, which would contradict the limit.
  if (!tools.grants_any("Agent")) {
    notes.erase("delegation");
  }
  return lines;
}

std::string metadata_comment(const model::Agent& agent) {
  constexpr std::size_t kLongestValue = 200;
  std::string lines;
  for (const model::Field& field : agent.fields) {
    lines += fmt::format("# {}\n", printable(shortened(one_line(field.key + ": " + field.value), kLongestValue)));
  }
  return lines.empty() ? "" : "\n# Ported metadata: keys from Claude Code, for reference.\n" + lines;
}

void emit_memory(Emission& emission, const model::Agent& agent) {
  // Claude Code keeps a memory of this scope out of version control.
  if (agent.memory == "local") {
    emission.out.descriptor.untracked.push_back(memory_in(bundle::kAgentMemory, emission, agent).parent().str());
  }
  const RelPath source = memory_in(".claude/agent-memory", emission, agent);
  if (std::ranges::count(emission.pack.documents, source, &model::Document::source) > 0) {
    return;
  }
  emission.add_seed(
      memory_in(bundle::kAgentMemory, emission, agent),
      File(fmt::format("# Memory of `{0}`\n\n"
                       "> Generated contract: the source has no memory file for this agent, so nothing here "
                       "is an earlier finding.\n\n"
                       "Ported Claude memory scope: {1}\n\n"
                       "- `{0}` reads this file before any role work.\n"
                       "- It records lasting decisions, conventions and lessons below, each with its date.\n"
                       "- It keeps the file under 200 lines, and corrects what is no longer true.\n"
                       "- Task state and secrets do not belong here.\n\n"
                       "## Notes\n",
                       agent.name, agent.memory)),
      {.path = source.str()});
}

struct TranslatedAgent {
  TranslatedFile role;
  translate::Rewritten description;
  bundle::AgentModel model;
  bundle::RoleEntry entry;
  std::optional<File> page;  // the instructions alone, for a plugin that brings no roles to a project
};

TranslatedAgent translate_agent(const Emission& emission, const model::Agent& agent) {
  translate::Rewritten body = emission.translate(agent.text.body, {translate::Speaker::agent, agent.source});
  bundle::RoleEntry entry = entry_of(emission, agent);
  const Strings more = duties(emission, agent, entry.tools, body.notes);
  translate::Rewritten summary = emission.translate(agent.description, {.path = agent.source});
  const std::string description = std::exchange(summary.text, {});
  const std::string notes = emission.notes_section(body.notes, more);
  // Codex drops a role whose instructions are blank.
  const std::string text = std::exchange(body.text, {});
  const std::string instructions = notes + std::string(trim_end(trim(text).empty() ? description : text)) + "\n";
  const bundle::AgentModel model{bundle::tier_of(agent.model), bundle::is_effort(agent.effort) ? agent.effort : ""};
  const std::string role =
      fmt::format("# {}\nname = {}\ndescription = {}\ndeveloper_instructions = {}\n{}",
                  emission.notice(emission.family.agents.shared.contains(agent.name)), toml_string(agent.name),
                  toml_string(description), toml_lines(instructions), metadata_comment(agent));
  const bool has_page = emission.is_plugin() && emission.pack.scope == model::Scope::everywhere;
  return {{File(bundle::with_model(role, bundle::default_models().choice_for(agent.name, model))), std::move(body)},
          std::move(summary),
          model,
          std::move(entry),
          has_page ? std::optional(File(instructions)) : std::nullopt};
}

void emit_agent(Emission& emission, const model::Agent& agent, const TranslatedAgent& translated) {
  emission.remember(translated.description, {agent.origin.file, agent.description_line});
  emission.remember(translated.role.found, agent.text.origin);
  const RelPath target = translate::Placement::of(agent);
  emission.add_to_project(target, translated.role.file, agent.origin);
  emission.out.descriptor.agents[agent.name] = translated.model;
  if (emission.enforces) {
    emission.table.roles[agent.name] = translated.entry;
  }
  if (translated.page) {
    emission.add_to_plugin(RelPath("agents") / (agent.name + ".md"), *translated.page, agent.origin);
  }
  if (!agent.memory.empty()) {
    emit_memory(emission, agent);
  }
  emission.record_file(agent.origin, target, true);
  record_fields(emission, agent.fields, agent.origin.file, "agent");
}

}  // namespace

void emit_agents(Emission& emission) {
  const auto translated =
      parallel_map(emission.pack.agents, [&](const model::Agent& agent) { return translate_agent(emission, agent); });
  for (std::size_t i = 0; i < translated.size(); ++i) {
    emit_agent(emission, emission.pack.agents[i], translated[i]);
  }
  if (!emission.pack.agents.empty()) {
    emission.add_seed(RelPath(bundle::kModelsFile), File(std::string(bundle::default_models_text())));
  }
}

}  // namespace ccgs::emit
