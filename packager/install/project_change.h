#pragma once

#include <memory>
#include <vector>

#include "install/snapshot.h"
#include "install/wanted.h"
#include "os/disk.h"
#include "plan/plan.h"
#include "transaction/transaction.h"

namespace ccgs::install {

/// The project's manifest, which lists nothing if there is no file. Throws a `Failure` (bad-manifest, newer-format).
[[nodiscard]] bundle::InstallManifest read_manifest(const os::Path& project);

/// The packs whose files are in `project` although `installed` does not list them.
[[nodiscard]] Strings unlisted_packs(const os::Path& project, const bundle::InstallManifest& installed);
[[nodiscard]] Failure not_a_project(const os::Path& folder, const std::string& cause);
[[nodiscard]] Failure manifest_missing(const os::Path& project, const std::string& pack);

/// One project's Plan, and what applying it did or would do.
struct ProjectPlan {
  os::Path project;  // as the user typed it
  bundle::InstallManifest before;
  plan::Plan plan;
  bool was_interrupted = false;  // so this run first finished or discarded another's work

  [[nodiscard]] bool changes_anything() const { return !plan.changes.files.empty(); }
};

/// A change to one project. To change several, plan all and commit each only if none has an error.
class ProjectChange {
 public:
  /// Opens a project. With `writes` it locks the project and finishes an interrupted run. Throws a `Failure`.
  ProjectChange(os::Path project, bool writes, Diagnostics& diagnostics);

  [[nodiscard]] const ProjectPlan& result() const { return result_; }

  /// Plans `packs` in and `leaving` out, and stages the result if this change writes. Problems are diagnostics.
  void plan(const std::vector<bundle::Bundle>& packs, const Strings& leaving, const plan::Policy& policy);
  /// Notes what the commit will replace, for `undo`. Throws a `Failure`.
  void allow_undo();
  /// Throws a `Failure`.
  void commit() { transaction_->commit(); }
  /// Hands over the plan and its outcome. Only `undo` may follow.
  [[nodiscard]] ProjectPlan take_result() { return std::move(result_); }
  /// Takes a commit back. Throws a `Failure`.
  void undo();

 private:
  [[nodiscard]] plan::PlanRequest request_for(const std::vector<bundle::Bundle>& packs, const plan::Policy& policy,
                                              Diagnostics& found) const;

  Diagnostics& diagnostics_;
  std::unique_ptr<transaction::Transaction> transaction_;
  ProjectPlan result_;
  os::Path folder_;
  FileChanges inverse_;
};

/// Opens each distinct project. Those that cannot be opened are left out, with an error.
[[nodiscard]] std::vector<ProjectChange> open_projects(const std::vector<os::Path>& projects, bool writes,
                                                       Diagnostics& diagnostics);

struct ProjectPlans {
  std::vector<ProjectPlan> all;
  std::size_t committed = 0;  // how many of them were written

  [[nodiscard]] bool changes_anything() const { return std::ranges::any_of(all, &ProjectPlan::changes_anything); }
};

/// Commits each change unless there is an error, and returns the plans.
[[nodiscard]] ProjectPlans finish_projects(std::vector<ProjectChange>& changes, bool writes, Diagnostics& diagnostics);

/// Whether the user's Codex config is known to trust each project, by its own folder or by its repository's.
[[nodiscard]] bool codex_trusts(const ProjectPlans& projects);

/// `git merge-file`, and the backups and files of `project`.
[[nodiscard]] plan::PlanServices plan_services(const os::Path& project);

}  // namespace ccgs::install
