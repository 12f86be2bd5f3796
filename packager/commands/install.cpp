#include "commands/deliver.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "install/command_hints.h"
#include "install/plugin_copies.h"
#include "install/wanted.h"
#include "os/disk.h"
#include "os/environment.h"
#include "os/interrupt.h"

namespace ccgs::commands {
namespace {

using bundle::Bundle;
using install::PluginId;

struct InstallRequest : DeliveryRequest {
  std::vector<os::Path> projects;  // these two are as in `install::Delivery`
  Strings source;
};

bool needs_project(const Bundle& pack) { return pack.descriptor.scope == model::Scope::project; }

bool goes_into_projects(const Bundle& pack, const InstallRequest& request) {
  return !request.plugin_only && (needs_project(pack) || !request.projects.empty());
}

/// Leaves out what has been said of a project already.
void check_stored_copy(const PluginId& id, const bundle::InstalledPack& stored, const Bundle& pack,
                       const install::TrustOptions& trust, Diagnostics& diagnostics) {
  Diagnostics found;
  install::check_update(stored, pack, trust, install::store_folder(id.marketplace), found);
  diagnostics.append_if(found, [&](const Diagnostic& problem) {
    return std::ranges::count(diagnostics.all(), problem.message, &Diagnostic::message) == 0;
  });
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
                           [&](const auto& entry) { return entry.first == PluginId{pack}.str(); })) {
    diagnostics.warning(
        {.code = "loose-copy",
         .place = {"."},
         .message = fmt::format("this project has `{}` as loose files, so it gets each skill twice", pack),
         .hint = "to switch it to the plugin, " + install::command_hint(bundle::Layout::plugin, source, ".")});
  }
}

/// One copy of a plugin, and the projects of this run that get it.
struct PlannedCopy {
  const Bundle* pack = nullptr;
  Strings projects;
  Strings holders;                 // the projects outside this run that use it
  std::optional<PluginId> parent;  // the copy that those projects leave
  Strings kept;                    // the projects that keep the usual copy, in a run that names none
};
using PlannedCopies = std::map<PluginId, PlannedCopy>;

