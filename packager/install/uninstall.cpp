#include "install/uninstall.h"

#include <fmt/format.h>

namespace ccgs::install {
namespace {

void expect_folder(const os::Path& project) {
  if (os::target_status(project).kind == os::Kind::missing) {
    throw not_a_project(project, "there is no such folder");
  }
}

/// Nothing if the project has no pack at all, so that a second uninstall is no failure.
Strings leaving_packs(const std::optional<std::string>& asked, const ProjectPlan& project) {
  Strings names = keys_of(project.before.packs);
  const std::string pack = to_lower(asked.value_or(""));
  for (const std::string& unlisted : unlisted_packs(project.project, project.before)) {
    if (!asked || pack == unlisted) {
      throw manifest_missing(project.project, unlisted);
    }
  }
  if (has_item(names, pack)) {
    return {pack};
  }
  if (asked && project.was_interrupted) {
    return {};  // finishing that run may be what removed it
  }
  if (!names.empty() && (asked || names.size() > 1)) {
    throw Failure({.code = asked ? DiagnosticCode("not-installed") : DiagnosticCode("which-pack"),
                   .place = {project.project.string()},
                   .message = asked ? fmt::format("`{}` is not installed here", *asked)
                                    : fmt::format("{} are installed here", counted(names.size(), "pack")),
                   .hint = fmt::format("name {}", code_list(names, "or"))});
  }
  return names;
}

}  // namespace

std::vector<ProjectChange> plan_uninstall(const UninstallRequest& request, Diagnostics& diagnostics) {
  for (const os::Path& project : request.projects) {
    diagnostics.attempt([&] { expect_folder(project); });
  }
  if (diagnostics.has_errors()) {
    return {};
  }
  std::vector<ProjectChange> changes = open_projects(request.projects, !request.dry_run, diagnostics);
  for (ProjectChange& change : changes) {
    diagnostics.attempt([&] {
      if (const Strings leaving = leaving_packs(request.pack, change.result()); !leaving.empty()) {
        change.plan({}, leaving, {});
      }
    });
  }
  return changes;
}

ProjectPlans uninstall(const UninstallRequest& request, Diagnostics& diagnostics) {
  std::vector<ProjectChange> changes = plan_uninstall(request, diagnostics);
  return finish_projects(changes, !request.dry_run, diagnostics);
}

ProjectPlan inspect(const os::Path& project, Diagnostics& diagnostics) {
  expect_folder(project);
  Diagnostics found;
  ProjectChange change(project, false, found);
  for (const std::string& pack : unlisted_packs(project, change.result().before)) {
    found.add(manifest_missing(project, pack).diagnostic());
  }
  if (const Strings names = keys_of(change.result().before.packs); !names.empty()) {
    change.plan({}, names, {});
  }
  diagnostics.append_if(found, [](const Diagnostic& one) { return one.severity == Severity::error; });
  return change.result();
}

std::vector<plan::Step> changed_files(const ProjectPlan& project, const std::string& pack) {
  return items_where(project.plan.steps, [&](const plan::Step& step) {
    return step.pack == pack &&
           (step.is_crlf_script || step.found == plan::Found::edited || step.found == plan::Found::absent);
  });
}

std::size_t count_drift(const ProjectPlan& project) {
  std::size_t count = 0;
  for (const auto& entry : project.before.packs) {
    for (const plan::Step& step : changed_files(project, entry.first)) {
      count += step.mode == bundle::Mode::seed ? 0 : 1;
    }
  }
  return count;
}

}  // namespace ccgs::install
