#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bundle/session_cost.h"
#include "codex/codex_program.h"
#include "doctor/checks.h"
#include "install/collisions.h"

namespace ccgs::doctor {
namespace {

using install::Collisions;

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
    const Collisions found = install::find_collisions(pack.descriptor, install::ProjectAssets(facts.project), ours);
    install::report_collisions(pick(found), pack.descriptor, problems);
  }
}

/// An install goes on after such a warning, but the pack does not work.
template <typename Pick>
void report_as_errors(const ProjectFacts& facts, Diagnostics& problems, Pick pick) {
  Diagnostics found;
  report(facts, found, pick);
  for (const Diagnostic& problem : found.all()) {
    problems.error(problem);
  }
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

/// Reports the items that Codex does not list, and those that it lists as switched off.
void compare(const ExaminedPack& pack, const Strings& promised, const std::vector<Json>& listed, const Strings& causes,
             const char* switch_hint, Diagnostics& problems) {
  std::map<std::string, bool> is_on;
  for (const Json& item : listed) {
    is_on[text_field(item, {"name"})] |= field(item, {"enabled"}) != false;
  }
  const Strings missing = items_where(promised, [&](const std::string& name) { return !is_on.contains(name); });
  const Strings off = items_where(promised, [&](const auto& name) { return is_on.contains(name) && !is_on.at(name); });
  if (!missing.empty()) {
    problems.error({.code = "not-loaded",
                    .message = fmt::format("Codex did not load {} of `{}`", some_of(missing), pack.name()),
                    .hint = fmt::format("mend any failure above, or {}", pack.repair("--clean")),
                    .notes = causes});
  }
  if (!off.empty()) {
    problems.warning({.code = "not-loaded",
                      .message = fmt::format("Codex has {} of `{}` switched off", some_of(off), pack.name()),
                      .hint = switch_hint});
  }
}

Strings servers_of(const ExaminedPack& pack) {
  const Json servers = pack.servers();
  Strings names;
  for (const auto& server : servers.items()) {
    names.push_back(server.key());
  }
  return names;
}

}  // namespace

Verdict check_skills(const ProjectFacts& facts, Diagnostics& problems) {
  const auto those = [](bool is_ambiguous) {
    return [is_ambiguous](const Collisions& found) {
      Collisions part{.skills = found.skills};
      std::erase_if(part.skills, [&](const auto& skill) { return skill.ambiguous != is_ambiguous; });
      return part;
    };
  };
  report_as_errors(facts, problems, those(true));
  report(facts, problems, those(false));
  return {"no other skill has the name of a pack's"};
}

Verdict check_agents(const ProjectFacts& facts, Diagnostics& problems) {
  report(facts, problems, [](const auto& found) { return Collisions{.agents = found.agents}; });
  return {"no other agent has the name of a pack's"};
}

Verdict check_prefix(const ProjectFacts& facts, Diagnostics& problems) {
  if (std::ranges::none_of(facts.packs, [](const ExaminedPack& pack) { return pack.plugin_id.empty(); })) {
    return skipped("there are no loose skills");
  }
  report_as_errors(facts, problems,
                   [](const auto& found) { return Collisions{.prefixing_plugin = found.prefixing_plugin}; });
  return {"no plugin manifest is above the loose skills"};
}

