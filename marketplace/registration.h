#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/text.h"

/// Makes Codex know or forget marketplaces and plugins. Every change goes through Codex's own CLI, and throws a
/// `Failure` that quotes it: codex-refused, or marketplace-gone when a registered folder that has gone is the cause.
namespace ccgs::marketplace {

struct Registered {
  std::string name;
  os::Path root;  // for a git marketplace, Codex's clone
  bool is_local = true;
  bool is_gone = false;  // the root holds no marketplace file any more
};

/// Read from Codex's config, so it works when Codex's own list fails. Throws a `Failure` if that is unreadable.
[[nodiscard]] std::vector<Registered> registered_marketplaces();
[[nodiscard]] std::optional<Registered> find_registered(const std::string& name);
/// The marketplace with this name, else the one in this folder. Throws a `Failure` (not-registered).
[[nodiscard]] Registered registered_as(const std::string& name_or_folder);

/// The ids of the plugins that the user's config has from `marketplace`, switched on or not.
[[nodiscard]] Strings installed_from(const std::string& marketplace);

/// The marketplace-gone diagnostic, with its repair.
[[nodiscard]] Diagnostic gone_diagnostic(const Registered& marketplace);

/// Throws a `Failure` (marketplace-name-taken) if `name` is registered for another source that still exists.
void check_name_is_free(const os::Path& root, const std::string& name);

/// Safe to repeat. It takes over a registration of `name` whose folder has gone, as after a move.
void register_marketplace(const os::Path& root, const std::string& name);
/// Makes Codex forget a marketplace, whose plugins stay installed.
void unregister_marketplace(const std::string& name);

/// Installs or refreshes PACK@MARKETPLACE, and switches it on for every project.
void add_plugin(const std::string& id);
/// A plugin that is not installed is fine.
void remove_plugin(const std::string& id);

}  // namespace ccgs::marketplace
