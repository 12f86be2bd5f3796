#pragma once

#include "marketplace/release.h"

/// What a build takes over from the releases that its output folder has already.
namespace ccgs::marketplace {

struct Succession {
  std::optional<signing::SecretKey> previous_key;  // which announces the build's
  std::optional<std::size_t> kept_versions;        // of each pack
  bool has_every_pack = false;                     // so that pruning takes the others away
  bool force = false;                              // a signed version, or the key, may be replaced
};

struct EarlierReleases {
  ChannelIndex index;
  std::vector<Archive> kept;
};

/// The files of each pack's newest loose archive in `out`, as far as they can be read.
[[nodiscard]] std::map<std::string, std::vector<RelPath>> released_files(const os::Path& out);

/// Throws a `Failure` (bad-index, tampered, drops-signature), and reports each archive that stands in the way of
/// `built`.
[[nodiscard]] EarlierReleases earlier_releases(const os::Path& out, const std::vector<Archive>& built,
                                               const ReleaseOptions& options, const Succession& succession,
                                               Diagnostics& diagnostics);

}  // namespace ccgs::marketplace
