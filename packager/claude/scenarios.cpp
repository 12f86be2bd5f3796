#include "claude/assets.h"
#include "util/glob.h"

namespace ccgs::claude {

void read_scenarios(Reading& reading) {
  const auto folder = reading.find(model::kScenarioFolder);
  for (const RelPath& path : folder ? reading.files_under(*folder) : std::vector<RelPath>()) {
    if (const auto file = path.extension() == ".toml" ? reading.take(path) : std::nullopt) {
      reading.pack.scenarios.push_back({*file, reading.place(path)});
    }
    reading.drop(path, "It belongs to the scenarios for `ccgs-pack test`, which never ship.", "None.");
  }
  for (const model::ScenarioFile& scenario : reading.settings.profile_scenarios) {
    if (!any_glob_matches(reading.settings.exclude, RelPath(scenario.origin.file))) {
      reading.pack.scenarios.push_back(scenario);
    }
  }
}

}  // namespace ccgs::claude
