// The part of keys.h that touches the disk and the terminal.
#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "os/password.h"
#include "signing/keys.h"
#include "util/diagnostic.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::signing {
namespace {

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

PublicKey open_public_key(const std::string& file_or_key) {
  const std::string_view text = trim(file_or_key);
  const bool is_key =
      contains(text, "\n") || (looks_like_public_key(text) && os::status(file_or_key).kind == os::Kind::missing);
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
  os::create_file(path, File(secret_key_text(key, password)), {.permissions = 0600U, .durable = true});
  try {
    os::create_file(public_key_path(path), File(public_key_text(key.public_key)), {.durable = true});
  } catch (const Failure&) {
    os::remove_file(path);
    throw;
  }
  return key.public_key;
}

}  // namespace ccgs::signing
