#pragma once

#include <map>
#include <string>
#include <vector>

#include "bundle/tool_limits.h"

/// What all hooks of a pack share. It is a file and not arguments, so that changing it costs a loose hook no approval.
namespace ccgs::bundle {

struct RoleEntry {
  ToolLimits tools;
  std::string memory;  // the folder that it may change whatever its tools
  int max_turns = 0;
  Strings skills;  // to preload
};

struct SkillEntry {
  std::string call;  // what follows `/` in Claude Code
  ToolLimits tools;
  bool has_hooks = false;
  bool forks = false;  // only a subagent uses it

  [[nodiscard]] bool is_followed() const { return has_hooks || !tools.is_open(); }
};

/// A rule's file, or an `AGENTS.md` with the pack's block.
struct InstructionsEntry {
  std::string file;
  Strings globs;                               // none for the project's root
  std::map<std::string, std::string> inlined;  // the `page_hash` of each file whose text the block holds
};

struct HookTable {
  std::vector<std::pair<std::string, std::string>> denied;  // each a tool for commands or files, and a pattern
  Strings denied_tools;                                     // the other deny rules
  Strings json_globs;
  std::map<std::string, std::string> agents;   // Claude Code's name for a role, where it has another
  std::map<std::string, std::string> servers;  // the same for an MCP server, by its name in Codex's tools
  bool shares_data_folder = false;             // with a server or a text, which get none from Codex
  bool enforces = false;
  std::map<std::string, RoleEntry> roles;
  std::map<std::string, SkillEntry> skills;
  std::vector<InstructionsEntry> instructions;
};

[[nodiscard]] std::string table_text(const HookTable& table);
/// Throws a `Failure` (bad-hook-table, newer-format).
[[nodiscard]] HookTable parse_table(std::string_view bytes, const std::string& file);

}  // namespace ccgs::bundle
