#include "signing/trusted_keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "os/environment.h"
#include "os/lock.h"
#include "util/checked_field.h"
#include "util/unicode.h"

namespace ccgs::signing {
namespace {

constexpr int kFormat = 1;

struct KeyList {
  std::vector<TrustedKey> keys;
  std::vector<PublicKey> revoked;
};

KeyList read_list() {
  const std::string file = trusted_keys_path().string();
  const auto bytes = os::read_if_present(file);
  if (!bytes) {
    return {};
  }
  const CheckedField stored =
      CheckedField::of_stored(decode_text(bytes->bytes(), file), file,
                              {.version = kFormat,
                               .code = "bad-trust-list",
                               .message = "this list of trusted keys is damaged",
                               .hint = "restore it, or delete it and add each key again with `ccgs-pack trust add`"});
  const auto key_of = [&](const CheckedField& entry) {
    // The fault is the list's, so the key's own hint would mislead.
    const auto key = unless_it_fails([&] { return parse_public_key(entry["key"].as_text(), file); });
    if (!key) {
      throw entry.must_be("an entry with a public `key`");
    }
    return *key;
  };
  KeyList list{.revoked = list_of(stored["revoked"].items(), key_of)};
  for (const CheckedField& entry : stored["keys"].as_list()) {
    list.keys.push_back({key_of(entry), entry["packs"].as_texts(), entry["replaces"].text()});
  }
  return list;
}

void write_keys(const std::vector<TrustedKey>& keys, const std::vector<PublicKey>& revoked = read_revoked_keys()) {
  Json stored = {{"format", kFormat}, {"keys", Json::array()}};
  for (const TrustedKey& trusted : keys) {
    stored["keys"].push_back({{"key", trusted.key.base64()}, {"packs", trusted.packs}});
    if (!trusted.replaces.empty()) {
      stored["keys"].back()["replaces"] = trusted.replaces;
    }
  }
  for (const PublicKey& key : revoked) {
    stored["revoked"].push_back(Json::object({{"key", key.base64()}}));
  }
  os::replace_file(os::real_path(trusted_keys_path()), File(json_text(stored)));
}

/// Without it, a run that adds one key could bring back another that was removed meanwhile.
os::FolderLock lock_list() {
  auto lock = os::FolderLock::try_acquire(trusted_keys_path().parent_path());
  if (!lock) {
    throw Failure({.code = "busy",
                   .place = {trusted_keys_path().string()},
                   .message = "another run is changing the trusted keys",
                   .hint = "run the command again"});
  }
  return std::move(*lock);
}

Failure not_trusted(std::string message, std::string hint = "see `ccgs-pack trust list`") {
  return Failure({.code = "not-trusted", .message = std::move(message), .hint = std::move(hint)});
}

bool is_id(const std::string& which) {
  const std::string text = to_upper(trim(which));
  return !text.empty() && text.size() <= 2 * KeyId::kSize &&
         text.find_first_not_of("0123456789ABCDEF") == std::string::npos && os::is_missing(which);
}

std::string id_of(const std::string& which) {
  // minisign prints an id without its leading zeros.
  return is_id(which) ? fmt::format("{:0>16}", to_upper(trim(which))) : open_public_key(which).id.str();
}

}  // namespace

os::Path trusted_keys_path() { return os::config_home() / "ccgs-pack" / "trusted-keys.json"; }

std::vector<TrustedKey> read_trusted_keys() { return read_list().keys; }

std::vector<PublicKey> read_revoked_keys() { return read_list().revoked; }

std::optional<Diagnostic> revocation_of(const PublicKey& key, const Place& place) {
  // Whoever has the secret key can give it another id.
  if (std::ranges::count(read_revoked_keys(), key.bytes, &PublicKey::bytes) == 0) {
    return std::nullopt;
  }
  return Diagnostic{
      .code = "revoked-key",
      .place = place,
      .message = fmt::format("you have revoked key {}, so nothing that it signed can be believed", key.id.str()),
      .hint = "get the publisher's new key by a way that you trust, and a release that it signed"};
}

void refuse_revoked(const PublicKey& key, const Place& place) {
  if (auto problem = revocation_of(key, place)) {
    throw Failure(std::move(*problem));
  }
}

TrustChange revoke_key(const std::string& which) {
  const std::optional<PublicKey> given = is_id(which) ? std::nullopt : std::optional(open_public_key(which));
  os::make_directories(trusted_keys_path().parent_path());
  const os::FolderLock lock = lock_list();
  KeyList list = read_list();
  std::vector<PublicKey> known = list.revoked;
  std::ranges::transform(list.keys, std::back_inserter(known), &TrustedKey::key);
  const auto named = std::ranges::find(known, id_of(which), [](const PublicKey& key) { return key.id.str(); });
  if (!given && named == known.end()) {
    throw not_trusted(
        fmt::format("key {} is not among the trusted keys, and an id alone does not tell keys apart", id_of(which)),
        "give its file or its line of base64; `ccgs-pack status --json` shows that of an installed pack");
  }
  const PublicKey key = given ? *given : *named;
  const bool is_new = std::ranges::count(list.revoked, key.bytes, &PublicKey::bytes) == 0;
  if (is_new) {
    std::erase_if(list.keys, [&](const TrustedKey& it) { return it.key.bytes == key.bytes; });
    list.revoked.push_back(key);
    write_keys(list.keys, list.revoked);
  }
  return {.key = {key}, .is_trusted = false, .changed = is_new};
}

TrustChange trust_key(const PublicKey& key, const Strings& packs, const std::optional<PublicKey>& replaces) {
  refuse_revoked(key, {trusted_keys_path().string()});
  os::make_directories(trusted_keys_path().parent_path());
  const os::FolderLock lock = lock_list();
  std::vector<TrustedKey> keys = read_trusted_keys();
  const auto known = std::ranges::find(keys, key.id, [](const TrustedKey& it) { return it.key.id; });
  const bool is_new = known == keys.end();
  if (!is_new && known->key != key) {
    throw Failure(
        {.code = "key-id-clash",
         .message = fmt::format("a different key with the id {} is trusted already", key.id.str()),
         .hint = "one of them copies the other's id; ask the publisher which is right, and remove the other"});
  }
  TrustedKey& entry = is_new ? keys.emplace_back(TrustedKey{key}) : *known;
  std::set<std::string> names(packs.begin(), packs.end());
  if (!packs.empty()) {
    names.insert(entry.packs.begin(), entry.packs.end());
  }
  const Strings wanted(names.begin(), names.end());
  const bool changed = is_new || wanted != entry.packs || (replaces && entry.replaces != replaces->base64());
  entry.replaces = replaces ? replaces->base64() : entry.replaces;
  entry.packs = wanted;
  if (changed) {
    write_keys(keys);
  }
  return {.key = entry, .changed = changed};
}

TrustChange distrust_key(const std::string& which, const Strings& packs) {
  const std::string id = id_of(which);
  const auto lock = read_trusted_keys().empty() ? std::nullopt : std::optional(lock_list());
  std::vector<TrustedKey> keys = read_trusted_keys();
  const auto known = std::ranges::find(keys, id, [](const TrustedKey& it) { return it.key.id.str(); });
  if (known == keys.end()) {
    throw not_trusted(fmt::format("key {} is not among the trusted keys", id));
  }
  TrustChange change{.key = *known};
  for (const std::string& pack : packs) {
    if (known->packs.empty()) {
      throw not_trusted(fmt::format("key {} is trusted for every pack, so it has no list to take `{}` from", id, pack),
                        "limit it with `ccgs-pack trust add KEY --pack NAME`, or remove it without `--pack`");
    }
    if (!known->covers(pack)) {
      throw not_trusted(fmt::format("key {} is not trusted for `{}`", id, pack));
    }
  }
  std::erase_if(known->packs, [&](const std::string& pack) { return packs.empty() || has_item(packs, pack); });
  change.is_trusted = !known->packs.empty();
  if (change.is_trusted) {
    change.key = *known;
  } else {
    keys.erase(known);
  }
  write_keys(keys);
  return change;
}

}  // namespace ccgs::signing
