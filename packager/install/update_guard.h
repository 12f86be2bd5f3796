#pragma once

#include <string>
#include <vector>

#include "install/project_change.h"
#include "install/release_trust.h"

/// Whether a pack may take the place of the one installed before it.
namespace ccgs::install {

/// Keys of an `Origin`. A key's id is its maker's choice, so only the public key tells two signers apart.
inline constexpr const char* kReleaseKey = "release";
inline constexpr const char* kSignerKey = "signer";
inline constexpr const char* kPublicKeyKey = "public_key";

/// How a new version relates to the installed one. A replacement comes from elsewhere, or nothing shows that it is the
/// newer one.
enum class UpdateKind { update, downgrade, replacement };

[[nodiscard]] const char* name_of(UpdateKind kind);
[[nodiscard]] UpdateKind update_kind(const bundle::InstalledPack& before, const bundle::Bundle& next);
/// The origin in words: "URL#REF", "a release" or "a local source".
[[nodiscard]] std::string origin_phrase(const bundle::Origin& origin);

/// Adds an error (downgrade, new-origin, new-signer) about `place`, where `before` is recorded, unless `trust` allows
/// it.
void check_update(const bundle::InstalledPack& before, const bundle::Bundle& next, const TrustOptions& trust,
                  const os::Path& place, Diagnostics& diagnostics);

/// Checks in the same way each of `packs` that `project` has.
void check_update(const ProjectPlan& project, const std::vector<bundle::Bundle>& packs, const TrustOptions& trust,
                  Diagnostics& diagnostics);

}  // namespace ccgs::install
