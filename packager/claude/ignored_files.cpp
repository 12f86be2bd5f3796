#include "claude/ignored_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "claude/personal_files.h"
#include "model/named_paths.h"
#include "util/glob.h"

namespace ccgs::claude {
namespace {

bool is_asset_folder(const RelPath& path) {
  return has_item({"skills", "commands", "agents", "rules", "hooks"}, path.name()) &&
         (path.parent().name() == ".claude" || path.parent().is_root());
}

bool is_hidden_asset(os::SourceTree& source, const RelPath& path) {
  const std::string name = to_lower(path.name());
  const auto holds = [&](const char* inner) { return source.hidden_kind(path / inner) != os::Kind::missing; };
  if (is_personal_path(path) || path.is_under(RelPath(".agents")) || path.is_under(RelPath(".codex"))) {
    return false;
  }
  if (name == ".claude") {
    return std::ranges::any_of(
        std::array{"skills", "commands", "agents", "rules", "hooks", "settings.json", "CLAUDE.md"}, holds);
  }
  const bool is_folder = source.hidden_kind(path) == os::Kind::directory;
  bool is_page = false;
  for (RelPath above = path.parent(); !above.is_root() && !is_page; above = above.parent()) {
    is_page = path.extension() == ".md" && is_asset_folder(above) && !has_item({"skills", "hooks"}, above.name());
  }
  return is_page || has_item({"claude.md", ".mcp.json", "skill.md", ".claude-plugin", "hooks.json"}, name) ||
         path.str() == ".claude/settings.json" ||
         (is_folder && (holds("SKILL.md") || (is_asset_folder(path) && source.hides_files_in(path))));
}

}  // namespace

bool hides_project(os::SourceTree& source) {
  return std::ranges::any_of(std::array{".claude", "CLAUDE.md"}, [&](const char* name) {
    return source.hidden_kind(RelPath(name)) != os::Kind::missing && is_hidden_asset(source, RelPath(name));
  });
}

Diagnostic ignored_file(const RelPath& path, const std::string& label, std::string_view role) {
  return {.code = "ignored-file",
          .place = {label + path.str()},
          .message = fmt::format("git ignores this, so the pack leaves it out, although {}", role),
          .hint = fmt::format("to take it, list it in `source.include`, as with `--set {}`",
                              shell_quote("source.include=" + glob_for(label + path.str()))),
          .severity = Severity::warning};
}

void report_ignored_assets(os::SourceTree& source, const std::string& label, Diagnostics& diagnostics) {
  for (const RelPath& path : source.hidden()) {
    if (is_hidden_asset(source, path)) {
      Diagnostic warning = ignored_file(path, label, "Claude Code loads it");
      if (path.str() == ".claude") {
        warning.hint += "; `ccgs-pack export . --into .` converts the project for you alone";
      }
      diagnostics.add(std::move(warning));
    }
  }
}

void report_ignored_needs(Reading& reading) {
  if (reading.source.hidden().empty()) {
    return;
  }
  const model::Pack& pack = reading.pack;
  const RelPath& top = reading.root.folder;
  const auto check = [&](const std::optional<RelPath>& path, bool is_run) {
    if (!path || reading.source.hidden_kind(*path) != os::Kind::file || is_personal_path(*path)) {
      return;
    }
    // Texts also name what a session writes, such as logs, and a project's own work.
    const std::string extension = path->extension();
    const bool would_ship = reading.root.is_plugin || path->is_under(RelPath(".claude")) ||
                            any_glob_matches(reading.settings.starters, *path);
    if ((is_run || would_ship || extension == ".sh") && !has_item({".log", ".jsonl", ".lock", ".pid"}, extension) &&
        !is_hidden_asset(reading.source, *path)) {
      reading.diagnostics.add(ignored_file(*path, reading.place({}).file, "the pack names it"));
    }
  };
  const auto scan = [&](std::string_view text, const RelPath& folder, bool is_run = false) {
    for (const std::string_view word : model::paths_in(text)) {
      check(top.resolve(word), is_run);
      check((top / folder).resolve(word), is_run);
    }
  };
  for (const model::Skill& skill : pack.skills) {
    scan(skill.text.body, skill.source.parent());
    for (const RelPath& path : reading.source.hidden()) {
      if (path.parent() == top / skill.source.parent() && contains(skill.text.body, path.name())) {
        check(path, false);
      }
    }
  }
  std::ranges::for_each(pack.agents, [&](const model::Agent& agent) { scan(agent.text.body, {}); });
  std::ranges::for_each(pack.rules, [&](const model::Rule& rule) { scan(rule.text.body, {}); });
  std::ranges::for_each(pack.instructions, [&](const auto& one) { scan(one.text.body, one.folder); });
  std::ranges::for_each(pack.hooks,
                        [&](const model::Hook& hook) { scan(replace_all(hook.command, "\"", ""), {}, true); });
  for (const model::McpServer& server : pack.servers) {
    scan(server.command + " " + join(server.args, " "), {}, true);
  }
  for (const model::Document& document : pack.documents) {
    if (document.file.bytes().starts_with("#!")) {
      scan(document.file.bytes(), document.source.parent());
    }
  }
}

}  // namespace ccgs::claude
