#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "os/lock.h"
#include "os/process.h"
#include "util/json.h"

namespace ccgs::codex {

/// A home in which Codex has none of the user's settings, keys or environment, and does not call out.
class ScratchHome {
 public:
  /// Fills the folder `root`. `dead_end` is a local URL that serves as the proxy, and so refuses all web requests.
  ScratchHome(os::Path root, std::string dead_end);

  /// Adds keys of config.toml to each later run of Codex. A key may be dotted.
  void set(const Json& settings) { settings_.update(settings, true); }

  [[nodiscard]] os::ProcessSpec program(Strings argv, const os::Path& cwd) const;
  [[nodiscard]] os::ProcessSpec codex(const os::Path& cwd) const;
  /// What `codex ARGS --json` prints. Throws a `Failure` (codex-failed).
  [[nodiscard]] Json ask(const Strings& args, const os::Path& cwd) const;

 private:
  os::Path root_;
  std::string dead_end_;
  Json settings_;
  os::FileLock catalogue_lock_;
};

}  // namespace ccgs::codex
