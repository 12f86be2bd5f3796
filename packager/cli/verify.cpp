#include "marketplace/verify.h"

#include <fmt/core.h>

#include "cli/command.h"
#include "cli/signed_packs.h"
#include "cli/trust_options.h"

namespace ccgs::cli {
namespace {

void run_verify(const Arguments& arguments, Outcome& outcome) {
  const auto [key, files] =
      install::verify_trusted(*arguments.value("PATH"), arguments.value("--pubkey"), outcome.diagnostics);
  outcome.result = {{"key_id", key.id.str()}, {"files", Json::array()}};
  std::size_t count = 0;
  for (const marketplace::VerifiedFile& file : files) {
    count += file.files_inside > 0 ? file.files_inside : 1;
    outcome.result["files"].push_back({{"file", file.path},
                                       {"signature", file.has_signature},
                                       {"checksum", file.has_checksum},
                                       {"packs", packs_json(file.packs)}});
    outcome.lines.push_back(fmt::format("ok {}{}", file.path, packs_suffix(file.packs)));
  }
  const std::size_t errors = outcome.diagnostics.count(Severity::error);
  outcome.lines.push_back(errors > 0 ? fmt::format("Not verified: {}.", counted(errors, "error"))
                                     : fmt::format("Verified {} with key {}.", counted(count, "file"), key.id.str()));
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Check the signatures and sums of a file or a release",
          .options = {{.name = "PATH",
                       .help = "A signed file, a SHA256SUMS, or a releases, dist or plugin folder",
                       .required = true},
                      pubkey_option()},
          .examples = {"ccgs-pack verify dist --pubkey release.key.pub",
                       "ccgs-pack verify ~/.codex/plugins/cache/*/studio-kit/* --pubkey release.key.pub",
                       "ccgs-pack verify studio-kit-1.0.0.tar.gz --pubkey release.key.pub"},
          .run = run_verify,
          .activity = "Verifying"};
}

}  // namespace ccgs::cli
