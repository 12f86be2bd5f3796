#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/source_options.h"
#include "commands/test.h"
#include "os/environment.h"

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

double seconds_in(std::chrono::milliseconds duration) { return std::chrono::duration<double>(duration).count(); }

Json live_run_json(const commands::TestRun& run) {
  Json described = run_json(run);
  described.update({{"attempt", run.attempt},
                    {"judged", run.live.is_judged()},
                    {"seconds", seconds_in(run.live.duration())},
                    {"tokens", scenario::tokens_json(run.live.tokens())},
                    {"turns", list_of(run.live.turns, scenario::turn_json)}});
  return described;
}

void announce_spending(std::size_t runs) {
  os::write_error(
      fmt::format("This will spend tokens: {} of Codex with your own login and model. Press Ctrl-C to stop.\n",
                  counted(runs, "run")));
}

std::optional<commands::LiveRequest> live_request(const Arguments& arguments) {
  for (const char* name : {"--model", "--repeat", "--html"}) {
    if (arguments.has(name) && !arguments.has("--live")) {
      throw usage_error(fmt::format("`{}` is for `--live`", name), "add `--live`, which spends tokens, or drop it");
    }
    if (arguments.value(name) == "") {
      throw usage_error(fmt::format("`{}` has an empty value", name), "give it one, or drop it");
    }
  }
  if (!arguments.has("--live")) {
    return std::nullopt;
  }
  constexpr int kMostRepeats = 100;
  const int repeat = parse_int(arguments.value("--repeat").value_or("1")).value_or(0);
  if (repeat < 1 || repeat > kMostRepeats) {
    throw usage_error(fmt::format("`--repeat` must be a number from 1 to {}", kMostRepeats), "try `--repeat 5`");
  }
  return commands::LiveRequest{arguments.value("--model").value_or(""), repeat, arguments.value("--html"),
                               announce_spending};
}

std::string cost_text(const commands::Tally& tally) {
  return fmt::format("{}, {} tokens", commands::duration_text(tally.duration),
                     commands::grouped_digits(tally.tokens.total()));
}

void describe_simulated(const commands::TestResults& results, Outcome& outcome) {
  for (const commands::TestRun& run : results.runs) {
    outcome.lines.push_back(fmt::format("{}  {:6}  {}: {}{}", run.verdict(), name_of(run.layout), run.pack, run.name,
                                        run.failure ? ": " + run.failure->message : ""));
  }
  if (!results.left_for_live.empty()) {
    outcome.lines.push_back(fmt::format("Not run: {} with a prompt. `--live` runs such scenarios, and spends tokens.",
                                        counted(results.left_for_live.size(), "scenario")));
  }
  outcome.lines.push_back(commands::tally_of(results.runs).rate() + ".");
}

void describe_live(const commands::TestResults& results, const commands::LiveRequest& request, Outcome& outcome) {
  for (const commands::TestRun& run : results.runs) {
    outcome.lines.push_back(fmt::format("{:5}  {:6}  {}: {} ({}){}", run.verdict(), name_of(run.layout), run.pack,
                                        run.name, cost_text(commands::tally_of({run})),
                                        run.failure ? ": " + run.failure->message : ""));
  }
  if (request.repeat > 1) {
    for (const auto& [title, tally] : commands::tallies_by_scenario(results.runs)) {
      outcome.lines.push_back(fmt::format("{}: {}; {}", title, tally.rate(), cost_text(tally)));
    }
  }
  if (results.has_page) {
    outcome.lines.push_back(fmt::format("Wrote {}.", request.page.value_or("")));
  }
  const commands::Tally all = commands::tally_of(results.runs);
  if (all.not_judged > 0) {
    outcome.lines.push_back(
        fmt::format("Codex could not finish {}{}.", counted(all.not_judged, "run"),
                    results.not_started == 0 ? "" : fmt::format(", so {} more did not start", results.not_started)));
  }
  outcome.lines.push_back(fmt::format("{}; {} ({} input, {} of them cached; {} output).", all.rate(), cost_text(all),
                                      commands::grouped_digits(all.tokens.input),
                                      commands::grouped_digits(all.tokens.cached),
                                      commands::grouped_digits(all.tokens.output)));
}

void run_test(const Arguments& arguments, Outcome& outcome) {
  outcome.prints_notes = false;
  const auto layout = chosen_layout(arguments);
  const commands::TestRequest request{
      .source = arguments.value("SOURCE").value_or("."),
      .options = source_options(arguments),
      .filters = arguments.values("--filter"),
      .layouts = layout ? std::vector{*layout} : std::vector{bundle::Layout::loose, bundle::Layout::plugin},
      .live = live_request(arguments)};
  const commands::TestResults results = commands::test_packs(request, outcome.diagnostics);
  const commands::Tally all = commands::tally_of(results.runs);
  outcome.result = {{"passed", all.passed},
                    {"total", results.runs.size()},
                    {"runs", list_of(results.runs, request.live ? live_run_json : run_json)}};
  if (request.live) {
    outcome.result.update({{"not_judged", all.not_judged},
                           {"not_started", results.not_started},
                           {"seconds", seconds_in(all.duration)},
                           {"tokens", scenario::tokens_json(all.tokens)}});
  } else {
    outcome.result["left_for_live"] = results.left_for_live;
  }
  if (results.runs.empty()) {
    outcome.lines.push_back(counted(outcome.diagnostics.count(Severity::error), "error") + "; nothing ran.");
  } else if (request.live) {
    describe_live(results, *request.live, outcome);
  } else {
    describe_simulated(results, outcome);
  }
}

}  // namespace

Command test_command() {
  return {.name = "test",
          .summary = "Run a pack's behaviour scenarios in both layouts",
          .options = with_source_options(
              {kSource,
               {.name = "--filter",
                .value_name = "TEXT",
                .help = "Run only the scenarios with this text in their name",
                .repeats = true},
               {.name = "--layout",
                .value_name = "LAYOUT",
                .help = "Only this layout: `plugin` or `loose` (default: both)",
                .choices = {"loose", "plugin"}},
               {.name = "--live",
                .help = "Try it in Codex: run the scenarios that have a prompt on your own model. This spends tokens"},
               {.name = "--model",
                .value_name = "NAME",
                .help = "With --live: the main agent's model (default: that of your Codex config)"},
               {.name = "--repeat", .value_name = "N", .help = "With --live: run each scenario N times in each layout"},
               {.name = "--html",
                .value_name = "FILE",
                .help = "With --live: write a page of each run's turns, commands, hooks and file changes"}}),
          .examples = {"ccgs-pack test", "ccgs-pack test studio-source --filter guard",
                       "ccgs-pack test studio-source --live --layout plugin --repeat 5 --html runs.html"},
          .run = run_test,
          .activity = "Preparing the pack"};
}

}  // namespace ccgs::cli
