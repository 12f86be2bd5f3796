#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/disk.h"

namespace ccgs::marketplace {

inline constexpr std::string_view kChecksumsName = "SHA256SUMS";

struct Checksum {
  RelPath path;
  std::string sha256;
};

/// Reads the output of `sha256sum`. Throws a `Failure` (bad-checksums) that names `file` and the line.
[[nodiscard]] std::vector<Checksum> parse_checksums(std::string_view text, const std::string& file);

/// The file in `folder` that `listed` describes. Throws a `Failure` (missing-file, checksum-mismatch) if it is not.
[[nodiscard]] File read_listed_file(const os::Path& folder, const Checksum& listed);

}  // namespace ccgs::marketplace
