#include <fmt/core.h>

#include <vector>

#include "cli/command.h"
#include "cli/source_options.h"
#include "install/channel_trust.h"
#include "marketplace/sign_file.h"
#include "marketplace/verify.h"
#include "os/environment.h"
#include "signing/keys.h"
#include "signing/signature.h"

namespace ccgs::cli {
namespace {

Json packs_json(const std::vector<signing::PackVersion>& packs) {
  return list_of(packs, [](const auto& named) { return Json{{"pack", named.pack}, {"version", named.version}}; });
}

/// The packs as " (ccgs 1.0.0, tools 2.1.0)", or nothing.
std::string packs_suffix(const std::vector<signing::PackVersion>& packs) {
  const Strings names = list_of(packs, [](const auto& named) { return named.pack + " " + named.version; });
  return names.empty() ? "" : " (" + join(names, ", ") + ")";
}

void run_sign(const Arguments& arguments, Outcome& outcome) {
  const auto files = marketplace::sign_files(arguments.values("FILE"), *arguments.value("--key"), outcome.diagnostics);
  outcome.result = {{"key_id", files.empty() ? Json() : Json(files.front().key_id.str())}, {"files", Json::array()}};
  for (const marketplace::SignedFile& file : files) {
    const std::string signature = signing::signature_path(file.path).string();
    outcome.result["files"].push_back(
        {{"file", file.path}, {"signature_file", signature}, {"packs", packs_json(file.statement.packs)}});
    outcome.lines.push_back(fmt::format("wrote {}{}", signature, packs_suffix(file.statement.packs)));
  }
  outcome.lines.push_back(files.empty() ? "Nothing was signed."
                                        : fmt::format("Signed {} with key {}. Publish each signature beside its file.",
                                                      counted(files.size(), "file"), files.front().key_id.str()));
}

void run_keygen(const Arguments& arguments, Outcome& outcome) {
  const std::string path = *arguments.value("--out");
  const std::string public_path = signing::public_key_path(path).string();
  const bool encrypted = !arguments.has("--no-password");
  const signing::PublicKey key =
      signing::create_key_files(path, encrypted ? signing::Protection::password : signing::Protection::none);
  outcome.result = {{"secret_key_file", path},
                    {"public_key_file", public_path},
                    {"public_key", key.base64()},
                    {"key_id", key.id.str()},
                    {"encrypted", encrypted}};
  outcome.lines = {
      fmt::format("secret key  {} ({}; keep it private)", path, encrypted ? "encrypted" : "not encrypted"),
      fmt::format("public key  {} ({})", public_path, key.base64()),
      fmt::format("Made key {}. Sign with `ccgs-pack build --key {}`.", key.id.str(), os::typed_word(path))};
}

void run_verify(const Arguments& arguments, Outcome& outcome) {
  const auto [key, files] =
      install::verify_anywhere(*arguments.value("PATH"), arguments.value("--pubkey"), outcome.diagnostics);
  outcome.result = {{"key_id", key.id.str()}, {"files", Json::array()}};
  std::size_t count = 0;
  for (const marketplace::VerifiedFile& file : files) {
    const bool is_same = file.runner == shipped::Likeness::same;
    const bool is_other = file.runner == shipped::Likeness::other;
    count += file.files_inside > 0 ? file.files_inside : 1;
    outcome.result["files"].push_back({{"file", file.path},
                                       {"signature", file.has_signature},
                                       {"checksum", file.has_checksum},
                                       {"packs", packs_json(file.packs)}});
    if (is_same || is_other) {
      outcome.result["files"].back()["runner"] = is_same ? "same" : "other";
    }
    outcome.lines.push_back(fmt::format("ok {}{}", file.path, packs_suffix(file.packs)));
    if (is_same || is_other) {
      outcome.lines.push_back(
          fmt::format("  Its runner is {}the one that this ccgs-pack ships.", is_same ? "" : "not "));
    }
  }
  const std::size_t errors = outcome.diagnostics.count(Severity::error);
  outcome.lines.push_back(errors > 0 ? fmt::format("Not verified: {}.", counted(errors, "error"))
                                     : fmt::format("Verified {} with key {}.", counted(count, "file"), key.id.str()));
}

}  // namespace

Command sign_command() {
  Option key = kKeyOption;
  key.required = true;
  return {
      .name = "sign",
      .summary = "Write FILE.minisig beside each file",
      .options = {{.name = "FILE", .help = "An archive, a SHA256SUMS or any file", .many = true, .required = true},
                  key},
      .examples =
          {"ccgs-pack sign dist/releases/*.tar.gz dist/releases/SHA256SUMS dist/releases/index.json --key release.key"},
      .run = run_sign,
      .activity = "Signing"};
}

Command keygen_command() {
  return {.name = "keygen",
          .summary = "Make a key pair for signing releases",
          .options = {{.name = "--out",
                       .value_name = "FILE",
                       .help = "Where to write: the secret key goes to FILE and the public key to FILE.pub",
                       .required = true},
                      {.name = "--no-password",
                       .help = "Do not encrypt the key; otherwise the password is CCGS_PACK_PASSWORD or is asked for"}},
          .examples = {"ccgs-pack keygen --out ~/.keys/release.key", "ccgs-pack keygen --out ci.key --no-password"},
          .run = run_keygen};
}

Command verify_command() {
  return {.name = "verify",
          .summary = "Check the signatures and sums of a file or a release",
          .options = {{.name = "PATH",
                       .help = "A signed file, a SHA256SUMS, a releases, dist or plugin folder, or the address of an "
                               "archive or a channel",
                       .required = true},
                      kPubkeyOption},
          .examples = {"ccgs-pack verify dist --pubkey release.key.pub",
                       "ccgs-pack verify ~/.codex/plugins/cache/*/studio-kit/* --pubkey release.key.pub",
                       "ccgs-pack verify studio-kit-1.0.0.tar.gz --pubkey release.key.pub"},
          .run = run_verify,
          .activity = "Verifying"};
}

}  // namespace ccgs::cli
