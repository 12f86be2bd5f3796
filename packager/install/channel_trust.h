#pragma once

#include "install/release_trust.h"

/// Whether to believe a channel: who signed its index, and whether that is the latest one seen.
namespace ccgs::install {

/// A signed index on the web, which no later run may go behind.
struct SeenIndex {
  os::Path note;
  int serial = 0;

  /// Without a state folder, later runs only lack that check.
  void remember() const;
};

struct OpenedReleases {
  std::vector<bundle::Bundle> packs;  // none after an error
  std::optional<SeenIndex> seen;
};

/// The verified packs of a RELEASE argument, in the layout of `options`.
[[nodiscard]] OpenedReleases open_releases(const std::string& argument, const source::SourceOptions& options,
                                           const TrustOptions& trust, Diagnostics& diagnostics);

/// `verify_trusted` for a path or an address.
[[nodiscard]] Verification verify_anywhere(const std::string& argument, const std::optional<std::string>& pubkey,
                                           Diagnostics& diagnostics);

}  // namespace ccgs::install
