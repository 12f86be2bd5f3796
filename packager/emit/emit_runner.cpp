#include <fmt/core.h>

#include "bundle/launchers.h"
#include "emit/emission.h"
#include "shipped/shipped.h"

namespace ccgs::emit {

bundle::HookCall call_of_pack(const Emission& emission) {
  return {.pack = emission.name(),
          .needs_setup = emission.is_plugin() && emission.pack.scope == model::Scope::project,
          .is_installed = emission.settings.hook_runner == "installed"};
}

void add_runners(Emission& emission, const RelPath& folder) {
  if (call_of_pack(emission).is_installed) {
    return;
  }
  for (const auto& [path, file] : shipped::runners()) {
    emission.is_plugin() ? emission.add_to_plugin(folder / path, file) : emission.add_to_project(folder / path, file);
  }
  // A project gets such rules from its install. A plugin brings its own into the marketplace's repository.
  if (emission.is_plugin()) {
    const auto add_rule = [&](const char* name, std::string_view lead, std::string_view rest) {
      emission.add_to_plugin(
          folder / name, File(fmt::format("# {}\n{}/{}*{}\n", emission.notice(), lead, bundle::kRunnerPrefix, rest)));
    };
    add_rule(".gitignore", "!", "");
    add_rule(".gitattributes", "", bundle::kRunnerAttributes);
  }
}

}  // namespace ccgs::emit
