#pragma once

#include <functional>

#include "commands/deliver.h"
#include "commands/locked_packs.h"

namespace ccgs::commands {

struct SyncRequest : DeliveryRequest {
  std::vector<os::Path> projects;
  std::optional<std::string> from;
  bool check = false;
};

struct SyncedPack {
  LockedPack pack;
  Strings faults;  // none if there was nothing to do
};

struct Synced {
  std::vector<SyncedPack> packs;
  Delivered delivered;
};

/// `announce` sees each pack that the machine or the project lacks, before anything is written.
[[nodiscard]] Synced sync_projects(const SyncRequest& request,
                                   const std::function<void(const bundle::Bundle&)>& announce,
                                   Diagnostics& diagnostics);

}  // namespace ccgs::commands
