#include "doctor/doctor.h"

#include <array>

#include "doctor/checks.h"

namespace ccgs::doctor {
namespace {

enum class Needs { nothing, packs, codex, live };

struct CheckSpec {
  const char* name;
  Needs needs;
  Verdict (*run)(const ProjectFacts&, Diagnostics&);
};

/// Causes come before their effects, so that the first failure is the one to mend first.
constexpr std::array kSteps = {
    CheckSpec{"codex", Needs::nothing, check_codex},
    CheckSpec{"bash", Needs::nothing, check_bash},
    CheckSpec{"jq", Needs::nothing, check_jq},
    CheckSpec{"git", Needs::nothing, check_git},
    CheckSpec{"windows", Needs::nothing, check_windows},
    CheckSpec{"packs", Needs::nothing, check_packs},
    CheckSpec{"config", Needs::packs, check_config},
    CheckSpec{"marketplace", Needs::packs, check_marketplace},
    CheckSpec{"cache", Needs::packs, check_cache},
    CheckSpec{"scope", Needs::packs, check_scope},
    CheckSpec{"drift", Needs::packs, check_drift},
    CheckSpec{"runner", Needs::packs, check_runner},
    CheckSpec{"trust", Needs::codex, check_trust},
    CheckSpec{"hooks", Needs::codex, check_hooks},
    CheckSpec{"subfolders", Needs::codex, check_subfolders},
    CheckSpec{"skills", Needs::packs, check_skills},
    CheckSpec{"agents", Needs::packs, check_agents},
    CheckSpec{"prefix", Needs::packs, check_prefix},
    CheckSpec{"instructions", Needs::codex, check_instructions},
    CheckSpec{"cost", Needs::packs, check_cost},
    CheckSpec{"models", Needs::codex, check_models},
    CheckSpec{"sandbox", Needs::codex, check_sandbox},
    CheckSpec{"live-skills", Needs::live, check_live_skills},
    CheckSpec{"live-servers", Needs::live, check_live_servers},
    CheckSpec{"live-warnings", Needs::live, check_live_warnings},
};

Check check_of(const CheckSpec& step, const ProjectFacts& facts) {
  Check check{.name = step.name};
  Verdict verdict;
  if (step.needs >= Needs::packs && facts.packs.empty()) {
    verdict = skipped("there is no pack");
  } else if (step.needs >= Needs::codex && !facts.view) {
    verdict = skipped("Codex could not be asked");
  } else {
    check.problems.attempt([&] { verdict = step.run(facts, check.problems); });
  }
  if (check.problems.all().empty()) {
    check.status = verdict.applies ? CheckStatus::ok : CheckStatus::skipped;
    check.summary = verdict.summary;
  } else {
    check.status = check.problems.has_errors() ? CheckStatus::failed : CheckStatus::warning;
    check.summary = check.problems.all().front().message;
  }
  return check;
}

}  // namespace

Examination examine(const os::Path& folder, bool live) {
  const ProjectFacts facts = gather_facts(folder, live);
  Examination examination{.project = facts.project};
  for (const CheckSpec& step : kSteps) {
    if (live || step.needs != Needs::live) {
      examination.checks.push_back(check_of(step, facts));
    }
  }
  return examination;
}

const char* name_of(CheckStatus status) {
  constexpr std::array kNames = {"ok", "warning", "failed", "skipped"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace ccgs::doctor
