#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"
#include "util/text.h"

/// The canonical model. Its texts are still in Claude Code's terms; its names are already ones that Codex accepts.
/// A `source` is a path from the project's or the plugin's root, as texts name it. An `origin` is for messages.
namespace ccgs::model {

/// Markdown, and the place of its first line.
struct Text {
  std::string body;
  Place origin;
  std::string as_saved;  // all that follows the frontmatter; only where that may have to ship unchanged
};

/// A frontmatter key as its author wrote it.
struct Field {
  std::string key;
  std::string value;
  int line = 0;
};

/// Codex's own file in a skill's folder.
inline constexpr std::string_view kSkillPolicy = "agents/openai.yaml";

/// A skill, or a command, which is a skill of one file.
struct Skill {
  std::string name;
  Strings aliases;  // what follows `/` where texts call it
  std::string description;
  Text text;
  FileTree files;  // the rest of its folder
  RelPath source;
  Place origin;
  bool is_command = false;
  bool model_invocable = true;
  bool in_worktree = false;
  std::optional<std::string> forks_to;  // the agent that runs it; empty text for any
  std::string argument_hint;
  Strings argument_names;
  Strings context_commands;  // their output precedes the body
  Strings disallowed_tools;
  Strings paths;
  std::vector<Field> fields;  // all but the name and the description
  int description_line = 1;
  std::optional<File> loadable_file;  // a verbatim page, if Codex would load it as it is
  std::string declared_name;          // in that page
};

struct Agent {
  std::string name;
  Strings aliases;
  std::string description;
  Text text;
  RelPath source;
  Place origin;
  std::optional<Strings> tools;  // absent means all
  Strings disallowed_tools;
  Strings skills;
  std::string model;
  std::string effort;
  std::string memory;  // project, local, user or empty
  bool in_worktree = false;
  bool plans_only = false;
  int max_turns = 0;          // 0 means no limit
  std::vector<Field> fields;  // all but the name and the description
  int description_line = 1;
};

/// What a hook of the type `mcp_tool` calls.
struct ServerCall {
  std::string server;  // as Claude Code names it
  std::string tool;
  std::string input;  // a JSON object, or empty

  bool operator==(const ServerCall&) const = default;
};

/// One handler.
/// How the studio kit's source starts the runner, in its scripts, hooks and server. Each becomes a launcher.
inline constexpr std::string_view kStudioCommand = "ccgs-pack --run-studio .";

struct Hook {
  std::string event;
  std::string matcher;
  std::string condition;  // a permission rule
  std::string command;    // for a shell
  std::optional<int> timeout;
  bool async = false;
  std::string status_message;
  std::string item;  // its name in the report
  Place origin;
  bool is_native = false;                 // its author wrote it for Codex
  std::optional<ServerCall> server_call;  // in place of a command
  std::optional<RelPath> owner;           // the source of the agent or skill in whose frontmatter it stands
  bool runs_once = false;
  bool fails_closed = false;
};

/// A CLAUDE.md.
struct Instructions {
  RelPath folder;
  RelPath source;
  Text text;
};

struct Rule {
  RelPath name;   // its path under the rules folder
  Strings globs;  // empty means always
  RelPath source;
  Text text;
};

enum class Decision { deny, ask, allow };

struct Permission {
  Decision decision = Decision::deny;
  std::string tool;
  std::string pattern;  // empty means every call
  std::string item;
  Place origin;
};

struct McpServer {
  std::string name;
  std::string command;  // empty for a remote server
  Strings args;
  std::map<std::string, std::string> env;
  std::string url;
  std::map<std::string, std::string> headers;
  std::string item;
  Place origin;
  std::optional<RelPath> folder;  // the one that it starts in, from the plugin's or the project's root
  std::string codex_keys;         // a JSON object of its timeouts, tool lists and login, as Codex names them
  std::string claude_name;        // what stands for it in Claude Code's names of its tools, such as `plugin_kit_db`
};

/// One of a plugin's `userConfig`. Its default, unless it is secret, is in the pack's `environment`.
struct Option {
  bool is_secret = false;
};

enum class Role {
  project_support,  // under a project's `.claude/`
  plugin_support,   // under a plugin's root
  starter,          // begins a project's own file of the same path
  imported,         // elsewhere in a project, and imported by its instructions
};

/// Any other file that the pack needs.
struct Document {
  RelPath source;
  Role role = Role::project_support;
  File file;
  Place origin;
  bool is_seed = false;        // the project's own after the first install
  File unpatched = File();     // as a project that has the same source holds it
  bool is_for_people = false;  // a plugin's page that nothing leads the model to
};

/// Keeps a starter out of a project that has the file `sign`, unless that still holds the text `unfilled`.
struct Withholding {
  RelPath starter;
  RelPath sign;
  std::string unfilled;  // empty if any text counts
};

inline constexpr std::string_view kScenarioFolder = "ccgs-pack-tests";

/// A behaviour scenario for `test`, not yet parsed. It never ships.
struct ScenarioFile {
  File file;
  Place origin;
};

struct Identity {
  std::string name;
  std::string version;
  std::string display_name;
  std::string description;
  std::string author;
  std::string license;
  std::string homepage;
  std::string repository;
  std::string category;
  Strings keywords;
  Strings dependencies;  // the other packs of its source that it needs
};

enum class Scope {
  project,     // made from a project: active only where it is set up
  everywhere,  // made from a plugin
};

struct Pack {
  Identity identity;
  Scope scope = Scope::project;
  std::vector<Skill> skills;
  std::vector<Agent> agents;
  std::vector<Hook> hooks;
  std::vector<Instructions> instructions;
  std::vector<Rule> rules;
  std::vector<Permission> permissions;
  std::vector<McpServer> servers;
  std::vector<Document> documents;
  std::vector<ScenarioFile> scenarios;
  std::set<RelPath> left_out;      // files and folders of the source that do not ship, without the personal ones
  std::set<RelPath> verbatim;      // the files that `source.verbatim` keeps as they are
  std::set<RelPath> codex_skills;  // the sources of the skills that the author's own Codex manifest ships
  std::set<RelPath> codex_images;  // the files that its listing shows
  std::string codex_listing;       // a JSON object of what that manifest has beyond `identity`; empty without one
  std::optional<RelPath> onboarding_skill;  // the source of the one that it names
  std::set<RelPath> es_modules;             // the scripts that Node loads as such in the source
  Strings personal_files;                   // those in which each user of a project overrides a starter
  std::map<std::string, std::string> environment;
  std::map<std::string, Option> options;
  bool shares_data_folder = false;  // hooks, servers and texts all take `shared_data_folder` for CLAUDE_PLUGIN_DATA
  std::optional<Text> license;
  std::optional<Document> icon;
  std::string source_sums;  // of the Claude Code files, if the pack is personal or the source notice is on
  FileTree solutions;       // of conflicts between a project's edits and the source, by their place in the project
  Report report;            // what reading left out or changed
};

}  // namespace ccgs::model
