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

std::vector<TrustedKey> parse_keys(std::string_view bytes, const std::string& file) {
  const CheckedField list =
      CheckedField::of_stored(decode_text(bytes, file), file,
                              {.version = kFormat,
                               .code = "bad-trust-list",
                               .message = "this list of trusted keys is damaged",
                               .hint = "restore it, or delete it and add each key again with `ccgs-pack trust add`"});
  std::vector<TrustedKey> keys;
  for (const CheckedField& entry : list["keys"].as_list()) {
    // The fault is the list's, so the key's own hint would mislead.
    const auto key = unless_it_fails([&] { return parse_public_key(entry["key"].as_text(), file); });
    if (!key) {
      throw entry.must_be("an entry with a public `key`");
    }
    keys.push_back({*key, entry["packs"].as_texts()});
  }
  return keys;
}

void write_keys(const std::vector<TrustedKey>& keys) {
  const Json entries =
      list_of(keys, [](const TrustedKey& it) { return Json{{"key", it.key.base64()}, {"packs", it.packs}}; });
  os::replace_file(os::real_path(trusted_keys_path()), File(json_text({{"format", kFormat}, {"keys", entries}})));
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

std::string id_of(const std::string& which) {
  const std::string text = to_upper(trim(which));
  // minisign prints an id without its leading zeros.
  const bool is_id = !text.empty() && text.size() <= 2 * KeyId::kSize &&
                     text.find_first_not_of("0123456789ABCDEF") == std::string::npos && os::is_missing(which);
  return is_id ? fmt::format("{:0>16}", text) : open_public_key(which).id.str();
}

}  // namespace

os::Path trusted_keys_path() { return os::config_home() / "ccgs-pack" / "trusted-keys.json"; }

std::vector<TrustedKey> read_trusted_keys() {
  const auto file = os::read_if_present(trusted_keys_path());
  return file ? parse_keys(file->bytes(), trusted_keys_path().string()) : std::vector<TrustedKey>();
}

TrustChange trust_key(const PublicKey& key, const Strings& packs) {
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
  const bool changed = is_new || wanted != entry.packs;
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
