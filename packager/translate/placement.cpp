#include "translate/placement.h"

#include <fmt/core.h>

#include <vector>

#include "translate/script_reach.h"
#include "util/text.h"

namespace ccgs::translate {
namespace {

constexpr std::string_view kClaudeFolder = ".claude/";

/// Where `.claude/REST` goes by its folder alone.
std::string by_folder(std::string_view rest) {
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
    // Roles lie in one folder.
    return stem == inner ? fmt::format("{}{}", bundle::kAgents, inner)
                         : fmt::format("{}{}.toml", bundle::kAgents, stem.substr(stem.rfind('/')));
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

template <typename Value>
std::optional<Value> look_up(const std::map<RelPath, Value>& values, const RelPath& source) {
  const auto found = values.find(source);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

Placement::Placement(const model::Pack& pack, HookHome hook_home)
    : pack_(pack.identity.name),
      hook_home_(hook_home),
      sources_(std::in_place),
      has_instructions_(!pack.instructions.empty()) {
  const auto place = [&](const RelPath& source, const RelPath& target) {
    moved_[source.str()] = target.str();
    assets_.insert(source);
    sources_.value().insert(source.str());
  };
  for (const model::Skill& skill : pack.skills) {
    place(skill.source, of(skill) / "SKILL.md");
    if (skill.is_command) {
      commands_.emplace(skill.source, skill.name);
    } else {
      place_skill_files(skill);
    }
  }
  for (const model::Agent& agent : pack.agents) {
    place(agent.source, of(agent));
  }
  for (const model::Rule& rule : pack.rules) {
    place(rule.source, of(rule));
  }
  for (const model::Document& document : pack.documents) {
    if (document.source.name() == "AGENTS.md" && document.role != model::Role::imported) {
      folders_with_agents_file_.insert(document.source.parent());
    }
  }
  for (const model::Document& document : pack.documents) {
    documents_.emplace(document.source, of(document));
    assets_.insert(document.source);
    if (document.role == model::Role::project_support) {
      place(document.source, of(document));
    } else if (document.role == model::Role::plugin_support) {
      documents_.emplace(add_source(document.source, of(document)), of(document));
    }
  }
}

void Placement::place_skill_files(const model::Skill& skill) {
  const RelPath from = skill.source.parent();
  skill_folders_.emplace(skill.name, from);
  skill_files_.emplace(skill.source, of(skill) / skill.source.name());
  if (climbs_out_of_skills(skill)) {
    climbing_skills_.insert(skill.name);
  }
  const bool keeps_folder = from.str() == ".claude/skills/" + skill.name || from.str() == "skills/" + skill.name;
  for (const auto& [path, file] : skill.files) {
    const RelPath target = of(skill) / companion_path(skill, path);
    const RelPath named = add_source(from / path, target);
    skill_files_.emplace(from / path, target);
    skill_files_.emplace(named, target);
    if (runs_from_copy(skill) && is_script(path, file.bytes())) {
      copied_scripts_.emplace(named, program_copy_of(skill) / path);
      moved_[named.str()] = (program_copy_of(skill) / path).str();
    } else if (!keeps_folder) {
      moved_[named.str()] = target.str();
    }
  }
}

RelPath Placement::add_source(const RelPath& source, const RelPath& target) {
  RelPath named = source.parent() / target.name();
  sources_.value().insert({source.str(), named.str()});
  if (named != source) {
    renamed_.emplace(source, target.name());
    renamed_names_.emplace(source.name());
  }
  return named;
}

bool Placement::has_source(std::string_view path) const {
  if (!sources_) {
    return false;
  }
  const std::string folder = std::string(path) + (path.ends_with('/') ? "" : "/");
  const auto inside = sources_->lower_bound(folder);
  return sources_->contains(path) || (inside != sources_->end() && inside->starts_with(folder));
}

bool Placement::moves(std::string_view rest) const {
  const std::string_view name = rest.substr(0, rest.find('/'));
  if (name.starts_with("agent-memory")) {
    return true;
  }
  // Claude Code's settings are spread over several files in other formats, so no one path stands for them.
  if (name.starts_with("settings") || is_runtime_state(rest)) {
    return false;
  }
  const std::size_t open = name.find_first_of("*[<{$");
  if (!sources_ || name.empty() || open != std::string_view::npos) {
    return moves_claude_files() && !contains(name, ".local.");
  }
  return has_source(fmt::format("{}{}", kClaudeFolder, name));
}

std::optional<RelPath> Placement::source_folder_of(const std::string& name) const {
  const auto found = skill_folders_.find(name);
  return found == skill_folders_.end() ? std::nullopt : std::optional(found->second);
}

const std::string* Placement::skill_at(const RelPath& folder) const {
  const auto target = of_skill_file(folder / "SKILL.md");
  const auto found = target ? skill_folders_.find(std::string(target->parent().name())) : skill_folders_.end();
  return found != skill_folders_.end() && found->second == folder ? &found->first : nullptr;
}

Names Placement::exceptions() const {
  Placement known(pack_, hook_home_, {});
  for (const auto& [source, target] : moved_) {
    const std::string rest = source.starts_with(kClaudeFolder) ? source.substr(kClaudeFolder.size()) : "";
    if (!rest.empty() && (by_folder(rest) != target || known.is_runtime_state(rest))) {
      known.moved_.emplace(source, target);
    }
  }
  return known.moved_;
}

RelPath Placement::of(const model::Document& document) const {
  RelPath path = without_claude_names(document.source, folders_with_agents_file_.contains(document.source.parent()));
  switch (document.role) {
    case model::Role::starter:
      return path;
    case model::Role::plugin_support:
      return bundle::loose_plugin_root(pack_) / path;
    case model::Role::imported:
      // Under its own name it would load as instructions of that folder.
      return RelPath(bundle::kDocs) / "imports" / pack_ / replace_all(path.str(), "AGENTS.md", "AGENTS.imported.md");
    case model::Role::project_support:
      break;
  }
  const RelPath rest = path.relative_to(RelPath(".codex")).value_or(path);
  const std::string_view folder = split(rest.str(), '/').front();
  if (folder == "skills" || folder == "commands") {
    return RelPath(bundle::kLooseSkills) / rest.relative_to(RelPath(folder)).value_or(rest);
  }
  // Codex gives these names a meaning of its own.
  const bool is_reserved =
      has_item({"config.toml", "hooks.json", "models.toml", "manifest", "backups", "packs"}, to_lower(folder)) ||
      (folder == "agents" && rest.extension() == ".toml");
  return is_reserved         ? bundle::loose_plugin_root(pack_) / rest
         : folder == "rules" ? RelPath(bundle::kDocs) / rest
                             : RelPath(".codex") / rest;
}

RelPath Placement::of(const model::Rule& rule) { return RelPath(bundle::kRuleDocs) / without_claude_names(rule.name); }
RelPath Placement::of(const model::Agent& agent) { return bundle::role_file(agent.name); }
RelPath Placement::of(const model::Skill& skill) { return RelPath(bundle::kLooseSkills) / skill.name; }

RelPath Placement::program_copy_of(const model::Skill& skill) const {
  const RelPath folder = skill.source.parent();
  if (!folder.is_under(RelPath(".claude"))) {
    return bundle::loose_plugin_root(pack_) / folder;
  }
  return runs_from_copy(skill) ? without_claude_names(folder)
                               : bundle::loose_plugin_root(pack_) / "skill-files" / skill.name;
}

std::string Placement::of_claude_path(std::string_view rest) const {
  const std::string path = fmt::format("{}{}", kClaudeFolder, rest);
  if (const auto moved = moved_.find(path); moved != moved_.end()) {
    return moved->second;
  }
  const auto inside = rest.starts_with("agents/") && rest.ends_with('/') ? moved_.lower_bound(path) : moved_.end();
  const bool holds_roles =
      inside != moved_.end() && inside->first.starts_with(path) && inside->second.ends_with(".toml");
  return by_folder(holds_roles ? "agents/" : rest);
}

std::optional<std::string> Placement::of_plugin_path(std::string_view path) const {
  constexpr std::string_view kSkills = "skills/";
  if (const auto moved = moved_.find(path); moved != moved_.end()) {
    return moved->second;
  }
  // A file that skills share lies with the plugin's other documents.
  if (!path.starts_with(kSkills) || of_document(RelPath::parse(path).value_or(RelPath()))) {
    return std::nullopt;
  }
  // The skill may have got another name than its folder's.
  const std::string_view folder = path.substr(0, path.find('/', kSkills.size()));
  const auto skill = moved_.find(fmt::format("{}/SKILL.md", folder));
  return skill == moved_.end() ? by_folder(path)
                               : RelPath(skill->second).parent().str() + std::string(path.substr(folder.size()));
}

std::optional<RelPath> Placement::of_document(const RelPath& source) const { return look_up(documents_, source); }
std::optional<RelPath> Placement::of_skill_file(const RelPath& source) const { return look_up(skill_files_, source); }
std::optional<RelPath> Placement::of_file(const RelPath& source) const {
  if (const auto moved = moved_.find(source.str()); moved != moved_.end()) {
    return RelPath(moved->second);
  }
  const auto in_skill = of_skill_file(source);
  return in_skill ? in_skill : of_document(source);
}
std::optional<RelPath> Placement::of_copied_script(const RelPath& source) const {
  return look_up(copied_scripts_, source);
}
std::optional<std::string> Placement::skill_made_of(const RelPath& source) const { return look_up(commands_, source); }

bool Placement::is_runtime_state(std::string_view rest) const {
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
  const auto held = moved_.lower_bound(start);
  return !moved_.contains(path) && (held == moved_.end() || !held->first.starts_with(start));
}

std::optional<std::string> Placement::state_folder(std::string_view path, bool is_written) const {
  const std::vector<std::string_view> parts = split(path, '/');
  if (parts.size() < 3 || parts[0] != ".codex" ||
      has_item({"agents", "hooks", "docs", "agent-memory", "packs", "scripts", "skills", "output-styles"}, parts[1])) {
    return std::nullopt;
  }
  const bool is_script = has_item({"sh", "py", "js", "mjs", "cjs", "ts"}, split(parts.back(), '.').back());
  const bool is_one_file = contains(parts.back(), ".") && path.find_first_of("*[<{$") == std::string_view::npos;
  const bool is_held = moved_.contains(fmt::format(".claude{}", path.substr(parts[0].size())));
  const bool is_for_state =
      has_item({"memory", "memories", "state", "cache", "logs", "session", "sessions", "tmp"}, parts[1]);
  const bool is_state = is_for_state || is_written || (is_one_file && !is_held);
  return is_state && !is_script ? std::optional(std::string(parts[1])) : std::nullopt;
}

RelPath companion_path(const model::Skill& skill, const RelPath& path) {
  const RelPath target =
      without_claude_names(path, path.name() == "CLAUDE.md" && skill.files.contains(path.parent() / "AGENTS.md"));
  return to_lower(path.name()) == "skill.md" ? target.parent() / "SKILL.nested.md" : target;
}

RelPath without_claude_names(const RelPath& path, bool has_agents_file) {
  RelPath renamed;
  for (const std::string_view name : split(path.str(), '/')) {
    const std::string lower = to_lower(name);
    renamed = renamed / (lower == ".claude"                        ? ".codex"
                         : name == "CLAUDE.md" && !has_agents_file ? "AGENTS.md"
                         : lower == "claude.md"                    ? "claude-notes.md"
                                                                   : name);
  }
  return renamed;
}

}  // namespace ccgs::translate
