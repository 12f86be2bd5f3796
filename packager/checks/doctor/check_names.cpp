#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "doctor/checks.h"
#include "install/collisions.h"

namespace ccgs::doctor {
namespace {

/// Reports the part of each pack's collisions that `pick` returns.
template <typename Pick>
void report(const ProjectFacts& facts, Diagnostics& problems, Pick pick) {
  for (const ExaminedPack& pack : facts.packs) {
    std::set<RelPath> ours;
    for (const plan::Step& step : facts.files.plan.steps) {
      if (step.pack == pack.name()) {
        ours.insert(step.path);
      }
    }
    const install::Collisions found =
        install::find_collisions(pack.descriptor, install::ProjectAssets(facts.project), ours);
    install::report_collisions(pick(found), pack.descriptor, problems);
  }
}

/// An install goes on after such a warning, but the pack does not work.
void add_as_errors(Diagnostics found, Diagnostics& problems) {
  found.escalate_warnings();
  problems.append(found);
}

/// Codex reads the first of these that a folder has.
Strings instruction_names(const CodexView& view) {
  Strings names = {"AGENTS.override.md", "AGENTS.md"};
  for (const Json& name : view.setting({"project_doc_fallback_filenames"})) {
    names.push_back(text_field(name));
  }
  return names;
}

std::uint64_t instruction_bytes(const os::Path& folder, const Strings& names) {
  for (const std::string& name : names) {
    if (const os::Status status = os::target_status(folder / name); status.kind == os::Kind::file) {
      return status.size;
    }
  }
  return 0;
}

/// The most that a session loads in any folder for which a pack has instructions, and that folder.
std::pair<std::uint64_t, os::Path> largest_chain(const ProjectFacts& facts) {
  const Strings names = instruction_names(*facts.view);
  std::pair<std::uint64_t, os::Path> largest;
  for (const ExaminedPack& pack : facts.packs) {
    for (const std::string& block : pack.descriptor.blocks) {
      const os::Path folder = (facts.project / block).parent_path();
      std::uint64_t total = 0;
      for (const os::Path& above : codex::project_folders(folder)) {
        total += instruction_bytes(above, names);
      }
      largest = std::max(largest, {total, folder});
    }
  }
  return largest;
}

}  // namespace

Verdict check_skills(const ProjectFacts& facts, Diagnostics& problems) {
  Diagnostics ambiguous;
  const auto those = [](bool is_ambiguous) {
    return [is_ambiguous](const install::Collisions& found) {
      install::Collisions part{.skills = found.skills};
      std::erase_if(part.skills, [&](const auto& skill) { return skill.ambiguous != is_ambiguous; });
      return part;
    };
  };
  report(facts, ambiguous, those(true));
  add_as_errors(ambiguous, problems);
  report(facts, problems, those(false));
  return {"no other skill has the name of a pack's"};
}

Verdict check_agents(const ProjectFacts& facts, Diagnostics& problems) {
  report(facts, problems, [](const auto& found) { return install::Collisions{.agents = found.agents}; });
  return {"no other agent has the name of a pack's"};
}

Verdict check_prefix(const ProjectFacts& facts, Diagnostics& problems) {
  if (std::ranges::none_of(facts.packs, [](const ExaminedPack& pack) { return pack.plugin_id.empty(); })) {
    return skipped("there are no loose skills");
  }
  Diagnostics prefixed;
  report(facts, prefixed,
         [](const auto& found) { return install::Collisions{.prefixing_plugin = found.prefixing_plugin}; });
  add_as_errors(prefixed, problems);
  return {"no plugin manifest is above the loose skills"};
}

Verdict check_instructions(const ProjectFacts& facts, Diagnostics& problems) {
  Diagnostics hidden;
  report(facts, hidden, [](const auto& found) { return install::Collisions{.overrides = found.overrides}; });
  add_as_errors(hidden, problems);
  report(facts, problems, [](const auto& found) { return install::Collisions{.other_cases = found.other_cases}; });
  const auto [bytes, folder] = largest_chain(facts);
  const Json budget = facts.view->setting({"project_doc_max_bytes"});
  if (bytes == 0 || !budget.is_number()) {
    return skipped(bytes == 0 ? "no pack has instructions here" : "Codex did not tell its budget");
  }
  if (budget < bytes) {
    problems.error(
        {.code = "instructions-cut",
         .place = {(folder / "AGENTS.md").string()},
         .message = fmt::format("the AGENTS.md files down to this one have {} bytes, and Codex reads only {}", bytes,
                                budget.dump()),
         .hint = fmt::format("shorten them, or set `project_doc_max_bytes = {}` at the top of the project's {}",
                             bytes * 2, bundle::kConfigFile)});
  }
  return {fmt::format("at most {} of the {} bytes that Codex reads", bytes, budget.dump())};
}

}  // namespace ccgs::doctor
