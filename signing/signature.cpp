#include "signing/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <set>

#include "signing/crypto.h"
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::signing {
namespace {

constexpr std::string_view kPrehashed = "ED";
constexpr std::string_view kLegacy = "Ed";
constexpr std::string_view kUntrustedPrefix = "untrusted comment: ";
constexpr std::string_view kTrustedPrefix = "trusted comment: ";
// minisign reads the line, with its prefix and end, into 8 KiB.
constexpr std::size_t kMaxCommentBytes = 8000;
constexpr std::uint64_t kMaxSignatureBytes = 65536;

Failure tampered(const std::string& file, std::string message) {
  return Failure({.code = "tampered",
                  .place = {file},
                  .message = std::move(message),
                  .hint = "do not use it; get the file and its signature from the publisher again"});
}

std::string escaped(std::string_view value) {
  return percent_encoded(value, [](char c) { return c > ' ' && c <= '~' && c != '%'; });
}

std::string_view value_of(std::string_view field) { return field.substr(field.find(':') + 1); }

}  // namespace

std::string sign(const SecretKey& key, std::string_view bytes, std::string_view trusted_comment) {
  if (trusted_comment.size() > kMaxCommentBytes || std::ranges::any_of(trusted_comment, is_control)) {
    throw Failure({.code = "bad-comment",
                   .message = fmt::format("a signed comment must be one line of at most {} bytes", kMaxCommentBytes),
                   .hint = "put fewer packs in one release, or shorten their names"});
  }
  const std::string of_file = crypto::sign(key.seed, crypto::blake2b512(bytes));
  const std::string of_comment = crypto::sign(key.seed, of_file + std::string(trusted_comment));
  const KeyId& id = key.public_key.id;
  return fmt::format("{}signature from ccgs-pack key {}\n{}\n{}{}\n{}\n", kUntrustedPrefix, id.str(),
                     crypto::to_base64(std::string(kPrehashed) + id.bytes + of_file), kTrustedPrefix, trusted_comment,
                     crypto::to_base64(of_comment));
}

Signature parse_signature(std::string_view text, const std::string& file) {
  const auto malformed = [&](int line, std::string_view cause) {
    return Failure({.code = "bad-signature-file",
                    .place = {file, line},
                    .message = fmt::format("this is not a minisign signature: {}", cause),
                    .hint = "download the signature again, or sign the file again"});
  };
  crypto::refuse_utf16(text, file);
  const auto lines = split_lines(trim(without_bom(text)));
  if (lines.size() != 4) {
    throw malformed(0, fmt::format("it has {}, not 4", counted(lines.size(), "line")));
  }
  if (!lines[0].starts_with(trim(kUntrustedPrefix))) {
    throw malformed(1, "the untrusted comment is missing");
  }
  const auto record = crypto::from_base64(trim(lines[1]), kPrehashed.size() + KeyId::kSize + crypto::kSignatureBytes);
  if (!record || !(record->starts_with(kPrehashed) || record->starts_with(kLegacy))) {
    throw malformed(2, "this line is not an Ed25519 signature");
  }
  if (!lines[2].starts_with(kTrustedPrefix)) {
    throw malformed(3, "the trusted comment is missing");
  }
  const auto of_comment = crypto::from_base64(trim(lines[3]), crypto::kSignatureBytes);
  if (!of_comment) {
    throw malformed(4, "this line is not an Ed25519 signature");
  }
  return {.key_id = {record->substr(kPrehashed.size(), KeyId::kSize)},
          .prehashed = record->starts_with(kPrehashed),
          .of_file = record->substr(kPrehashed.size() + KeyId::kSize),
          .trusted_comment = std::string(lines[2].substr(kTrustedPrefix.size())),
          .of_comment = *of_comment};
}

Signature read_signature(const os::Path& path) {
  return parse_signature(os::read_file(path, kMaxSignatureBytes).bytes(), path.string());
}

void verify(const PublicKey& key, const Signature& signature, std::string_view bytes, const std::string& file) {
  if (signature.key_id != key.id) {
    throw Failure({.code = "other-signer",
                   .place = {file},
                   .message = fmt::format("the signature names key {}, but the public key is {}",
                                          signature.key_id.str(), key.id.str()),
                   .hint = "check that this is the publisher's public key; if it is, do not use the file"});
  }
  const std::string digest = signature.prehashed ? crypto::blake2b512(bytes) : "";
  if (!crypto::verify(key.bytes, signature.prehashed ? digest : bytes, signature.of_file)) {
    throw tampered(file, "this file does not match its signature");
  }
  if (!crypto::verify(key.bytes, signature.of_file + signature.trusted_comment, signature.of_comment)) {
    throw tampered(file, "the trusted comment of this file's signature was changed after signing");
  }
}

std::string comment_text(const Statement& statement) {
  std::string text = "ccgs-pack file:" + escaped(statement.file);
  for (const PackVersion& named : std::set(statement.packs.begin(), statement.packs.end())) {
    text += fmt::format(" pack:{} version:{}", escaped(named.pack), escaped(named.version));
  }
  return text;
}

std::optional<Statement> parse_statement(std::string_view comment) {
  if (comment.starts_with("timestamp:")) {
    const auto fields = split(comment, '\t');
    if (fields.size() > 1 && fields[1].starts_with("file:")) {
      return Statement{.file = std::string(value_of(fields[1]))};
    }
  }
  if (!comment.starts_with("ccgs-pack file:")) {
    return std::nullopt;
  }
  const auto fields = split(comment, ' ');
  Statement statement{.file = percent_decoded(value_of(fields[1]))};
  for (const std::string_view field : fields) {
    if (field.starts_with("pack:")) {
      statement.packs.push_back({.pack = percent_decoded(value_of(field))});
    } else if (field.starts_with("version:") && !statement.packs.empty()) {
      statement.packs.back().version = percent_decoded(value_of(field));
    }
  }
  return statement;
}

}  // namespace ccgs::signing
