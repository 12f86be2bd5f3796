#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/delivery_output.h"
#include "cli/source_options.h"
#include "commands/sync.h"
#include "util/unicode.h"

namespace ccgs::cli {
namespace {

/// Says where a pack comes from and what it may run. People get that at once, before anything is installed.
void announce(const bundle::Bundle& pack, Outcome& outcome) {
  std::vector<diff::ItemChange> powers = diff::changes_between(
      {.descriptor = {.pack = pack.name(), .layout = pack.layout(), .scope = pack.descriptor.scope}}, pack);
  const auto is_file = [](const diff::ItemChange& change) {
    return change.kind == diff::ItemKind::script || change.kind == diff::ItemKind::loaded_file;
  };
  const auto files = static_cast<std::size_t>(std::ranges::count_if(powers, is_file));
  bundle::Origin origin = pack.origin;
  outcome.result["installing"].push_back({{"name", pack.name()},
                                          {"version", pack.descriptor.version},
                                          {"origin", origin},
                                          {"gained", changes_json(powers, diff::Effect::gained)}});
  const std::string& folder = pack.lock.source;
  Strings lines = {fmt::format("{} {} comes from {}{}.", pack.name(), pack.descriptor.version,
                               pack.lock.is_own() ? "this project's own Claude Code files"
                               : origin.empty()   ? folder
                                                  : install::origin_phrase(pack.origin),
                               origin.contains("commit") ? " at " + origin["commit"].substr(0, 12) : "")};
  if (!pack.lock.assignments.empty() || pack.lock.config || !pack.lock.settings.empty() ||
      !pack.lock.copy.hashes.empty()) {
    lines.emplace_back("The project changes it with settings or edits of its own.");
  }
  std::erase_if(powers, is_file);
  for (diff::ItemChange& change : powers) {
    change.details.resize(change.kind == diff::ItemKind::hook ? 0 : change.details.size());
  }
  describe_changes(powers, diff::Effect::gained, lines);
  if (files > 0) {
    lines.push_back(
        fmt::format("  and {} that these or its skills may run; `--json` lists them", counted(files, "file")));
  }
  for (const std::string& line : outcome.is_json ? Strings() : lines) {
    fmt::print("{}\n", printable(line));
  }
  static_cast<void>(std::fflush(stdout));
}

void describe_new_ids(const commands::Synced& synced, Strings& lines) {
  for (const commands::SyncedPack& one : synced.packs) {
    const commands::LockedPack& pack = one.pack;
    const auto project = std::ranges::find(synced.delivered.projects.all, pack.project, &install::ProjectPlan::project);
    if (project == synced.delivered.projects.all.end() || !project->plan.manifest.packs.contains(pack.name)) {
      continue;
    }
    bundle::Origin origin = project->plan.manifest.packs.at(pack.name).origin;
    if (const std::string& now = origin[install::kMarketplaceKey]; now != pack.origin(install::kMarketplaceKey)) {
      lines.push_back(
          fmt::format("Another project here uses another build of {0}, so this one now names its plugin "
                      "{0}@{1}. Commit that change; the name works on every machine.",
                      pack.name, now));
    }
  }
}

void run_sync(const Arguments& arguments, Outcome& outcome) {
  commands::SyncRequest request{delivery_request(arguments), folders_of(arguments, "PROJECT"),
                                arguments.value("--source"), arguments.has("--check")};
  request.trust.allow_downgrade = true;  // a checkout of an older commit asks for it
  request.policy.merge = true;           // the project has chosen this pack, and its edits
  outcome.prints_notes = false;
  outcome.result = {{"packs", Json::array()}, {"installing", Json::array()}};
  const commands::Synced synced = commands::sync_projects(
      request, [&](const bundle::Bundle& pack) { announce(pack, outcome); }, outcome.diagnostics);
  Strings names;
  for (const auto& [pack, faults] : synced.packs) {
    outcome.result["packs"].push_back({{"project", pack.project.string()},
                                       {"name", pack.name},
                                       {"version", pack.record.version},
                                       {"layout", pack.record.layout},
                                       {"origin", pack.record.origin},
                                       {"faults", faults}});
    const std::string name = pack.name + " " + pack.record.version;
    names.insert(names.end(), has_item(names, name) ? 0 : 1, name);
    if (!faults.empty() && !request.check) {
      outcome.lines.push_back(fmt::format("{}{}: {}", pack.name,
                                          request.projects.size() > 1 ? " in " + pack.project.string() : "",
                                          join(faults, "; ")));
    }
  }
  const commands::Delivered& delivered = synced.delivered;
  outcome.result["changed"] = delivered.changed;
  describe_updates(delivered.updates, outcome);
  if (describe_plans(delivered.projects, arguments.has("--dry-run"), outcome)) {
    describe_new_ids(synced, outcome.lines);
    describe_commands(delivered.commands, request.dry_run, outcome);
    describe_restarts(delivered, request.dry_run, outcome.lines);
    outcome.lines.push_back(!delivered.changed ? fmt::format("In sync with {}.", join(names, ", "))
                            : request.dry_run
                                ? kDryRunLine
                                : fmt::format("Synced {}. {}", join(names, ", "), restart_step(delivered)));
  }
}

}  // namespace

Command sync_command() {
  return {
      .name = "sync",
      .summary = "Give this machine and a project exactly the packs that its manifest names",
      .options = items_where(
          with_trust_options(
              {{.name = "PROJECT", .help = "The projects (default: the one around this folder)", .many = true},
               {.name = "--check",
                .help = "Write nothing, and exit 1 if the output is stale; a missing pack and an edited program count"},
               kDryRunOption,
               kSourcePathOption,
               kForceOption,
               kCleanOption}),
          [](const Option& option) { return option.name != "--allow-downgrade"; }),
      .examples = {"ccgs-pack sync", "ccgs-pack sync --check", "ccgs-pack sync my-game --source downloads"},
      .run = run_sync,
      .activity = "Syncing"};
}

}  // namespace ccgs::cli
