#include "install/project_change.h"
#include "os/text_merge.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <algorithm>
#include "codex/codex_config.h"
#include "codex/codex_home.h"
#include "install/collisions.h"
#include "install/command_hints.h"
#include "install/fit_git.h"
#include "install/model_binding.h"
#include "os/environment.h"
#include "os/git.h"
#include "os/process.h"
#include "transaction/root.h"
#include "transaction/staging.h"

namespace ccgs::install {
namespace {

void check_project(const os::Path& project) {
  const os::Kind kind = os::target_status(project).kind;
  if (project.empty() || (kind != os::Kind::directory && kind != os::Kind::missing)) {
    throw not_a_project(project, "this is not a folder");
  }
  if (is_in_claude_folder(project)) {
    throw not_a_project(project, "this is in a .claude folder, which ccgs-pack never writes");
  }
  if (os::real_path(project / ".codex") == os::real_path(codex::codex_home())) {
    throw not_a_project(project, "the .codex folder here is Codex's own home, which every project shares");
  }
}

std::set<RelPath> owned_by(const bundle::InstallManifest& installed, const std::string& name) {
  std::set<RelPath> paths;
  if (const auto pack = installed.packs.find(name); pack != installed.packs.end()) {
    std::ranges::for_each(pack->second.files, [&](const auto& entry) { paths.insert(entry.first); });
  }
  return paths;
}

bool trusts(const codex::CodexConfig& config, const os::Path& project) {
  const auto level = [&](const os::Path& folder) {
    const Json exact = config.value({"projects", folder.string(), "trust_level"});
    // On Windows, Codex writes the key in lower case.
    return exact.is_null() && os::kIsWindows ? config.value({"projects", to_lower(folder.string()), "trust_level"})
                                             : exact;
  };
  os::Path folder = (os::real_path(project) / "").parent_path();
  if (const Json own = level(folder); !own.is_null()) {
    return own == "trusted";
  }
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (!os::is_missing(folder / ".git")) {
      return level(folder) == "trusted";
    }
  }
  return false;
}

/// Gives the wanted execute bit to each file that cannot have it: on Windows, or in a check of a clone whose files were
/// committed there.
void overlook_execute_bits(plan::Snapshot& actual, const plan::PlanRequest& request, const os::Path& project,
                           bool writes) {
  std::optional<std::set<RelPath>> committed_plain;
  const auto is_committed_plain = [&](const RelPath& path) {
    if (!committed_plain) {
      // Without git or a repository, the disk has the last word.
      const auto listed =
          unless_it_fails([&] { return os::run_process(os::git_command(project, {}, {"ls-files", "-z", "--stage"})); });
      committed_plain = os::paths_with_mode(listed ? listed->out : "", "100644");
    }
    return committed_plain->contains(path);
  };
  for (const auto& [name, pack] : request.wanted) {
    for (const auto& [path, wanted] : pack.files) {
      const auto present = actual.files.find(path);
      const bool executable = wanted.file.executable();
      if (present != actual.files.end() && present->second.executable() != executable &&
          (!os::kKeepsExecuteBits || (!writes && executable && is_committed_plain(path)))) {
        present->second = present->second.with_execute_bit(executable);
      }
    }
  }
}

std::optional<plan::Backup> find_backup(const os::Path& backups, const RelPath& path, const std::string& sha256) {
  if (os::status(backups).kind != os::Kind::directory) {
    return std::nullopt;
  }
  for (const os::DirectoryEntry& run : os::list_directory(backups)) {
    if (const os::Path copy = backups / run.name / path.str(); os::status(copy).kind == os::Kind::file) {
      if (File file = os::read_file(copy); file.sha256() == sha256) {
        return plan::Backup{file, os::status(copy).permissions};
      }
    }
  }
  return std::nullopt;
}

std::vector<RelPath> files_under(const os::Path& project, const RelPath& path) {
  const os::Kind kind = os::target_status(project / path.str()).kind;
  if (kind != os::Kind::directory) {
    return std::vector<RelPath>(kind == os::Kind::missing ? 0 : 1, path);
  }
  return transaction::Root(project, {}).files_in(path);
}

/// A folder for this run's backups that `project` does not have yet.
RelPath new_backup_folder(const os::Path& project) {
  const std::string stamp = fmt::format("{}/{:%Y%m%dT%H%M%SZ}", plan::kBackupsFolder, fmt::gmtime(os::now()));
  RelPath folder(stamp);
  for (int number = 2; !os::is_missing(project / folder.str()); ++number) {
    folder = RelPath(fmt::format("{}-{}", stamp, number));
  }
  return folder;
}

}  // namespace

bundle::InstallManifest read_manifest(const os::Path& project) {
  const os::Path path = (project / bundle::kManifestFile).lexically_normal();
  const auto file = os::read_if_present(path);
  return file ? bundle::parse_manifest(file->bytes(), path.string()) : bundle::InstallManifest();
}

Strings unlisted_packs(const os::Path& project, const bundle::InstallManifest& installed) {
  Strings names;
  for (const os::DirectoryEntry& entry : os::list_if_folder(project / bundle::kManifestFolder)) {
    const std::string name = entry.name.substr(0, entry.name.find('.'));
    const bool is_descriptor = entry.name == name + ".loose.json" || entry.name == name + ".plugin.json";
    if (is_descriptor && !installed.packs.contains(name) && !has_item(names, name)) {
      names.push_back(name);
    }
  }
  return names;
}

Failure not_a_project(const os::Path& folder, const std::string& cause) {
  return Failure(
      {.code = "not-a-project", .place = {folder.string()}, .message = cause, .hint = "name the folder of a project"});
}