Failure plugin_in_use(const PluginId& id, const Strings& holders, const Strings& source) {
  const auto is_here = [&](const std::string& path) { return install::copy_used_by(path, id.pack).has_value(); };
  const std::string others = join(list_of(std::span(holders).subspan(1), os::typed_word), " ");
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

void place_in_no_project(const Bundle& pack, const install::CopyChooser& chooser, const InstallRequest& request,
                         const codex::CodexConfig& config, PlannedCopies& copies) {
  const PluginId usual{pack.name()};
  const PluginId id = chooser.for_no_project();
  const Strings kept = id == usual ? Strings() : chooser.holders(usual);
  // Those projects have no switch for a second copy, so it would load beside theirs.
  if (!kept.empty() && (!needs_project(pack) || config.is_enabled(usual.str()) == true)) {
    throw plugin_in_use(usual, kept, request.source);
  }
  copies[id] = {.pack = &pack, .holders = chooser.holders(id), .kept = kept};
}

/// Chooses the copies of `pack`, takes `projects` off the list, and plans the removal of the copies left unused.
void place_pack(const Bundle& pack, const std::vector<install::ProjectChange>& projects, const InstallRequest& request,
                install::PluginStore& store, install::CodexChange& codex, PlannedCopies& copies) {
  const std::string& name = pack.name();
  std::multimap<std::optional<PluginId>, std::string, std::greater<>> by_copy;  // those that name none come last
  Strings paths;
  for (std::size_t index = 0; goes_into_projects(pack, request) && index < projects.size(); ++index) {
    paths.push_back(install::listed_path(projects[index].result().project));
    store.installs().follow_move(paths.back());
    by_copy.emplace(install::named_copy(projects[index].result().before, name), paths.back());
  }
  install::Holders holders = install::holders_of(name, paths, store.installs(), codex.config());
  install::CopyChooser chooser(pack.descriptor, pack.plugin, holders, store.installs(), codex.config());
  if (!goes_into_projects(pack, request)) {
    place_in_no_project(pack, chooser, request, codex.config(), copies);
  }
  for (const auto& [named, path] : by_copy) {
    const PluginId id = chooser.for_project(named);
    PlannedCopy& planned =
        copies.try_emplace(id, PlannedCopy{.pack = &pack, .holders = chooser.holders(id)}).first->second;
    planned.projects.push_back(path);
    planned.parent = named && named != id ? named : planned.parent;
  }
  for (const auto& entry : copies) {
    store.installs().copies.try_emplace(entry.first);
  }
  std::vector<PluginId> unused = install::unused_copies(name, holders, store.installs(), codex.config());
  std::erase_if(unused, [&](const PluginId& id) { return copies.contains(id); });
  install::plan_removals(unused, store, codex);
}

Bundle with_marketplace(Bundle pack, const PluginId& id) {
  pack.origin[install::kMarketplaceKey] = id.marketplace;
  return pack;
}

void plan_project(install::ProjectChange& change, const PlannedCopies& copies, const InstallRequest& request,
                  Diagnostics& diagnostics) {
  const std::string path = install::listed_path(change.result().project);
  std::vector<Bundle> due;
  for (const auto& [id, planned] : copies) {
    if (has_item(planned.projects, path)) {
      due.push_back(with_marketplace(*planned.pack, id));
    }
  }
  install::check_update(change.result(), due, request.trust, diagnostics);
  change.plan(due, {}, request.policy);
}

bool is_listed_in(const install::StoredCopy& copy, const Strings& projects) {
  return std::ranges::any_of(projects, [&](const std::string& path) { return copy.projects.contains(path); });
}

/// Brings the list of installs up to date, and says whether a project is new to the copy.
bool record_copy(const PluginId& id, const PlannedCopy& planned, const InstallRequest& request,
                 install::Installs& installs) {
  const Bundle pack = with_marketplace(*planned.pack, id);
  install::StoredCopy& copy = installs.copies[id];
  const bool is_replaced = !install::same_build(id, planned.pack->plugin);
  if (is_replaced) {
    copy.sources.clear();
  }
  if (planned.holders.empty() || copy.record.version.empty() || is_replaced) {
    copy.record = {.version = pack.descriptor.version, .origin = pack.origin};
  }
  if (planned.projects.empty()) {
    copy.sources[""] = request.source;
  }
  bool is_new = false;
  for (const std::string& path : planned.projects) {
    is_new |= !copy.projects.contains(path);
    installs.unlist(id.pack, path);
    copy.projects.insert(path);
    copy.sources[path] = request.source;
    installs.folder_ids[path] = os::folder_id(path);
  }
  return is_new;
}

InstalledPlugin plan_copy(const PluginId& id, const PlannedCopy& planned, const InstallRequest& request,
                          install::PluginStore& store, install::CodexChange& codex, Diagnostics& diagnostics) {
  const Bundle& pack = *planned.pack;
  const bool in_projects = goes_into_projects(pack, request);
  InstalledPlugin plugin{.descriptor = pack.descriptor,
                         .origin = with_marketplace(pack, id).origin,
                         .id = id.str(),
                         .setup = pack.setup_skill(),
                         .has_hooks = pack.hooks_file() != nullptr,
                         .has_projects = in_projects || !planned.holders.empty(),
                         .left_copy = planned.parent ? planned.projects : Strings(),
                         .kept = planned.kept};
  // Even another signature would cost the other projects their hook approval.
  const std::optional<FileTree> shared = planned.holders.empty() ? std::nullopt : install::same_build(id, pack.plugin);
  const FileTree& files = shared ? *shared : pack.plugin;
  store.put(id, files);
  // Projects with a copy of their own have no switch for this one.
  const bool is_alone = store.installs().copies_of(id.pack).size() == 1 && !plugin.has_projects;
  plugin.enabled = id.is_usual() && !(in_projects && needs_project(pack)) &&
                   codex.config().is_enabled(plugin.id).value_or(!needs_project(pack) || is_alone);
  plugin.is_new = codex.plan_plugin(id, files, plugin.enabled);
  if (planned.parent) {
    codex.plan_data_copy(*planned.parent, id);
  }
  check_other_copies(plugin, codex.config(), in_projects, diagnostics);
  if (plugin.enabled && !in_projects) {
    // The current folder is not this run's concern, so its faults are not either.
    succeeds([&] { check_loose_copy(id.pack, request.source, diagnostics); });
  }
  return plugin;
}

Delivered install_all(const std::vector<Bundle>& packs, const InstallRequest& request, Diagnostics& diagnostics) {
  std::optional<os::DeferredInterrupt> interrupt;  // first, so that staged files are gone before Ctrl-C takes effect
  install::PluginStore store(!request.dry_run, diagnostics);
  install::CodexChange codex;
  std::vector<install::ProjectChange> projects;
  if (std::ranges::any_of(packs, [&](const Bundle& pack) { return goes_into_projects(pack, request); })) {
    projects = install::open_projects(request.projects.empty() ? std::vector<os::Path>{"."} : request.projects,
                                      !request.dry_run, diagnostics);
  }
  PlannedCopies copies;
  for (const Bundle& pack : packs) {
    place_pack(pack, projects, request, store, codex, copies);
  }
  for (install::ProjectChange& change : projects) {
    plan_project(change, copies, request, diagnostics);
  }

  Delivered result;
  store.installs().made_config |= !codex.config().existed();
  std::set<std::string> reviewed;
  for (const auto& [id, planned] : copies) {
    const Bundle& pack = *planned.pack;
    const install::StoredCopy& copy = store.installs().copies[id];
    // What a copy held for projects that have left it, or still holds for others, sets no limit for these.
    const bool is_update =
        planned.holders.empty() && (planned.projects.empty() || is_listed_in(copy, planned.projects) ||
                                    codex.config().is_enabled(id.str()) == true);
    if (is_update && !copy.record.version.empty()) {
      check_stored_copy(id, copy.record, with_marketplace(pack, id), request.trust, diagnostics);
    }
    if (reviewed.insert(id.pack).second) {
      install::review_update(result.updates, projects, pack, is_update ? std::optional(id) : std::nullopt, copy.record);
    }
    result.changed |= record_copy(id, planned, request, store.installs());
    result.plugins.push_back(plan_copy(id, planned, request, store, codex, diagnostics));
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
  result.changed |= result.projects.changes_anything();
  return result;
}

}  // namespace

Delivered install_packs(const install::Delivery& delivery, const DeliveryRequest& request, Diagnostics& diagnostics) {
  return install_all(delivery.packs, {request, delivery.projects, delivery.typed}, diagnostics);
}

}  // namespace ccgs::commands
