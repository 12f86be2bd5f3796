#include "commands/equiv.h"

#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source_options.h"

namespace ccgs::cli {
namespace {

commands::EquivRequest request_of(const Arguments& arguments) {
  commands::EquivRequest request{.source = arguments.value("SOURCE").value_or("."),
                                 .options = source_options(arguments),
                                 .live = arguments.has("--live")};
  if (arguments.has("--plugin-dir") != arguments.has("--loose-dir")) {
    throw usage_error("--plugin-dir and --loose-dir go together", "give both folders, or a SOURCE in their place");
  }
  if (arguments.has("--plugin-dir")) {
    for (const char* name : {"SOURCE", "--pack", "--config", "--set"}) {
      if (arguments.has(name)) {
        throw usage_error(fmt::format("{} has no effect on output that is already built", name),
                          "leave it out, or leave out --plugin-dir and --loose-dir");
      }
    }
    request.built = {arguments.values("--plugin-dir").back(), arguments.values("--loose-dir").back()};
  }
  return request;
}

void describe(const commands::ComparedPack& pack, Outcome& outcome) {
  const auto line = [&](const std::string& area, const auto& loose, const auto& plugin, const std::string& verdict) {
    outcome.lines.push_back(fmt::format("{:<26} {:>6} {:>6}  {}", area, loose, plugin, verdict));
  };
  line(pack.name, "loose", "plugin", "result");
  Json rows = Json::array();
  for (const equiv::AreaComparison& row : pack.rows) {
    line(fmt::format("  {}{}", row.live ? "in Codex: " : "", row.area), row.loose, row.plugin,
         row.differences.empty() ? "same" : counted(row.differences.size(), "difference"));
    const Json differences = list_of(row.differences, [](const equiv::Difference& difference) {
      return Json{{"item", difference.item}, {"problem", difference.problem}, {"details", difference.details}};
    });
    rows.push_back({{"area", row.area},
                    {"live", row.live},
                    {"loose", row.loose},
                    {"plugin", row.plugin},
                    {"differences", differences}});
  }
  outcome.result["packs"].push_back({{"name", pack.name}, {"rows", rows}, {"failed_hook_runs", pack.failed_runs}});
}

void run_equiv(const Arguments& arguments, Outcome& outcome) {
  const commands::EquivRequest request = request_of(arguments);
  outcome.result["packs"] = Json::array();
  for (const commands::ComparedPack& pack : commands::compare_layouts(request, outcome.diagnostics)) {
    describe(pack, outcome);
  }
  if (outcome.diagnostics.has_errors()) {
    outcome.lines.push_back(
        fmt::format("The check failed with {}.", counted(outcome.diagnostics.count(Severity::error), "error")));
  } else {
    outcome.lines.emplace_back(request.live
                                   ? "The plugin and the loose files agree, also in Codex."
                                   : "The plugin and the loose files agree. Add `--live` to try both in Codex.");
  }
}

}  // namespace

Command equiv_command() {
  return {
      .name = "equiv",
      .summary = "Check that a pack's plugin and its loose files agree",
      .options = with_source_options(
          {kSource,
           {.name = "--live", .help = "Try it in Codex: both layouts. This runs the pack's hooks, with your rights"},
           {.name = "--plugin-dir", .value_name = "DIR", .help = "A built plugin, in place of SOURCE"},
           {.name = "--loose-dir", .value_name = "DIR", .help = "The export to compare it with"}}),
      .examples = {"ccgs-pack equiv studio-source", "ccgs-pack equiv builtin:studio-kit --live",
                   "ccgs-pack equiv --plugin-dir dist/plugins/ccgs --loose-dir exported"},
      .run = run_equiv,
      .activity = "Comparing the two layouts"};
}

}  // namespace ccgs::cli
