#include "signing/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include "signing/crypto.h"
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::signing {
namespace {

/// The record in a secret key file of `minisign -G`.
class MinisignKey {
 public:
  static constexpr std::size_t kSize = 158;

  /// Takes `kSize` bytes. Throws a `Failure` (bad-key) for an encryption that is unknown or costlier than minisign's.
  MinisignKey(std::string record, std::string file);

  [[nodiscard]] bool is_encrypted() const;
  /// Empty if the password is wrong or the key is damaged.
  [[nodiscard]] std::optional<SecretKey> unlock(std::string_view password) const;

 private:
  std::string record_;
  std::string file_;
};

// The record is "Ed" kdf[2] "B2" salt[32] opslimit[8] memlimit[8], then, encrypted, id[8] seed[32] public[32] sum[32].
constexpr std::size_t kKdfAt = 2;
constexpr std::size_t kSaltAt = 6;
constexpr std::size_t kOpsLimitAt = 38;
constexpr std::size_t kMemLimitAt = 46;
constexpr std::size_t kSecretAt = 54;

// What `minisign -G` asks for.
constexpr std::uint64_t kMaxOpsLimit = 1ULL << 25U;
constexpr std::uint64_t kMaxMemLimit = 1ULL << 30U;

std::uint64_t little_endian(std::string_view record, std::size_t offset) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < sizeof value; ++i) {
    value |= std::uint64_t{static_cast<unsigned char>(record[offset + i])} << (8 * i);
  }
  return value;
}

/// The scrypt parameters that libsodium derives from its two limits.
crypto::ScryptCost cost_of(std::string_view record) {
  constexpr std::uint64_t kR = 8;
  const std::uint64_t operations = std::max<std::uint64_t>(little_endian(record, kOpsLimitAt), 32768);
  const std::uint64_t memory = little_endian(record, kMemLimitAt);
  const bool bound_by_time = operations < memory / 32;
  const std::uint64_t most = bound_by_time ? operations / (4 * kR) : memory / (128 * kR);
  const std::uint64_t n = std::max<std::uint64_t>(2, std::bit_floor(most));
  return {.n = n, .r = kR, .p = bound_by_time ? 1 : operations / 4 / n / kR};
}

MinisignKey::MinisignKey(std::string record, std::string file) : record_(std::move(record)), file_(std::move(file)) {
  const bool usable = is_encrypted() ? little_endian(record_, kOpsLimitAt) <= kMaxOpsLimit &&
                                           little_endian(record_, kMemLimitAt) <= kMaxMemLimit
                                     : record_.substr(kKdfAt, 2) == std::string(2, '\0');
  if (!usable) {
    throw Failure({.code = "bad-key",
                   .place = {file_},
                   .message = "this key's encryption is unknown, or costs more than minisign's own",
                   .hint = "restore the key from a backup, or make one with `ccgs-pack keygen`"});
  }
}

bool MinisignKey::is_encrypted() const { return record_.substr(kKdfAt, 2) == "Sc"; }

std::optional<SecretKey> MinisignKey::unlock(std::string_view password) const {
  std::string secret = record_.substr(kSecretAt);
  if (is_encrypted()) {
    const auto stream =
        crypto::scrypt(password, record_.substr(kSaltAt, kOpsLimitAt - kSaltAt), cost_of(record_), secret.size());
    if (!stream) {
      throw Failure({.code = "out-of-memory",
                     .place = {file_},
                     .message = "there is not enough memory to unlock this minisign key, which takes up to 1 GiB",
                     .hint = "free some memory, or use a key made by `ccgs-pack keygen`"});
    }
    std::ranges::transform(secret, *stream, secret.begin(), std::bit_xor<char>());
  }
  const SecretKey key{.seed = secret.substr(KeyId::kSize, crypto::kKeyBytes),
                      .public_key = {.id = {secret.substr(0, KeyId::kSize)},
                                     .bytes = secret.substr(KeyId::kSize + crypto::kKeyBytes, crypto::kKeyBytes)}};
  // The sum is BLAKE2b-256, which OpenSSL 3.0 lacks, and `minisign -W` leaves it zero. The key's halves must agree too.
  return crypto::public_key_of(key.seed) == key.public_key.bytes ? std::optional(key) : std::nullopt;
}

constexpr std::string_view kAlgorithm = "Ed";

