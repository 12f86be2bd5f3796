#include "commands/test.h"

#include <fmt/core.h>

#include <algorithm>

#include "commands/test_page.h"
#include "install/project_change.h"
#include "os/disk.h"
#include "os/environment.h"
#include "os/interrupt.h"
#include "scenario/scenario.h"
#include "source/load.h"
#include "util/parallel.h"

namespace ccgs::commands {
namespace {

using Scenarios = std::vector<scenario::Scenario>;

/// Its path below the scenario folder, without `.toml`.
std::string name_from(const std::string& file) {
  const std::size_t start = to_lower(file).rfind(fmt::format("{}/", model::kScenarioFolder));
  const std::string name = file.substr(start + model::kScenarioFolder.size() + 1);
  return name.substr(0, name.rfind('.'));
}

Scenarios parse_scenarios(const source::LoadedPack& loaded, Diagnostics& diagnostics) {
  Scenarios scenarios;
  for (const model::ScenarioFile& one : loaded.pack.scenarios) {
    scenarios.push_back(
        scenario::parse_scenario(one.file.bytes(), source::with_prefix(one.origin, loaded.prefix).file, diagnostics));
    scenarios.back().name = name_from(one.origin.file);
  }
  return scenarios;
}

void select(std::vector<Scenarios>& of_packs, const Strings& filters, Diagnostics& diagnostics) {
  const auto fits = [](const std::string& name, const std::string& part) {
    return contains(to_lower(name), to_lower(part));
  };
  Strings names;
  for (Scenarios& scenarios : of_packs) {
    std::ranges::transform(scenarios, std::back_inserter(names), &scenario::Scenario::name);
    std::erase_if(scenarios, [&](const scenario::Scenario& one) {
      return !filters.empty() && std::ranges::none_of(filters, [&](const auto& part) { return fits(one.name, part); });
    });
  }
  if (names.empty()) {
    diagnostics.error({.code = "no-scenarios",
                       .message = "this source has no scenarios",
                       .hint = fmt::format("add one as {}/NAME.toml", model::kScenarioFolder)});
    return;
  }
  for (const std::string& part : filters) {
    if (std::ranges::none_of(names, [&](const std::string& name) { return fits(name, part); })) {
      diagnostics.error({.code = "no-scenarios",
                         .message = fmt::format("no scenario has `{}` in its name", part),
                         .hint = "give a part of one of the names above",
                         .notes = names});
    }
  }
}

/// Keeps those with a prompt for a live test, and the others otherwise. Returns the names of those with a prompt.
Strings select_by_kind(std::vector<Scenarios>& of_packs, const TestRequest& request, Diagnostics& diagnostics) {
  Strings with_prompt;
  for (Scenarios& scenarios : of_packs) {
    for (const scenario::Scenario& one : scenarios) {
      if (!one.prompts.empty()) {
        with_prompt.push_back(one.name);
      }
    }
    std::erase_if(scenarios,
                  [&](const scenario::Scenario& one) { return one.prompts.empty() == request.live.has_value(); });
  }
  if (std::ranges::all_of(of_packs, &Scenarios::empty)) {
    const char* scope = request.filters.empty() ? "of this source" : "that fits `--filter`";
    diagnostics.error(
        {.code = "no-scenarios",
         .message = fmt::format("{} scenario {} has a `prompt` for the model", request.live ? "no" : "each", scope),
         .hint = request.live ? "give one a `prompt` above its first table, or leave out `--live`"
                              : "add `--live`, which spends tokens"});
  }
  return with_prompt;
}

/// The project's files come from a real install into an empty folder.
bundle::Bundle install_once(const source::LoadedPack& loaded, bundle::Layout layout, Diagnostics& diagnostics) {
  bundle::Bundle pack = source::emit_pack(loaded, layout, diagnostics);
  if (diagnostics.has_errors()) {
    return {};
  }
  const os::TempDirectory project;
  {
    install::ProjectChange change(project.path(), true, diagnostics);
    change.plan({pack}, {}, {});
    if (!diagnostics.has_errors()) {
      change.commit();
    }
  }
  pack.project = os::read_folder(project.path());
  return pack;
}

/// One run that is to be made.
struct PlannedRun {
  const scenario::Scenario* scenario;
  const bundle::Bundle* pack;
  int attempt;

