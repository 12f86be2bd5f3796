#include "commands/test.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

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

void run_pack(const source::LoadedPack& loaded, const Scenarios& scenarios, std::vector<TestRun>& runs,
              Diagnostics& diagnostics) {
  const std::array layouts = {install_once(loaded, bundle::Layout::loose, diagnostics),
                              install_once(loaded, bundle::Layout::plugin, diagnostics)};
  if (diagnostics.has_errors()) {
    return;
  }
  os::show_progress(fmt::format("Running {} of {}", counted(scenarios.size(), "scenario"), layouts[0].name()));
  const std::size_t first = runs.size();
  runs.resize(first + (scenarios.size() * layouts.size()));
  parallel_for(runs.size() - first, [&](std::size_t index) {
    const scenario::Scenario& one = scenarios[index / layouts.size()];
    const bundle::Bundle& pack = layouts.at(index % layouts.size());
    runs[first + index] = {pack.name(), one.name, one.description, one.file, pack.layout(), run_scenario(one, pack)};
  });
}

/// A scenario's two runs are neighbours; one fault in both is told once.
void report_failures(const std::vector<TestRun>& runs, Diagnostics& diagnostics) {
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const auto& own = runs[index].failure;
    const auto& other = runs[index ^ 1U].failure;
    const bool is_shared = own && other && own->place == other->place && own->message == other->message;
    if (own && !(is_shared && index % 2 == 1)) {
      Diagnostic told = *own;
      told.message += fmt::format(" ({})", is_shared ? "both layouts" : name_of(runs[index].layout));
      diagnostics.error(std::move(told));
    }
  }
}

}  // namespace

std::vector<TestRun> test_packs(const std::string& argument, const source::SourceOptions& options,
                                const Strings& filters, Diagnostics& diagnostics) {
  Diagnostics found;
  const std::vector<source::LoadedPack> packs = source::load_packs({argument}, options, std::nullopt, found);
  auto scenarios = list_of(packs, [&](const source::LoadedPack& loaded) { return parse_scenarios(loaded, found); });
  if (!found.has_errors()) {
    select(scenarios, filters, found);
  }
  std::vector<TestRun> runs;
  const os::DeferredInterrupt until_clean;
  for (std::size_t index = 0; index < packs.size() && !found.has_errors(); ++index) {
    if (!scenarios[index].empty()) {
      found.attempt([&] { run_pack(packs[index], scenarios[index], runs, found); });
    }
  }
  diagnostics.append(found);
  report_failures(runs, diagnostics);
  return runs;
}

}  // namespace ccgs::commands
