
#include <algorithm>
#include <nlohmann/json.hpp>

#include "emit/emission.h"
#include "model/plugin_values.h"
#include "util/toml.h"

namespace ccgs::emit {
namespace {

constexpr std::size_t kCodexInstructionBudget = 32'768;
// Without a depth, Codex warns of `**` on Linux.
constexpr int kGlobDepth = 8;
// All depths share the slots: this leaves room for three leads with three specialists each.
constexpr int kSubagents = 12;

Json workspace_access(Emission& emission) {
  Json access = Json::object();
  for (const std::string& folder : emission.settings.writable) {
    access[RelPath().resolve(folder).value_or(RelPath()).str()] = "write";
  }
  if (std::ranges::any_of(emission.pack.agents, [](const model::Agent& agent) { return !agent.memory.empty(); })) {
    access[std::string(bundle::kAgentMemory)] = "write";
  }
  for (const model::Permission& rule : emission.pack.permissions) {
    if (!emission.settings.deny_reads || rule.tool != "Read" || rule.decision != model::Decision::deny) {
      continue;
    }
    const bool is_outside = rule.pattern.empty() || rule.pattern.starts_with("//") || rule.pattern.starts_with('~') ||
                            contains(rule.pattern, "..");
    if (is_outside) {
      emission.record(rule.origin, rule.item, model::Fate::dropped, "", "Only paths in the project are carried.",
                      "The sandbox does not stop it.");
      continue;
    }
    access[rule.pattern.substr(rule.pattern.starts_with("./") ? 2 : rule.pattern.starts_with('/') ? 1 : 0)] = "deny";
    emission.record(rule.origin, rule.item, model::Fate::approximated, bundle::kConfigFile,
                    "The permission profile denies it.",
                    "A tracked file that matches makes `git add -A` and `git diff` fail in the sandbox.");
  }
  return access;
}

/// Codex makes a folder writable only if it exists, and git keeps no empty one.
void keep_writable_folders(Emission& emission) {
  for (const std::string& name : emission.settings.writable) {
    const RelPath folder = RelPath().resolve(name).value_or(RelPath());
    const std::string top(split(folder.str(), '/').front());
    const bool is_there = std::ranges::any_of(
        emission.out.project, [&](const auto& file) { return file.first == folder || file.first.is_under(folder); });
    if (has_item({".codex", ".agents"}, top) && folder.str() != top && folder.extension().empty() && !is_there) {
      emission.add_to_project(folder / ".gitkeep", File());
    }
  }
}

/// Without the proxy, Codex ignores the list and allows every host.
void add_network(Emission& emission, Json& config, Json& profile) {
  config["features"]["network_proxy"] = true;
  profile["network"]["enabled"] = true;
  for (const std::string& domain : emission.settings.network_domains) {
    profile["network"]["domains"][to_lower(domain)] = "allow";
  }
  const std::string key = "permissions.network_domains";
  Place origin = emission.settings.origins.at(key);
  // Such a file has a path of this machine, and a later run has only its settings.
  origin = is_absolute_path(origin.file) || origin.file.starts_with("--config") ? Place{"--config"} : origin;
  emission.record(origin, key, model::Fate::approximated, bundle::kConfigFile,
                  "Codex enforces the list through its experimental `network_proxy` feature, which is switched on.",
                  "A session started with that feature off can reach every host. A program that ignores the proxy "
                  "variables reaches none.");
}

void add_permission_profile(Emission& emission, Json& config) {
  const model::Settings& settings = emission.settings;
  const Json access = workspace_access(emission);
  if (access.empty() && settings.network_domains.empty()) {
    return;
  }
  const std::string name =
      settings.permission_profile.empty() ? replace_all(emission.name(), "-", "_") : settings.permission_profile;
  config["default_permissions"] = name;
  Json profile = {{"extends", ":workspace"}};
  if (std::ranges::count(access, "deny") > 0) {
    profile["filesystem"]["glob_scan_max_depth"] = kGlobDepth;
  }
  if (!access.empty()) {
    profile["filesystem"][":workspace_roots"] = access;
  }
  if (!settings.network_domains.empty()) {
    add_network(emission, config, profile);
  }
  config["permissions"][name] = std::move(profile);
}

/// Codex's budget covers every AGENTS.md from the root down to the session's folder, the user's own text included.
void add_instruction_budget(const Emission& emission, Json& config) {
  std::size_t largest = 0;
  for (const std::string& block : emission.out.descriptor.blocks) {
    std::size_t total = 0;
    for (RelPath path(block); !path.is_root(); path = path.parent()) {
      const File* file = find_file(emission.out.project, path.parent() / "AGENTS.md");
      total += file == nullptr ? 0 : file->bytes().size();
    }
    largest = std::max(largest, total);
  }
  if (largest > kCodexInstructionBudget * 3 / 4) {
    config["project_doc_max_bytes"] = (largest / kCodexInstructionBudget + 2) * kCodexInstructionBudget;
  }
}

/// Lifts the limits of Codex's that the pack would meet, and switches on the tools that its texts use.
void add_abilities(const Emission& emission, Json& config) {
  const model::Pack& pack = emission.pack;
  const auto uses = [&](const Strings& notes) {
    return std::ranges::any_of(notes, [&](const std::string& note) { return emission.notes_in_use.contains(note); });
  };
  if (std::ranges::any_of(pack.permissions, denies_web_search)) {
    config["web_search"] = "disabled";
  }
  // By default the model sees only the names of skills.
  config["features"]["omit_skill_descriptions"] = false;
  if (emission.settings.question_picker) {
    config["features"]["default_mode_request_user_input"] = true;
  }
  // Codex shares its budget among the skills of all packs, so even a few can be cut.
  if (!pack.skills.empty()) {
    config["skills"]["max_context_tokens"] = bundle::kMostSkillTokens;
  }
  if (!pack.agents.empty() || uses({"delegation", "kept-task"})) {
    config["agents"]["max_concurrent_threads_per_session"] = kSubagents;
  }
  if (uses({"checklist", "kept-checklist", "kept-tasks"}) ||
      std::ranges::any_of(pack.hooks, [](const model::Hook& hook) { return contains(hook.matcher, "TodoWrite"); })) {
    config["tools"]["update_plan"]["enabled"] = true;
  }
}

}  // namespace

void emit_config(Emission& emission) {
  Json config = Json::object();
  add_instruction_budget(emission, config);
  add_abilities(emission, config);
  add_permission_profile(emission, config);
  if (!emission.settings.status_line.empty()) {
    config["tui"]["status_line"] = emission.settings.status_line;
  }
  for (const auto& [name, value] : emission.pack.environment) {
    // Claude Code gives a plugin's options to its hooks, and not to the model's commands.
    if (emission.pack.options.empty() || !name.starts_with(model::kOptionPrefix)) {
      config["shell_environment_policy"]["set"][name] = value;
    }
  }
  if (const Json servers = server_table(emission); !servers.empty() && emission.is_plugin()) {
    emission.add_to_plugin(RelPath(bundle::kPluginServers), File(json_text({{"mcpServers", servers}})));
  } else if (!servers.empty()) {
    config["mcp_servers"] = servers;
  }
  emission.add_entries(RelPath(bundle::kConfigFile), toml_text(config));
  keep_writable_folders(emission);
}

}  // namespace ccgs::emit
