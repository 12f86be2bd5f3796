#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "marketplace/sign_file.h"
#include "os/disk.h"
#include "shipped/shipped.h"
#include "signing/keys.h"
#include "signing/signature.h"
#include "util/diagnostic.h"

namespace ccgs::marketplace {

/// A file that passed every check made of it.
struct VerifiedFile {
  std::string path;
  bool has_signature = false;
  bool has_checksum = false;  // in a SHA256SUMS whose signature is good
  std::vector<signing::PackVersion> packs;
  std::size_t files_inside = 0;                 // if `path` is a plugin's folder
  std::map<std::string, Fingerprints> plugins;  // by name, if `path` is an archive that holds any
  shipped::Likeness runner = shipped::Likeness::no_runner;
};

/// Checks `bytes`, which the caller read from `path` and goes on to use, against the signature beside it. Throws a
/// `Failure` (unsigned, bad-signature-file, other-signer, tampered, renamed).
[[nodiscard]] VerifiedFile verify_file(const os::Path& path, std::string_view bytes, const signing::PublicKey& key,
                                       Diagnostics& diagnostics);

/// `path` is a signed file, a SHA256SUMS, a plugin, a releases folder or a folder that holds `releases` or `plugins`.
/// Each file that fails gets one error, and those that pass are returned.
[[nodiscard]] std::vector<VerifiedFile> verify_path(const os::Path& path, const signing::PublicKey& key,
                                                    Diagnostics& diagnostics);

/// Checks a plugin's folder against the signed list in it. Throws a `Failure` (plugin-differs, or as `verify_file`).
[[nodiscard]] VerifiedFile verify_plugin(const os::Path& folder, const signing::PublicKey& key,
                                         Diagnostics& diagnostics);

/// Throws a `Failure` (unverified-listing, bad-json, bad-marketplace) unless each listing in a plugin's archive leads
/// only to the plugins that the archive holds, as a build lists them.
void verify_archive_listings(const FileTree& unpacked, const std::string& archive);

}  // namespace ccgs::marketplace
