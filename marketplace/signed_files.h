#pragma once

#include <map>
#include <string>
#include <string_view>

#include "bundle/layout.h"
#include "signing/keys.h"
#include "signing/statement.h"
#include "util/file_tree.h"

/// The list of its own files that a signed plugin carries. See docs/formats.md.
namespace ccgs::marketplace {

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
