#include "cli/plan_output.h"

#include <fmt/format.h>

#include <algorithm>

namespace ccgs::cli {
namespace {

using plan::Action;
using plan::Step;

constexpr std::size_t kMostNamed = 20;

Json to_json(const install::ProjectPlan& project) {
  Json steps = Json::array();
  for (const Step& step : project.plan.steps) {
    if (step.action != Action::unchanged) {
      steps.push_back({{"path", step.path.str()},
                       {"pack", step.pack},
                       {"mode", name_of(step.mode)},
                       {"found", name_of(step.found)},
                       {"action", name_of(step.action)},
                       {"backup", step.backup ? Json(step.backup->str()) : Json()}});
    }
  }
  Json conflicts = Json::array();
  std::ranges::for_each(project.plan.conflicts, [&](const RelPath& path) { conflicts.push_back(path.str()); });
  return {{"path", project.project.string()},
          {"changed", project.changes_anything()},
          {"steps", std::move(steps)},
          {"conflicts", std::move(conflicts)}};
}

std::string step_line(const Step& step) {
  const bool is_part = step.mode == bundle::Mode::marker_block || step.mode == bundle::Mode::entries;
  const char* part = step.mode == bundle::Mode::entries ? " (our entries)" : " (our block)";
  return fmt::format("  {:<8}{}{}{}", name_of(step.action), step.path.str(), is_part ? part : "",
                     step.backup ? "; yours is saved as " + step.backup->str()
                     : step.action == Action::keep && step.found == plan::Found::edited ? "; you edited it"
                                                                                        : "");
}

/// The steps that concern the user's own work.
bool is_notable(const Step& step) {
  return step.backup || (step.found == plan::Found::edited && step.action != Action::unchanged) ||
         step.action == Action::restore;
}

std::string summary(const install::ProjectPlan& project, bool dry_run) {
  Strings parts;
  for (const auto& [action, word] : {std::pair{Action::create, "added"},
                                     {Action::update, "updated"},
                                     {Action::merge, "merged"},
                                     {Action::remove, "removed"},
                                     {Action::restore, "restored"},
                                     {Action::keep, "kept"},
                                     {Action::disown, "left to you"}}) {
    if (const auto count = std::ranges::count(project.plan.steps, action, &Step::action); count > 0) {
      const std::string number =
          parts.empty() ? counted(static_cast<std::size_t>(count), "file") : std::to_string(count);
      parts.push_back(fmt::format("{} {}{}", number, dry_run && parts.empty() ? "would be " : "", word));
    }
  }
  const char* quiet = project.changes_anything() ? "only the manifest changes" : "nothing to change";
  const std::string name = project.project == "." ? "This project" : project.project.string();
  return fmt::format("{}: {}", name, parts.empty() ? quiet : join(parts, ", "));
}

void describe_plan(const install::ProjectPlan& project, bool dry_run, Strings& lines) {
  lines.push_back(summary(project, dry_run));
  if (project.changes_anything() &&
      std::ranges::any_of(project.plan.manifest.packs, [](const auto& pack) { return pack.second.is_private; })) {
    lines.emplace_back(
        "  A pack here is made from files that git ignores, so `.gitignore` files keep the result out of git.");
  }
  std::size_t named = 0;
  for (const Step& step : project.plan.steps) {
    if (dry_run ? step.action != Action::unchanged : is_notable(step) && ++named <= kMostNamed) {
      lines.push_back(step_line(step));
    }
  }
  if (named > kMostNamed) {
    lines.push_back(fmt::format("  and {} more; backups are in {}", named - kMostNamed, plan::kBackupsFolder));
  }
}

}  // namespace

Option clean_option() {
  return {.name = "--clean", .help = "Regenerate all that the pack owns, after saving what you edited"};
}

Option merge_option() {
  return {.name = "--merge", .help = "Add our entries to your config and hooks, and merge your edits with an update"};
}

Option force_option() {
  return {.name = "--force", .help = "Replace what is in the way; it is saved under .codex/backups"};
}

plan::Policy policy_of(const Arguments& arguments) {
  return {arguments.has("--merge"), arguments.has("--force"), arguments.has("--clean")};
}

std::vector<os::Path> folders_of(const Arguments& arguments, const std::string& option) {
  const Strings names = arguments.values(option);
  if (has_item(names, "")) {
    throw usage_error(fmt::format("`{}` is empty", option), "name a folder; `.` is this one");
  }
  return {names.begin(), names.end()};
}

bool describe_plans(const install::ProjectPlans& plans, bool dry_run, Outcome& outcome) {
  const bool failed = outcome.diagnostics.has_errors();
  outcome.result["projects"] = Json::array();
  for (std::size_t i = 0; i < plans.all.size(); ++i) {
    if (outcome.is_json) {
      outcome.result["projects"].push_back(to_json(plans.all[i]));
      outcome.result["projects"].back()["applied"] = i < plans.committed;
    }
    if (i < plans.committed || (dry_run && (!failed || !plans.all[i].plan.steps.empty()))) {
      describe_plan(plans.all[i], dry_run, outcome.lines);
    }
  }
  if (failed) {
    outcome.lines.push_back(plans.committed == 0 ? nothing_written(outcome.diagnostics)
                                                 : "The other projects are as they were.");
  }
  return !failed;
}

void describe_commands(const Strings& commands, bool dry_run, Outcome& outcome) {
  outcome.result["commands"] = commands;
  for (const std::string& command : commands) {
    outcome.lines.push_back((dry_run ? "Would run: " : "Ran: ") + command);
  }
}

bool had_every_pack(const install::ProjectPlans& plans) {
  return std::ranges::all_of(plans.all, [](const install::ProjectPlan& project) {
    return std::ranges::all_of(project.plan.manifest.packs, [&](const auto& planned) {
      const auto before = project.before.packs.find(planned.first);
      return before != project.before.packs.end() && before->second.layout == planned.second.layout;
    });
  });
}

bool changes_anything(const install::ProjectPlans& plans) {
  return std::ranges::any_of(plans.all, &install::ProjectPlan::changes_anything);
}

}  // namespace ccgs::cli
