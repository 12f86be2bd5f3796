#include "cli/change_output.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "shipped/shipped.h"

namespace ccgs::cli {
namespace {

using diff::Effect;
using diff::ItemChange;

void describe_change(const ItemChange& change, Strings& lines) {
  lines.push_back(fmt::format("  {:<7} {:<13} {}{}", name_of(change.verb), replace_all(name_of(change.kind), "-", " "),
                              change.name, change.size.empty() ? "" : " (" + change.size + ")"));
  for (const std::string& detail : change.details) {
    lines.push_back(fmt::format("{:26}{}", "", detail));
  }
  for (const std::string& line : change.patch) {
    lines.push_back("    | " + replace_all(line, "\t", "    "));
  }
}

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
  return {{"path", project.project.string()},
          {"changed", project.changes_anything()},
          {"steps", std::move(steps)},
          {"conflicts", list_of(project.plan.conflicts, &RelPath::str)}};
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

void describe_plan(const install::ProjectPlan& project, bool dry_run, bool lists_steps, Strings& lines) {
  lines.push_back(summary(project, dry_run));
  if (project.changes_anything() &&
      std::ranges::any_of(project.plan.manifest.packs, [](const auto& pack) { return pack.second.is_private; })) {
    lines.emplace_back(
        "  A pack here is made from files that git ignores, so `.gitignore` files keep the result out of git.");
  }
  const auto adds_runner = [](const Step& step) {
    return step.action == Action::create && step.path.name().starts_with(bundle::kRunnerPrefix);
  };
  if (const std::string gap = shipped::missing_platforms();
      !gap.empty() && std::ranges::any_of(project.plan.steps, adds_runner)) {
    lines.push_back("  " + gap);
  }
  std::size_t named = 0;
  for (const Step& step : project.plan.steps) {
    if (dry_run && lists_steps ? step.action != Action::unchanged : is_notable(step) && ++named <= kMostNamed) {
      lines.push_back(step_line(step));
    }
  }
  if (named > kMostNamed) {
    lines.push_back(fmt::format("  and {} more; backups are in {}", named - kMostNamed, plan::kBackupsFolder));
  }
}

}  // namespace

Json changes_json(const std::vector<ItemChange>& changes, Effect effect) {
  Json listed = Json::array();
  for (const ItemChange& change : changes) {
    if (change.effect == effect) {
      listed.push_back({{"kind", name_of(change.kind)},
                        {"change", name_of(change.verb)},
                        {"name", change.name},
                        {"details", change.details},
                        {"patch", change.patch}});
    }
  }
  return listed;
}

void describe_changes(const std::vector<ItemChange>& changes, Effect effect, Strings& lines) {
  constexpr std::array kHeadings = {"Power gained", "Power given up", "Skills, agents and documents"};
  const auto count = std::ranges::count(changes, effect, &ItemChange::effect);
  const char* heading = kHeadings.at(static_cast<std::size_t>(effect));
  if (count > 0) {
    lines.push_back(fmt::format("{} ({}):", heading, count));
  } else if (effect == Effect::gained) {
    lines.push_back(fmt::format("{}: none.", heading));
  }
  for (const ItemChange& change : changes) {
    if (change.effect == effect) {
      describe_change(change, lines);
    }
  }
}

Json approval_json(const diff::Approval& approval) {
  return {{"hooks", approval.hooks}, {"to_approve", approval.to_approve.size()}, {"names", approval.to_approve}};
}

void describe_approval(const diff::Approval& approval, Strings& lines) {
  const bool is_loose = approval.layout == bundle::Layout::loose;
  const std::string start = is_loose ? "Hook approval as loose files: " : "Hook approval as a plugin: ";
  if (approval.hooks == 0) {
    lines.push_back(start + "there are no hooks.");
  } else if (approval.to_approve.empty()) {
    lines.push_back(start + (is_loose ? "kept. Codex runs a changed script without asking." : "kept."));
  } else {
    lines.push_back(start + fmt::format("needed for {} of {}, which Codex skips until you approve them:",
                                        approval.to_approve.size(), counted(approval.hooks, "hook")));
  }
  for (const std::string& name : approval.to_approve) {
    lines.push_back("  " + name);
  }
}

void describe_updates(const std::vector<install::Update>& updates, Outcome& outcome) {
  outcome.result["updates"] = Json::array();
  for (const install::Update& update : updates) {
    outcome.result["updates"].push_back({{"name", update.pack},
                                         {"kind", name_of(update.kind)},
                                         {"projects", update.projects},
                                         {"old_origin", update.old_origin},
                                         {"new_origin", update.new_origin},
                                         {"old_version", update.old_version},
                                         {"new_version", update.new_version},
                                         {"gained", changes_json(update.gained, Effect::gained)},
                                         {"approval", approval_json(update.approval)}});
    const bool is_here = update.projects.empty() || update.projects == Strings{"."};
    constexpr std::array kHeadings = {"Update", "Downgrade", "Replacement"};
    outcome.lines.push_back(fmt::format("{} of {} from {} to {}{}", kHeadings.at(static_cast<std::size_t>(update.kind)),
                                        update.pack, update.old_version, update.new_version,
                                        is_here ? "" : " in " + join(update.projects, ", ")));
    if (update.kind != install::UpdateKind::update && update.old_origin != update.new_origin) {
      outcome.lines.push_back(
          fmt::format("It came from {}, and now comes from {}.", update.old_origin, update.new_origin));
    }
    describe_changes(update.gained, Effect::gained, outcome.lines);
    describe_changes(update.closed, Effect::given_up, outcome.lines);
    if (update.approval.hooks > 0) {
      describe_approval(update.approval, outcome.lines);
    }
  }
}

const char* update_verb(const std::vector<install::Update>& updates) {
  const auto all_are = [&](install::UpdateKind kind) {
    return std::ranges::all_of(updates, [&](const install::Update& update) { return update.kind == kind; });
  };
  return all_are(install::UpdateKind::update)      ? "Updated to"
         : all_are(install::UpdateKind::downgrade) ? "Went back to"
                                                   : "Switched to";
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

bool describe_plans(const install::ProjectPlans& plans, bool dry_run, Outcome& outcome, bool lists_steps) {
  const bool failed = outcome.diagnostics.has_errors();
  outcome.result["projects"] = Json::array();
  for (std::size_t i = 0; i < plans.all.size(); ++i) {
    if (outcome.is_json) {
      outcome.result["projects"].push_back(to_json(plans.all[i]));
      outcome.result["projects"].back()["applied"] = i < plans.committed;
    }
    if (i < plans.committed || (dry_run && (!failed || !plans.all[i].plan.steps.empty()))) {
      describe_plan(plans.all[i], dry_run, lists_steps, outcome.lines);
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

}  // namespace ccgs::cli
