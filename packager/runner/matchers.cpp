#include <fmt/core.h>

#include <algorithm>

#include "calls/name_pattern.h"
#include "os/environment.h"
#include "runner/claude_calls.h"

namespace ccgs::runner {
namespace {

constexpr std::string_view kMcp = "mcp__";

/// Codex turns `-` into `_` in the name of an MCP tool, and puts no plugin before its server.
std::string in_codex_spelling(std::string pattern) {
  if (!contains(pattern, kMcp)) {
    return pattern;
  }
  constexpr std::string_view kPlugin = "mcp__plugin_";
  for (std::size_t at = pattern.find(kPlugin); at != std::string::npos; at = pattern.find(kPlugin, at + 1)) {
    const std::string_view names = leading_run(std::string_view(pattern).substr(at + kPlugin.size()), is_word_or_dash);
    if (const std::size_t gap = names.find('_'); gap != std::string_view::npos && gap + 1 < names.size()) {
      pattern.erase(at + kMcp.size(), kPlugin.size() - kMcp.size() + gap + 1);
    }
  }
  pattern = replace_all(pattern, "\\-", "-");
  bool in_class = false;
  for (char& c : pattern) {
    in_class = c == '[' || (in_class && c != ']');
    c = c == '-' && !in_class ? '_' : c;
  }
  return pattern;
}

bool regex_finds(const std::string& pattern, const std::string& name) {
  const auto found = calls::pattern_finds(pattern, name);
  if (!found) {
    throw cannot_run(fmt::format("its matcher {} is not a regular expression.", pattern),
                     "Correct it in the pack's source.");
  }
  return *found;
}

bool is_rules_tool(const std::string& wanted, const std::string& tool, const Strings& names) {
  const auto covers = [&](const std::string& name) {
    const std::string pattern = in_codex_spelling(wanted);
    return name.starts_with(wanted + "__") || calls::wildcard_matches(wanted, name) ||
           name.starts_with(pattern + "__") || calls::wildcard_matches(pattern, name);
  };
  return wanted == tool || (wanted == "Edit" && tool == "Write") ||
         (has_item({"Agent", "Task"}, wanted) && has_item({"Agent", "Task"}, tool)) ||
         (wanted.starts_with(kMcp) && std::ranges::any_of(names, covers));
}

}  // namespace

std::optional<std::string> accepted_name(const std::string& matcher, const Strings& names) {
  if (matcher.empty() || matcher == "*") {
    return names.front();
  }
  const bool is_list =
      std::ranges::all_of(matcher, [](char c) { return is_word_or_dash(c) || contains(" ,|:", {&c, 1}); });
  for (const std::string& name : names) {
    if (!is_list && (regex_finds(matcher, name) || regex_finds(in_codex_spelling(matcher), name))) {
      return name.starts_with(kMcp) ? names.front() : name;
    }
    for (const std::string& listed : is_list ? split_list(matcher, " ,|") : Strings()) {
      if (listed == name || in_codex_spelling(listed) == name) {
        return listed;
      }
    }
  }
  return std::nullopt;
}

Strings names_of_role(const std::string& role, const bundle::HookTable& table) {
  const auto own = table.agents.find(role);
  return {own != table.agents.end() ? own->second
          : role == "default"       ? "general-purpose"
          : role == "explorer"      ? "Explore"
                                    : role,
          role};
}

Strings names_of_tool(const HookRun& run, const bundle::HookTable& table) {
  const std::string tool = run.field("tool_name");
  const std::string prefix = replace_all(run.call.pack, "-", "_") + "_";
  for (const auto& [server, claudes] : table.servers) {
    // The pack's server gave this name up to another pack's, which its matchers do not mean.
    if (server.starts_with(prefix) &&
        !replace_all(claudes, "-", "_").ends_with(claudes.starts_with("plugin_") ? prefix + server : server) &&
        tool.starts_with(fmt::format("{}{}__", kMcp, server.substr(prefix.size())))) {
      return {fmt::format("{}other_{}", kMcp, tool.substr(kMcp.size()))};
    }
    if (tool.starts_with(fmt::format("{}{}__", kMcp, server))) {
      return {fmt::format("{}{}{}", kMcp, claudes, tool.substr(kMcp.size() + server.size())), tool};
    }
  }
  if (tool == "update_plan") {
    return {"TodoWrite", tool};
  }
  // Claude Code renamed Task to Agent. A hook gets the name that its matcher knows.
  return tool.ends_with("spawn_agent") && !tool.starts_with(kMcp) ? Strings{"Agent", "Task"} : Strings{tool};
}

bool meets_condition(const HookRun& run, const Json& payload, const bundle::HookTable& table) {
  const std::string_view rule = trim(run.call.condition);
  const std::size_t open = std::min(rule.find('('), rule.size());
  // A rule that cannot be read runs the hook, as in Claude Code.
  if (rule.empty() || (open < rule.size() && !rule.ends_with(')'))) {
    return true;
  }
  const std::string tool = text_field(payload, {"tool_name"});
  const std::string_view pattern = open < rule.size() ? rule.substr(open + 1, rule.size() - open - 2) : "";
  if (!is_rules_tool(std::string(rule.substr(0, open)), tool, names_of_tool(run, table))) {
    return false;
  }
  const auto input = [&](const char* key) { return text_field(payload, {"tool_input", key}); };
  if (pattern.empty() || pattern == "*") {
    return true;
  }
  if (tool == "Bash") {
    return calls::any_command_matches(pattern, input("command"), os::kIsWindows);
  }
  if (has_item({"Write", "Edit", "Read", "Grep", "Glob"}, tool)) {
    return calls::PathRule(pattern, run.places(), calls::PathRule::Reach::gitignore)
        .matches(input("file_path") + input("path"));
  }
  if (tool == "Skill") {
    return calls::CommandRule(pattern).fits(input("skill"));
  }
  return !has_item({"Agent", "Task"}, tool) || calls::wildcard_matches(pattern, input("subagent_type")) ||
         calls::wildcard_matches(pattern, input("agent_type"));
}

}  // namespace ccgs::runner
