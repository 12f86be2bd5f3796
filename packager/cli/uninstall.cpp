#include "install/uninstall.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "commands/uninstall_plugin.h"
#include "os/environment.h"

namespace ccgs::cli {
namespace {

constexpr const char* kUninstalledLine = "Uninstalled. Your edits and the project's own documents stay.";

void run_with_plugin(const Arguments& arguments, Outcome& outcome) {
  const bool dry_run = arguments.has("--dry-run");
  const commands::PluginRemoval result = commands::uninstall_plugin(
      {arguments.value("PACK"), folders_of(arguments, "--from"), dry_run}, outcome.diagnostics);
  outcome.result["plugin"] = result.id.empty() ? Json() : Json(result.id);
  outcome.result["changed"] = result.changed;
  outcome.result["remaining"] = result.remaining;
  if (!describe_plans(result.projects, dry_run, outcome)) {
    return;
  }
  describe_commands(result.commands, dry_run, outcome);
  if (!result.remaining.empty()) {
    outcome.lines.emplace_back("Other projects still have its files, which these commands take back:");
    const std::string pack = result.id.substr(0, result.id.find('@'));
    for (const std::string& path : result.remaining) {
      outcome.lines.push_back(fmt::format("  ccgs-pack uninstall {} --from {}", pack, os::typed_word(path)));
    }
  }
  if (!result.kept.empty()) {
    outcome.lines.push_back(fmt::format("Other projects keep their own copy: {}.", code_list(result.kept)));
  }
  if (!result.changed) {
    outcome.lines.emplace_back("No such plugin is installed, so nothing was changed.");
  } else {
    outcome.lines.emplace_back(dry_run ? kDryRunLine : kUninstalledLine);
  }
}

void run_uninstall(const Arguments& arguments, Outcome& outcome) {
  if (arguments.has("--plugin")) {
    run_with_plugin(arguments, outcome);
    return;
  }
  const install::UninstallRequest request{
      .pack = arguments.value("PACK"),
      .projects = arguments.has("--from") ? folders_of(arguments, "--from") : std::vector<os::Path>{"."},
      .dry_run = arguments.has("--dry-run")};
  const install::ProjectPlans plans = install::uninstall(request, outcome.diagnostics);
  if (!describe_plans(plans, request.dry_run, outcome)) {
    return;
  }
  if (const Strings commands = commands::release_plugins(plans, request.dry_run, outcome.diagnostics);
      !commands.empty()) {
    describe_commands(commands, request.dry_run, outcome);
  }
  if (!plans.changes_anything() && std::ranges::any_of(plans.all, &install::ProjectPlan::was_interrupted)) {
    outcome.lines.emplace_back("Finished an interrupted run, and found nothing more to remove.");
  } else if (!plans.changes_anything()) {
    outcome.lines.emplace_back("No pack is installed, so nothing was changed.");
  } else {
    outcome.lines.emplace_back(request.dry_run ? kDryRunLine : kUninstalledLine);
  }
}

}  // namespace

Command uninstall_command() {
  return {.name = "uninstall",
          .summary = "Take back what was written for a pack",
          .options = {{.name = "PACK", .help = "The pack (default: the project's only one)"},
                      {.name = "--from", .value_name = "PROJECT", .help = "The projects (default: .)", .many = true},
                      {.name = "--plugin", .help = "Also remove the plugin from Codex"},
                      kDryRunOption},
          .examples = {"ccgs-pack uninstall", "ccgs-pack uninstall ccgs --from my-game --dry-run",
                       "ccgs-pack uninstall ccgs --plugin"},
          .run = run_uninstall,
          .activity = "Uninstalling"};
}

}  // namespace ccgs::cli
