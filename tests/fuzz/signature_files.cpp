// The input is a .minisig file, a public key or a secret key.
#include <string>

#include "fuzz.h"
#include "signing/keys.h"
#include "signing/signature.h"

namespace ccgs::signing {
namespace {

void check_signature(std::string_view text) {
  static const SecretKey key = generate_key();
  Signature signature = parse_signature(text, "file.minisig");
  signature.key_id = key.public_key.id;
  require(!Diagnostics().attempt([&] { verify(key.public_key, signature, "bytes", "file"); }),
          "a signature that the key did not make is refused");
  if (const auto statement = parse_statement(signature.trusted_comment)) {
    const std::string comment = comment_text(*statement);
    const auto again = parse_statement(comment);
    require(again && again->file == statement->file && comment_text(*again) == comment, "a statement reads back");
  }
  const std::string ours = sign(key, "bytes", signature.trusted_comment);
  unrefused("our own signature holds", [&] { verify(key.public_key, parse_signature(ours, "a"), "bytes", "file"); });
}

void check_public_key(std::string_view text) {
  const PublicKey key = parse_public_key(text, "key.pub");
  require(unrefused("our own key file parses", [&] { return parse_public_key(public_key_text(key), "a"); }) == key,
          "a public key reads back");
}

/// Deriving a key from a password is slow on purpose.
std::string no_password() { throw Failure({.code = "no-password"}); }

}  // namespace
}  // namespace ccgs::signing

void ccgs::fuzz(std::string_view input) {
  Diagnostics refusals;
  refusals.attempt([&] { signing::check_public_key(input); });
  refusals.attempt([&] { return signing::parse_secret_key(input, "key", signing::no_password); });
  signing::check_signature(input);
}
