#include "commands/mistaken_source.h"
#include "commands/locked_packs.h"

#include <fmt/core.h>

#include "claude/roots.h"
#include "install/command_hints.h"
#include "install/project_change.h"
#include "install/release_trust.h"
#include "install/wanted.h"
#include "marketplace/dist_writer.h"
#include "model/names.h"

namespace ccgs::commands {
namespace {

/// The output of `build`, or one of its plugins.
bool is_built(const os::Path& folder) {
  const auto has_record = [](const os::Path& top) {
    return os::status(top / marketplace::kBuildRecord).kind == os::Kind::file;
  };
  return has_record(folder) ||
         (folder.parent_path().filename() == "plugins" && has_record(folder.parent_path().parent_path()));
}

enum class SourceKind { declared, claude_project, guessed, nothing };

struct Conversion {
  SourceKind reading = SourceKind::declared;
  std::string name;
  bool has_version = false;
};

/// How the folder would be read, and what its pack would be.
Conversion conversion_of(const os::Path& folder, const source::SourceOptions& options) {
  Conversion found;
  // Loading meets the same problems, and reports them.
  Diagnostics unheard;
  unheard.attempt([&] {
    source::Source source = source::open_local_source(folder.string());
    const model::Settings settings = source::load_settings(source, options, unheard);
    const claude::PackRoots roots = claude::find_roots(source.tree, source.name, settings.source_layout, unheard);
    if (unheard.has_errors() || settings.source_layout != "auto" || roots.all.size() != 1 ||
        roots.all.front().manifest.exists() || roots.all.front().entry.exists()) {
      return;
    }
    const auto has = [&](const char* name) { return source.tree.find_any_case(RelPath(name)) != nullptr; };
    found.reading = roots.all.front().is_plugin                              ? SourceKind::guessed
                    : has("CLAUDE.md") || has(".claude") || has(".mcp.json") ? SourceKind::claude_project
                                                                             : SourceKind::nothing;
    found.name = settings.identity.name.empty() ? model::plain_name(source.name) : settings.identity.name;
    found.has_version = !settings.identity.version.empty() || source::tagged_version(source);
  });
  return found;
}

/// Whether `pack` can have been made from the Claude Code files in its own project. A game that began as a copy of
/// the pack's source has such files too, and they give a pack of the same name.
bool is_own_conversion(const os::Path& game, const Conversion& own, const bundle::InstalledPack& pack,
                       bundle::Layout layout) {
  if (pack.lock.is_own()) {
    return true;
  }
  if (pack.origin.contains("url") || pack.origin.contains(install::kReleaseKey) || pack.layout != name_of(layout)) {
    return false;
  }
  const Strings typed = install::remembered_source(own.name, game, pack.origin);
  return layout == bundle::Layout::plugin ? !typed.empty() && os::real_path(typed.front()) == game
                                          : own.has_version || pack.version == "0.0.0";
}

bundle::Layout layout_of(const bundle::InstalledPack& pack) {
  return pack.layout == name_of(bundle::Layout::loose) ? bundle::Layout::loose : bundle::Layout::plugin;
}

/// A folder of skills that was installed into itself. A game can share no more than its name with its pack.
bool is_own_plugin(const os::Path& game, const std::string& name, bundle::InstalledPack pack) {
  const os::Path path = game / bundle::descriptor_path(name, layout_of(pack)).str();
  const auto file = os::read_if_present(path);
  pack.origin.erase(install::kMarketplaceKey);
  return pack.origin.empty() && file &&
         bundle::parse_descriptor(file->bytes(), path.string()).scope == model::Scope::everywhere;
}

std::string meant_command(const bundle::InstallManifest& manifest, const os::Path& game, bundle::Layout layout,
                          const std::vector<os::Path>& into) {
  const os::Path& project = into.empty() ? game : into.front();
  if (manifest.packs.empty() || os::real_path(project) != game) {
    return install::command_hint(layout, {}, project);
  }
  Strings hints;
  for (const auto& [name, pack] : manifest.packs) {
    hints.push_back(
        fmt::format("to repair or update `{}`, {}", name, install::rerun_hint(layout_of(pack), name, game)));
  }
  return join(hints, "; ");
}

}  // namespace

void refuse_mistaken_source(const std::optional<std::string>& typed, const source::SourceOptions& options,
                            bundle::Layout layout, const std::vector<os::Path>& into) {
  if (!source::is_folder_argument(typed.value_or("."))) {
    return;
  }
  const os::Path folder = os::real_path(typed.value_or("."));
  if (is_built(folder) && conversion_of(folder, options).reading == SourceKind::guessed) {
    throw Failure({.code = "not-a-source",
                   .place = {typed.value_or(".")},
                   .message = "this folder is the output of a build, which is converted already",
                   .hint = install::command_hint(layout, {}, into.empty() ? "." : into.front(), "",
                                                 "one of its archives, or the folder that it was built from,")});
  }
  const std::optional<os::Path> game = game_around(folder);
  const os::Path inside = game ? folder.lexically_relative(*game) : os::Path();
  const bool is_in_game = game && (folder == *game || folder == os::real_path(".") || *inside.begin() == ".agents" ||
                                   *inside.begin() == ".codex");
  if (!is_in_game && (typed || layout == bundle::Layout::loose)) {
    return;
  }
  const Conversion own = conversion_of(folder, options);
  const SourceKind reading = own.reading;
  const std::string& name = own.name;
  bundle::InstallManifest manifest;
  // A damaged manifest names no source, and the command that the hint gives reports it.
  succeeds([&] { manifest = game ? install::read_manifest(*game) : manifest; });
  const bool is_own_source =
      manifest.packs.contains(name) &&
      ((reading == SourceKind::claude_project && is_own_conversion(folder, own, manifest.packs.at(name), layout)) ||
       (reading == SourceKind::guessed && folder == game && is_own_plugin(folder, name, manifest.packs.at(name))));
  const bool goes_elsewhere = !into.empty() && os::real_path(into.front()) != folder;
  if (reading == SourceKind::declared || is_own_source ||
      (reading == SourceKind::claude_project && (typed || goes_elsewhere || manifest.packs.empty()))) {
    return;
  }
  Diagnostic problem{.code = "not-a-source",
                     .place = {typed.value_or(".")},
                     .message = fmt::format("{}this folder is {}", typed ? "" : "no SOURCE was given, and ",
                                            game ? "in a project that uses a pack, and is not that pack's source"
                                                 : "neither a Claude Code project nor a plugin"),
                     .hint = meant_command(manifest, game.value_or(folder), layout, into)};
  if (reading != SourceKind::nothing) {
    problem.notes = {fmt::format("If you do mean to convert this folder, {}.", game && reading == SourceKind::guessed
                                                                                   ? "add `--set source.layout=plugin`"
                                                                                   : "give `.` as SOURCE")};
  }
  throw Failure(problem);
}

}  // namespace ccgs::commands
