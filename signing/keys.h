#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "os/disk.h"

namespace ccgs::signing {

/// The bytes that a signature carries to say which key made it.
struct KeyId {
  static constexpr std::size_t kSize = 8;
  std::string bytes;

  /// Sixteen hex digits, in minisign's order.
  [[nodiscard]] std::string str() const;
  bool operator==(const KeyId&) const = default;
};

struct PublicKey {
  KeyId id;
  std::string bytes;

  /// The one line that `--pubkey` and `minisign -P` take.
  [[nodiscard]] std::string base64() const;
  bool operator==(const PublicKey&) const = default;
};

struct SecretKey {
  std::string seed;
  PublicKey public_key;
};

[[nodiscard]] SecretKey generate_key();

/// The key's file, in minisign's format.
[[nodiscard]] std::string public_key_text(const PublicKey& key);

/// Takes a key file or its base64 line. Throws a `Failure` (bad-key, wrong-key-kind) that names `file`.
[[nodiscard]] PublicKey parse_public_key(std::string_view text, const std::string& file);

using PasswordSource = std::function<std::string()>;

/// Takes our format or minisign's, and calls `password` only for an encrypted key.
/// Throws a `Failure` (bad-key, wrong-key-kind, wrong-password) that names `file`.
[[nodiscard]] SecretKey parse_secret_key(std::string_view text, const std::string& file,
                                         const PasswordSource& password);

/// Reads a key from a file, or from the base64 key itself.
[[nodiscard]] PublicKey open_public_key(const std::string& file_or_key);

/// The password of an encrypted key comes from CCGS_PACK_PASSWORD, else from a prompt; without either, this throws a
/// `Failure` (no-password).
[[nodiscard]] SecretKey open_secret_key(const os::Path& path);

/// `path` plus `.pub`.
[[nodiscard]] os::Path public_key_path(const os::Path& path);

enum class Protection { password, none };

/// Writes a new secret key (mode 0600) and its public key, both or neither. Never overwrites (key-exists).
PublicKey create_key_files(const os::Path& path, Protection protection);

}  // namespace ccgs::signing
