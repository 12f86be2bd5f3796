#include "cli/delivery_output.h"
#include "commands/drift.h"
#include "install/command_hints.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/mistaken_source.h"
#include "commands/uninstall_plugin.h"
#include "install/project_change.h"

namespace ccgs::cli {
namespace {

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

std::string last_line(const commands::Delivered& result, const std::vector<install::Delivery>& deliveries,
                      const Arguments& arguments) {
  const std::string names = delivered_names(deliveries);
  if (arguments.has("--check") || !result.changed) {
    return fmt::format("Up to date with {}.", names);
  }
  if (arguments.has("--dry-run")) {
    return kDryRunLine;
  }
  if (!result.updates.empty() && had_every_pack(result.projects)) {
    return fmt::format("{} {}. {}", update_verb(result.updates), names, restart_step(result));
  }
  const auto& packs = deliveries.front().packs;
  const auto first =
      std::ranges::find_if(packs, [](const bundle::Bundle& pack) { return !pack.descriptor.start.empty(); });
  return fmt::format("Exported {}. Start Codex in the project{} and approve any hooks when it asks{}.", names,
                     install::codex_trusts(result.projects) ? "" : ", trust it,",
                     first == packs.end() ? ""
                                          : fmt::format("; then type `{}`", skill_call(first->layout(), first->name(),
                                                                                       first->descriptor.start)));
}

std::vector<install::Delivery> open_for_export(const Arguments& arguments, const commands::DeliveryRequest& request,
                                               Diagnostics& diagnostics) {
  std::vector<os::Path> projects = folders_of(arguments, "--into");
  std::erase_if(projects, [&](const os::Path& project) {
    return request.if_installed && os::target_status(project / bundle::kManifestFolder).kind == os::Kind::missing &&
           !transaction::is_unfinished(project);
  });
  const install::Order order{.source = arguments.value("SOURCE").value_or("."),
                             .options = source_options(arguments).installing_into(projects, bundle::Layout::loose),
                             .forgets_settings = arguments.has("--forget-settings"),
                             .adds_nothing = request.if_installed};
  // `--if-installed` adds no pack, so it cannot add the wrong one.
  const bool may_go = request.if_installed ? !projects.empty() : diagnostics.attempt([&] {
    commands::refuse_mistaken_source(arguments.value("SOURCE"), order.options, bundle::Layout::loose, projects);
  });
  return may_go ? install::open_deliveries(order, request.trust, diagnostics) : std::vector<install::Delivery>();
}

void run_export(const Arguments& arguments, Outcome& outcome) {
  const commands::DeliveryRequest request = delivery_request(arguments);
  outcome.prints_notes = false;
  Diagnostics of_source;
  Diagnostics of_projects;
  const std::vector<install::Delivery> deliveries = open_for_export(arguments, request, of_source);
  const commands::Delivered result = commands::deliver(deliveries, request, of_projects);
  // A source that no project takes is no concern.
  outcome.diagnostics.append(of_source.has_errors() || !result.projects.all.empty() ? of_source : Diagnostics());
  outcome.diagnostics.append(of_projects);
  const std::vector<bundle::Bundle> none;
  const std::vector<bundle::Bundle>& packs = deliveries.empty() ? none : deliveries.front().packs;
  for (const install::ProjectPlan& plan :
       std::span(result.projects.all).first(arguments.has("--check") ? result.projects.all.size() : 0)) {
    outcome.diagnostics.attempt([&] { commands::report_drift(plan, stale_hint(plan, packs), outcome.diagnostics); });
    commands::report_edited_programs(plan, outcome.diagnostics);
  }
  outcome.result["packs"] = list_of(packs, [](const bundle::Bundle& pack) {
    return Json{{"name", pack.descriptor.pack}, {"version", pack.descriptor.version}, {"origin", pack.origin}};
  });
  describe_updates(result.updates, outcome);
  if (describe_plans(result.projects, arguments.has("--dry-run"), outcome) && !result.projects.all.empty()) {
    describe_remarks(deliveries, outcome.lines);
    for (const bundle::Bundle& pack : packs) {
      describe_release(pack.origin, "From ", outcome.lines);
    }
    if (const Strings commands = commands::release_plugins(result.projects, request.dry_run, outcome.diagnostics);
        !commands.empty()) {
      describe_commands(commands, request.dry_run, outcome);
    }
    describe_restarts(result, request.dry_run, outcome.lines);
    outcome.lines.push_back(last_line(result, deliveries, arguments));
  }
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Put a pack into projects as loose files, or update it there",
          .options = with_choice_options(with_source_options(with_trust_options(
              {kSourceOrRelease,
               {.name = "--into", .value_name = "PROJECT", .help = "The projects", .many = true, .required = true},
               kDryRunOption,
               kMergeOption,
               kForceOption,
               kCleanOption,
               kCheckOption,
               {.name = "--if-installed", .help = "Refresh an existing install, and do nothing elsewhere"}}))),
          .examples = {"ccgs-pack export studio-source --into my-game",
                       "ccgs-pack export ccgs-1.0.0.tar.gz --pubkey release.key.pub --into my-game",
                       "ccgs-pack export . --into . --merge", "ccgs-pack export studio --into game-a game-b --check"},
          .run = run_export,
          .activity = "Exporting"};
}

}  // namespace ccgs::cli
