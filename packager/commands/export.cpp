#include "commands/export.h"

#include <fmt/format.h>

#include <algorithm>

#include "install/command_hints.h"
#include "install/fit_git.h"

namespace ccgs::commands {
namespace {

/// A pack whose manifest is lost counts, so that the loss is reported.
std::vector<bundle::Bundle> installed_among(std::vector<bundle::Bundle> packs, const install::ProjectPlan& project) {
  const Strings unlisted = install::unlisted_packs(project.project, project.before);
  std::erase_if(packs, [&](const bundle::Bundle& pack) {
    const auto known = project.before.packs.find(pack.descriptor.pack);
    return known == project.before.packs.end() ? !has_item(unlisted, pack.descriptor.pack)
                                               : known->second.layout != name_of(pack.descriptor.layout);
  });
  return packs;
}

std::string stale_hint(const install::ProjectPlan& project, const std::vector<bundle::Bundle>& packs) {
  for (const bundle::Bundle& pack : packs) {
    const auto known = project.before.packs.find(pack.descriptor.pack);
    if (known != project.before.packs.end() && known->second.layout == name_of(bundle::Layout::plugin)) {
      return fmt::format(
          "this project uses `{}` as a plugin: to check that, {}; or drop `--check` to "
          "switch it to loose files",
          known->first, install::rerun_hint(bundle::Layout::plugin, known->first, project.project, "--dry-run"));
    }
  }
  return "run the same command without `--check`";
}

/// A clone lacks the seeds that git ignores, and the rules for git in an ignored folder. That is no drift.
std::set<RelPath> never_cloned(const install::ProjectPlan& project) {
  std::set<RelPath> paths;
  for (const plan::Step& step : project.plan.steps) {
    const auto pack = project.before.packs.find(step.pack);
    if (step.action == plan::Action::create && pack != project.before.packs.end() &&
        pack->second.files.contains(step.path) &&
        (step.mode == bundle::Mode::seed || step.path.name() == ".gitignore")) {
      paths.insert(step.path);
    }
  }
  const auto ignored = install::ProjectGit(project.project).ignored(paths);
  std::erase_if(paths, [&](const RelPath& path) { return !ignored.contains(path); });
  return paths;
}

void report_stale(const install::ProjectPlan& project, const std::vector<bundle::Bundle>& packs,
                  Diagnostics& diagnostics) {
  std::set<RelPath> changing;
  for (const FileChange& change : project.plan.changes.files) {
    changing.insert(change.path);
  }
  // A Plan with a conflict has steps, but no changes.
  for (const plan::Step& step : project.plan.steps) {
    using enum plan::Action;
    if (step.action != unchanged && step.action != keep && step.action != disown) {
      changing.insert(step.path);
    }
  }
  const std::set<RelPath> excused = never_cloned(project);
  std::erase_if(changing, [&](const RelPath& path) {
    return path.is_under(RelPath(plan::kBackupsFolder)) || excused.contains(path);
  });
  const Strings paths = list_of(changing, &RelPath::str);
  if (!paths.empty()) {
    diagnostics.error({.code = "stale",
                       .place = {project.project.string()},
                       .message = fmt::format("{} here must be regenerated", counted(paths.size(), "file")),
                       .hint = stale_hint(project, packs),
                       .notes = paths});
  }
}

/// Whether the step's edit is to something that runs outside the sandbox, or that says what may.
bool edits_a_program(const plan::Step& step) {
  const auto has_power = [](const std::string& key) {
    return key.starts_with("mcp_servers.") || key.ends_with(".extends") ||
           has_item({"default_permissions", "features.network_proxy"}, key);
  };
  const RelPath& path = step.path;
  if (step.mode == bundle::Mode::entries) {
    return path.str() == bundle::kHooksFile ? !step.edited_entries.empty()
                                            : std::ranges::any_of(step.edited_entries, has_power);
  }
  return step.found == plan::Found::edited && step.mode == bundle::Mode::whole_file &&
         (path.is_under(RelPath(bundle::kLooseHooks)) || path.is_under(bundle::loose_plugin_root(step.pack)) ||
          path.parent() == RelPath(bundle::kExecRulesFile).parent());
}

/// An export keeps these edits like any other. But Codex runs a changed script unasked, so a check must not pass it.
void report_edited_programs(const install::ProjectPlan& project, Diagnostics& diagnostics) {
  Strings paths;
  for (const plan::Step& step : project.plan.steps) {
    if (edits_a_program(step) && !has_item(paths, step.path.str())) {
      paths.push_back(step.path.str());
    }
  }
  if (!paths.empty()) {
    diagnostics.error(
        {.code = "program-edited",
         .place = {project.project.string()},
         .message = "hooks, servers, rules or the base of the sandbox here are not as the source has them",
         .hint = "put `--clean` in place of `--check` to save the edits and undo them; to keep one, make "
                 "it in the source or in a `[[patch]]`",
         .notes = paths});
  }
}

}  // namespace

ExportResult export_packs(const ExportRequest& request, Diagnostics& diagnostics) {
  std::vector<os::Path> projects = request.projects;
  if (request.if_installed) {
    std::erase_if(projects, [](const os::Path& project) {
      return os::target_status(project / bundle::kManifestFolder).kind == os::Kind::missing &&
             !transaction::is_unfinished(project);
    });
  }
  if (projects.empty()) {
    return {};
  }
  Diagnostics of_source;
  ExportResult result{
      .packs = install::open_bundles(request.source, bundle::Layout::loose, request.options, request.trust, of_source)};
  const std::vector<bundle::Bundle>& packs = result.packs;
  if (of_source.has_errors()) {
    diagnostics.append(of_source);
    return {};
  }

  const bool writes = !request.dry_run && !request.check;
  Diagnostics of_projects;
  std::vector<install::ProjectChange> opened = install::open_projects(projects, writes, of_projects);
  std::vector<install::ProjectChange> changes;
  for (install::ProjectChange& change : opened) {
    if (const auto due = request.if_installed ? installed_among(packs, change.result()) : packs; !due.empty()) {
      install::check_update(change.result(), due, request.trust, of_projects);
      change.plan(due, {}, request.policy);
      changes.push_back(std::move(change));
    }
  }
  std::ranges::for_each(packs,
                        [&](const bundle::Bundle& pack) { install::review_update(result.updates, changes, pack); });
  result.projects = install::finish_projects(changes, writes, of_projects);
  if (!changes.empty()) {
    diagnostics.append(of_source);
  }
  diagnostics.append(of_projects);
  if (request.check) {
    for (const install::ProjectPlan& plan : result.projects.all) {
      diagnostics.attempt([&] { report_stale(plan, packs, diagnostics); });
      report_edited_programs(plan, diagnostics);
    }
  }
  return result;
}

}  // namespace ccgs::commands
