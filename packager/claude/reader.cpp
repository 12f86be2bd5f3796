#include "claude/reader.h"

#include <fmt/core.h>
#include <cstddef>
#include "claude/assets.h"
#include "claude/ignored_files.h"
#include "model/plugin_values.h"
#include "util/glob.h"
#include "util/text.h"

namespace ccgs::claude {
namespace {

// Each is one checked edit of a project's config.toml, which is read again every time.
constexpr std::size_t kMaxConfigEntries = 200;

void check_config_size(const Reading& reading) {
  if (reading.pack.environment.size() + reading.pack.servers.size() > kMaxConfigEntries) {
    reading.diagnostics.error(
        {.code = "source-too-large",
         .place = {reading.root.folder.is_root() ? "." : reading.root.folder.str()},
         .message = fmt::format("the pack has more than {} `env` variables and MCP servers", kMaxConfigEntries),
         .hint = "remove those that it does not need"});
  }
}

}  // namespace

model::Pack read_pack(os::SourceTree& source, const PackRoot& root, const model::Settings& settings,
                      const std::string& label, Diagnostics& diagnostics) {
  using Steps = std::vector<void (*)(Reading&)>;
  const Steps project = {read_identity,   read_scenarios, read_skills,  read_agents, read_project_settings,
                         read_page_hooks, read_servers,   read_options, read_rules,  read_instructions,
                         read_documents,  find_es_modules};
  const Steps plugin = {open_codex_manifest, read_identity,          read_codex_listing, read_scenarios, read_skills,
                        read_agents,         read_plugin_hooks,      read_page_hooks,    read_servers,   read_options,
                        read_documents,      drop_development_files, find_es_modules};
  Reading reading(source, root, settings, label, diagnostics);
  for (const auto step : root.is_plugin ? plugin : project) {
    diagnostics.attempt([&] { step(reading); });
  }
  for (const Diagnostic& problem : root.is_plugin ? root.bare.unread.all() : std::vector<Diagnostic>()) {
    const auto path = RelPath::parse(problem.place.file);
    if (path && reading.is_wanted(*path)) {
      diagnostics.warning({.code = "cannot-read",
                           .place = reading.place(*path),
                           .message = "this may be an asset, and is left out: " + problem.message,
                           .hint = "mend it, or list it in `source.exclude`"});
    }
  }
  reading.pack.shares_data_folder = model::needs_shared_data(reading.pack);
  check_config_size(reading);
  report_ignored_needs(reading);
  return std::move(reading.pack);
}

bool has_assets(const model::Pack& pack) {
  return !pack.skills.empty() || !pack.agents.empty() || !pack.hooks.empty() || !pack.instructions.empty() ||
         !pack.rules.empty() || !pack.permissions.empty() || !pack.servers.empty();
}

void read_scenarios(Reading& reading) {
  const auto folder = reading.find(model::kScenarioFolder);
  for (const RelPath& path : folder ? reading.files_under(*folder) : std::vector<RelPath>()) {
    if (const auto file = path.extension() == ".toml" ? reading.take(path) : std::nullopt) {
      reading.pack.scenarios.push_back({*file, reading.place(path)});
    }
    reading.drop(path, "It belongs to the scenarios for `ccgs-pack test`, which never ship.", std::nullopt);
  }
  for (const model::ScenarioFile& scenario : reading.settings.profile_scenarios) {
    if (!any_glob_matches(reading.settings.exclude, RelPath(scenario.origin.file))) {
      reading.pack.scenarios.push_back(scenario);
    }
  }
}

}  // namespace ccgs::claude
