#include "doctor/doctor.h"

#include <fmt/core.h>

#include <array>

#include "cli/commands.h"

namespace ccgs::cli {
namespace {

void describe_check(const doctor::Check& check, Strings& lines) {
  constexpr std::array kLabels = {"ok", "warn", "FAIL", "-"};
  const auto add = [&](std::string_view label, std::string_view name, std::string_view text) {
    lines.push_back(fmt::format("{:<6}{:<15}{}", label, name, text));
  };
  add(kLabels.at(static_cast<std::size_t>(check.status)), check.name, check.summary);
  for (const Diagnostic& problem : check.problems.all()) {
    if (&problem != &check.problems.all().front()) {
      add("", "", problem.message);
    }
    if (!problem.place.file.empty()) {
      add("", "", "  at: " + problem.place.str());
    }
    for (const std::string& note : problem.notes) {
      add("", "", "  " + note);
    }
    add("", "", "  fix: " + problem.hint);
  }
}

void run_doctor(const Arguments& arguments, Outcome& outcome) {
  const bool live = arguments.has("--live");
  const doctor::Examination found = doctor::examine(arguments.value("PROJECT").value_or("."), live);
  outcome.prints_diagnostics = false;
  outcome.result = {{"project", found.project.string()}, {"live", live}, {"checks", Json::array()}};
  std::map<doctor::CheckStatus, std::size_t> counts;
  for (const doctor::Check& check : found.checks) {
    describe_check(check, outcome.lines);
    outcome.diagnostics.append(check.problems);
    const Strings codes = list_of(check.problems.all(), [](const Diagnostic& problem) { return problem.code.str(); });
    outcome.result["checks"].push_back(
        {{"name", check.name}, {"status", name_of(check.status)}, {"summary", check.summary}, {"codes", codes}});
    ++counts[check.status];
  }
  if (const std::size_t failed = counts[doctor::CheckStatus::failed]; failed > 0) {
    outcome.lines.push_back(counted(failed, "check") + " failed. Apply the fixes from the top, and run this again.");
  } else {
    const std::size_t warned = counts[doctor::CheckStatus::warning];
    outcome.lines.push_back(fmt::format("Ready{}.{}", warned == 0 ? "" : ", with " + counted(warned, "warning"),
                                        live ? "" : " `--live` also compares what Codex loads with the manifest."));
  }
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check that a project's packs will work in Codex, and say how to fix what will not",
          .options = {{.name = "PROJECT", .help = "The project (default: .)"},
                      {.name = "--live", .help = "Try it in Codex: compare what loads with the manifest"}},
          .examples = {"ccgs-pack doctor", "ccgs-pack doctor my-game --live"},
          .run = run_doctor,
          .activity = "Checking the project with Codex"};
}

}  // namespace ccgs::cli
