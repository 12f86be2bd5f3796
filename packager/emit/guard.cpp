#include "emit/guard.h"

#include <fmt/core.h>

#include "embedded/embedded.h"

namespace ccgs::emit {

bool is_guarded(const model::Permission& permission, const model::Settings& settings) {
  return settings.deny_guard && permission.decision == model::Decision::deny &&
         has_item({"Bash", "Read", "Edit", "Write"}, permission.tool);
}

Guard make_guard(const Emission& emission) {
  std::string rules;
  for (const model::Permission& permission : emission.pack.permissions) {
    if (is_guarded(permission, emission.settings)) {
      rules += fmt::format("  {} {}\n", permission.tool, shell_quote(permission.pattern));
    }
  }
  for (const std::string& glob : emission.settings.json_preflight) {
    rules += fmt::format("  JSON {}\n", shell_quote(glob));
  }
  Guard guard{.notices_changes = !emission.pack.source_sums.empty()};
  if (rules.empty() && !guard.notices_changes) {
    return guard;
  }
  // Rules and sums are files, not arguments, so that changing them costs a loose hook no approval.
  guard.files = embedded::tree("runtime/guard");
  if (!rules.empty()) {
    guard.checks_calls = true;
    guard.files.emplace(RelPath(bundle::kGuardRules),
                        File(fmt::format("# shellcheck shell=bash disable=SC2034\nrules=(\n{}\n", rules + ")")));
  }
  if (guard.notices_changes) {
    guard.files.emplace(RelPath(bundle::kSourceSums), File(emission.pack.source_sums));
  }
  return guard;
}

}  // namespace ccgs::emit
