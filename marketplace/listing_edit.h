#pragma once

#include <string>

#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/json.h"

/// Changes one entry of a marketplace.json, all or nothing and under a lock. Each function throws a `Failure`.
namespace ccgs::marketplace {

struct EditOptions {
  os::Path root;
  std::string marketplace;  // the name that the file must have, or will get; empty for any, or for the default
  bool force = false;
  bool dry_run = false;
};

struct Edit {
  os::Path file;
  std::string marketplace;
  std::string action;  // add, update, remove or keep
};

/// An entry of that name keeps the keys that `entry` lacks. Giving it another source takes `force`.
[[nodiscard]] Edit add_entry(const Json& entry, const EditOptions& options, Diagnostics& diagnostics);
[[nodiscard]] Edit remove_entry(const std::string& name, const EditOptions& options, Diagnostics& diagnostics);

}  // namespace ccgs::marketplace
