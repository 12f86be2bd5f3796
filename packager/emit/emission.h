#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/hook_call.h"
#include "bundle/hook_table.h"
#include "emit/emit.h"
#include "emit/sibling_names.h"
#include "translate/rewriter.h"
#include "util/json.h"

namespace ccgs::emit {

struct TranslatedFile {
  File file = File();
  translate::Rewritten found;  // without its text, which is in `file`
  translate::TextKind kind = translate::TextKind::markdown;
  std::optional<Diagnostic> problem;
};

/// A path that a text of the source names.
struct PathUse {
  translate::NamedPath path;
  RelPath from;                   // the text's own path in the source
  std::optional<RelPath> target;  // of the text, if it is a document
  Place place;
  translate::TextKind kind = translate::TextKind::markdown;
};

/// One layout of one pack while it is made, shared by the emitters of each kind of asset. They translate on
/// several threads, which may only read this, and then add the results in order.
class Emission {
 public:
  Emission(const model::Pack& source, const SiblingNames& relatives, const model::Settings& chosen,
           bundle::Layout placement, Diagnostics& found);

  const model::Pack& pack;
  const SiblingNames& family;
  const model::Settings& settings;
  Diagnostics& diagnostics;
  translate::Vocabulary vocabulary;
  Emitted out;
  /// Whether hooks hold the model to roles, rules and skills. Each emitter then adds its part to the table.
  bool enforces;
  bundle::HookTable table;
  std::set<std::string> notes_in_use;  // by any text
  /// Documents have no room for notes, so the instructions carry theirs.
  std::set<std::string> notes_in_documents;
  /// Source files whose text names a skill's files, which a plugin keeps read-only.
  std::set<std::string> naming_plugin_skills;
  Strings scripts_left_alone;
  bool uses_studio = false;  // a script, a hook or a server of the studio kit needs the runner
  /// To be checked once all files are made.
  std::vector<PathUse> path_uses;

  [[nodiscard]] const std::string& name() const { return pack.identity.name; }
  [[nodiscard]] bool is_plugin() const { return vocabulary.layout == bundle::Layout::plugin; }

  /// Each result must go to `remember`, which notes the paths that it names.
  [[nodiscard]] translate::Rewritten translate(std::string_view markdown, translate::TextSource source = {}) const;
  /// Rewrites a file by its kind. Anything else passes untouched.
  [[nodiscard]] TranslatedFile translate_file(const File& file, translate::TextSource source,
                                              const Place& origin) const;
  /// Translates the command of a hook or a server. Each skill whose files it names is copied into the project, so
  /// skills must be emitted first.
  [[nodiscard]] std::string translate_command(std::string_view command, translate::Speaker speaker,
                                              const Place& origin);
  /// Puts the files of an emitted skill where programs find them, unless they are there.
  void copy_for_programs(const model::Skill& skill, bool with_main_page = false);
  void remember(const translate::Rewritten& result, const Place& origin,
                translate::TextKind kind = translate::TextKind::markdown);
  void remember(const TranslatedFile& result, const Place& origin);
  /// `tools` with the names that Codex has for roles, the tools of servers and the pack's files.
  [[nodiscard]] Strings tool_names(const Strings& tools, const translate::TextSource& source = {}) const;
  [[nodiscard]] std::string notes_text(std::set<std::string> notes) const;
  /// The list that opens a skill or an agent, or nothing.
  [[nodiscard]] std::string notes_section(std::set<std::string> notes, const Strings& more) const;

  /// Each of these adds a file, and refuses a path that another file or its folder has taken, in any letter case.
  void add_to_project(const RelPath& path, const File& file, const Place& origin = {});
  void add_to_plugin(const RelPath& path, const File& file, const Place& origin = {});
  void add_seed(const RelPath& path, const File& file, bundle::ClaudeCopy copy = {}, const Place& origin = {});
  void add_block(const RelPath& path, std::string_view body);
  void add_entries(const RelPath& path, std::string text);
  /// `path` starts with the skill's name.
  void add_skill_file(const RelPath& path, const File& file, const Place& origin = {});

