#include <fmt/core.h>

#include "cli/commands.h"
#include "commands/marketplace.h"

namespace ccgs::cli {
namespace {

void run_register(const Arguments& arguments, Outcome& outcome) {
  const bool dry_run = arguments.has("--dry-run");
  const marketplace::Survey found =
      commands::register_root(arguments.value("ROOT").value_or("."), dry_run, outcome.diagnostics);
  if (dry_run) {
    outcome.lines = {"Would run: codex plugin marketplace add " + shell_quote(found.root.string()), kDryRunLine};
  } else {
    outcome.lines = {fmt::format("Codex knows {} as `{}`. Install from it with `codex plugin add PLUGIN@{}`.",
                                 found.root.string(), found.name, found.name)};
  }
  outcome.result = {
      {"marketplace", found.name}, {"root", found.root.string()}, {"applied", !dry_run && !found.is_registered}};
}

}  // namespace

Command marketplace_register_command() {
  return {.name = "marketplace register",
          .summary = "Make Codex know a marketplace",
          .options = {{.name = "ROOT", .help = "The folder that holds .agents (default: .)"}, kDryRunOption},
          .examples = {"ccgs-pack marketplace register", "ccgs-pack marketplace register dist"},
          .run = run_register,
          .activity = "Registering with Codex"};
}

}  // namespace ccgs::cli
