#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/test.h"

namespace ccgs::cli {
namespace {

Json run_json(const commands::TestRun& run) {
  Json failure;
  if (run.failure) {
    const int line = run.failure->place.line;
    failure = {
        {"line", line == 0 ? Json() : Json(line)}, {"message", run.failure->message}, {"notes", run.failure->notes}};
  }
  return {{"pack", run.pack},
          {"name", run.name},
          {"description", run.description},
          {"file", run.file},
          {"layout", name_of(run.layout)},
          {"passed", !run.failure},
          {"failure", failure}};
}

void run_test(const Arguments& arguments, Outcome& outcome) {
  outcome.prints_notes = false;
  const std::vector<commands::TestRun> runs =
      commands::test_packs(arguments.value("SOURCE").value_or("."), source_options(arguments),
                           arguments.values("--filter"), outcome.diagnostics);
  std::size_t passed = 0;
  for (const commands::TestRun& run : runs) {
    passed += run.failure ? 0 : 1;
    outcome.lines.push_back(fmt::format("{}  {:6}  {}: {}{}", run.failure ? "FAIL" : "pass", name_of(run.layout),
                                        run.pack, run.name, run.failure ? ": " + run.failure->message : ""));
  }
  outcome.result = {{"passed", passed}, {"total", runs.size()}, {"runs", list_of(runs, run_json)}};
  outcome.lines.push_back(runs.empty() ? counted(outcome.diagnostics.count(Severity::error), "error") + "; nothing ran."
                                       : fmt::format("{} of {} passed ({}%).", passed, counted(runs.size(), "run"),
                                                     100 * passed / runs.size()));
}

}  // namespace

Command test_command() {
  return {.name = "test",
          .summary = "Run a pack's behaviour scenarios in both layouts",
          .options = with_source_options({kSource,
                                          {.name = "--filter",
                                           .value_name = "TEXT",
                                           .help = "Run only the scenarios with this text in their name",
                                           .repeats = true}}),
          .examples = {"ccgs-pack test", "ccgs-pack test studio-source --filter guard"},
          .run = run_test,
          .activity = "Preparing both layouts"};
}

}  // namespace ccgs::cli
