#include "emit/own_hooks.h"

#include <algorithm>

namespace ccgs::emit {
namespace {

/// What a pack has that the runner must see to.
struct Needs {
  explicit Needs(const Emission& emission) {
    const bundle::HookTable& table = emission.table;
    for (const auto& [name, role] : table.roles) {
      limits = limits || !role.tools.is_open();
      turns = turns || role.max_turns > 0;
      preloading = preloading || !role.skills.empty();
    }
    skills = std::ranges::any_of(table.skills, [](const auto& skill) { return skill.second.is_followed(); });
    texts = !table.instructions.empty();
    imports =
        std::ranges::any_of(table.instructions, [](const auto& entry) { return entry.file.ends_with("AGENTS.md"); });
    long_skills = emission.enforces && std::ranges::any_of(emission.pack.skills, is_long);
    // Only a plugin's hooks can meet a role without its file, but both layouts have the same hooks.
    adoption = emission.pack.scope == model::Scope::everywhere && (limits || turns || preloading);
  }

  [[nodiscard]] bool requests() const { return texts || turns || preloading; }
  [[nodiscard]] bool state() const { return requests() || skills || long_skills || adoption; }

  bool limits = false;
  bool turns = false;
  bool preloading = false;
  bool skills = false;
  bool texts = false;
  bool imports = false;
  bool long_skills = false;
  bool adoption = false;
};

}  // namespace

void complete_table(Emission& emission) {
  const model::Pack& pack = emission.pack;
  bundle::HookTable& table = emission.table;
  table.json_globs = emission.settings.json_preflight;
  table.shares_data_folder = pack.shares_data_folder;
  const Needs needs(emission);
  table.enforces = needs.limits || needs.state();
  for (const model::Permission& permission : pack.permissions) {
    if (is_guarded(permission, emission.settings) && is_for_shell(permission)) {
      table.denied.emplace_back(permission.tool, permission.pattern);
    } else if (is_guarded(permission, emission.settings)) {
      table.denied_tools.push_back(
          emission.tool_names({bundle::rule_text(permission.tool, permission.pattern)}).front());
    }
  }
  for (const model::Agent& agent : pack.agents) {
    // Claude Code puts a plugin's name before those of its agents.
    const std::size_t alias = pack.scope == model::Scope::everywhere ? 1 : 0;
    if (alias < agent.aliases.size() && agent.aliases[alias] != agent.name) {
      table.agents[agent.name] = agent.aliases[alias];
    }
  }
  for (const model::McpServer& server : pack.servers) {
    if (const std::string name = replace_all(server.name, "-", "_"); name != server.claude_name) {
      table.servers[name] = server.claude_name;
    }
  }
}

bool needs_guard(const Emission& emission) {
  const bundle::HookTable& table = emission.table;
  return table.enforces || !table.denied.empty() || !table.denied_tools.empty() || !table.json_globs.empty();
}

std::vector<ThreadHook> thread_hooks(const Emission& emission) {
  const Needs needs(emission);
  std::vector<ThreadHook> hooks;
  const auto add = [&](bool is_needed, const char* event, const char* name) {
    hooks.insert(hooks.end(), is_needed ? 1 : 0, {event, name});
  };
  add(needs.imports, "SessionStart", "imported instructions");
  add(needs.imports || needs.preloading, "SubagentStart", "a subagent's instructions");
  add(needs.skills, "UserPromptSubmit", "skills in use");
  add(needs.requests(), "PreModelRequest", "count of turns");
  add(needs.texts || needs.preloading || needs.long_skills, "PostCompact", "instructions to give again");
  add(needs.state(), "SessionEnd", "clean-up");
  return hooks;
}

}  // namespace ccgs::emit
