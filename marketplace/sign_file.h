#pragma once

#include <string>
#include <vector>

#include "os/disk.h"
#include "signing/keys.h"
#include "signing/statement.h"
#include "util/diagnostic.h"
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

}  // namespace ccgs::marketplace
