#include "signing/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "signing/crypto.h"
#include "signing/minisign_key.h"
#include "signing/utf16.h"
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::signing {
namespace {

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
  refuse_utf16(text, file);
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
  refuse_utf16(text, file);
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
