#include "commands/uninstall_plugin.h"

#include <fmt/format.h>

#include <algorithm>

#include "codex/codex_program.h"
#include "install/plugin_copies.h"
#include "os/interrupt.h"

namespace ccgs::commands {
namespace {

/// Empty if there is none to choose.
std::string chosen_pack(const install::UninstallRequest& request, const Strings& stored) {
  if (request.pack) {
    const std::string pack = to_lower(*request.pack);
    if (!is_bare_name(pack)) {
      throw Failure({.code = "not-installed",
                     .message = fmt::format("`{}` is not the name of a pack", *request.pack),
                     .hint = "name the pack alone, without `@` and a marketplace"});
    }
    return pack;
  }
  const Strings used = items_where(stored, [&](const std::string& pack) {
    return install::copy_used_by(request.projects.empty() ? "." : request.projects.front(), pack).has_value();
  });
  const Strings& candidates = used.empty() ? stored : used;
  if (candidates.size() > 1) {
    throw Failure({.code = "which-pack",
                   .message = fmt::format("{} are installed", counted(candidates.size(), "plugin")),
                   .hint = fmt::format("name {}", code_list(candidates, "or"))});
  }
  return candidates.empty() ? "" : candidates.front();
}

void warn_of_other_copies(const std::string& pack, const codex::CodexConfig& config, Diagnostics& diagnostics) {
  for (const std::string& id : config.enabled_ids(pack)) {
    if (!install::stored_id(id)) {
      diagnostics.warning({.code = "other-plugin",
                           .place = {config.path().string()},
                           .message = fmt::format("`{}` stays, because ccgs-pack did not install it", id),
                           .hint = fmt::format("run `codex plugin remove {}`", shell_quote(id))});
    }
  }
}

/// Those of the projects named, and those left unused. If the projects have none, it is every copy.
std::vector<install::PluginId> leaving_copies(const std::string& pack, const Strings& projects,
                                              const install::Holders& holders, const install::Installs& installs,
                                              const codex::CodexConfig& config) {
  std::set<install::PluginId> ids;
  for (const std::string& project : projects) {
    if (const auto id = install::copy_used_by(project, pack)) {
      ids.insert(*id);
    }
  }
  const std::vector<install::PluginId> more =
      ids.empty() ? installs.copies_of(pack) : install::unused_copies(pack, holders, installs, config);
  ids.insert(more.begin(), more.end());
  return ids.empty() ? std::vector{install::PluginId{pack}} : std::vector(ids.begin(), ids.end());
}

/// Also takes them off the list for `pack`.
Strings leave_list(const std::string& pack, const std::vector<os::Path>& projects, install::Installs& installs) {
  Strings paths;
  for (const os::Path& project : projects) {
    paths.push_back(install::listed_path(project));
    installs.follow_move(paths.back());
    installs.unlist(pack, paths.back());
  }
  return paths;
}

/// Codex cannot list any plugin while a registered folder is missing, so the folder goes last.
install::ProjectPlans finish_removal(install::PluginStore& store, install::CodexChange& codex,
                                     std::vector<install::ProjectChange>& projects, bool writes,
                                     Diagnostics& diagnostics) {
  const auto steps = [&] {
    codex.apply();
    store.commit();
  };
  return install::finish_together(steps, store, codex, projects, writes, diagnostics);
}

Strings release_projects(const std::map<std::string, std::vector<os::Path>>& by_pack, bool dry_run,
                         Diagnostics& diagnostics) {
  std::optional<os::DeferredInterrupt> interrupt;
  install::PluginStore store(!dry_run, diagnostics);
  install::CodexChange codex;
  for (const auto& [pack, projects] : by_pack) {
    const Strings paths = leave_list(pack, projects, store.installs());
    const install::Holders holders = install::holders_of(pack, paths, store.installs(), codex.config());
    install::plan_removals(install::unused_copies(pack, holders, store.installs(), codex.config()), store, codex);
  }
  store.prepare();
  std::vector<install::ProjectChange> none;
  interrupt.emplace();
  std::ignore = finish_removal(store, codex, none, !dry_run, diagnostics);
  return codex.commands();
}

void remove_empty_store() {
  // An empty folder that stays does no harm.
  succeeds([] { os::remove_if_empty(install::store_folder().parent_path()); });
}

PluginRemoval remove_plugin(install::UninstallRequest request, Diagnostics& diagnostics) {
  std::optional<os::DeferredInterrupt> interrupt;  // first, so that staged files are gone before Ctrl-C takes effect
  install::PluginStore store(!request.dry_run, diagnostics);
  Strings stored;
  for (const install::PluginId& id : store.plugins()) {
    if (!has_item(stored, id.pack)) {
      stored.push_back(id.pack);
    }
  }
  const std::string pack = chosen_pack(request, stored);
  if (pack.empty() && request.projects.empty()) {
    return {};
  }
  if (pack.empty()) {
    PluginRemoval result{.projects = install::uninstall(request, diagnostics)};
    result.changed = result.projects.changes_anything();
    return result;
  }
  install::CodexChange codex;
  request.pack = pack;
  if (request.projects.empty() && install::copy_used_by(".", pack)) {
    request.projects = {"."};
  }
  const Strings paths = leave_list(pack, request.projects, store.installs());
  install::Holders holders = install::holders_of(pack, paths, store.installs(), codex.config());
  const std::vector<install::PluginId> leaving = leaving_copies(pack, paths, holders, store.installs(), codex.config());
  install::plan_removals(leaving, store, codex);
  if (request.projects.empty() && !codex.changes_anything() && !stored.empty() && !has_item(stored, pack)) {
    throw Failure({.code = "not-installed",
                   .message = fmt::format("ccgs-pack has not installed a plugin `{}`", pack),
                   .hint = fmt::format("name {}", code_list(stored, "or"))});
  }
  warn_of_other_copies(pack, codex.config(), diagnostics);
  std::vector<install::ProjectChange> projects = install::plan_uninstall(request, diagnostics);

  PluginRemoval result{.id = leaving.front().str()};
  for (const install::PluginId& id : leaving) {
    std::ranges::copy_if(holders[id], std::back_inserter(result.remaining),
                         [&](const std::string& path) { return install::copy_used_by(path, pack) == id; });
  }
  result.kept = list_of(store.installs().copies_of(pack), &install::PluginId::str);
  result.changed = store.prepare() || codex.changes_anything();
  result.commands = codex.commands();
  interrupt.emplace();
  result.projects = finish_removal(store, codex, projects, !request.dry_run, diagnostics);
  result.changed |= result.projects.changes_anything();
  return result;
}

}  // namespace

PluginRemoval uninstall_plugin(install::UninstallRequest request, Diagnostics& diagnostics) {
  const bool writes = !request.dry_run;
  PluginRemoval result = remove_plugin(std::move(request), diagnostics);
  if (writes) {
    remove_empty_store();
  }
  return result;
}

Strings release_plugins(const install::ProjectPlans& plans, bool dry_run, Diagnostics& diagnostics) {
  std::map<std::string, std::vector<os::Path>> by_pack;
  for (const install::ProjectPlan& project : plans.all) {
    for (const auto& entry : project.before.packs) {
      if (project.changes_anything() && install::named_copy(project.before, entry.first) &&
          !install::named_copy(project.plan.manifest, entry.first)) {
        by_pack[entry.first].push_back(project.project);
      }
    }
  }
  Strings commands;
  Diagnostics found;
  found.attempt([&] {
    if (!by_pack.empty() && codex::find_codex() && !os::is_missing(install::store_folder().parent_path())) {
      commands = release_projects(by_pack, dry_run, found);
      if (!dry_run) {
        remove_empty_store();
      }
    }
  });
  for (const Diagnostic& problem : found.all()) {
    diagnostics.warning(problem);
  }
  return commands;
}

}  // namespace ccgs::commands
