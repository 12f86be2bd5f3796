#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "archive/archive.h"
#include "bundle/bundle.h"
#include "marketplace/channel_index.h"
#include "os/disk.h"
#include "signing/keys.h"
#include "signing/signature.h"

namespace ccgs::marketplace {

inline constexpr std::string_view kReleases = "releases";
/// The file at the top of a plugin's archive that ties the two archives of one build together.
inline constexpr std::string_view kPairFile = ".ccgs-pack-release.json";

struct ReleaseOptions {
  std::vector<archive::Format> formats = {archive::Format::tar_gz};
  std::int64_t mtime = 0;
  std::optional<signing::SecretKey> key;
};

struct Archive {
  std::string name;
  signing::PackVersion pack;
  File file;
  std::optional<File> signature;
  bundle::Layout layout = bundle::Layout::plugin;
  Strings dependencies;
};

/// The name `PACK-VERSION.tar.gz`, or `PACK-VERSION-loose.tar.gz`.
[[nodiscard]] std::string archive_name(const signing::PackVersion& pack, bundle::Layout layout, archive::Format format);

/// Equal for the same files in any format, although a format may give a name back in another Unicode form.
[[nodiscard]] std::string content_hash(const FileTree& files);

/// One layout in each format. The plugin's archive is a marketplace of its own, named `marketplace_name`, and names
/// `loose`, the files of the other archive, by their hash.
[[nodiscard]] std::vector<Archive> make_archives(const model::Identity& identity, const bundle::Bundle& bundle,
                                                 const FileTree& loose, const std::string& marketplace_name,
                                                 const ReleaseOptions& options);

/// The releases folder: the archives, SHA256SUMS, the index, and a signature beside each if there is a key. The index
/// follows `earlier`, which has the announcements that it is to have.
[[nodiscard]] FileTree release_files(std::vector<Archive> archives, const ReleaseOptions& options,
                                     const ChannelIndex& earlier = {});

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
