#include <fmt/core.h>

#include "codex/codex_program.h"
#include "doctor/checks.h"

namespace ccgs::doctor {
namespace {

/// Reports the items that Codex does not list, and those that it lists as switched off.
void compare(const ExaminedPack& pack, const Strings& promised, const std::vector<Json>& listed, const Strings& causes,
             const char* switch_hint, Diagnostics& problems) {
  Strings on;
  Strings known;
  for (const Json& item : listed) {
    known.push_back(text_field(item, {"name"}));
    if (field(item, {"enabled"}) != false) {
      on.push_back(known.back());
    }
  }
  Strings missing;
  Strings off;
  for (const std::string& name : promised) {
    if (!has_item(on, name)) {
      (has_item(known, name) ? off : missing).push_back(name);
    }
  }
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
  Strings names;
  for (const edit::Entry& entry : pack.entries(bundle::kConfigFile)) {
    if (entry.path.size() == 2 && entry.path.front() == "mcp_servers") {
      names.push_back(entry.path.back());
    }
  }
  if (const auto file =
          pack.cached ? os::read_if_present(pack.cached->folder / bundle::kPluginServers) : std::nullopt) {
    const Json servers = bundle::servers_in(*file);
    for (const auto& [name, server] : servers.items()) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

Verdict check_live_skills(const ProjectFacts& facts, Diagnostics& problems) {
  const CodexView& view = *facts.view;
  Strings causes;
  for (const Json& error : field(view.skills(), {"errors"})) {
    causes.push_back(view.as_at_home(text_field(error, {"path"}) + ": " + text_field(error, {"message"})));
  }
  std::size_t total = 0;
  for (const ExaminedPack& pack : facts.packs) {
    Strings promised;
    for (const std::string& skill : pack.descriptor.skills) {
      promised.push_back(bundle::skill_call(pack.descriptor.layout, pack.name(), skill).substr(1));
    }
    std::vector<Json> listed;
    for (const Json& skill : field(view.skills(), {"skills"})) {
      if (text_field(skill, {"pluginId"}) == pack.plugin_id) {
        listed.push_back(skill);
      }
    }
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
      Strings repairs;
      std::ranges::transform(facts.packs, std::back_inserter(repairs),
                             [](const ExaminedPack& pack) { return pack.repair("--clean"); });
      problems.error({.code = "not-loaded",
                      .message = "Codex says: " + text,
                      .hint = "mend that file; if it is a pack's, " + join(repairs, "; or ")});
    }
  }
  return {"Codex rejected none of the project's agents, rules and settings"};
}

}  // namespace ccgs::doctor
