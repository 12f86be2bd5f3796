#pragma once

#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include <map>
#include "claude/frontmatter.h"
#include "claude/roots.h"
#include "model/pack.h"
#include "model/settings.h"
#include "os/source_tree.h"
#include "util/checked_field.h"

namespace ccgs::claude {

/// The position of each named asset in its list.
using NameIndex = std::map<std::string, std::size_t>;

/// The state of reading one root, shared by the readers of each kind of asset. Paths are from the source's top.
/// Every file passes through here, so exclusions and personal files are judged once. Problems become diagnostics.
class Reading {
 public:
  Reading(os::SourceTree& tree, const PackRoot& read_root, const model::Settings& read_settings, std::string label,
          Diagnostics& found)
      : source(tree), root(read_root), settings(read_settings), diagnostics(found), label_(std::move(label)) {}

  os::SourceTree& source;
  const PackRoot& root;
  const model::Settings& settings;
  Diagnostics& diagnostics;
  model::Pack pack;
  NameIndex skill_names;
  NameIndex agent_names;
  std::string source_name;       // the plugin's name in Claude Code, as in `/NAME:skill`
  CheckedField codex_manifest;   // the plugin's own, if it has one
  Strings instruction_excludes;  // from `claudeMdExcludes`
  bool hooks_are_off = false;    // by `disableAllHooks`

  [[nodiscard]] Place place(const RelPath& path) const { return {label_ + path.str()}; }
  /// `path` as texts in this root name it.
  [[nodiscard]] RelPath from_root(const RelPath& path) const { return path.relative_to(root.folder).value_or(path); }
  /// The entry for `name` in the root, in any letter case.
  [[nodiscard]] std::optional<RelPath> find(std::string_view name);
  /// The path that a manifest names, if it is in the source.
  [[nodiscard]] std::optional<RelPath> listed_path(const CheckedField& node);
  /// The paths that the manifest lists under `key`.
  [[nodiscard]] std::vector<RelPath> listed_paths(const std::string& key);

  /// The wanted files at or below `path` that no reader has taken yet.
  [[nodiscard]] std::vector<RelPath> files_under(const RelPath& path);
  /// Every file of the root outside other checkouts, dependencies and Codex's folders. Reports no problem.
  [[nodiscard]] const std::vector<RelPath>& all_files();

  /// Each of these reads a file for the pack, and gives nothing if it is not wanted or has a problem.
  [[nodiscard]] std::optional<File> take(const RelPath& path);
  [[nodiscard]] std::optional<std::string> take_text(const RelPath& path);
  [[nodiscard]] std::optional<Page> take_page(const RelPath& path);
  [[nodiscard]] CheckedField take_json(const RelPath& path);
  /// Gives `read` the JSON file `name`, then each file or object that the manifest lists under `key`.
  void read_json_parts(std::string_view name, const std::string& key, void (*read)(Reading&, const CheckedField&));
  /// Leaves a file that was taken to a later reader.
  void put_back(const RelPath& path) { taken_.erase(path); }
  [[nodiscard]] bool is_taken(const RelPath& path) const { return taken_.contains(path); }
  /// Whether the pack takes the file. One that is excluded or personal gets a line in the report.
  bool is_wanted(const RelPath& path);

  /// These record that something does not reach Codex. It is harmless if it has no `risk`.
  void drop(const RelPath& path, std::string reason, const std::optional<std::string>& risk);
  void drop(const CheckedField& setting, std::string reason, const std::optional<std::string>& risk);
  /// Drops each key of `object` that is not `known`.
  void drop_other_keys(const CheckedField& object, const Strings& known, const std::string& reason,
                       const std::string& risk);
  /// Records that a file reaches Codex, but not exactly.
  void approximate(const std::string& file, std::string reason, std::string risk);

 private:
  [[nodiscard]] bool is_excluded(const RelPath& path) const;
  [[nodiscard]] bool is_foreign(const RelPath& folder);
  void report(Diagnostic diagnostic);
  /// Counts `path` and its folders towards the limit of one pack.
  void count(const RelPath& path);
  void walk(const RelPath& path, std::vector<RelPath>& files);

  std::string label_;
  std::optional<std::vector<RelPath>> all_files_;
  std::unordered_set<RelPath> taken_;
  std::unordered_set<RelPath> counted_;
  std::size_t linked_folders_ = 0;
  std::size_t excluded_entries_ = 0;
};

}  // namespace ccgs::claude