  [[nodiscard]] TestRun result() const {
    return {pack->name(), scenario->name, scenario->description, scenario->file, pack->layout(), {}, attempt};
  }
};

/// Each round goes through all scenarios, so a test that is cut short has tried as many as it could.
std::vector<PlannedRun> plan_runs(const std::vector<Scenarios>& scenarios,
                                  const std::vector<std::vector<bundle::Bundle>>& bundles, int repeat) {
  std::vector<PlannedRun> planned;
  for (int attempt = 1; attempt <= repeat; ++attempt) {
    for (std::size_t index = 0; index < scenarios.size(); ++index) {
      for (const scenario::Scenario& one : scenarios[index]) {
        for (const bundle::Bundle& pack : bundles[index]) {
          planned.push_back({&one, &pack, attempt});
        }
      }
    }
  }
  return planned;
}

std::vector<TestRun> run_simulated(const std::vector<PlannedRun>& planned) {
  os::show_progress(fmt::format("Making {}", counted(planned.size(), "run")));
  std::vector<TestRun> runs = list_of(planned, &PlannedRun::result);
  parallel_for(runs.size(), [&](std::size_t index) {
    runs[index].failure = run_scenario(*planned[index].scenario, *planned[index].pack);
  });
  return runs;
}

/// Finds out before any tokens are spent that the page cannot be written.
os::Path page_path(const std::string& typed) {
  os::Path path = os::real_path(typed);
  const auto folder = os::nearest_folder(path.parent_path(), [](const os::Path& one) { return !os::is_missing(one); });
  const bool is_free = os::is_missing(path) || os::status(path).kind == os::Kind::file;
  if (!is_free || !folder || !os::leads_to_folder(*folder) || !os::is_writable(*folder)) {
    throw Failure({.code = "cannot-write",
                   .place = {typed},
                   .message = "the page cannot be written here",
                   .hint = "give `--html` the name of a file in a folder that you can write"});
  }
  return path;
}

/// Codex's sandbox leaves /tmp writable, so there the model could change the scratch home's hooks and settings.
void keep_scratch_out_of_tmp() {
  const std::string chosen = os::real_path(os::environment("TMPDIR").value_or("/tmp")).generic_string() + "/";
  if (!os::kIsWindows && chosen.starts_with(os::real_path("/tmp").generic_string() + "/") &&
      os::is_writable("/var/tmp")) {
    os::set_environment("TMPDIR", "/var/tmp");
  }
}

/// The runs go one at a time, since they share the user's login and its rate limit.
void run_on_model(const std::vector<PlannedRun>& planned, const LiveRequest& request, TestResults& results) {
  static_cast<void>(codex::require_codex());
  const codex::Account account = codex::read_account();
  const os::Path page = request.page ? page_path(*request.page) : os::Path();
  keep_scratch_out_of_tmp();
  request.announce(planned.size());
  bool was_judged = false;
  for (const PlannedRun& next : planned) {
    TestRun run = next.result();
    os::show_progress(fmt::format("Run {} of {}: {} in the {} layout", results.runs.size() + 1, planned.size(),
                                  run.name, name_of(run.layout)));
    run.live = scenario::run_live(*next.scenario, *next.pack, account, request.model);
    run.failure = run.live.failure;
    if (os::DeferredInterrupt::is_pending()) {
      break;
    }
    results.runs.push_back(std::move(run));
    // One error after a sound run may pass, but a missing login would end each run alike.
    const bool is_judged = results.runs.back().live.is_judged();
    if (!is_judged && !was_judged) {
      break;
    }
    was_judged = is_judged;
  }
  results.not_started = planned.size() - results.runs.size();
  if (request.page && !results.runs.empty()) {
    os::make_directories(page.parent_path());
    os::replace_file(page, File(test_page(results)));
    results.has_page = true;
  }
}

/// With both layouts, a scenario's two runs are neighbours; one fault in both is told once.
void report_failures(const std::vector<TestRun>& runs, const TestRequest& request, Diagnostics& diagnostics) {
  const bool has_pairs = request.layouts.size() == 2 && !request.live;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto& own = runs[index].failure;
    const auto& other = runs[has_pairs ? index ^ 1U : index].failure;
    const bool is_shared = has_pairs && own && other && own->place == other->place && own->message == other->message;
    if (own && !(is_shared && index % 2 == 1)) {
      Diagnostic told = *own;
      told.message += fmt::format(" ({})", is_shared ? "both layouts" : name_of(runs[index].layout));
      diagnostics.error(std::move(told));
    }
  }
}

}  // namespace

