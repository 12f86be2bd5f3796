#include "archive/archive.h"

#include <algorithm>
#include <array>
#include <vector>

#include "archive/deflate.h"
#include "archive/inventory.h"
#include "archive/tar.h"
#include "archive/zip.h"
#include "util/parallel.h"
#include "util/text.h"

namespace ccgs::archive {
namespace {

constexpr std::array kFormats = {Format::tar_gz, Format::tar_zst, Format::zip};

/// A frame that every zstd reader skips: RFC 8878, section 3.1.2.
std::string skippable_frame(std::size_t size) {
  std::string frame = "\x50\x2a\x4d\x18";
  for (const unsigned shift : {0U, 8U, 16U, 24U}) {
    frame += static_cast<char>(size >> shift);
  }
  return frame.append(size, '\0');
}

/// Runs of files are packed apart, so that threads share all the work and the whole tar is never in memory.
std::string write_tar_gz(const FileTree& tree, std::int64_t mtime) {
  constexpr std::size_t kRunBytes = std::size_t{256} * 1024;
  constexpr std::size_t kBlockBytes = 512;
  std::vector<FileTree> runs(1);
  std::size_t size = 0;
  for (const auto& entry : tree) {
    if (size >= kRunBytes) {
      runs.emplace_back();
      size = 0;
    }
    runs.back().insert(runs.back().end(), entry);
    size += kBlockBytes + entry.second.bytes().size();
  }
  const Strings members = parallel_map(runs, [&](const FileTree& run) {
    const std::string tar = write_tar(run, mtime, Filter::none);
    const std::size_t end_mark = &run == &runs.back() ? 0 : 2 * kBlockBytes;
    return gzip(std::string_view(tar).substr(0, tar.size() - end_mark));
  });
  return join(members, "");
}

/// With at least `padding` bytes that unpack to nothing.
std::string write(const FileTree& tree, Format format, std::int64_t mtime, std::size_t padding) {
  if (format == Format::zip) {
    return write_zip(tree, mtime, padding);
  }
  if (format == Format::tar_zst) {
    return write_tar(tree, mtime, Filter::zstd) + (padding > 0 ? skippable_frame(padding) : "");
  }
  constexpr std::size_t kGzipHeaderBytes = 10;
  std::string bytes = write_tar_gz(tree, mtime);
  bytes.insert(kGzipHeaderBytes, empty_blocks(padding));
  return bytes;
}

}  // namespace

std::string_view extension(Format format) {
  return format == Format::tar_gz ? "tar.gz" : format == Format::tar_zst ? "tar.zst" : "zip";
}

std::optional<Format> parse_format(std::string_view name) {
  for (const Format format : kFormats) {
    if (to_lower(name) == extension(format)) {
      return format;
    }
  }
  return std::nullopt;
}

std::optional<Format> format_of_name(std::string_view file_name) {
  for (const Format format : kFormats) {
    if (to_lower(file_name).ends_with("." + std::string(extension(format)))) {
      return format;
    }
  }
  return std::nullopt;
}

Limits Limits::for_size(std::uint64_t archive_bytes) const {
  Limits lowered = *this;
  lowered.bytes = std::min(bytes, std::max(bytes_at_any_ratio, ratio * archive_bytes));
  return lowered;
}

std::string pack(const FileTree& tree, Format format, std::int64_t mtime) {
  Inventory inventory("", Limits());
  std::uint64_t total = 0;
  for (const auto& [path, file] : tree) {
    inventory.add_file(path.str());
    inventory.add_bytes(file.bytes().size());
    total += file.bytes().size();
  }
  std::string bytes = write(tree, format, mtime, 0);
  // Content that shrinks this well would be taken for a decompression bomb, so its archive is made larger.
  if (total > Limits().for_size(bytes.size()).bytes) {
    return write(tree, format, mtime, total / Limits().ratio + 1 - bytes.size());
  }
  return bytes;
}

}  // namespace ccgs::archive