/// PKCS#8 has no room for an id, so it comes from the key.
SecretKey key_from_seed(const std::string& seed) {
  const std::string bytes = crypto::public_key_of(seed);
  return {.seed = seed, .public_key = {.id = {crypto::blake2b512(bytes).substr(0, KeyId::kSize)}, .bytes = bytes}};
}

/// The bytes of a minisign key file, which is an optional comment line and one line of base64.
std::optional<std::string> key_record(std::string_view text, std::size_t size) {
  const auto lines = split_lines(trim(without_bom(text)));
  const bool commented = lines.size() == 2 && lines.front().starts_with("untrusted comment:");
  auto record = lines.size() == 1 || commented ? crypto::from_base64(trim(lines.back()), size) : std::nullopt;
  return record && record->starts_with(kAlgorithm) ? record : std::nullopt;
}

std::optional<PublicKey> public_key_in(std::string_view text) {
  const auto record = key_record(text, kAlgorithm.size() + KeyId::kSize + crypto::kKeyBytes);
  if (!record) {
    return std::nullopt;
  }
  return PublicKey{.id = {record->substr(kAlgorithm.size(), KeyId::kSize)},
                   .bytes = record->substr(kAlgorithm.size() + KeyId::kSize)};
}

Failure wrong_password(const std::string& file) {
  return Failure({.code = "wrong-password",
                  .place = {file},
                  .message = "the password does not unlock this key",
                  .hint = "give the password that the key was made with; CCGS_PACK_PASSWORD is used when it is set"});
}

}  // namespace

std::string KeyId::str() const {
  std::string text;
  for (const char byte : bytes) {
    text.insert(0, fmt::format("{:02X}", static_cast<unsigned char>(byte)));
  }
  return text;
}

std::string PublicKey::base64() const { return crypto::to_base64(std::string(kAlgorithm) + id.bytes + bytes); }

SecretKey generate_key() { return key_from_seed(crypto::random_seed()); }

std::string public_key_text(const PublicKey& key) {
  return fmt::format("untrusted comment: minisign public key {}\n{}\n", key.id.str(), key.base64());
}

std::string secret_key_text(const SecretKey& key, const std::optional<std::string>& password) {
  return crypto::seed_to_pem(key.seed, password);
}

PublicKey parse_public_key(std::string_view text, const std::string& file) {
  crypto::refuse_utf16(text, file);
  if (const auto key = public_key_in(text)) {
    return *key;
  }
  if (contains(text, "PRIVATE KEY-----") || key_record(text, MinisignKey::kSize)) {
    throw Failure({.code = "wrong-key-kind",
                   .place = {file},
                   .message = "this is a secret key, and a public key is needed",
                   .hint = "name the .pub file that was made with it, and keep this one private"});
  }
  throw Failure({.code = "bad-key",
                 .place = {file},
                 .message = "this is not a public key in minisign's format",
                 .hint = "name the signer's .pub file, or give its 56 characters that start with RW"});
}

SecretKey parse_secret_key(std::string_view text, const std::string& file, const PasswordSource& password) {
  crypto::refuse_utf16(text, file);
  if (public_key_in(text)) {
    throw Failure({.code = "wrong-key-kind",
                   .place = {file},
                   .message = "this is a public key, and signing needs the secret key",
                   .hint = "name the file that was made with it, usually the same name without .pub"});
  }
  bool encrypted = false;
  std::optional<SecretKey> key;
  if (const auto record = key_record(text, MinisignKey::kSize)) {
    const MinisignKey stored(*record, file);
    encrypted = stored.is_encrypted();
    key = stored.unlock(encrypted ? password() : "");
  } else {
    const std::string pem = clean_text(text) + "\n";
    encrypted = crypto::is_encrypted_pem(pem);
    const auto seed = crypto::seed_from_pem(pem, encrypted ? password() : "");
    key = seed ? std::optional(key_from_seed(*seed)) : std::nullopt;
  }
  if (key) {
    return *key;
  }
  if (encrypted) {
    throw wrong_password(file);
  }
  throw Failure({.code = "bad-key",
                 .place = {file},
                 .message = "this is not an Ed25519 secret key, or it is damaged",
                 .hint = "name a key made by `ccgs-pack keygen` or `minisign -G`"});
}

}  // namespace ccgs::signing
