#pragma once

#include "commands/deliver.h"
#include "commands/locked_packs.h"

namespace ccgs::commands {

struct UpdateRequest : DeliveryRequest {
  std::optional<std::string> pack;
  std::vector<os::Path> projects;
  std::optional<std::string> to;
  std::optional<std::string> from;
  install::Order order;  // its settings only
};

struct UpdatedPack {
  LockedPack before;
  std::string version;
  bundle::Origin origin;
  bool is_pinned = false;  // to a commit, or a tag that is no version
};

struct Updated {
  std::vector<UpdatedPack> packs;
  std::vector<install::Delivery> deliveries;
  Delivered delivered;
};

[[nodiscard]] Updated update_projects(const UpdateRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
