#include "cli/delivery_output.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/change_output.h"
#include "cli/source_options.h"
#include "commands/sessions.h"

namespace ccgs::cli {

commands::DeliveryRequest delivery_request(const Arguments& arguments) {
  return {.policy = policy_of(arguments),
          .trust = trust_options(arguments),
          .dry_run = arguments.has("--dry-run") || arguments.has("--check"),
          .plugin_only = arguments.has("--plugin-only"),
          .if_installed = arguments.has("--if-installed")};
}

std::string delivered_names(const std::vector<install::Delivery>& deliveries) {
  Strings names;
  for (const install::Delivery& delivery : deliveries) {
    for (const bundle::Bundle& pack : delivery.packs) {
      const std::string name = pack.name() + " " + pack.descriptor.version;
      names.insert(names.end(), has_item(names, name) ? 0 : 1, name);
    }
  }
  return join(names, ", ");
}

void describe_remarks(const std::vector<install::Delivery>& deliveries, Strings& lines) {
  for (const install::Delivery& delivery : deliveries) {
    const Strings projects = list_of(delivery.projects, [](const os::Path& project) { return project.string(); });
    const std::string where = deliveries.size() == 1 ? "" : " in " + first_few(projects, 3);
    for (const std::string& remark : delivery.remarks) {
      lines.push_back(fmt::format("{}{} {}", delivery.packs.front().name(), where, remark));
    }
  }
}

void describe_restarts(const commands::Delivered& delivered, bool dry_run, Strings& lines) {
  const auto renewed =
      items_where(delivered.plugins, [](const commands::InstalledPlugin& plugin) { return plugin.is_new; });
  if (!dry_run) {
    std::ranges::move(commands::restart_notices(delivered.projects, list_of(renewed, &commands::InstalledPlugin::id)),
                      std::back_inserter(lines));
  }
}

std::string restart_step(const commands::Delivered& delivered) {
  const bool has_new_hooks =
      std::ranges::any_of(delivered.plugins,
                          [](const commands::InstalledPlugin& it) { return it.has_hooks && it.is_new; }) ||
      std::ranges::any_of(delivered.updates, [](const install::Update& it) { return !it.approval.to_approve.empty(); });
  return fmt::format("Now start {}{}.",
                     install::codex_trusts(delivered.projects) || !delivered.updates.empty()
                         ? "a new Codex session"
                         : "Codex in the project and trust it",
                     has_new_hooks ? fmt::format("; then {}", kApproveHooks) : "");
}

}  // namespace ccgs::cli
