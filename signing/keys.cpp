#include "signing/keys.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "os/environment.h"
#include "signing/crypto.h"
#include "util/diagnostic.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::signing {
namespace {

// The record in a secret key file of `minisign -G` is "Ed" kdf[2] "B2" salt[32] opslimit[8] memlimit[8], then,
// encrypted, id[8] seed[32] public[32] sum[32].
constexpr std::size_t kRecordBytes = 158;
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

bool is_encrypted_record(std::string_view record) { return record.substr(kKdfAt, 2) == "Sc"; }

/// The key; empty if the password is wrong or the record is damaged.
std::optional<SecretKey> unlock(const std::string& record, const std::string& file, const PasswordSource& password) {
  const bool usable = is_encrypted_record(record) ? little_endian(record, kOpsLimitAt) <= kMaxOpsLimit &&
                                                        little_endian(record, kMemLimitAt) <= kMaxMemLimit
                                                  : record.substr(kKdfAt, 2) == std::string(2, '\0');
  if (!usable) {
    throw Failure({.code = "bad-key",
                   .place = {file},
                   .message = "this key's encryption is unknown, or costs more than minisign's own",
                   .hint = "restore the key from a backup, or make one with `ccgs-pack keygen`"});
  }
  std::string secret = record.substr(kSecretAt);
  if (is_encrypted_record(record)) {
    const auto stream =
        crypto::scrypt(password(), record.substr(kSaltAt, kOpsLimitAt - kSaltAt), cost_of(record), secret.size());
    if (!stream) {
      throw Failure({.code = "out-of-memory",
                     .place = {file},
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

constexpr const char* kPasswordVariable = "CCGS_PACK_PASSWORD";
constexpr std::uint64_t kMaxKeyFileBytes = 16384;

std::string existing_password(const os::Path& path) {
  auto password = os::environment(kPasswordVariable);
  if (!password) {
    password = os::prompt_password(fmt::format("Password for {}: ", printable(path.string())));
  }
  if (!password) {
    throw Failure({.code = "no-password",
                   .place = {path.string()},
                   .message = "this key is encrypted, and there is no terminal to ask for its password",
                   .hint = fmt::format("set {} to the password", kPasswordVariable)});
  }
  return *password;
}

std::string new_password(const os::Path& path) {
  if (const auto password = os::environment(kPasswordVariable)) {
    return *password;
  }
  const auto password = os::prompt_password("Password for the new key: ");
  if (!password || password->empty()) {
    throw Failure({.code = "no-password",
                   .place = {path.string()},
                   .message = password ? "the password is empty" : "there is no terminal to ask for a password",
                   .hint = fmt::format("type one in a terminal, set {}, or pass --no-password for an unencrypted key",
                                       kPasswordVariable)});
  }
  if (os::prompt_password("The same again: ") != password) {
    throw Failure({.code = "password-mismatch",
                   .place = {path.string()},
                   .message = "the two passwords differ",
                   .hint = "run the command again"});
  }
  return *password;
}

void require_absent(const os::Path& path) {
  const os::Kind kind = os::status(path).kind;
  if (kind != os::Kind::missing) {
    throw Failure({.code = "key-exists",
                   .place = {path.string()},
                   .message = kind == os::Kind::directory ? "this is a folder, and a key needs a file name"
                                                          : "this exists already, and a key never overwrites a file",
                   .hint = "choose another name for --out"});
  }
}

bool looks_like_public_key(std::string_view text) {
  return text.starts_with("RW") &&
         std::ranges::all_of(text, [](char c) { return is_alnum(c) || contains("+/=", {&c, 1}); });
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

PublicKey parse_public_key(std::string_view text, const std::string& file) {
  crypto::refuse_utf16(text, file);
  if (const auto key = public_key_in(text)) {
    return *key;
  }
  if (contains(text, "PRIVATE KEY-----") || key_record(text, kRecordBytes)) {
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
  if (const auto record = key_record(text, kRecordBytes)) {
    encrypted = is_encrypted_record(*record);
    key = unlock(*record, file, password);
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
    throw Failure({.code = "wrong-password",
                   .place = {file},
                   .message = "the password does not unlock this key",
                   .hint = "give the password that the key was made with; CCGS_PACK_PASSWORD is used when it is set"});
  }
  throw Failure({.code = "bad-key",
                 .place = {file},
                 .message = "this is not an Ed25519 secret key, or it is damaged",
                 .hint = "name a key made by `ccgs-pack keygen` or `minisign -G`"});
}

PublicKey open_public_key(const std::string& file_or_key) {
  const std::string_view text = trim(file_or_key);
  const bool is_key = contains(text, "\n") || (looks_like_public_key(text) && os::is_missing(file_or_key));
  return is_key ? parse_public_key(text, "--pubkey")
                : parse_public_key(os::read_file(file_or_key, kMaxKeyFileBytes).bytes(), file_or_key);
}

SecretKey open_secret_key(const os::Path& path) {
  // Every other message would repeat the "path", and so put the key in a log.
  if (contains(path.string(), "PRIVATE KEY-----") || path.string().starts_with("untrusted comment:")) {
    throw Failure({.code = "bad-key",
                   .place = {"--key"},
                   .message = "this is the text of a key, and the name of its file is needed",
                   .hint = "save the key to a file that only you can read, and name that"});
  }
  return parse_secret_key(os::read_file(path, kMaxKeyFileBytes).bytes(), path.string(),
                          [&] { return existing_password(path); });
}

os::Path public_key_path(const os::Path& path) { return path.string() + ".pub"; }

PublicKey create_key_files(const os::Path& path, Protection protection) {
  if (!path.has_filename()) {
    throw Failure({.code = "cannot-write",
                   .place = {path.string()},
                   .message = "a key needs a file name",
                   .hint = "name a file, such as release.key"});
  }
  require_absent(path);
  require_absent(public_key_path(path));
  const auto password = protection == Protection::password ? std::optional(new_password(path)) : std::nullopt;
  const SecretKey key = generate_key();
  os::make_directories(path.parent_path());
  os::create_file(path, File(crypto::seed_to_pem(key.seed, password)), {.permissions = 0600U, .durable = true});
  try {
    os::create_file(public_key_path(path), File(public_key_text(key.public_key)), {.durable = true});
  } catch (const Failure&) {
    os::remove_file(path);
    throw;
  }
  return key.public_key;
}

}  // namespace ccgs::signing
