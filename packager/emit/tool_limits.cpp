#include "emit/tool_limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/names.h"
#include "util/markdown.h"

namespace ccgs::emit {
namespace {

/// The patterns of the rules for `tool`, as in `Bash(git log *)`.
Strings patterns_for(const Strings& rules, const std::string& tool) {
  Strings patterns;
  for (const std::string& rule : rules) {
    if (to_lower(rule).starts_with(tool + "(") && rule.ends_with(')')) {
      patterns.push_back(
          code_span(replace_all(rule.substr(tool.size() + 1, rule.size() - tool.size() - 2), ":*", " *")));
    }
  }
  return patterns;
}

/// The roles in rules such as `Agent(kit:scout, writer)`, by their names in Codex.
Strings roles_in(const Strings& rules) {
  Strings roles;
  for (const std::string& rule : rules) {
    const std::size_t open = rule.find('(');
    if (has_item({"task", "agent"}, to_lower(rule.substr(0, open))) && rule.ends_with(')')) {
      for (const std::string& id : split_list(rule.substr(open + 1, rule.size() - open - 2), ",")) {
        roles.push_back(code_span(contains(id, "*") ? id : model::plain_name(id.substr(id.rfind(':') + 1))));
      }
    }
  }
  return roles;
}

bool lists(const Strings& rules, const std::string& tool) {
  return std::ranges::count(rules, tool, to_lower) > 0 || std::ranges::count(rules, tool + "(*)", to_lower) > 0;
}

}  // namespace

bool may_spawn(const std::optional<Strings>& allowed, const Strings& disallowed) {
  const auto is_allowed = [&](const std::string& tool) {
    return !allowed || lists(*allowed, tool) || !patterns_for(*allowed, tool).empty();
  };
  return !lists(disallowed, "task") && !lists(disallowed, "agent") && (is_allowed("task") || is_allowed("agent"));
}

Strings tool_limits(const std::optional<Strings>& allowed, const Strings& disallowed) {
  const auto may_use = [&](const std::string& tool) {
    return !lists(disallowed, tool) && (!allowed || lists(*allowed, tool));
  };
  const auto limited_to = [&](const std::string& tool) { return patterns_for(allowed.value_or(Strings()), tool); };

  Strings limits;
  if (!may_use("write") && !may_use("edit") && limited_to("write").empty() && limited_to("edit").empty()) {
    limits.emplace_back(
        "Do not create, change or delete any file, with `apply_patch` or through the shell. Report what should change "
        "instead.");
  }
  // Codex reads and searches through the shell, so that much of it must stay.
  if (!may_use("bash")) {
    const Strings commands = limited_to("bash");
    limits.push_back(fmt::format("Use the shell only to read and search files (`cat`, `ls`, `rg`){}. Run nothing else.",
                                 commands.empty() ? "" : " and for " + join(commands, ", ")));
  } else if (const Strings commands = patterns_for(disallowed, "bash"); !commands.empty()) {
    limits.push_back(fmt::format("Never run {}.", join(commands, ", ")));
  }
  if (!may_use("websearch") && !may_use("webfetch") && limited_to("webfetch").empty()) {
    limits.emplace_back("Do not search or fetch from the web.");
  }
  if (!may_spawn(allowed, disallowed)) {
    limits.emplace_back("Do not spawn subagents. If another role is needed, say so in your answer.");
  } else if (!may_use("task") && !may_use("agent")) {
    const Strings roles = roles_in(allowed.value_or(Strings()));
    limits.push_back(fmt::format("Spawn no role but {}.", join(roles, ", ")));
  }
  for (const std::string& tool : disallowed) {
    if (tool.starts_with("mcp__")) {
      limits.push_back(fmt::format("Do not use {}.", code_span(tool)));
    }
  }
  return limits;
}

}  // namespace ccgs::emit
