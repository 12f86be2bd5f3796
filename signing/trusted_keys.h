#pragma once

#include <string>
#include <vector>

#include "signing/keys.h"
#include "util/text.h"

/// The keys whose releases the user accepts. Each call throws a `Failure` (bad-trust-list, newer-format).
namespace ccgs::signing {

struct TrustedKey {
  PublicKey key;
  Strings packs;         // sorted; empty for every pack
  std::string replaces;  // the line of the key that announced this one

  [[nodiscard]] bool covers(const std::string& pack) const { return packs.empty() || has_item(packs, pack); }
  bool operator==(const TrustedKey&) const = default;
};

[[nodiscard]] os::Path trusted_keys_path();
[[nodiscard]] std::vector<TrustedKey> read_trusted_keys();

struct TrustChange {
  TrustedKey key;  // as it is now, or as it was if it is gone
  bool is_trusted = true;
  bool changed = true;
};

/// Trusts `key`. `packs` are added to a limited key's and limit any other; none means every pack.
TrustChange trust_key(const PublicKey& key, const Strings& packs, const std::optional<PublicKey>& replaces = {});

/// Stops trusting the key whose id, file or line is `which`. With `packs` it loses only those, and goes with its last.
/// Also throws (not-trusted).
TrustChange distrust_key(const std::string& which, const Strings& packs);

/// Refuses the key whose id, file or line is `which` from now on. An id must be that of a trusted key.
TrustChange revoke_key(const std::string& which);

[[nodiscard]] std::vector<PublicKey> read_revoked_keys();
/// What is wrong with the file at `place`, which `key` signed, if that is revoked.
[[nodiscard]] std::optional<Diagnostic> revocation_of(const PublicKey& key, const Place& place);
/// Throws that.
void refuse_revoked(const PublicKey& key, const Place& place);

}  // namespace ccgs::signing
