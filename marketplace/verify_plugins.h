#pragma once

#include <vector>

#include "marketplace/verify.h"

namespace ccgs::marketplace {

/// `path` itself if it is a plugin, or the plugins of a folder that holds nothing else.
[[nodiscard]] std::vector<os::Path> plugins_at(const os::Path& path);

/// Checks a plugin's folder against the signed list in it. Throws a `Failure` (plugin-differs, or as `verify_file`).
[[nodiscard]] VerifiedFile verify_plugin(const os::Path& folder, const signing::PublicKey& key,
                                         Diagnostics& diagnostics);

/// Whether `folder` has a listing, or a `plugins` folder with something in it.
[[nodiscard]] bool is_marketplace(const os::Path& folder);

/// Checks all that Codex could install from `root`: each plugin's folder against its archive among `released`, or else
/// against its own list, and each listing against those plugins. Returns the plugins that their own lists vouch for.
[[nodiscard]] std::vector<VerifiedFile> verify_marketplace(const os::Path& root,
                                                           const std::vector<VerifiedFile>& released,
                                                           const signing::PublicKey& key, Diagnostics& diagnostics);

}  // namespace ccgs::marketplace
