#include "install/channel_trust.h"

#include <fmt/core.h>

#include <algorithm>

#include "install/locations.h"
#include "install/project_change.h"
#include "os/environment.h"
#include "source/release_place.h"
#include "util/hash.h"

namespace ccgs::install {
namespace {

using signing::TrustedKey;

/// Throws if a key that the user trusts has announced, in one step or several, the unknown one that signed the index.
void offer_announced_key(const os::Path& path, std::string_view bytes, const TrustOptions& trust,
                         const Strings& packs) {
  // The refusal that follows names what is wrong with an index that cannot be read.
  const auto index = unless_it_fails([&] { return marketplace::parse_index(bytes, ""); });
  if (!index || !index->key) {
    return;
  }
  std::vector<TrustedKey> keys = trust.pubkey ? std::vector{TrustedKey{signing::open_public_key(*trust.pubkey), packs}}
                                              : signing::read_trusted_keys();
  signing::PublicKey key = *index->key;
  if (std::ranges::count(keys, key, &TrustedKey::key) > 0 || signing::revocation_of(key, {})) {
    return;
  }
  for (auto step = index->announcements.rbegin(); step != index->announcements.rend(); ++step) {
    if (step->to != key || !step->is_genuine() || signing::revocation_of(step->from, {})) {
      continue;
    }
    key = step->from;
    if (const auto known = std::ranges::find(keys, key, &TrustedKey::key); known != keys.end()) {
      throw Failure({.code = "key-announced",
                     .place = {path.string()},
                     .message = fmt::format("key {}, which you trust, announces that key {} takes its place",
                                            key.id.str(), index->key->id.str()),
                     .hint = fmt::format(
                         "to accept that, run `ccgs-pack trust add {} --replaces {}{}`{}", index->key->base64(),
                         key.base64(), known->packs.empty() ? "" : " --pack " + os::typed_word(join(known->packs, ",")),
                         trust.pubkey ? ", and drop `--pubkey`" : "")});
    }
  }
}

Strings packs_in_all(const std::vector<os::Path>& projects) {
  std::optional<Strings> common;
  for (const os::Path& project : projects) {
    // Opening the project reports what is wrong with it.
    const Strings packs = unless_it_fails([&] { return keys_of(read_manifest(project).packs); }).value_or(Strings());
    common = items_where(common.value_or(packs), [&](const std::string& name) { return has_item(packs, name); });
  }
  return common.value_or(Strings());
}

Failure stale_index(const os::Path& path, std::string message) {
  return Failure(
      {.code = "stale-index",
       .place = {path.string()},
       .message = std::move(message),
       .hint =
           "a cache may be behind, or someone may be hiding a newer release; try again later, then ask the publisher"});
}

SeenIndex check_freshness(const std::string& address, const TrustedKey& signer, int serial) {
  constexpr std::size_t kDigits = 16;
  const os::Path index = address + std::string(marketplace::kIndexName);
  const auto note_of = [&](const signing::PublicKey& key) {
    return os::state_home() / "ccgs-pack/channels" / sha256_hex(address + key.bytes).substr(0, kDigits);
  };
  for (const TrustedKey& later : signing::read_trusted_keys()) {
    if (later.replaces == signer.key.base64() && !os::is_missing(note_of(later.key))) {
      throw stale_index(index, fmt::format("key {} signed this index, and key {} has signed one since",
                                           signer.key.id.str(), later.key.id.str()));
    }
  }
  const SeenIndex seen{note_of(signer.key), serial};
  const int latest = parse_int(os::read_if_present(seen.note).value_or(File()).bytes()).value_or(0);
  if (serial < latest) {
    throw stale_index(index,
                      fmt::format("this index is number {}, and you have already used number {}", serial, latest));
  }
  return seen;
}

struct CheckedIndex {
  bool exists = false;  // it does not for one archive
  std::optional<TrustedKey> signer;
  std::optional<SeenIndex> seen;
};

CheckedIndex check_index(source::ReleasePlace& place, const TrustOptions& trust, const Strings& packs,
                         Diagnostics& diagnostics) {
  CheckedIndex checked;
  const marketplace::ChannelIndex* index = place.open_index([&](const os::Path& path, std::string_view bytes) {
    offer_announced_key(path, bytes, trust, packs);
    checked.signer = trusted_signer(path, bytes, trust, diagnostics);
  });
  checked.exists = index != nullptr;
  if (checked.exists && checked.signer && !place.address().empty()) {
    checked.seen = check_freshness(place.address(), *checked.signer, index->serial);
  }
  return checked;
}

}  // namespace

void SeenIndex::remember() const { write_note(note, std::to_string(serial)); }

OpenedReleases open_releases(const std::string& argument, const source::SourceOptions& options,
                             const TrustOptions& trust, Diagnostics& diagnostics) {
  source::ReleasePlace place(argument);
  OpenedReleases opened;
  const bool is_sound = place.attempt(diagnostics, [&](Diagnostics& found) {
    const CheckedIndex index = check_index(place, trust, options.packs, found);
    opened.seen = index.seen;
    source::SourceOptions one = options;
    one.packs.resize(index.exists ? 0 : one.packs.size());
    for (const std::string& archive : place.archives({options.packs, options.layout, options.version,
                                                      options.takes_dependencies, packs_in_all(options.projects)},
                                                     found)) {
      bundle::Bundle& pack = opened.packs.emplace_back(open_trusted(archive, options.layout, one, trust, found));
      if (index.signer) {
        check_covers(*index.signer, pack.name(), archive);
      }
      if (!place.address().empty()) {
        pack.origin[kAddressKey] = place.address() + os::Path(std::exchange(pack.lock.source, "")).filename().string();
      }
    }
  });
  return is_sound ? opened : OpenedReleases();
}

Verification verify_anywhere(const std::string& argument, const std::optional<std::string>& pubkey,
                             Diagnostics& diagnostics) {
  source::ReleasePlace place(argument);
  if (contains(argument, "://") && (place.address().empty() || contains(argument, "#"))) {
    throw Failure({.code = "bad-url",
                   .place = {source::without_credentials(argument, {argument})},
                   .message = "`verify` takes the address of a whole channel or of one archive",
                   .hint = "end it in `/releases`, `/index.json` or the archive's name"});
  }
  if (place.address().empty()) {
    return verify_trusted(argument, pubkey, diagnostics);
  }
  Verification verification;
  place.attempt(diagnostics, [&](Diagnostics& found) {
    const std::optional<SeenIndex> seen = check_index(place, {pubkey}, {}, found).seen;
    verification = verify_trusted(place.everything(), pubkey, found);
    if (seen && !found.has_errors()) {
      seen->remember();
    }
  });
  for (marketplace::VerifiedFile& file : verification.files) {
    file.path = place.shown(file.path);
  }
  return verification;
}

}  // namespace ccgs::install