  /// The sentence by which a file says that it is ours. Packs can share a file only if it names none of them.
  [[nodiscard]] std::string notice(bool is_shared = false) const;
  /// `file` with that sentence in a comment, if its format has comments.
  [[nodiscard]] File marked(const RelPath& path, const File& file) const;

  void record(const Place& origin, std::string item, model::Fate fate, std::string_view target, std::string reason = "",
              std::string risk = "");
  /// A file that went to `target`, as it was or with its text translated.
  void record_file(const Place& origin, const RelPath& target, bool changed);

 private:
  void add(FileTree& tree, const std::string& tree_name, const RelPath& path, const File& file, const Place& origin);

  std::map<std::string, Place> folded_paths_;  // each to the origin of its file
};

/// The emitters, in the order in which they run.
void emit_skills(Emission& emission);
void emit_agents(Emission& emission);
void emit_documents(Emission& emission);
void emit_instructions(Emission& emission);
void emit_hooks(Emission& emission);
void emit_exec_rules(Emission& emission);
void emit_config(Emission& emission);
void emit_guides(Emission& emission);
void emit_setup(Emission& emission);
void emit_plugin_manifest(Emission& emission);

/// What every call of this pack's runner has in common.
[[nodiscard]] bundle::HookCall call_of_pack(const Emission& emission);
/// Puts the runner for each platform into `folder` of the plugin, or of a loose install, unless the pack carries none.
void add_runners(Emission& emission, const RelPath& folder);

/// Reports each path in a text or a command that leads to no installed file.
void check_paths(Emission& emission);
/// Names in the report each script that a hook runs and that uses the network.
void report_hook_network(Emission& emission);
/// Warns of each hook, and each script that one runs, that writes in the plugin's folder.
void check_hook_writes(Emission& emission);

[[nodiscard]] inline bool is_for_one_project(const Emission& emission) {
  return emission.settings.is_personal && emission.pack.scope == model::Scope::project;
}
/// The name of the skill by which a plugin puts its project files in place. Empty where the pack needs no set-up.
[[nodiscard]] std::string setup_skill(const Emission& emission);
/// Whether the deny guard enforces this rule.
[[nodiscard]] bool is_guarded(const model::Permission& permission, const model::Settings& settings);
/// Whether the rule is about commands or files.
[[nodiscard]] inline bool is_for_shell(const model::Permission& permission) {
  return has_item({"Bash", "Read", "Edit", "Write"}, permission.tool);
}
[[nodiscard]] inline bool denies_web_search(const model::Permission& permission) {
  return permission.decision == model::Decision::deny && permission.tool == "WebSearch" && permission.pattern.empty();
}
/// The tool of `server` that its settings hide because of `rule`, or empty. One that a hook calls is left to the guard.
[[nodiscard]] std::string hidden_tool(const model::Pack& pack, const model::McpServer& server,
                                      const model::Permission& rule);
/// What a report adds where a hook would do what the pack leaves to the model.
inline constexpr std::string_view kWouldEnforce = "With `hooks.enforce = true`, a hook would see to it.";
/// Whether the skill's page, with its notes, may be more than Codex shows of a command's output. The source decides,
/// since the layouts differ by a few bytes.
[[nodiscard]] inline bool is_long(const model::Skill& skill) {
  constexpr std::size_t kRoomForNotes = 5000;
  return skill.description.size() + skill.text.body.size() + kRoomForNotes > bundle::kLongestWholeOutput;
}
/// Whether more than line ends and a byte-order mark changed.
[[nodiscard]] bool is_translated(const File& source, const File& result);
/// Whether it is the studio kit's, which the runner serves.
[[nodiscard]] bool is_studio_server(const model::McpServer& server);
/// The pack's MCP servers in Codex's keys, by name.
[[nodiscard]] Json server_table(Emission& emission);
/// What stands for `isolation: worktree`.
inline constexpr std::string_view kWorktreeDuty =
    "Work in a git worktree of your own, so that the main checkout stays as it is: run `git worktree add -b NAME "
    ".worktrees/NAME`, make every change inside that folder, and end by naming the folder and the branch. A worktree "
    "lacks uncommitted files, so read those from the main checkout. Leave merging and removing the worktree to the "
    "user. If that command fails, say so and ask before you work in place.";
}  // namespace ccgs::emit