Verdict check_instructions(const ProjectFacts& facts, Diagnostics& problems) {
  report_as_errors(facts, problems, [](const auto& found) { return Collisions{.overrides = found.overrides}; });
  report(facts, problems, [](const auto& found) { return Collisions{.other_cases = found.other_cases}; });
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

Verdict check_cost(const ProjectFacts& facts, Diagnostics& problems) {
  const auto reader_in = [](const os::Path& folder) {
    return [folder](const std::string& path) {
      return unless_it_fails([&] { return os::read_file(folder / path).bytes(); });
    };
  };
  Strings costs;
  std::size_t skills = 0;
  for (const ExaminedPack& pack : facts.packs) {
    if (pack.is_on) {
      const os::Path folder =
          pack.cached ? pack.cached->folder / bundle::kPluginSkills : facts.project / bundle::kLooseSkills;
      const bundle::SessionCost cost =
          bundle::session_cost(pack.descriptor, reader_in(facts.project), reader_in(folder));
      costs.push_back(fmt::format("`{}` adds about {} tokens", pack.name(), cost.total()));
      skills += cost.skills - (skills > 0 && cost.skills > 0 ? bundle::kOwnSkillTokens : 0);
    }
  }
  if (skills > bundle::kMostSkillTokens) {
    problems.warning(
        {.code = "descriptions-cut",
         .message =
             fmt::format("the packs' skills take about {} tokens to list, and Codex cuts their descriptions to fit {}",
                         skills, bundle::kMostSkillTokens),
         .hint = "install a part of a pack with `--skill` and `--agent`, or switch skills off in `/skills`",
         .notes = costs});
  }
  return costs.empty() ? skipped("no pack is on") : Verdict{"in each fresh session, " + join(costs, ", ")};
}

Verdict check_live_skills(const ProjectFacts& facts, Diagnostics& problems) {
  const CodexView& view = *facts.view;
  const Strings causes = list_of(field(view.skills(), {"errors"}), [&](const Json& error) {
    return view.as_at_home(text_field(error, {"path"}) + ": " + text_field(error, {"message"}));
  });
  std::size_t total = 0;
  for (const ExaminedPack& pack : facts.packs) {
    const Strings promised = list_of(pack.descriptor.skills, [&](const std::string& skill) {
      return bundle::skill_call(pack.descriptor.layout, pack.name(), skill).substr(1);
    });
    const auto listed = items_where(field(view.skills(), {"skills"}), [&](const Json& skill) {
      return text_field(skill, {"pluginId"}) == pack.plugin_id;
    });
    compare(pack, promised, listed, causes, "to use it, remove its `[[skills.config]]` from your Codex config",
            problems);
    total += promised.size();
  }
  return {fmt::format("Codex loaded {0} of {0}", total)};
}

Verdict check_live_servers(const ProjectFacts& facts, Diagnostics& problems) {
  std::size_t total = 0;
  for (const ExaminedPack& pack : facts.packs) {
    const Strings promised = servers_of(pack);
    if (promised.empty()) {
      continue;
    }
    const os::ProcessResult result = facts.view->run({"mcp", "list", "--json"});
    const Json listed = Json::parse(result.out, nullptr, false);
    if (!listed.is_array()) {
      throw codex::codex_failure("`codex mcp list` failed", facts.view->as_at_home(result.err));
    }
    compare(pack, promised, std::vector<Json>(listed.begin(), listed.end()), {},
            "to use it, remove `enabled = false` from the server's table", problems);
    total += promised.size();
  }
  return total == 0 ? skipped("no pack has an MCP server") : Verdict{fmt::format("Codex lists {0} of {0}", total)};
}

// Codex lists its agents and rules only to a model, but at start-up it names each file that it rejects.
Verdict check_live_warnings(const ProjectFacts& facts, Diagnostics& problems) {
  for (const Json& warning : facts.view->warnings()) {
    const std::string text = facts.view->as_at_home(
        one_line(trim(fmt::format("{} {} {}", text_field(warning, {"summary"}), text_field(warning, {"details"}),
                                  text_field(warning, {"path"})))));
    if (contains(text, (facts.project / ".codex").string())) {
      const Strings repairs = list_of(facts.packs, [](const ExaminedPack& pack) { return pack.repair("--clean"); });
      problems.error({.code = "not-loaded",
                      .message = "Codex says: " + text,
                      .hint = "mend that file; if it is a pack's, " + join(repairs, "; or ")});
    }
  }
  return {"Codex rejected none of the project's agents, rules and settings"};
}

}  // namespace ccgs::doctor
