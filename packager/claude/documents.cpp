#include <fmt/core.h>

#include <algorithm>

#include <set>
#include "bundle/layout.h"
#include "claude/assets.h"
#include "claude/bare_tree.h"
#include "claude/named_files.h"
#include "claude/personal_files.h"
#include "claude/reading.h"
#include "edit/marker_block.h"
#include "util/glob.h"

namespace ccgs::claude {
namespace {

void note_other_layout(Reading& reading, const RelPath& folder, const std::string& cause, std::string hint,
                       Severity severity = Severity::note) {
  reading.diagnostics.add({.code = "other-layout",
                           .place = reading.place(folder),
                           .message = "this is not converted, because " + cause,
                           .hint = std::move(hint),
                           .severity = severity});
  reading.drop(folder, fmt::format("It is not converted, because {}.", cause), "The assets in it are missing.");
}

/// An earlier build may have written one into the source's own folder.
bool is_in_codex_plugin(Reading& reading, const RelPath& file) {
  for (RelPath folder = file.parent(); !folder.is_root(); folder = folder.parent()) {
    if (reading.source.has_folder(folder / ".codex-plugin")) {
      return true;
    }
  }
  return false;
}

/// A source is read in one layout, so assets that it holds in another are named.
void report_other_layouts(Reading& reading) {
  if (reading.root.is_plugin) {
    for (const char* name :
         {".claude/skills", ".claude/commands", ".claude/agents", ".claude/rules", ".claude/settings.json"}) {
      if (const auto path = reading.find(name); path && !reading.root.value(std::string(path->name())).exists()) {
        note_other_layout(reading, *path, "the source is read as a plugin",
                          "pass `--set source.layout=project` to convert the project instead");
      }
    }
    return;
  }
  std::set<RelPath> folders;
  for (const RelPath& file : reading.all_files()) {
    const std::size_t nested = file.str().find("/.claude/");
    if (reading.is_taken(file) || is_personal_path(file) || file.is_under(RelPath(".claude"))) {
      continue;
    }
    if (nested != std::string::npos) {
      folders.insert(RelPath(file.str().substr(0, nested)) / ".claude");
    } else if (to_lower(file.name()) == "skill.md" && !file.parent().is_root() && !is_in_codex_plugin(reading, file)) {
      folders.insert(file.parent().parent().is_root() ? file.parent() : file.parent().parent());
    }
  }
  for (const RelPath& folder : folders) {
    note_other_layout(reading, folder, "it is outside the project's own .claude/",
                      "give the folder that holds it as a SOURCE of its own");
  }
}

/// Commands and agents that lie outside `.claude/`. They are all that a project with only a CLAUDE.md has to offer.
void report_loose_assets(Reading& reading) {
  os::SourceTree tree = reading.source;  // so that the project's own pages count towards no limit
  BareAssets loose = find_bare_assets(tree, reading.root.folder, "");
  loose.commands.insert(loose.commands.end(), loose.agents.begin(), loose.agents.end());
  std::set<RelPath> places;
  for (const RelPath& page : loose.commands) {
    if (!reading.is_taken(page) && reading.is_wanted(page)) {
      places.insert(page.parent().is_root() ? page : page.parent());
    }
  }
  const bool has_others = !reading.pack.skills.empty() || !reading.pack.agents.empty();
  for (const RelPath& place : places) {
    note_other_layout(reading, place, "its commands or agents are outside the project's .claude/",
                      "pass `--set source.layout=plugin` to convert them in place of the project, or move them there",
                      has_others ? Severity::note : Severity::warning);
  }
}

void read_starters(Reading& reading) {
  for (const std::string& glob : reading.settings.starters) {
    for (const RelPath& file : reading.files_under(glob_base(glob))) {
      if (glob_matches(glob, file) && !file.is_under(RelPath(".claude")) && to_lower(file.name()) != "agents.md") {
        add_document(reading, file, model::Role::starter);
      }
    }
  }
}

void read_project_support(Reading& reading) {
  const auto folder = reading.find(".claude");
  if (!folder) {
    return;
  }
  if (!reading.source.has_folder(*folder)) {
    add_document(reading, *folder, model::Role::project_support);  // reports a link that leaves the source
    return;
  }
  for (const os::SourceTree::Entry& entry : reading.source.list(*folder)) {
    const std::string name = to_lower(entry.path.name());
    if (name == "worktrees") {
      continue;
    }
    for (const RelPath& file : reading.files_under(entry.path)) {
      if (name == "output-styles") {
        reading.drop(file, "Codex has no output styles.", "Replies keep Codex's own style.");
      } else {
        add_document(reading, file, model::Role::project_support);
      }
    }
  }
}

/// Why a top-level entry of a plugin is of no use in Codex, or empty if scripts may need it.
std::string reason_to_drop(const std::string& name) {
  if (has_item({"claude.md", "agents.md", "gemini.md"}, name)) {
    return "Claude Code does not load a plugin's instruction files, and neither does Codex.";
  }
  if (name == ".lsp.json" || name == "output-styles" || name == "settings.json" || name == "monitors") {
    return "A Codex plugin cannot carry this kind of component.";
  }
  if (name == "plugin.json") {
    return "At the root of a Codex plugin it could switch the hooks off.";
  }
  return name.starts_with('.') ? "It belongs to the repository, not to the plugin." : "";
}

/// Whether a skill, a command or an agent names `entry` from the plugin's root.
bool is_named_by_texts(const model::Pack& pack, std::string_view entry) {
  const auto names = [&](const auto& asset) {
    return contains(asset.text.body, fmt::format("PLUGIN_ROOT}}/{}", entry)) ||
           contains(asset.text.body, fmt::format("PLUGIN_ROOT/{}", entry));
  };
  return std::ranges::any_of(pack.skills, names) || std::ranges::any_of(pack.agents, names);
}

/// What ccgs-pack has written among a plugin's files: a build into its top folder, a channel, or a lint report. None of
/// it may change the pack, or its report.
std::set<RelPath> own_outputs(Reading& reading) {
  os::SourceTree tree = reading.source;  // so that these do not count as a part of the pack
  const RelPath record = reading.root.folder / bundle::kBuildRecord;
  std::set<RelPath> paths = {record};
  // The build reports a damaged record.
  succeeds([&] {
    for (const std::string& path : parse_claude_json(tree.read(record).bytes(), "")["files"].texts()) {
      paths.insert(reading.root.folder.resolve(path).value_or(record));
    }
  });
  for (const os::SourceTree::Entry& entry : reading.source.list(reading.root.folder)) {
    // What cannot be read is reported if the pack takes it.
    succeeds([&] {
      const bool is_output = entry.is_folder
                                 ? tree.has_file(entry.path / "SHA256SUMS") && tree.has_file(entry.path / "index.json")
                                 : entry.path.extension() == ".sarif" ||
                                       (entry.path.extension() == ".json" &&
                                        contains(tree.read(entry.path).bytes().substr(0, 300), "sarif-"));
      paths.insert(is_output ? entry.path : record);
    });
  }
  return paths;
}

/// Scripts reach each other by relative paths, so all of a plugin's own folder comes along.
void read_plugin_support(Reading& reading) {
  const bool shares_folder =
      reading.root.entry.exists() && !reading.root.manifest.exists() && reading.root.folder.is_root();
  const bool has_programs = !reading.pack.hooks.empty() || !reading.pack.servers.empty();
  const std::set<RelPath> outputs = own_outputs(reading);
  for (const os::SourceTree::Entry& entry : reading.source.list(reading.root.folder)) {
    const std::string name = to_lower(entry.path.name());
    if (has_item({".git", ".codex", ".agents", "ccgs-pack.toml"}, name) || outputs.contains(entry.path) ||
        (name == "agents.md" && !entry.target)) {
      continue;
    }
    if (shares_folder && !has_programs && (name == "skills" || !is_named_by_texts(reading.pack, entry.path.name()))) {
      continue;
    }
    if (const std::string reason = reason_to_drop(name); !reason.empty()) {
      const bool is_codex_manifest = name == ".codex-plugin" && reading.codex_manifest.exists();
      if (!reading.is_taken(entry.path) && name != ".claude-plugin" && !is_codex_manifest &&
          reading.is_wanted(entry.path)) {
        reading.drop(entry.path, reason, "A skill or a hook that needs it will not find it.");
      }
      continue;
    }
    for (const RelPath& file :
         items_where(reading.files_under(entry.path), [&](const RelPath& it) { return !outputs.contains(it); })) {
      const bool is_page = file.extension() == ".md";
      if ((name == "commands" && is_page) || (name == "skills" && to_lower(file.name()) == "skill.md")) {
        reading.drop(file, "The plugin does not list it, and Codex would load it from this folder.",
                     "A script that opens it does not find it.");
        continue;
      }
      add_document(reading, file, model::Role::plugin_support);
      if (name == "bin" && file.parent() == entry.path) {
        reading.approximate(reading.place(file).file,
                            "Codex cannot add to the PATH, so each skill and agent that names it is told its folder.",
                            "Elsewhere its bare name is not found.");
      }
      if (reading.from_root(file).parent() == RelPath("workflows") && file.extension() == ".js") {
        reading.approximate(reading.place(file).file, "Codex has no Workflow tool, so this script is only copied.",
                            "A skill that starts it cannot.");
      }
    }
  }
}

/// The rest of a project is its own work, so only what the settings name gets a line in the report.
void report_excluded(Reading& reading) {
  if (!reading.settings.exclude.empty()) {
    for (const RelPath& file : reading.all_files()) {
      if (!reading.is_taken(file) && any_glob_matches(reading.settings.exclude, file)) {
        reading.is_wanted(file);
      }
    }
  }
}

/// Claude Code loads such a file only where the disk ignores letter case, and it may as well be a page about Claude.
void report_other_cases(Reading& reading) {
  for (const RelPath& file : reading.all_files()) {
    if (to_lower(file.name()) == "claude.md" && file.name() != "CLAUDE.md" && !reading.is_taken(file) &&
        reading.is_wanted(file)) {
      reading.diagnostics.warning({.code = "instructions-case",
                                   .place = reading.place(file),
                                   .message = "this is not converted, because its name is not exactly CLAUDE.md",
                                   .hint = "rename it if it holds instructions; if not, list it in `source.exclude`"});
      reading.drop(file, "Its name is not exactly CLAUDE.md.", "If it holds instructions, they are missing.");
    }
  }
}

}  // namespace

void add_document(Reading& reading, const RelPath& path, model::Role role) {
  auto file = reading.is_taken(path) ? std::nullopt : reading.take(path);
  if (!file) {
    return;
  }
  if (to_lower(path.name()) == "agents.md") {
    file = File(edit::without_pack_blocks(file->bytes()));
  }
  const bool is_seed = role == model::Role::starter || path.is_under(RelPath(".claude/agent-memory")) ||
                       any_glob_matches(reading.settings.seeds, path);
  reading.pack.documents.push_back(
      {reading.from_root(path), role, *file, reading.place(path), is_seed, reading.source.unpatched(path, *file)});
}

void read_documents(Reading& reading) {
  if (reading.root.is_plugin) {
    read_plugin_support(reading);
    for (const RelPath& image : reading.pack.codex_images) {
      add_document(reading, reading.root.folder / image, model::Role::plugin_support);
    }
  } else {
    read_project_support(reading);
    read_starters(reading);
    read_named_files(reading);
    report_excluded(reading);
    report_other_cases(reading);
    report_loose_assets(reading);
  }
  report_other_layouts(reading);
}

}  // namespace ccgs::claude