void Tally::add(const TestRun& run) {
  ++(run.live.is_judged() ? judged : not_judged);
  passed += run.failure ? 0 : 1;
  tokens += run.live.tokens();
  duration += run.live.duration();
}

std::string Tally::rate() const {
  return judged == 0 ? "No run was judged"
                     : fmt::format("{} of {} passed ({}%)", passed, counted(judged, "run"), 100 * passed / judged);
}

Tally tally_of(const std::vector<TestRun>& runs) {
  Tally tally;
  for (const TestRun& run : runs) {
    tally.add(run);
  }
  return tally;
}

std::vector<std::pair<std::string, Tally>> tallies_by_scenario(const std::vector<TestRun>& runs) {
  std::vector<std::pair<std::string, Tally>> tallies;
  for (const TestRun& run : runs) {
    const std::string title = run.pack + ": " + run.name;
    const auto found = std::ranges::find(tallies, title, &std::pair<std::string, Tally>::first);
    (found == tallies.end() ? tallies.emplace_back(title, Tally()) : *found).second.add(run);
  }
  return tallies;
}

std::string duration_text(std::chrono::milliseconds duration) {
  const auto seconds = duration.count() / 1000;
  return seconds < 60 ? fmt::format("{}.{} s", seconds, duration.count() % 1000 / 100)
                      : fmt::format("{} min {} s", seconds / 60, seconds % 60);
}

std::string grouped_digits(std::int64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped_digits(number / 1000), number % 1000);
}

TestResults test_packs(const TestRequest& request, Diagnostics& diagnostics) {
  Diagnostics found;
  TestResults results;
  const auto packs = source::load_packs({request.source}, request.options, std::nullopt, found);
  auto scenarios = list_of(packs, [&](const source::LoadedPack& loaded) { return parse_scenarios(loaded, found); });
  if (!found.has_errors()) {
    select(scenarios, request.filters, found);
  }
  if (!found.has_errors()) {
    const Strings with_prompt = select_by_kind(scenarios, request, found);
    results.left_for_live = request.live ? Strings() : with_prompt;
  }
  const os::DeferredInterrupt until_clean;
  std::vector<std::vector<bundle::Bundle>> bundles(packs.size());
  for (std::size_t index = 0; index < packs.size(); ++index) {
    for (const bundle::Layout layout : request.layouts) {
      if (!scenarios[index].empty() && !found.has_errors()) {
        found.attempt([&] { bundles[index].push_back(install_once(packs[index], layout, found)); });
      }
    }
  }
  const std::vector<PlannedRun> planned = found.has_errors()
                                              ? std::vector<PlannedRun>()
                                              : plan_runs(scenarios, bundles, request.live ? request.live->repeat : 1);
  for (const PlannedRun& run : planned) {
    scenario::check_names(*run.scenario, *run.pack, found);
  }
  if (!found.has_errors() && request.live) {
    found.attempt([&] { run_on_model(planned, *request.live, results); });
  } else if (!found.has_errors()) {
    results.runs = run_simulated(planned);
  }
  diagnostics.append(found);
  report_failures(results.runs, request, diagnostics);
  return results;
}

}  // namespace ccgs::commands
