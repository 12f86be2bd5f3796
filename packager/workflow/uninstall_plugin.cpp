#include "workflow/uninstall_plugin.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/interrupt.h"
#include "codex/codex_program.h"
#include "workflow/plugin_copies.h"
#include "workflow/plugin_run.h"

namespace ccgs::workflow {
namespace {

/// Empty if there is none to choose.
std::string chosen_pack(const UninstallRequest& request, const Strings& stored) {
  if (request.pack) {
    const std::string pack = to_lower(*request.pack);
    if (pack.empty() || !std::ranges::all_of(pack, [](char c) { return is_word(c) || c == '-'; })) {
      throw Failure({.code = "not-installed",
                     .message = fmt::format("`{}` is not the name of a pack", *request.pack),
                     .hint = "name the pack alone, without `@` and a marketplace"});
    }
    return pack;
  }
  Strings used;
  std::ranges::copy_if(stored, std::back_inserter(used), [&](const std::string& pack) {
    return copy_used_by(request.projects.empty() ? "." : request.projects.front(), pack).has_value();
  });
  const Strings& candidates = used.empty() ? stored : used;
  if (candidates.size() > 1) {
    throw Failure({.code = "which-pack",
                   .message = fmt::format("{} are installed", counted(candidates.size(), "plugin")),
                   .hint = fmt::format("name {}", code_list(candidates, "or"))});
  }
  return candidates.empty() ? "" : candidates.front();
}

void warn_of_other_copies(const std::string& pack, const CodexConfig& config, Diagnostics& diagnostics) {
  for (const std::string& id : config.enabled_ids(pack)) {
    if (!stored_id(id)) {
      diagnostics.warning({.code = "other-plugin",
                           .place = {config.path().string()},
                           .message = fmt::format("`{}` stays, because ccgs-pack did not install it", id),
                           .hint = fmt::format("run `codex plugin remove {}`", shell_quote(id))});
    }
  }
}

/// Those of the projects named, and those left unused. If the projects have none, it is every copy.
std::vector<PluginId> leaving_copies(const std::string& pack, const Strings& projects, const Holders& holders,
                                     const Installs& installs, const CodexConfig& config) {
  std::set<PluginId> ids;
  for (const std::string& project : projects) {
    if (const auto id = copy_used_by(project, pack)) {
      ids.insert(*id);
    }
  }
  const std::vector<PluginId> more =
      ids.empty() ? installs.copies_of(pack) : unused_copies(pack, holders, installs, config);
  ids.insert(more.begin(), more.end());
  return ids.empty() ? std::vector{PluginId{pack}} : std::vector(ids.begin(), ids.end());
}

/// Also takes them off the list for `pack`.
Strings leave_list(const std::string& pack, const std::vector<os::Path>& projects, Installs& installs) {
  Strings paths;
  for (const os::Path& project : projects) {
    paths.push_back(listed_path(project));
    installs.follow_move(paths.back());
    installs.unlist(pack, paths.back());
  }
  return paths;
}

/// Codex cannot list any plugin while a registered folder is missing, so the folder goes last.
ProjectPlans finish_removal(PluginStore& store, CodexChange& codex, std::vector<ProjectChange>& projects, bool writes,
                            Diagnostics& diagnostics) {
  const auto steps = [&] {
    codex.apply();
    store.commit();
  };
  return finish_together(steps, store, codex, projects, writes, diagnostics);
}

Strings release_projects(const std::map<std::string, std::vector<os::Path>>& by_pack, bool dry_run,
                         Diagnostics& diagnostics) {
  std::optional<os::DeferredInterrupt> interrupt;
  PluginStore store(!dry_run, diagnostics);
  CodexChange codex;
  for (const auto& [pack, projects] : by_pack) {
    const Strings paths = leave_list(pack, projects, store.installs());
    const Holders holders = holders_of(pack, paths, store.installs(), codex.config());
    plan_removals(unused_copies(pack, holders, store.installs(), codex.config()), store, codex);
  }
  store.prepare();
  std::vector<ProjectChange> none;
  interrupt.emplace();
  std::ignore = finish_removal(store, codex, none, !dry_run, diagnostics);
  return codex.commands();
}

void remove_empty_store() {
  // An empty folder that stays does no harm.
  Diagnostics().attempt([] { os::remove_if_empty(store_folder().parent_path()); });
}

PluginRemoval remove_plugin(UninstallRequest request, Diagnostics& diagnostics) {
  std::optional<os::DeferredInterrupt> interrupt;  // first, so that staged files are gone before Ctrl-C takes effect
  PluginStore store(!request.dry_run, diagnostics);
  Strings stored;
  for (const PluginId& id : store.plugins()) {
    if (!has_item(stored, id.pack)) {
      stored.push_back(id.pack);
    }
  }
  const std::string pack = chosen_pack(request, stored);
  if (pack.empty() && request.projects.empty()) {
    return {};
  }
  if (pack.empty()) {
    PluginRemoval result{.projects = uninstall(request, diagnostics)};
    result.changed = std::ranges::any_of(result.projects.all, &ProjectPlan::changes_anything);
    return result;
  }
  CodexChange codex;
  request.pack = pack;
  if (request.projects.empty() && copy_used_by(".", pack)) {
    request.projects = {"."};
  }
  const Strings paths = leave_list(pack, request.projects, store.installs());
  Holders holders = holders_of(pack, paths, store.installs(), codex.config());
  const std::vector<PluginId> leaving = leaving_copies(pack, paths, holders, store.installs(), codex.config());
  plan_removals(leaving, store, codex);
  if (request.projects.empty() && !codex.changes_anything() && !stored.empty() && !has_item(stored, pack)) {
    throw Failure({.code = "not-installed",
                   .message = fmt::format("ccgs-pack has not installed a plugin `{}`", pack),
                   .hint = fmt::format("name {}", code_list(stored, "or"))});
  }
  warn_of_other_copies(pack, codex.config(), diagnostics);
  std::vector<ProjectChange> projects = plan_uninstall(request, diagnostics);

  PluginRemoval result{.id = leaving.front().str()};
  for (const PluginId& id : leaving) {
    std::ranges::copy_if(holders[id], std::back_inserter(result.remaining),
                         [&](const std::string& path) { return copy_used_by(path, pack) == id; });
  }
  std::ranges::transform(store.installs().copies_of(pack), std::back_inserter(result.kept), &PluginId::str);
  result.changed = store.prepare() || codex.changes_anything();
  result.commands = codex.commands();
  interrupt.emplace();
  result.projects = finish_removal(store, codex, projects, !request.dry_run, diagnostics);
  result.changed |= std::ranges::any_of(result.projects.all, &ProjectPlan::changes_anything);
  return result;
}

}  // namespace

PluginRemoval uninstall_plugin(UninstallRequest request, Diagnostics& diagnostics) {
  const bool writes = !request.dry_run;
  PluginRemoval result = remove_plugin(std::move(request), diagnostics);
  if (writes) {
    remove_empty_store();
  }
  return result;
}

Strings release_plugins(const ProjectPlans& plans, bool dry_run, Diagnostics& diagnostics) {
  std::map<std::string, std::vector<os::Path>> by_pack;
  for (const ProjectPlan& project : plans.all) {
    for (const auto& entry : project.before.packs) {
      if (project.changes_anything() && named_copy(project.before, entry.first) &&
          !named_copy(project.plan.manifest, entry.first)) {
        by_pack[entry.first].push_back(project.project);
      }
    }
  }
  Strings commands;
  Diagnostics found;
  found.attempt([&] {
    if (!by_pack.empty() && codex::find_codex() && os::status(store_folder().parent_path()).kind != os::Kind::missing) {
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

}  // namespace ccgs::workflow
