#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "model/pack.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::model {

/// Replaces text in one source file before it is read.
struct Patch {
  std::string file;
  std::string old_text;
  std::string new_text;
  Place origin;
  bool is_for_any_version = false;  // it is a profile's, and holds wherever its text is

  [[nodiscard]] bool is_built_in() const { return origin.file.starts_with("builtin:profiles/"); }
};

/// Replaces whole words in every text.
struct Rewrite {
  std::string old_text;
  std::string new_text;
  Place origin;
};

/// A file that is read as if the source held it.
struct AddedFile {
  RelPath path;
  std::string text;
  Place origin;
};

/// Stands in for a file, or for one section of it, that a project has filled in.
struct BlankForm {
  RelPath path;
  std::string heading;  // empty for the whole file
  std::string sha256;   // of each text that is still unfilled, trimmed and with LF
  std::string text;
  Place origin;
  Strings kept_keys;  // in place of a hash and a text: the top-level keys of a YAML file that no project fills in
};

/// The meaning of each is in `setting_table`.
struct Settings {
  Identity identity;
  std::string start_skill;
  std::string icon;
  std::string marketplace_name;
  std::string tool_url;

  std::string source_layout = "auto";
  Strings layers;
  Strings exclude;
  Strings include;
  Strings verbatim;
  bool carries_edits = true;
  bool fetches_remote = false;
  Strings part_skills;
  Strings part_agents;
  std::string engine;
  Strings engine_roles;
  Strings starters;
  Strings seeds;
  Strings untracked;
  Strings filled;

  int instruction_bytes = 16384;
  std::string instruction_appendix;
  bool nested_rules = false;

  bool question_picker = false;

  std::string permission_profile;
  Strings writable;
  Strings network_domains;
  bool allow_rules = false;
  bool deny_reads = false;
  Strings status_line;

  std::string hook_scripts = "copy";
  std::string hook_runner = "packed";
  std::string enforce = "auto";
  bool deny_guard = true;
  Strings json_preflight;
  bool source_notice = false;

  Strings silenced;
  Strings accepted;

  bool directory_zip = false;
  std::string directory_summary;

  std::vector<Patch> patches;
  std::vector<Rewrite> rewrites;
  std::vector<AddedFile> files;
  std::vector<BlankForm> blanks;
  std::vector<Withholding> withholdings;
  std::vector<ScenarioFile> profile_scenarios;
  std::string source_version;     // as a profile detects it
  bool stays_in_project = false;  // the pack goes only into the project that it is made from
  bool is_personal = false;       // it has that project's own Claude Code files in it, so it is for no other
  bool traces_changes = false;    // emitting keeps each changed text, for `diff`

  std::map<std::string, Place> origins;  // of each key that is not at its default
};

struct Setting {
  std::string key;
  std::variant<std::string*, Strings*, bool*, int*> value;
  std::string help;
  Strings legal;  // empty if any value will do
};

/// Every plain setting, pointing into `settings`.
[[nodiscard]] std::vector<Setting> setting_table(Settings& settings);

[[nodiscard]] Json value_of(const Setting& setting);

/// A settings file that explains every key and shows its value in `settings`, all in comments, so it sets nothing.
[[nodiscard]] std::string commented_settings(Settings settings);

}  // namespace ccgs::model
