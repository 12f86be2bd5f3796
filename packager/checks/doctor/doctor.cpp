#include "doctor/doctor.h"

#include <array>

#include "doctor/checks.h"

namespace ccgs::doctor {
namespace {

enum class Needs { nothing, packs, codex, live };

struct Step {
  const char* name;
  Needs needs;
  Verdict (*run)(const Subject&, Diagnostics&);
};

/// Causes come before their effects, so that the first failure is the one to mend first.
constexpr std::array kSteps = {
    Step{"codex", Needs::nothing, check_codex},
    Step{"bash", Needs::nothing, check_bash},
    Step{"jq", Needs::nothing, check_jq},
    Step{"git", Needs::nothing, check_git},
    Step{"windows", Needs::nothing, check_windows},
    Step{"packs", Needs::nothing, check_packs},
    Step{"config", Needs::packs, check_config},
    Step{"marketplace", Needs::packs, check_marketplace},
    Step{"cache", Needs::packs, check_cache},
    Step{"scope", Needs::packs, check_scope},
    Step{"drift", Needs::packs, check_drift},
    Step{"trust", Needs::codex, check_trust},
    Step{"hooks", Needs::codex, check_hooks},
    Step{"subfolders", Needs::codex, check_subfolders},
    Step{"skills", Needs::packs, check_skills},
    Step{"agents", Needs::packs, check_agents},
    Step{"prefix", Needs::packs, check_prefix},
    Step{"instructions", Needs::codex, check_instructions},
    Step{"models", Needs::codex, check_models},
    Step{"sandbox", Needs::codex, check_sandbox},
    Step{"live-skills", Needs::live, check_live_skills},
    Step{"live-servers", Needs::live, check_live_servers},
    Step{"live-warnings", Needs::live, check_live_warnings},
};

Verdict run_step(const Step& step, const Subject& subject, Diagnostics& problems) {
  if (step.needs >= Needs::packs && subject.packs.empty()) {
    return skipped("there is no pack");
  }
  if (step.needs >= Needs::codex && !subject.view) {
    return skipped("Codex could not be asked");
  }
  Verdict verdict;
  problems.attempt([&] { verdict = step.run(subject, problems); });
  return verdict;
}

Check check_of(const Step& step, const Subject& subject) {
  Check check{.name = step.name};
  const Verdict verdict = run_step(step, subject, check.problems);
  if (check.problems.all().empty()) {
    check.status = verdict.applies ? Status::ok : Status::skipped;
    check.summary = verdict.summary;
  } else {
    check.status = check.problems.has_errors() ? Status::failed : Status::warning;
    check.summary = check.problems.all().front().message;
  }
  return check;
}

}  // namespace

Examination examine(const os::Path& folder, bool live) {
  const Subject subject = study(folder, live);
  Examination examination{.project = subject.project};
  for (const Step& step : kSteps) {
    if (live || step.needs != Needs::live) {
      examination.checks.push_back(check_of(step, subject));
    }
  }
  return examination;
}

const char* name_of(Status status) {
  constexpr std::array kNames = {"ok", "warning", "failed", "skipped"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace ccgs::doctor
