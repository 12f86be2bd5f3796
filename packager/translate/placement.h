#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "bundle/layout.h"
#include "model/pack.h"

namespace ccgs::translate {

using Names = std::map<std::string, std::string, std::less<>>;

/// Where a pack's hook scripts run from.
enum class HookHome { project, plugin, in_place };

/// The one answer to "where does this source path go?". Each answer is a path in a loose install, from the project's
/// root; `bundle::plugin_place` says which of those a plugin holds itself.
class Placement {
 public:
  Placement() = default;
  Placement(const model::Pack& pack, HookHome hook_home);
  /// Knows only the files in `moved`, as `exceptions` gave them.
  Placement(std::string pack, HookHome hook_home, Names moved)
      : pack_(std::move(pack)), hook_home_(hook_home), moved_(std::move(moved)) {}

  [[nodiscard]] HookHome hook_home() const { return hook_home_; }
  /// The part of the map that the folder rules alone would not give back.
  [[nodiscard]] Names exceptions() const;

  [[nodiscard]] RelPath of(const model::Document& document) const;
  [[nodiscard]] static RelPath of(const model::Rule& rule);
  [[nodiscard]] static RelPath of(const model::Agent& agent);
  /// The skill's folder.
  [[nodiscard]] static RelPath of(const model::Skill& skill);
  /// The folder with a copy of a skill's files for hooks and servers, which cannot reach into a plugin's skills. Where
  /// its scripts climb out of the skills, the copy lies among the same neighbours as in the source, and they run there.
  [[nodiscard]] RelPath program_copy_of(const model::Skill& skill) const;
  [[nodiscard]] bool runs_from_copy(const model::Skill& skill) const { return climbing_skills_.contains(skill.name); }
  /// The place in that copy of the script at `source`, if it runs there.
  [[nodiscard]] std::optional<RelPath> of_copied_script(const RelPath& source) const;

  /// The installed place of `.claude/REST`, where `rest` may hold wildcards and placeholders.
  [[nodiscard]] std::string of_claude_path(std::string_view rest) const;
  /// The installed place of a path from a Claude plugin's root, if it names a skill or a role. All else keeps its path
  /// in the plugin.
  [[nodiscard]] std::optional<std::string> of_plugin_path(std::string_view path) const;
  /// The installed place of the document at `source`, if the pack has one.
  [[nodiscard]] std::optional<RelPath> of_document(const RelPath& source) const;
  /// The installed place of a skill's own file.
  [[nodiscard]] std::optional<RelPath> of_skill_file(const RelPath& source) const;
  /// Where any file of the pack goes.
  [[nodiscard]] std::optional<RelPath> of_file(const RelPath& source) const;
  /// The name of the skill that the command at `source` becomes, if there is one.
  [[nodiscard]] std::optional<std::string> skill_made_of(const RelPath& source) const;
  /// Whether `source` is a skill, a command, an agent, a rule or a document.
  [[nodiscard]] bool is_asset(const RelPath& source) const { return assets_.contains(source); }

  /// Whether the pack has the file at `path` in its source, or files in the folder there.
  [[nodiscard]] bool has_source(std::string_view path) const;
  /// Whether the pack takes anything out of the folder of `.claude/` in which REST lies, or takes that file.
  [[nodiscard]] bool moves(std::string_view rest) const;
  /// Whether the pack is made from a project's `.claude/`, and from its CLAUDE.md.
  [[nodiscard]] bool moves_claude_files() const { return !sources_ || has_source(".claude") || moves_instructions(); }
  [[nodiscard]] bool moves_instructions() const { return !sources_ || has_instructions_; }
  /// The folder in the source of the skill `name`, and the reverse. A command has none.
  [[nodiscard]] std::optional<RelPath> source_folder_of(const std::string& name) const;
  [[nodiscard]] const std::string* skill_at(const RelPath& folder) const;
  /// The files of skills and plugins that get another name, with that name; and the old names alone.
  [[nodiscard]] const std::map<RelPath, std::string>& renamed() const { return renamed_; }
  [[nodiscard]] const std::set<std::string>& renamed_names() const { return renamed_names_; }

  /// Whether `.claude/REST` is none of Claude Code's own places and none that the pack has files in, so that a
  /// workflow must make it.
  [[nodiscard]] bool is_runtime_state(std::string_view rest) const;
  /// NAME, if the installed `path` is in a `.codex/NAME/` that the pack brings and that workflows seem to write to: the
  /// text says so, or the name does, or the pack lacks the file.
  [[nodiscard]] std::optional<std::string> state_folder(std::string_view path, bool is_written) const;

 private:
  void place_skill_files(const model::Skill& skill);
  /// Notes a file that lands at `target`, and gives the path by which texts name it once its name has followed.
  RelPath add_source(const RelPath& source, const RelPath& target);

  std::string pack_;
  HookHome hook_home_ = HookHome::project;
  Names moved_;  // the files that texts name by their path in the source
  std::map<RelPath, RelPath> documents_;
  std::map<RelPath, RelPath> skill_files_;
  std::map<RelPath, std::string> commands_;
  std::set<RelPath> assets_;
  std::set<std::string> climbing_skills_;
  std::map<RelPath, RelPath> copied_scripts_;
  std::optional<std::set<std::string, std::less<>>> sources_;  // unknown without the pack
  bool has_instructions_ = false;
  std::set<RelPath> folders_with_agents_file_;
  std::map<std::string, RelPath> skill_folders_;
  std::map<RelPath, std::string> renamed_;
  std::set<std::string> renamed_names_;
};

/// `path` without the names that only Claude Code may own: `.claude` and `CLAUDE.md`. The latter takes Codex's name,
/// unless its folder `has_agents_file`.
[[nodiscard]] RelPath without_claude_names(const RelPath& path, bool has_agents_file = false);

/// The installed path of a file of `skill`, from its folder. Codex would load a second SKILL.md as a skill.
[[nodiscard]] RelPath companion_path(const model::Skill& skill, const RelPath& path);

}  // namespace ccgs::translate
