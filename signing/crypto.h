#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include "util/unicode.h"

/// The calls to OpenSSL, for the other files of this folder. Keys, digests and signatures are raw bytes.
namespace ccgs::signing::crypto {

inline constexpr std::size_t kKeyBytes = 32;
inline constexpr std::size_t kSignatureBytes = 64;

[[nodiscard]] std::string to_base64(std::string_view bytes);
/// The decoded bytes; empty unless `text` is the one spelling of exactly `size` bytes.
[[nodiscard]] std::optional<std::string> from_base64(std::string_view text, std::size_t size);

[[nodiscard]] std::string blake2b512(std::string_view bytes);

struct ScryptCost {
  std::uint64_t n;
  std::uint64_t r;
  std::uint64_t p;
};
/// The key that scrypt derives; empty when there is not enough memory.
[[nodiscard]] std::optional<std::string> scrypt(std::string_view password, std::string_view salt,
                                                const ScryptCost& cost, std::size_t size);

/// A seed is an Ed25519 secret key.
[[nodiscard]] std::string random_seed();
[[nodiscard]] std::string public_key_of(std::string_view seed);
[[nodiscard]] std::string sign(std::string_view seed, std::string_view message);
[[nodiscard]] bool verify(std::string_view public_key, std::string_view message, std::string_view signature);

/// PKCS#8 in PEM; with a password, under AES-256 and PBKDF2.
[[nodiscard]] std::string seed_to_pem(std::string_view seed, const std::optional<std::string>& password);
[[nodiscard]] bool is_encrypted_pem(std::string_view pem);
/// The key's seed; empty if the password is wrong, or `pem` holds no Ed25519 key.
[[nodiscard]] std::optional<std::string> seed_from_pem(std::string_view pem, const std::string& password);

/// Throws a `Failure` (not-utf8) for what PowerShell's `>` saves. Other bytes may stand in a minisign comment.
inline void refuse_utf16(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
      (bytes.size() > 3 && ((bytes[0] == 0 && bytes[2] == 0) != (bytes[1] == 0 && bytes[3] == 0)))) {
    std::ignore = decode_text(bytes, file);
  }
}

}  // namespace ccgs::signing::crypto
