#pragma once

#include "cli/command.h"
#include "commands/marketplace.h"
#include "os/disk.h"

namespace ccgs::cli {

inline const Option kRootOption = {
    .name = "--root", .value_name = "DIR", .help = "The folder that holds .agents (default: .)"};
inline const Option kPersonalOption = {.name = "--personal", .help = "Use the marketplace in your home folder"};

[[nodiscard]] inline os::Path marketplace_root(const Arguments& arguments) {
  if (arguments.has("--personal") && arguments.has("--root")) {
    throw usage_error("--personal and --root each name a marketplace", "give only one of them");
  }
  return commands::marketplace_root(
      arguments.has("--personal") ? std::nullopt : std::optional<os::Path>(arguments.value("--root").value_or(".")));
}

}  // namespace ccgs::cli
