#include "commands/install.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "install/command_hints.h"
#include "install/plugin_copies.h"
#include "install/plugin_switches.h"
#include "install/succession.h"
#include "os/disk.h"
#include "os/interrupt.h"
#include "source/load.h"
#include "util/json.h"

namespace ccgs::commands {
namespace {

bool needs_project(const PluginPack& pack) { return pack.project.descriptor.scope == model::Scope::project; }

bool goes_into_projects(const PluginPack& pack, const InstallRequest& request) {
  return !request.plugin_only && (needs_project(pack) || !request.projects.empty());
}

std::string setup_skill_of(const FileTree& plugin) {
  const RelPath path(bundle::kPluginManifest);
  const Json manifest = parse_json(plugin.at(path).bytes(), path.str());
  const Json* named = value_at(manifest, {"extensions", "com.openai", "onboardingSkill"});
  const auto file =
      named != nullptr && named->is_string() ? RelPath().resolve(named->get<std::string>()) : std::nullopt;
  return file ? std::string(file->parent().name()) : "";
}

/// Leaves out what has been said of a project already.
void check_stored_copy(const install::PluginId& id, const bundle::InstalledPack& stored,
                       const install::Installable& pack, const install::TrustOptions& trust, Diagnostics& diagnostics) {
  Diagnostics found;
  install::check_succession(stored, pack, trust, install::store_folder(id.marketplace), found);
  for (const Diagnostic& problem : found.all()) {
    if (std::ranges::count(diagnostics.all(), problem.message, &Diagnostic::message) == 0) {
      diagnostics.add(problem);
    }
  }
}

void check_other_copies(const InstalledPlugin& plugin, const codex::CodexConfig& config, bool in_projects,
                        Diagnostics& diagnostics) {
  const std::string& name = plugin.descriptor.pack;
  for (const std::string& id : config.enabled_ids(name)) {
    // A project's own copy is meant to differ from the one that is on everywhere.
    if (id == plugin.id || (!plugin.enabled && install::stored_id(id))) {
      continue;
    }
    Diagnostic other{.code = "other-plugin",
                     .place = {config.path().string()},
                     .hint = fmt::format("run `codex plugin remove {}`", shell_quote(id))};
    if (plugin.enabled) {
      other.message = fmt::format("`{}` is on in every project, so each skill and hook would be there twice", id);
      diagnostics.error(other);
    } else if (in_projects) {
      other.message =
          fmt::format("`{}` is the same pack; it goes off in the projects named and stays on elsewhere", id);
      other.hint = "if you do not need it, " + other.hint;
      diagnostics.warning(other);
    }
  }
}

void check_loose_copy(const std::string& pack, const Strings& source, Diagnostics& diagnostics) {
  if (os::status(bundle::descriptor_path(pack, bundle::Layout::loose).str()).kind == os::Kind::file &&
      std::ranges::none_of(install::plugin_switches({.descriptor = {.pack = pack}}, install::read_manifest(".")),
                           [&](const auto& entry) { return entry.first == install::PluginId{pack}.str(); })) {
    diagnostics.warning(
        {.code = "loose-copy",
         .place = {"."},
         .message = fmt::format("this project has `{}` as loose files, so it gets each skill twice", pack),
         .hint = "to switch it to the plugin, " + install::command_hint(bundle::Layout::plugin, source, ".")});
  }
}

/// One copy of a plugin, and the projects of this run that get it.
struct Placement {
  const PluginPack* pack = nullptr;
  Strings projects;
  Strings holders;                          // the projects outside this run that use it
  std::optional<install::PluginId> parent;  // the copy that those projects leave
  Strings kept;                             // the projects that keep the usual copy, in a run that names none
};
using Placements = std::map<install::PluginId, Placement>;

Failure plugin_in_use(const install::PluginId& id, const Strings& holders, const Strings& source) {
  const auto is_here = [&](const std::string& path) { return install::copy_used_by(path, id.pack).has_value(); };
  std::string others;
  for (const std::string& path : std::span(holders).subspan(1)) {
    others += (others.empty() ? "" : " ") + shell_quote(path);
  }
  return Failure(
      {.code = "plugin-in-use",
       .message = fmt::format("`{}` would be on everywhere, and so change in {} that the run does not name", id.str(),
                              counted(holders.size(), "project")),
       .hint =
           std::ranges::all_of(holders, is_here)
               ? "to update them too, " + install::command_hint(bundle::Layout::plugin, source, holders.front(), others)
               : fmt::format(
                     "name them with `--into`; if one is gone for good, run `ccgs-pack uninstall {} --plugin` first",
                     id.pack),
       .notes = holders});
}

void place_in_no_project(const PluginPack& pack, const install::CopyChooser& chooser, const InstallRequest& request,
                         const codex::CodexConfig& config, Placements& placements) {
  const install::PluginId usual{pack.project.descriptor.pack};
  const install::PluginId id = chooser.for_no_project();
  const Strings kept = id == usual ? Strings() : chooser.holders(usual);
  // Those projects have no switch for a second copy, so it would load beside theirs.
  if (!kept.empty() && (!needs_project(pack) || config.is_enabled(usual.str()) == true)) {
    throw plugin_in_use(usual, kept, request.source);
  }
  placements[id] = {.pack = &pack, .holders = chooser.holders(id), .kept = kept};
}

/// Chooses the copies of `pack`, takes `projects` off the list, and plans the removal of the copies left unused.
void place_pack(const PluginPack& pack, const std::vector<install::ProjectChange>& projects,
                const InstallRequest& request, install::PluginStore& store, install::CodexChange& codex,
                Placements& placements) {
  const std::string& name = pack.project.descriptor.pack;
  std::multimap<std::optional<install::PluginId>, std::string, std::greater<>>
      by_copy;  // those that name none come last
  Strings paths;
  for (std::size_t index = 0; goes_into_projects(pack, request) && index < projects.size(); ++index) {
    paths.push_back(install::listed_path(projects[index].result().project));
    store.installs().follow_move(paths.back());
    by_copy.emplace(install::named_copy(projects[index].result().before, name), paths.back());
  }
  install::Holders holders = install::holders_of(name, paths, store.installs(), codex.config());
  install::CopyChooser chooser(pack.project.descriptor, pack.plugin, holders, store.installs(), codex.config());
  if (!goes_into_projects(pack, request)) {
    place_in_no_project(pack, chooser, request, codex.config(), placements);
  }
  for (const auto& [named, path] : by_copy) {
    const install::PluginId id = chooser.for_project(named);
    Placement& placement =
        placements.try_emplace(id, Placement{.pack = &pack, .holders = chooser.holders(id)}).first->second;
    placement.projects.push_back(path);
    placement.parent = named && named != id ? named : placement.parent;
  }
  for (const auto& entry : placements) {
    store.installs().copies.try_emplace(entry.first);
  }
  std::vector<install::PluginId> unused = install::unused_copies(name, holders, store.installs(), codex.config());
  std::erase_if(unused, [&](const install::PluginId& id) { return placements.contains(id); });
  install::plan_removals(unused, store, codex);
}

install::Installable with_marketplace(install::Installable pack, const install::PluginId& id) {
  pack.origin[install::kMarketplaceKey] = id.marketplace;
  return pack;
}

void plan_project(install::ProjectChange& change, const Placements& placements, const InstallRequest& request,
                  Diagnostics& diagnostics) {
  const std::string path = install::listed_path(change.result().project);
  std::vector<install::Installable> due;
  for (const auto& [id, placement] : placements) {
    if (has_item(placement.projects, path)) {
      due.push_back(with_marketplace(placement.pack->project, id));
    }
  }
  install::check_succession(change.result(), due, request.trust, diagnostics);
  change.plan(due, {}, request.policy);
}

bool is_listed_in(const install::StoredCopy& copy, const Strings& projects) {
  return std::ranges::any_of(projects, [&](const std::string& path) { return copy.projects.contains(path); });
}

/// Brings the list of installs up to date, and says whether a project is new to the copy.
bool record_copy(const install::PluginId& id, const Placement& placement, const InstallRequest& request,
                 install::Installs& installs) {
  const install::Installable pack = with_marketplace(placement.pack->project, id);
  install::StoredCopy& copy = installs.copies[id];
  const bool is_replaced = !install::same_build(id, placement.pack->plugin);
  if (is_replaced) {
    copy.sources.clear();
  }
  if (placement.holders.empty() || copy.record.version.empty() || is_replaced) {
    copy.record = {.version = pack.descriptor.version, .origin = pack.origin};
  }
  if (placement.projects.empty()) {
    copy.sources[""] = request.source;
  }
  bool is_new = false;
  for (const std::string& path : placement.projects) {
    is_new |= !copy.projects.contains(path);
    installs.unlist(id.pack, path);
    copy.projects.insert(path);
    copy.sources[path] = request.source;
    installs.folder_ids[path] = os::folder_id(path);
  }
  return is_new;
}

InstalledPlugin plan_copy(const install::PluginId& id, const Placement& placement, const InstallRequest& request,
                          install::PluginStore& store, install::CodexChange& codex, Diagnostics& diagnostics) {
  const PluginPack& pack = *placement.pack;
  const bool in_projects = goes_into_projects(pack, request);
  InstalledPlugin plugin{.descriptor = pack.project.descriptor,
                         .origin = with_marketplace(pack.project, id).origin,
                         .id = id.str(),
                         .setup = setup_skill_of(pack.plugin),
                         .has_hooks = pack.plugin.contains(RelPath("hooks/hooks.json")),
                         .has_projects = in_projects || !placement.holders.empty(),
                         .left_copy = placement.parent ? placement.projects : Strings(),
                         .kept = placement.kept};
  // Even another signature would cost the other projects their hook approval.
  const std::optional<FileTree> shared =
      placement.holders.empty() ? std::nullopt : install::same_build(id, pack.plugin);
  const FileTree& files = shared ? *shared : pack.plugin;
  store.put(id, files);
  // Projects with a copy of their own have no switch for this one.
  const bool is_alone = store.installs().copies_of(id.pack).size() == 1 && !plugin.has_projects;
  plugin.enabled = id.is_usual() && !(in_projects && needs_project(pack)) &&
                   codex.config().is_enabled(plugin.id).value_or(!needs_project(pack) || is_alone);
  plugin.is_new = codex.plan_plugin(id, files, plugin.enabled);
  if (placement.parent) {
    codex.plan_data_copy(*placement.parent, id);
  }
  check_other_copies(plugin, codex.config(), in_projects, diagnostics);
  if (plugin.enabled && !in_projects) {
    // The current folder is not this run's concern, so its faults are not either.
    Diagnostics().attempt([&] { check_loose_copy(id.pack, request.source, diagnostics); });
  }
  return plugin;
}

}  // namespace

std::vector<PluginPack> plugin_packs(const std::string& source, const source::SourceOptions& options,
                                     const install::TrustOptions& trust, Diagnostics& diagnostics) {
  std::optional<install::TrustedRelease> opened;
  if (!diagnostics.attempt(
          [&] { opened = install::open_trusted(source, bundle::Layout::plugin, options, trust, diagnostics); })) {
    return {};
  }
  if (opened) {
    return {{opened->release.plugin, {opened->release.descriptor, opened->release.project, opened->origin}}};
  }
  std::vector<PluginPack> packs;
  for (const source::LoadedPack& loaded : source::load_packs({source}, options, std::nullopt, diagnostics)) {
    if (!diagnostics.has_errors()) {
      emit::Emitted emitted = source::emit_pack(loaded, bundle::Layout::plugin, diagnostics);
      packs.push_back({std::move(emitted.plugin),
                       {std::move(emitted.descriptor), std::move(emitted.project), loaded.origin, loaded.is_private}});
    }
  }
  return diagnostics.has_errors() ? std::vector<PluginPack>() : packs;
}

InstallResult install_packs(const std::vector<PluginPack>& packs, const InstallRequest& request,
                            Diagnostics& diagnostics) {
  std::optional<os::DeferredInterrupt> interrupt;  // first, so that staged files are gone before Ctrl-C takes effect
  install::PluginStore store(!request.dry_run, diagnostics);
  install::CodexChange codex;
  std::vector<install::ProjectChange> projects;
  if (std::ranges::any_of(packs, [&](const PluginPack& pack) { return goes_into_projects(pack, request); })) {
    projects = install::open_projects(request.projects.empty() ? std::vector<os::Path>{"."} : request.projects,
                                      !request.dry_run, diagnostics);
  }
  Placements placements;
  for (const PluginPack& pack : packs) {
    place_pack(pack, projects, request, store, codex, placements);
  }
  for (install::ProjectChange& change : projects) {
    plan_project(change, placements, request, diagnostics);
  }

  InstallResult result;
  store.installs().made_config |= !codex.config().existed();
  std::set<std::string> reviewed;
  for (const auto& [id, placement] : placements) {
    const PluginPack& pack = *placement.pack;
    const install::StoredCopy& copy = store.installs().copies[id];
    // What a copy held for projects that have left it, or still holds for others, sets no limit for these.
    const bool is_update =
        placement.holders.empty() && (placement.projects.empty() || is_listed_in(copy, placement.projects) ||
                                      codex.config().is_enabled(id.str()) == true);
    if (is_update && !copy.record.version.empty()) {
      check_stored_copy(id, copy.record, with_marketplace(pack.project, id), request.trust, diagnostics);
    }
    if (reviewed.insert(id.pack).second) {
      install::review_update(result.updates, projects, pack.project, pack.plugin,
                             is_update ? std::optional(id) : std::nullopt, copy.record);
    }
    result.changed |= record_copy(id, placement, request, store.installs());
    result.plugins.push_back(plan_copy(id, placement, request, store, codex, diagnostics));
  }
  result.changed |= store.prepare() || codex.changes_anything();
  result.commands = codex.commands();
  const auto steps = [&] {
    store.commit();
    codex.apply();
  };
  // Stopping halfway would leave the plugin on everywhere, and the user's config as Codex rewrites it.
  interrupt.emplace();
  result.projects = install::finish_together(steps, store, codex, projects, !request.dry_run, diagnostics);
  result.changed |= std::ranges::any_of(result.projects.all, &install::ProjectPlan::changes_anything);
  return result;
}

}  // namespace ccgs::commands
