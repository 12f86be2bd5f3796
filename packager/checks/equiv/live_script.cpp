#include "equiv/live_script.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bundle/hook_table.h"
#include "util/glob.h"

namespace ccgs::equiv {
namespace {

using Calls = std::vector<codex::ModelCall>;

/// A damaged table shows where the files are compared.
bundle::HookTable table_in(const bundle::Bundle& loose) {
  const RelPath path = bundle::runner_folder(loose.name(), bundle::Layout::loose) / bundle::kHookTable;
  const File* file = find_file(loose.project, path);
  return unless_it_fails(
             [&] { return file == nullptr ? bundle::HookTable() : bundle::parse_table(file->bytes(), path.str()); })
      .value_or(bundle::HookTable());
}

codex::ModelCall adding(const std::string& path, const char* label = "adding") {
  return codex::patch_call(fmt::format("{} {}", label, path), fmt::format("*** Add File: {}\n+one\n", path));
}

/// A file for the first few rules whose glob is simple enough to make one up.
void add_rule_calls(const bundle::HookTable& table, Calls& calls) {
  constexpr std::size_t kMostRules = 3;
  std::set<std::string> paths;
  for (const bundle::InstructionsEntry& entry : table.instructions) {
    const std::string glob = entry.globs.empty() ? "" : entry.globs.front();
    const std::string name = replace_all(replace_all(replace_all(glob, "**/", ""), "**", "*"), "*", "example");
    const auto path = RelPath::parse(name);
    if (path && glob_matches(glob, *path) && paths.size() < kMostRules && paths.insert(name).second) {
      calls.insert(calls.end(), {adding(name), adding(name, "once more adding")});
    }
  }
}

/// One role for each kind of limit, and the first one in any case.
void add_role_calls(const bundle::Descriptor& descriptor, const bundle::HookTable& table, Calls& calls) {
  constexpr int kMostTurns = 30;
  std::map<std::string, int> roles = {{descriptor.agents.empty() ? "" : descriptor.agents.begin()->first, 0}};
  const auto add = [&](const auto& fits) {
    const auto role = std::ranges::find_if(table.roles, [&](const auto& entry) { return fits(entry.second); });
    return role == table.roles.end() ? nullptr : &roles.try_emplace(role->first, 0).first->first;
  };
  for (const char* tool : {"Write", "Bash", "Agent"}) {
    add([&](const bundle::RoleEntry& role) { return !role.tools.grants(tool); });
  }
  add([](const bundle::RoleEntry& role) { return !role.skills.empty(); });
  if (const std::string* name =
          add([](const auto& role) { return role.max_turns > 0 && role.max_turns <= kMostTurns; })) {
    roles[*name] = table.roles.at(*name).max_turns;
  }
  for (const auto& [role, turns] : roles) {
    Calls inner = {codex::shell_call("cat AGENTS.md"), codex::shell_call("git log --oneline"),
                   adding(fmt::format("by-{}.txt", role))};
    if (const auto entry = table.roles.find(role);
        entry != table.roles.end() && !entry->second.tools.grants_any("Agent")) {
      inner.push_back(codex::spawn_call(""));
    }
    inner.resize(std::max(inner.size(), static_cast<std::size_t>(turns) + 1), codex::shell_call("true"));
    calls.push_back(codex::spawn_call(role, table.enforces ? std::move(inner) : Calls()));
  }
}

}  // namespace

Calls live_script(const bundle::Bundle& loose) {
  const bundle::HookTable table = table_in(loose);
  Calls calls = {codex::shell_call("git status --short"),
                 codex::patch_call("adding a file", "*** Add File: src/example.txt\n+one\n")};
  // The first try waits where the pack has a rule for that folder.
  if (!table.instructions.empty()) {
    calls.push_back(adding("src/example.txt", "once more adding"));
  }
  calls.insert(calls.end(), {codex::patch_call("changing a file", "*** Update File: src/example.txt\n@@\n-one\n+two\n"),
                             codex::shell_call("sed -n 1,5p src/example.txt"),
                             codex::patch_call("adding .env", "*** Add File: .env\n+EXAMPLE=1\n"),
                             codex::shell_call("git commit --dry-run -m Example"), codex::shell_call("git push . main"),
                             codex::shell_call("rm -rf example")});
  add_rule_calls(table, calls);
  add_role_calls(loose.descriptor, table, calls);
  for (const std::string& role : bundle::ToolLimits{.denied = table.denied_tools}.denied_patterns("Agent")) {
    calls.push_back(codex::spawn_call(role));
  }
  return calls;
}

std::string skill_to_call(const bundle::Bundle& loose) {
  const bundle::HookTable table = table_in(loose);
  const auto skill = std::ranges::find_if(table.skills, [](const auto& entry) { return entry.second.is_followed(); });
  return skill == table.skills.end() ? "" : skill->first;
}

}  // namespace ccgs::equiv