Failure manifest_missing(const os::Path& project, const std::string& pack) {
  using enum bundle::Layout;
  const bool is_loose = os::status(project / bundle::descriptor_path(pack, loose).str()).kind == os::Kind::file;
  return Failure({.code = "no-manifest",
                  .place = {(project / bundle::kManifestFile).lexically_normal().string()},
                  .message = fmt::format("`{}` is in this project, but the list of its files is missing", pack),
                  .hint = "restore this file from git or a backup; or, to save each file and replace it, " +
                          rerun_hint(is_loose ? loose : plugin, pack, project, "--force")});
}

ProjectChange::ProjectChange(os::Path project, bool writes, Diagnostics& diagnostics)
    : diagnostics_(diagnostics), result_{project}, folder_(std::move(project)) {
  check_project(folder_);
  if (writes) {
    transaction_ = std::make_unique<transaction::Transaction>(
        folder_, transaction::TransactionOptions{.rules = project_rules()}, diagnostics);
    result_.was_interrupted = transaction::is_unfinished(folder_);
    const os::Path ignore = folder_ / plan::kBackupsFolder / ".gitignore";
    if (transaction_->recover(new_backup_folder(folder_)) && os::is_missing(ignore)) {
      os::create_file(ignore, File("*\n"));
    }
  } else if (transaction::is_unfinished(folder_)) {
    throw Failure({.code = "unfinished",
                   .place = {folder_.string()},
                   .message = "a change to this project is still going, or was interrupted",
                   .hint = "wait for it, or run that command again to finish it"});
  }
  result_.before = read_manifest(folder_);
}

plan::PlanRequest ProjectChange::request_for(const std::vector<bundle::Bundle>& packs, const plan::Policy& policy,
                                             Diagnostics& found) const {
  const os::Path& project = result_.project;
  plan::PlanRequest request{
      .policy = policy, .backup_folder = new_backup_folder(project), .services = plan_services(project)};
  const Strings unlisted = unlisted_packs(project, result_.before);
  std::optional<ProjectAssets> assets;  // an uninstall needs none
  bundle::InstallManifest taken = result_.before;
  for (const bundle::Bundle& pack : packs) {
    const std::string& name = pack.descriptor.pack;
    if (has_item(unlisted, name) && !policy.force) {
      throw manifest_missing(project, name);
    }
    check_collisions(pack.descriptor, assets ? *assets : assets.emplace(project), owned_by(result_.before, name), found,
                     keys_of(plugin_switches(pack, result_.before)));
    const auto& wanted = request.wanted[name] = wanted_in(project, pack, taken, found);
    if (const RelPath rules(bundle::kExecRulesFile); wanted.files.contains(rules)) {
      taken.packs[name].files.try_emplace(rules);
    }
  }
  check_models(project, packs, result_.before, found);
  return request;
}

void ProjectChange::plan(const std::vector<bundle::Bundle>& packs, const Strings& leaving, const plan::Policy& policy) {
  Diagnostics found;
  found.attempt([&] {
    plan::PlanRequest request = request_for(packs, policy, found);
    request.leaving = leaving;
    plan::Snapshot actual = take_snapshot(result_.project, paths_of(request, result_.before));
    overlook_execute_bits(actual, request, result_.project, transaction_ != nullptr);
    result_.plan = plan::make_plan(request, result_.before, actual, found);
    if (found.has_errors()) {
      return;
    }
    if (!packs.empty()) {
      for (Diagnostic& problem : worktree_problems(result_.project, result_.plan.manifest)) {
        found.warning(std::move(problem));
      }
    }
    if (transaction_) {
      transaction_->prepare(result_.plan.changes);
    } else {
      std::ignore = plan_staging(transaction::Root(result_.project, project_rules()), result_.plan.changes);
    }
  });
  diagnostics_.append(found);
}

void ProjectChange::allow_undo() { inverse_ = transaction::inverse_of(folder_, result_.plan.changes); }

void ProjectChange::undo() {
  transaction_.reset();
  transaction::Transaction transaction(folder_, {.rules = project_rules()}, diagnostics_);
  transaction.recover(new_backup_folder(folder_));
  transaction.prepare(inverse_);
  transaction.commit();
}

std::vector<ProjectChange> open_projects(const std::vector<os::Path>& projects, bool writes, Diagnostics& diagnostics) {
  // Locks are taken in one order, so that two runs cannot each wait for the other.
  std::map<os::Path, os::Path> distinct;
  for (const os::Path& project : projects) {
    distinct.emplace(os::real_path(project / ".") / "", project);
  }
  std::vector<ProjectChange> changes;
  for (const auto& entry : distinct) {
    diagnostics.attempt([&] { changes.emplace_back(entry.second, writes, diagnostics); });
  }
  return changes;
}

ProjectPlans finish_projects(std::vector<ProjectChange>& changes, bool writes, Diagnostics& diagnostics) {
  ProjectPlans plans;
  for (ProjectChange& change : changes) {
    if (writes && !diagnostics.has_errors() && diagnostics.attempt([&] { change.commit(); })) {
      ++plans.committed;
    }
    plans.all.push_back(change.take_result());
  }
  return plans;
}

bool codex_trusts(const ProjectPlans& projects) {
  // The answer only decides on a reminder in the last line, and a config that cannot be read trusts nothing.
  return unless_it_fails([&] {
           const codex::CodexConfig config;
           return std::ranges::all_of(projects.all,
                                      [&](const ProjectPlan& plan) { return trusts(config, plan.project); });
         })
      .value_or(false);
}

plan::PlanServices plan_services(const os::Path& project) {
  return {.merge = os::merge_texts,
          .find_backup = std::bind_front(find_backup, project / plan::kBackupsFolder),
          .files_under = std::bind_front(files_under, project)};
}

}  // namespace ccgs::install
