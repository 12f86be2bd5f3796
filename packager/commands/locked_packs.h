#pragma once

#include "install/deliveries.h"

/// The packs that projects' manifests name, and the way from there back to their sources.
namespace ccgs::commands {

struct LockedPack {
  os::Path project;
  std::string name;
  bundle::InstalledPack record;

  [[nodiscard]] bundle::Layout layout() const {
    return record.layout == name_of(bundle::Layout::loose) ? bundle::Layout::loose : bundle::Layout::plugin;
  }
  /// Empty if the origin lacks it.
  [[nodiscard]] std::string origin(const char* key) const {
    return record.origin.contains(key) ? record.origin.at(key) : "";
  }
  [[nodiscard]] Place place() const { return {(project / bundle::kManifestFile).lexically_normal().string()}; }
};

/// The nearest folder upward that has a pack, within the repository.
[[nodiscard]] std::optional<os::Path> game_around(const os::Path& folder);

/// With no `projects`, those of the project around the current folder. With `only`, just that pack.
[[nodiscard]] std::vector<LockedPack> locked_packs(std::vector<os::Path> projects,
                                                   const std::optional<std::string>& only, Diagnostics& diagnostics);

/// The folder of a pack that came from one. `from` is the user's word on that. Throws a `Failure` (unknown-source).
[[nodiscard]] std::string folder_of(const LockedPack& pack, const std::optional<std::string>& from);

/// The archives of a pack that came from a release, by version. Throws a `Failure` (unknown-source) if there are none.
[[nodiscard]] std::map<std::string, std::string> archives_of(const LockedPack& pack,
                                                             const std::optional<std::string>& from);

/// The address of the channel that `from` names, or else that the pack came from. Empty for a pack from this machine.
[[nodiscard]] std::string channel_of(const LockedPack& pack, const std::optional<std::string>& from);

/// Anyone can write a manifest, so the key in it only says which of the user's keys must have signed. Throws a
/// `Failure` (unknown-signer) with the command that trusts it.
void check_signer(const LockedPack& pack, const install::TrustOptions& trust);

/// What `deliveries` have for the pack in its project, or null.
[[nodiscard]] const bundle::Bundle* bundle_for(const LockedPack& pack,
                                               const std::vector<install::Delivery>& deliveries);

/// Collects orders, and joins those that differ only in their project or their pack.
class Orders {
 public:
  void add(const LockedPack& pack, install::Order order);
  /// `trust.pubkey` is for the releases alone.
  [[nodiscard]] std::vector<install::Delivery> open(const install::TrustOptions& trust, Diagnostics& diagnostics) const;

 private:
  std::vector<install::Order> orders_;  // each for one project
  std::vector<LockedPack> unlocked_;    // whose record is from before locks
};

}  // namespace ccgs::commands
