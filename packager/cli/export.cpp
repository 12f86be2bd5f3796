#include "commands/export.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "cli/change_output.h"
#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/mistaken_source.h"
#include "commands/sessions.h"
#include "commands/uninstall_plugin.h"
#include "install/project_change.h"

namespace ccgs::cli {
namespace {

std::string last_line(const commands::ExportRequest& request, const commands::ExportResult& result) {
  Strings names;
  std::string start;
  for (const bundle::Bundle& one : result.packs) {
    const bundle::Descriptor& pack = one.descriptor;
    names.push_back(fmt::format("{} {}", pack.pack, pack.version));
    start = start.empty() && !pack.start.empty() ? skill_call(pack.layout, pack.pack, pack.start) : start;
  }
  if (request.check || !result.projects.changes_anything()) {
    return fmt::format("Up to date with {}.", join(names, ", "));
  }
  if (request.dry_run) {
    return kDryRunLine;
  }
  if (!result.updates.empty() && had_every_pack(result.projects)) {
    const bool approved =
        std::ranges::all_of(result.updates, [](const auto& it) { return it.approval.to_approve.empty(); });
    return fmt::format("{} {}. Now start a new Codex session{}.", update_verb(result.updates), join(names, ", "),
                       approved ? "" : "; then approve the hooks in `/hooks`");
  }
  return fmt::format("Exported {}. Start Codex in the project{} and approve any hooks in `/hooks`{}.",
                     join(names, ", "), install::codex_trusts(result.projects) ? "" : ", trust it,",
                     start.empty() ? "" : fmt::format("; then type `{}`", start));
}

void run_export(const Arguments& arguments, Outcome& outcome) {
  const commands::ExportRequest request{
      .source = arguments.value("SOURCE").value_or("."),
      .options = source_options(arguments).installing_into(folders_of(arguments, "--into")),
      .projects = folders_of(arguments, "--into"),
      .policy = policy_of(arguments),
      .trust = trust_options(arguments),
      .dry_run = arguments.has("--dry-run"),
      .check = arguments.has("--check"),
      .if_installed = arguments.has("--if-installed")};
  outcome.prints_notes = false;
  commands::ExportResult result;
  // `--if-installed` adds no pack, so it cannot add the wrong one.
  if (request.if_installed || outcome.diagnostics.attempt([&] {
        commands::refuse_mistaken_source(arguments.value("SOURCE"), request.options, bundle::Layout::loose,
                                         request.projects);
      })) {
    result = commands::export_packs(request, outcome.diagnostics);
  }
  outcome.result["packs"] = list_of(result.packs, [](const bundle::Bundle& pack) {
    return Json{{"name", pack.descriptor.pack}, {"version", pack.descriptor.version}, {"origin", pack.origin}};
  });
  describe_updates(result.updates, outcome);
  if (describe_plans(result.projects, request.dry_run, outcome) && !result.projects.all.empty()) {
    for (const bundle::Bundle& pack : result.packs) {
      describe_release(pack.origin, "From ", outcome.lines);
    }
    if (const Strings commands =
            commands::release_plugins(result.projects, request.dry_run || request.check, outcome.diagnostics);
        !commands.empty()) {
      describe_commands(commands, request.dry_run, outcome);
    }
    if (result.projects.committed > 0) {
      std::ranges::move(commands::restart_notices(result.projects), std::back_inserter(outcome.lines));
    }
    outcome.lines.push_back(last_line(request, result));
  }
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Put a pack into projects as loose files, or update it there",
          .options = with_source_options(with_trust_options(
              {kSourceOrRelease,
               {.name = "--into", .value_name = "PROJECT", .help = "The projects", .many = true, .required = true},
               kDryRunOption,
               kMergeOption,
               kForceOption,
               kCleanOption,
               kCheckOption,
               {.name = "--if-installed", .help = "Refresh an existing install, and do nothing elsewhere"}})),
          .examples = {"ccgs-pack export studio-source --into my-game",
                       "ccgs-pack export ccgs-1.0.0.tar.gz --pubkey release.key.pub --into my-game",
                       "ccgs-pack export . --into . --merge", "ccgs-pack export studio --into game-a game-b --check"},
          .run = run_export,
          .activity = "Exporting"};
}

}  // namespace ccgs::cli
