#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/marketplace_options.h"
#include "commands/marketplace.h"

namespace ccgs::cli {
namespace {

void run_remove(const Arguments& arguments, Outcome& outcome) {
  const std::string name = arguments.value("PLUGIN").value_or("");
  const bool dry_run = arguments.has("--dry-run");
  const marketplace::Edit edit =
      commands::unlist_plugin(name, {.root = marketplace_root(arguments), .dry_run = dry_run}, outcome.diagnostics);
  const std::string id = name + "@" + edit.marketplace;
  outcome.result = {{"file", edit.file.string()},
                    {"marketplace", edit.marketplace},
                    {"plugin", name},
                    {"action", edit.action},
                    {"applied", !dry_run}};
  outcome.lines = {fmt::format("{} {} from {}.", dry_run ? "Would remove" : "Removed", id, edit.file.string())};
  if (dry_run) {
    outcome.lines.emplace_back(kDryRunLine);
  }
}

}  // namespace

Command marketplace_remove_command() {
  return {.name = "marketplace remove",
          .summary = "Take a plugin's entry out of a marketplace.json",
          .options = {{.name = "PLUGIN", .help = "The entry's name", .required = true},
                      kRootOption,
                      kPersonalOption,
                      kDryRunOption},
          .examples = {"ccgs-pack marketplace remove my-studio --personal"},
          .run = run_remove};
}

}  // namespace ccgs::cli
