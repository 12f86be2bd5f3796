#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "bundle/layout.h"
#include "os/disk.h"
#include "signing/keys.h"
#include "signing/signature.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"
#include "util/text.h"

namespace ccgs::marketplace {

/// The packs in an unpacked plugin archive or loose archive; none in any other tree.
[[nodiscard]] std::vector<signing::PackVersion> packs_in_release(const FileTree& tree);

struct SignedFile {
  std::string path;
  signing::KeyId key_id;
  signing::Statement statement;
};

/// Writes FILE.minisig beside each file, with the statement that `build --key` gives it. If the key or one of the
/// files has a fault, it writes none.
[[nodiscard]] std::vector<SignedFile> sign_files(const Strings& paths, const os::Path& key_path,
                                                 Diagnostics& diagnostics);

/// The list of its own files that a signed plugin carries. See docs/formats.md.
using bundle::kSignedFiles;

struct Fingerprint {
  std::string sha256;
  bool executable = false;
};
using Fingerprints = std::map<RelPath, Fingerprint>;

[[nodiscard]] Fingerprints fingerprints_of(const FileTree& tree);

/// Adds the list and its signature, which are the only files that it leaves out.
void add_signed_files(FileTree& plugin, const signing::PackVersion& pack, const signing::SecretKey& key);

/// Throws a `Failure` (bad-json, bad-signed-files, newer-format) that names `file`.
[[nodiscard]] Fingerprints parse_signed_files(std::string_view bytes, const std::string& file);

}  // namespace ccgs::marketplace
