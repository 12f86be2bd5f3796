#include "translate/project_paths.h"

#include <fmt/core.h>

#include <vector>

#include "bundle/layout.h"
#include "util/text.h"

namespace ccgs::translate {

std::string installed_path(std::string_view rest) {
  const std::string_view folder = rest.substr(0, rest.find('/'));
  const std::string_view inner = rest.substr(folder.size());
  const std::string_view stem = inner.substr(0, inner.size() - (inner.ends_with(".md") ? 3 : 0));
  if (folder == "skills") {
    return fmt::format("{}{}", bundle::kLooseSkills, inner);
  }
  if (folder == "commands") {
    return fmt::format("{}{}{}", bundle::kLooseSkills, stem, stem == inner ? "" : "/SKILL.md");
  }
  if (folder == "agents") {
    return fmt::format("{}{}{}", bundle::kAgents, stem, stem == inner ? "" : ".toml");
  }
  if (folder == "rules") {
    return fmt::format("{}{}", bundle::kRuleDocs, inner);
  }
  if (folder == "agent-memory-local") {
    return fmt::format("{}{}", bundle::kAgentMemory, inner);
  }
  if (rest == "settings.json") {
    return std::string(bundle::kConfigFile);
  }
  if (rest == "settings.local.json") {
    return "~/.codex/config.toml";
  }
  return rest == "CLAUDE.md" ? "AGENTS.md" : ".codex/" + replace_all(rest, "CLAUDE.md", "AGENTS.md");
}

bool is_runtime_state(std::string_view rest, const Names& moved) {
  const std::string_view name = rest.substr(0, rest.find_first_of("/*[<{$"));
  if (name.empty() || name.ends_with(".sh") ||
      has_item({"skills", "commands", "agents", "rules", "hooks", "docs", "agent-memory", "agent-memory-local",
                "output-styles", "settings.json", "settings.local.json", "CLAUDE.md"},
               name)) {
    return false;
  }
  const std::string path = fmt::format(".claude/{}", name);
  const bool is_whole_name = name.size() == rest.size() || rest[name.size()] == '/';
  const std::string start = is_whole_name ? path + "/" : path;
  const auto held = moved.lower_bound(start);
  return !moved.contains(path) && (held == moved.end() || !held->first.starts_with(start));
}

std::optional<std::string> state_folder(std::string_view path, bool is_written, const Names& moved) {
  const std::vector<std::string_view> parts = split(path, '/');
  if (parts.size() < 3 || parts[0] != ".codex" ||
      has_item({"agents", "hooks", "docs", "agent-memory", "packs", "output-styles"}, parts[1])) {
    return std::nullopt;
  }
  const bool is_script = has_item({"sh", "py", "js", "mjs", "cjs", "ts"}, split(parts.back(), '.').back());
  const bool is_one_file = contains(parts.back(), ".") && path.find_first_of("*[<{$") == std::string_view::npos;
  const bool is_held = moved.contains(fmt::format(".claude{}", path.substr(parts[0].size())));
  const bool is_for_state =
      has_item({"memory", "memories", "state", "cache", "logs", "session", "sessions", "tmp"}, parts[1]);
  const bool is_state = is_for_state || is_written || (is_one_file && !is_held);
  return is_state && !is_script ? std::optional(std::string(parts[1])) : std::nullopt;
}

RelPath without_claude_names(const RelPath& path) {
  RelPath renamed;
  for (const std::string_view name : split(path.str(), '/')) {
    const std::string lower = to_lower(name);
    renamed = renamed / (lower == ".claude"     ? ".codex"
                         : name == "CLAUDE.md"  ? "AGENTS.md"
                         : lower == "claude.md" ? "claude-notes.md"
                                                : name);
  }
  return renamed;
}

}  // namespace ccgs::translate
