#include "signing/minisign_key.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>

#include "signing/crypto.h"
#include "util/diagnostic.h"

namespace ccgs::signing {
namespace {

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

}  // namespace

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

}  // namespace ccgs::signing
