#include "commands/drift.h"

#include <fmt/core.h>

#include <algorithm>

#include "install/fit_git.h"

namespace ccgs::commands {
namespace {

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

}  // namespace

void report_drift(const install::ProjectPlan& project, const std::string& hint, Diagnostics& diagnostics) {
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
                       .hint = hint,
                       .notes = paths});
  }
}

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

}  // namespace ccgs::commands
