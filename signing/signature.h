#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "signing/keys.h"

namespace ccgs::signing {

inline constexpr std::string_view kSignatureSuffix = ".minisig";

/// Where the signature of `file` lies.
[[nodiscard]] inline os::Path signature_path(os::Path file) { return file += kSignatureSuffix; }

/// A .minisig file. Nothing in it can be believed before `verify` returns.
struct Signature {
  KeyId key_id;
  bool prehashed = true;  // false for `minisign -l` and old versions, which sign the bytes themselves
  std::string of_file;
  std::string trusted_comment;
  std::string of_comment;
};

/// The text of the .minisig file; equal arguments give equal text. Throws a `Failure` (bad-comment) unless
/// `trusted_comment` is one line that minisign can read.
[[nodiscard]] std::string sign(const SecretKey& key, std::string_view bytes, std::string_view trusted_comment);

/// Throws a `Failure` (bad-signature-file) that names `file`.
[[nodiscard]] Signature parse_signature(std::string_view text, const std::string& file);
/// The same from a .minisig file.
[[nodiscard]] Signature read_signature(const os::Path& path);

/// Throws a `Failure` (other-signer, tampered) that names `file`, unless `key` signed `bytes` and the comment.
void verify(const PublicKey& key, const Signature& signature, std::string_view bytes, const std::string& file);

struct PackVersion {
  std::string pack;
  std::string version;

  auto operator<=>(const PackVersion&) const = default;
};

/// What a signature's trusted comment says, so that a signed file cannot pass for another.
struct Statement {
  std::string file;  // without its folder
  std::vector<PackVersion> packs;

  bool operator==(const Statement&) const = default;
};

/// `ccgs-pack file:NAME`, then ` pack:PACK version:VERSION` once for each pack, sorted. In a value, a space, `%` and
/// each byte that is not printable ASCII become `%XX`.
[[nodiscard]] std::string comment_text(const Statement& statement);

/// Reads `comment_text`, skipping fields that it does not know, or minisign's default comment. Empty for a comment
/// that names no file.
[[nodiscard]] std::optional<Statement> parse_statement(std::string_view comment);

}  // namespace ccgs::signing
