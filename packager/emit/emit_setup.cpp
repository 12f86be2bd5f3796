#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bundle/manifest.h"
#include "bundle/optional_config.h"
#include "edit/entries.h"
#include "embedded/embedded.h"
#include "emit/emission.h"
#include "emit/skill_file.h"
#include "plan/git_rules.h"
#include "plan/merge_base.h"
#include "plan/plan.h"
#include "util/parallel.h"
#include "util/toml.h"

namespace ccgs::emit {
namespace {

/// The script puts the real name in its place.
constexpr std::string_view kAnyMarketplace = "@<marketplace>";

/// What an install makes of `wanted` in a project that lacks the file.
Json fresh_entries(const RelPath& path, const std::string& wanted) {
  edit::EntriesResult fresh = edit::edit_entries({.file = path.str(), .wanted = wanted});
  return {{"wanted", wanted},
          {"text", fresh.text.value_or("")},
          {"record",
           bundle::records_json({{path, {.mode = bundle::Mode::entries, .entries = std::move(fresh.owned)}}}).at(0)}};
}

/// One for each choice that the user's own settings can force.
Json config_forms(const Emission& emission, const File& file) {
  const RelPath path(bundle::kConfigFile);
  Json full = parse_toml(file.bytes(), path.str());
  full["plugins"][emission.name() + std::string(kAnyMarketplace)]["enabled"] = true;
  const std::vector<Json> configs = {full, bundle::without_network(full), bundle::without_status_line(full),
                                     bundle::without_status_line(bundle::without_network(full))};
  const auto forms = parallel_map(configs, [&](const Json& config) { return fresh_entries(path, toml_text(config)); });
  return {{"full", forms[0]}, {"no-network", forms[1]}, {"no-status-line", forms[2]}, {"plain", forms[3]}};
}

/// All that is hard to work out in a shell script.
std::string plan_text(const Emission& emission) {
  using enum bundle::Mode;
  plan::WantedPack wanted = plan::wanted_pack(emission.out.descriptor, emission.out.project);
  plan::add_git_rules(wanted, emission.name());
  std::map<RelPath, bundle::InstalledFile> records;
  Json forms = Json::object();
  Json git_rules = Json::object();
  Json executables = Json::array();
  for (const auto& [path, one] : wanted.files) {
    const File& file = one.file;
    records[path] = {.mode = one.mode,
                     .sha256 = file.sha256(),
                     .executable = one.mode == whole_file && file.executable(),
                     .copy_of = one.mode == seed ? std::optional(RelPath()) : std::nullopt};
    if (one.mode == entries) {
      forms[path.str()] = path.str() == bundle::kConfigFile ? config_forms(emission, file)
                                                            : Json{{"full", fresh_entries(path, file.bytes())}};
    }
    if (file.executable()) {
      executables.push_back(path.str());
    }
    if (!emission.out.project.contains(path)) {
      git_rules[path.str()] = file.bytes();
    }
  }
  Json base = Json::array();
  for (const auto& text : plan::merge_base_of(wanted)) {
    base.push_back(text.first.first.str());
  }
  return json_text({{"pack", emission.name()},
                    {"files", bundle::records_json(records)},
                    {"executables", executables},
                    {"git_rules", git_rules},
                    {"base", base},
                    {"forms", forms}});
}

}  // namespace

std::string setup_skill(const Emission& emission) {
  if (!emission.is_plugin() || emission.pack.scope != model::Scope::project) {
    return "";
  }
  std::string name = "setup";
  for (int number = 1; emission.vocabulary.skills.contains(name); ++number) {
    name = number == 1 ? "setup-project" : fmt::format("setup-project-{}", number);
  }
  return name;
}

void emit_setup(Emission& emission) {
  const std::string name = setup_skill(emission);
  if (name.empty()) {
    return;
  }
  const RelPath folder(name);
  const std::string description =
      fmt::format("Add the agents, instructions and settings of {} to this project.", emission.name());
  const std::string body =
      embedded::filled("runtime/setup/SKILL.md", {{"pack", emission.name()}, {"call", emission.vocabulary.call(name)}});
  emission.add_skill_file(folder / "SKILL.md", File(skill_frontmatter(name, description, emission.notice()) + body));
  emission.add_skill_file(folder / kSkillPolicy, File(manual_only_policy(name, description, emission.notice())));
  for (const auto& [path, file] : embedded::tree("runtime/setup/scripts")) {
    emission.add_skill_file(folder / "scripts" / path, emission.marked(path, file));
  }
  emission.add_skill_file(folder / bundle::kSetupPlan, File(plan_text(emission)));
}

}  // namespace ccgs::emit
