#pragma once

#include "cli/command.h"
#include "commands/deliver.h"

/// What `install`, `export`, `sync` and `update` have in common.
namespace ccgs::cli {

inline const Option kSourcePathOption = {.name = "--source",
                                         .value_name = "PATH",
                                         .help = "Where the folder, the archives or the channel of a pack are now"};

[[nodiscard]] commands::DeliveryRequest delivery_request(const Arguments& arguments);

/// Each distinct pack as "NAME VERSION", between commas.
[[nodiscard]] std::string delivered_names(const std::vector<install::Delivery>& deliveries);
void describe_remarks(const std::vector<install::Delivery>& deliveries, Strings& lines);
/// Names the sessions that must start again.
void describe_restarts(const commands::Delivered& delivered, bool dry_run, Strings& lines);
/// What the user has to do after a run over installed packs.
[[nodiscard]] std::string restart_step(const commands::Delivered& delivered);

/// Codex opens its review of hooks by itself when it starts.
inline constexpr const char* kApproveHooks = "approve the hooks when it asks";

}  // namespace ccgs::cli
