#include "bundle/tool_limits.h"

#include <fmt/core.h>

#include <algorithm>

namespace ccgs::bundle {
namespace {

/// Claude Code has had several names for some tools, and people type them in any letter case.
std::string usual_tool(std::string_view typed) {
  const std::string name = to_lower(trim(typed));
  return name == "task" ? "agent" : name == "multiedit" ? "edit" : name;
}

/// A server's name stands for all its tools, and a final `*` for any end.
bool names_tool(std::string_view entry, std::string_view wanted) {
  const std::string name = usual_tool(entry.substr(0, entry.find('(')));
  const std::string tool = usual_tool(wanted);
  return name == tool || (name.starts_with("mcp__") && tool.starts_with(name + "__")) ||
         (name.ends_with('*') && tool.starts_with(name.substr(0, name.size() - 1)));
}

std::string_view pattern_of(std::string_view entry) {
  const std::size_t open = entry.find('(');
  const std::string_view pattern =
      open == std::string_view::npos ? "" : entry.substr(open + 1, entry.size() - open - 2);
  return pattern == "*" ? "" : pattern;
}

bool lists_whole(const Strings& entries, std::string_view tool) {
  return std::ranges::any_of(
      entries, [&](const std::string& entry) { return names_tool(entry, tool) && pattern_of(entry).empty(); });
}

Strings patterns_in(const Strings& entries, std::string_view tool) {
  Strings patterns;
  for (const std::string& entry : entries) {
    if (const std::string_view pattern = pattern_of(entry); !pattern.empty() && names_tool(entry, tool)) {
      const Strings listed = usual_tool(tool) == "agent" ? split_list(pattern, ",") : Strings{std::string(pattern)};
      patterns.insert(patterns.end(), listed.begin(), listed.end());
    }
  }
  return patterns;
}

}  // namespace

bool ToolLimits::grants(std::string_view tool) const {
  return !lists_whole(denied, tool) && (!allowed || lists_whole(*allowed, tool));
}

Strings ToolLimits::granted_patterns(std::string_view tool) const {
  return !allowed || lists_whole(denied, tool) ? Strings() : patterns_in(*allowed, tool);
}

Strings ToolLimits::denied_patterns(std::string_view tool) const { return patterns_in(denied, tool); }

std::string rule_text(std::string_view tool, std::string_view pattern) {
  return pattern.empty() ? std::string(tool) : fmt::format("{}({})", tool, pattern);
}

}  // namespace ccgs::bundle
