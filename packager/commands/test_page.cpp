#include "commands/test_page.h"

#include <fmt/core.h>

#include <map>

#include "embedded/embedded.h"
#include "util/html.h"
#include "util/unicode.h"

namespace ccgs::commands {
namespace {

/// Tabs and line ends are controls, which the page would otherwise spell out.
std::string page_text(const std::string& text) {
  return html_text(replace_all(replace_all(text, "\r\n", "\n"), "\t", "    "));
}

Json event_view(Json event) {
  static const std::map<std::string, std::string> kLabels = {
      {"message", "Says"}, {"question", "Asks"}, {"skill", "Skill"}, {"hook", "Hook"}, {"command", "Runs"},
      {"edit", "Edits"},   {"spawn", "Spawns"},  {"tool", "Tool"},   {"call", "Calls"}};
  constexpr std::size_t kMostOpen = 300;
  constexpr std::size_t kOpening = 70;
  const std::string kind = text_field(event, {"kind"});
  const std::string text(trim_end(text_field(event, {"text"})));
  const std::size_t lines = split_lines(text).size();
  const bool is_speech = kind == "message" || kind == "question";
  const bool is_folded = !is_speech && (lines > 4 || text.size() > kMostOpen);
  event.update({{"label", kLabels.at(kind)},
                {"speech", is_speech ? text : ""},
                {"short", is_speech || is_folded ? "" : text},
                {"folded", is_folded ? text : ""},
                {"fold", fmt::format("{}: {}", counted(lines, "line"), shortened(one_line(text), kOpening))},
                {"exit", event["exit"] == 0 ? Json() : event["exit"]}});
  return event;
}

Json diff_view(const std::string& diff) {
  return list_of(split_lines(diff), [](std::string_view line) {
    return Json{{"line", line}, {"mark", line.starts_with('+') ? "plus" : line.starts_with('-') ? "minus" : "same"}};
  });
}

Json turn_view(const scenario::LiveTurn& turn, std::size_t number) {
  Json view = scenario::turn_json(turn);
  for (Json& agent : view["agents"]) {
    agent["tokens"] = grouped_digits(agent["tokens"]["total"].get<std::int64_t>());
    agent["events"] = list_of(agent["events"], event_view);
  }
  for (Json& file : view["files"]) {
    file["lines"] = diff_view(text_field(file, {"diff"}));
  }
  view["number"] = number;
  return view;
}

Json sums_view(const Tally& tally) {
  return {{"rate", tally.judged == 0 ? "Not judged" : fmt::format("{} of {}", tally.passed, tally.judged)},
          {"tone", tally.judged == 0              ? "caution"
                   : tally.passed == tally.judged ? "good"
                                                  : "bad"},
          {"time", duration_text(tally.duration)},
          {"tokens", grouped_digits(tally.tokens.total())}};
}

Json run_view(const TestRun& run, bool is_open) {
  Json view = sums_view(tally_of({run}));
  view.update({{"verdict", !run.failure           ? "Passed"
                           : run.live.is_judged() ? "Failed"
                                                  : "Not judged"},
               {"layout", name_of(run.layout)},
               {"attempt", run.attempt},
               {"is_open", is_open},
               {"failure", Json()},
               {"turns", Json::array()}});
  if (run.failure) {
    view["failure"] = {
        {"message", run.failure->message},
        {"line", run.failure->place.line == 0 ? Json() : Json(run.failure->place.line)},
        {"notes", run.live.is_judged() && !run.live.turns.empty() ? "" : join(run.failure->notes, "\n")}};
  }
  for (const scenario::LiveTurn& turn : run.live.turns) {
    view["turns"].push_back(turn_view(turn, view["turns"].size() + 1));
  }
  return view;
}

}  // namespace

std::string test_page(const TestResults& results) {
  Json scenarios = Json::array();
  for (const auto& [title, tally] : tallies_by_scenario(results.runs)) {
    Json view = sums_view(tally);
    bool has_open = false;
    for (const TestRun& run : results.runs) {
      if (title == run.pack + ": " + run.name) {
        view.update({{"pack", run.pack}, {"name", run.name}, {"description", run.description}});
        view["runs"].push_back(run_view(run, run.failure && !has_open));
        has_open = has_open || run.failure;
      }
    }
    scenarios.push_back(std::move(view));
  }
  const Tally all = tally_of(results.runs);
  Json data = sums_view(all);
  data.update(
      {{"style", clean_text(embedded::text("catalogue/page.css")) + clean_text(embedded::text("test-page/page.css"))},
       {"headline", all.rate()},
       {"input", grouped_digits(all.tokens.input)},
       {"cached", grouped_digits(all.tokens.cached)},
       {"output", grouped_digits(all.tokens.output)},
       {"not_judged", all.not_judged == 0 ? "" : counted(all.not_judged, "run")},
       {"not_started", results.not_started == 0 ? "" : counted(results.not_started, "run")},
       {"scenarios", scenarios}});
  return embedded::filled("test-page/page.html", data, page_text);
}

}  // namespace ccgs::commands
