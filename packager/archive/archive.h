#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "util/file_tree.h"

namespace ccgs::archive {

enum class Format { tar_gz, tar_zst, zip };
inline constexpr std::array kFormats = {Format::tar_gz, Format::tar_zst, Format::zip};

/// Reads "tar.gz", "tar.zst" or "zip", in any letter case.
[[nodiscard]] std::optional<Format> parse_format(std::string_view name);
/// The extension has no leading dot.
[[nodiscard]] std::string_view extension(Format format);
/// The format that a file's name claims.
[[nodiscard]] std::optional<Format> format_of_name(std::string_view file_name);

struct Limits {
  std::size_t entries = 65'000;                      // files and folders
  std::uint64_t bytes = 1ULL << 30U;                 // of all files together, unpacked
  std::size_t name_bytes = 1024;                     // of one path
  std::uint64_t ratio = 100;                         // unpacked bytes for each byte of the archive
  std::uint64_t bytes_at_any_ratio = 512ULL << 20U;  // four times what a source may hold

  /// These limits, with `bytes` lowered to what an archive of this size may hold.
  [[nodiscard]] Limits for_size(std::uint64_t archive_bytes) const;
};

/// The bytes depend on the arguments alone, but a zip states `mtime` (seconds since 1970) in the process's time zone.
/// Throws a `Failure` (unsafe-archive, too-large) for a tree that `unpack` would refuse.
[[nodiscard]] std::string pack(const FileTree& tree, Format format, std::int64_t mtime);

/// Tells the format from the bytes, and accepts only plain files and folders whose names are distinct `RelPath`s on
/// every file system. Throws a `Failure` (bad-archive, unsafe-archive, too-large) that names `file`.
[[nodiscard]] FileTree unpack(std::string_view bytes, const std::string& file, const Limits& limits = {});

/// Whether `bytes` are the start of an archive without its end. It reads no entry and keeps nothing, so it can explain
/// why a signature failed.
[[nodiscard]] bool is_cut_short(std::string_view bytes);

}  // namespace ccgs::archive
