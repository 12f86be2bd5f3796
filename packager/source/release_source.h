#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bundle/bundle.h"
#include "os/disk.h"

namespace ccgs::source {

/// One archive of a release, unpacked.
struct Release : bundle::Bundle {
  os::Path archive;
  std::optional<File> pair;  // `marketplace::kPairFile`, if it has one
};

/// Whether a SOURCE|RELEASE argument is a RELEASE: a channel, or an archive by its path, signature or address.
[[nodiscard]] bool is_release(const std::string& argument);

/// Sees an archive's bytes before they are unpacked, and throws a `Failure` to refuse them.
using ArchiveCheck = std::function<void(const os::Path&, std::string_view)>;

/// Opens the archive named and, if that has the other layout, its sibling. Each is read once, and only `check` looks
/// at signatures. Throws a `Failure` (not-a-release, no-sibling, mismatched-release, and those of `archive::unpack`).
[[nodiscard]] Release open_release(const std::string& argument, bundle::Layout layout, const ArchiveCheck& check);

/// The archive named, in whichever layout it has.
[[nodiscard]] Release open_archive(const std::string& argument, const ArchiveCheck& check);

/// The other archives of `named`'s release that lie beside it, in every layout and format.
[[nodiscard]] std::vector<Release> open_siblings(const Release& named, const ArchiveCheck& check);

/// Whether `equiv` finds that two archives of different layouts say the same. An answer of no may be only wording.
[[nodiscard]] bool say_the_same(const Release& one, const Release& other);

/// Why `sibling` is not of the build that made `named`, if so (mismatched-release).
[[nodiscard]] std::optional<Diagnostic> mismatch_of(const Release& named, const Release& sibling);

}  // namespace ccgs::source
