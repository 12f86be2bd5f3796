#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/delivery_output.h"
#include "cli/source_options.h"
#include "commands/update.h"

namespace ccgs::cli {
namespace {

void describe_target(const commands::UpdatedPack& pack, Outcome& outcome) {
  const commands::LockedPack& before = pack.before;
  const std::string commit = pack.origin.contains("commit") ? pack.origin.at("commit") : "";
  const bool is_outdated = pack.version != before.record.version || commit != before.origin("commit");
  outcome.result["packs"].push_back({{"project", before.project.string()},
                                     {"name", before.name},
                                     {"old_version", before.record.version},
                                     {"version", pack.version},
                                     {"origin", pack.origin},
                                     {"outdated", is_outdated},
                                     {"pinned", pack.is_pinned}});
  const std::string start = fmt::format("{}: {} {}", before.project == "." ? "This project" : before.project.string(),
                                        before.name, before.record.version);
  if (pack.is_pinned) {
    outcome.lines.push_back(fmt::format("{} stays at `{}`, which is no version and no branch; `--to` moves it", start,
                                        before.origin("ref")));
  } else if (is_outdated) {
    outcome.lines.push_back(fmt::format("{} -> {}{}", start, pack.version,
                                        pack.version == before.record.version ? " at " + commit.substr(0, 12) : ""));
  }
}

void run_update(const Arguments& arguments, Outcome& outcome) {
  const commands::UpdateRequest request{
      delivery_request(arguments),
      arguments.value("PACK"),
      folders_of(arguments, "--in"),
      arguments.value("--to"),
      arguments.value("--source"),
      {.options = source_options(arguments), .forgets_settings = arguments.has("--forget-settings")}};
  outcome.prints_notes = false;
  outcome.result["packs"] = Json::array();
  const commands::Updated updated = commands::update_projects(request, outcome.diagnostics);
  for (const commands::UpdatedPack& pack : updated.packs) {
    if (!pack.version.empty()) {
      describe_target(pack, outcome);
    }
  }
  const commands::Delivered& delivered = updated.delivered;
  outcome.result["changed"] = delivered.changed;
  describe_updates(delivered.updates, outcome);
  if (describe_plans(delivered.projects, request.dry_run, outcome, /*lists_steps=*/false)) {
    describe_remarks(updated.deliveries, outcome.lines);
    describe_commands(delivered.commands, request.dry_run, outcome);
    describe_restarts(delivered, request.dry_run, outcome.lines);
    const std::string names = delivered_names(updated.deliveries);
    outcome.lines.push_back(
        !delivered.changed ? fmt::format("Up to date with {}.", names)
        : request.dry_run  ? kDryRunLine
                           : fmt::format("{} {}. {}", update_verb(delivered.updates), names, restart_step(delivered)));
  }
}

}  // namespace

Command update_command() {
  return {
      .name = "update",
      .summary = "Move each pack of a project to the newest version from its origin",
      .options = with_choice_options(with_settings_options(with_trust_options(
          {{.name = "PACK", .help = "Only this pack"},
           {.name = "--in",
            .value_name = "PROJECT",
            .help = "The projects (default: the one around this folder)",
            .many = true},
           {.name = "--to", .value_name = "REF", .help = "This version, tag, branch or commit, in place of the newest"},
           kSourcePathOption,
           {.name = "--dry-run",
            .help = "Show what would happen, and write nothing: what is outdated, and the power gained"},
           kMergeOption,
           kForceOption,
           kCleanOption}))),
      .examples = {"ccgs-pack update --merge", "ccgs-pack update --in game-a game-b --dry-run",
                   "ccgs-pack update ccgs --to v1.0.0 --allow-downgrade"},
      .run = run_update,
      .activity = "Updating"};
}

}  // namespace ccgs::cli
