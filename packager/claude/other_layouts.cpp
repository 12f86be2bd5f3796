#include "claude/other_layouts.h"

#include <fmt/core.h>

#include <set>

#include "claude/bare_tree.h"
#include "claude/personal_files.h"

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

}  // namespace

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
  for (const RelPath& file : reading.survey()) {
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

}  // namespace ccgs::claude
