#include <fmt/core.h>

#include "cli/commands.h"
#include "commands/marketplace.h"

namespace ccgs::cli {
namespace {

void run_unregister(const Arguments& arguments, Outcome& outcome) {
  const bool dry_run = arguments.has("--dry-run");
  const auto [known, installed] =
      commands::unregister(arguments.value("NAME").value_or("."), dry_run, outcome.diagnostics);
  if (dry_run) {
    outcome.lines = {"Would run: codex plugin marketplace remove " + shell_quote(known.name), kDryRunLine};
  } else {
    outcome.lines = {fmt::format("Codex has forgotten the marketplace `{}`.", known.name)};
  }
  outcome.result = {{"marketplace", known.name},
                    {"root", known.root.string()},
                    {"still_installed", installed},
                    {"applied", !dry_run}};
}

}  // namespace

Command marketplace_unregister_command() {
  return {.name = "marketplace unregister",
          .summary = "Make Codex forget a marketplace; its plugins stay installed",
          .options = {{.name = "NAME", .help = "The marketplace's name, or its folder (default: .)"}, kDryRunOption},
          .examples = {"ccgs-pack marketplace unregister my-studio"},
          .run = run_unregister,
          .activity = "Unregistering from Codex"};
}

}  // namespace ccgs::cli
