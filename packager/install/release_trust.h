#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bundle/manifest.h"
#include "marketplace/verify.h"
#include "signing/trusted_keys.h"
#include "source/release_source.h"
#include "source/source_settings.h"

namespace ccgs::install {

/// Whose releases to accept, and the exceptions that the user asked for. See docs/trust.md.
struct TrustOptions {
  std::optional<std::string> pubkey;  // instead of the trusted keys
  bool allow_unsigned = false;
  bool allow_downgrade = false;
  bool allow_new_signer = false;
  bool allow_new_origin = false;
};

/// Keys of an `Origin`. A key's id is its maker's choice, so only the public key tells two signers apart.
inline constexpr const char* kReleaseKey = "release";
inline constexpr const char* kSignerKey = "signer";
inline constexpr const char* kPublicKeyKey = "public_key";
inline constexpr const char* kAddressKey = "address";  // of an archive that was downloaded

/// Who signed these bytes of the file at `path`; empty if it is unsigned and the user allows that. Throws a `Failure`.
[[nodiscard]] std::optional<signing::TrustedKey> trusted_signer(const os::Path& path, std::string_view bytes,
                                                                const TrustOptions& trust, Diagnostics& diagnostics);
/// Throws a `Failure` (key-not-for-pack).
void check_covers(const signing::TrustedKey& signer, const std::string& pack, const os::Path& path);

/// Whether `later` is `earlier`, or the user has accepted it as a successor of that. Each is a key's line.
[[nodiscard]] bool follows_key(std::string later, const std::string& earlier);
/// What is wrong with an installed pack of this origin, if its signer has been revoked.
[[nodiscard]] std::optional<Diagnostic> revoked_signer(const std::string& pack, const bundle::Origin& origin,
                                                       const Place& place);

/// The pack of an archive on this machine, in one layout. Each archive that is needed is verified, and then those same
/// bytes are unpacked. Throws a `Failure`.
[[nodiscard]] bundle::Bundle open_trusted(const std::string& argument, bundle::Layout layout,
                                          const source::SourceOptions& options, const TrustOptions& trust,
                                          Diagnostics& diagnostics);

/// For a look at an archive that installs nothing. With `pubkeys`, one of them must have signed it. Without, a trusted
/// key's signature is checked, and any other archive has no known signer. Throws a `Failure`.
[[nodiscard]] std::optional<signing::TrustedKey> known_signer(const os::Path& path, std::string_view bytes,
                                                              const Strings& pubkeys, Diagnostics& diagnostics);

struct Verification {
  signing::PublicKey key;
  std::vector<marketplace::VerifiedFile> files;
};

/// `marketplace::verify_path` with `pubkey`, else with the trusted key that signed `path`. Throws a `Failure`.
[[nodiscard]] Verification verify_trusted(const os::Path& path, const std::optional<std::string>& pubkey,
                                          Diagnostics& diagnostics);

}  // namespace ccgs::install
