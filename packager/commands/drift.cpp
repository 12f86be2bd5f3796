#include "commands/drift.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codex/codex_home.h"
#include "install/fit_git.h"
#include "util/toml.h"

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

void report_programs(const os::Path& project, const Strings& paths, Diagnostics& diagnostics) {
  if (!paths.empty()) {
    diagnostics.error(
        {.code = "program-edited",
         .place = {project.string()},
         .message = "hooks, servers, rules or the base of the sandbox here are not as the source has them",
         .hint = "put `--clean` in place of `--check` to save the edits and undo them; to keep one, make "
                 "it in the source or in a `[[patch]]`",
         .notes = paths});
  }
}

/// Whether the project's role or config gives a thread other powers than the pack's file at `path` does.
bool has_other_powers(const os::Path& project, const RelPath& path, const File& file) {
  const Json ours = parse_toml(file.bytes(), path.str());
  const Json theirs = codex::read_toml(project / path.str());
  std::vector<Strings> keys;
  if (path.str() != bundle::kConfigFile) {
    keys = {{"mcp_servers"},         {"hooks"},       {"sandbox_mode"},
            {"default_permissions"}, {"permissions"}, {"approval_policy"}};
  } else if (const Json profiles = field(ours, {"permissions"}); profiles.is_object()) {
    keys = {{"sandbox_mode"}};
    for (const auto& profile : profiles.items()) {
      keys.push_back({"permissions", profile.key(), "filesystem"});
    }
  }
  // The order of keys makes no difference.
  return std::ranges::any_of(
      keys, [&](const Strings& key) { return nlohmann::json(field(ours, key)) != nlohmann::json(field(theirs, key)); });
}

}  // namespace

void report_added_powers(const os::Path& project, const bundle::Bundle& pack, Diagnostics& diagnostics) {
  Strings paths;
  for (const auto& [path, file] : pack.project) {
    const bool is_role = path.parent().str() == bundle::kAgents && path.extension() == ".toml";
    if ((is_role || path.str() == bundle::kConfigFile) && has_other_powers(project, path, file)) {
      paths.push_back(path.str());
    }
  }
  const RelPath runner = bundle::runner_folder(pack.name(), bundle::Layout::loose);
  for (const auto& entry :
       os::leads_to_folder(project / runner.str()) ? os::read_folder(project / runner.str()) : FileTree()) {
    const RelPath path = runner / entry.first;
    const bool is_stray =
        has_item({".gitignore", ".gitattributes", ".DS_Store"}, path.name()) || path.parent().name() == "__pycache__";
    paths.insert(paths.end(), is_stray || pack.project.contains(path) ? 0 : 1, path.str() + " (added; delete it)");
  }
  report_programs(project, paths, diagnostics);
}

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
  report_programs(project.project, paths, diagnostics);
}

}  // namespace ccgs::commands
