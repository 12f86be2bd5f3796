#include "archive/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "archive/gzip.h"
#include "archive/inventory.h"
#include "archive/utf8_locale.h"
#include "util/text.h"

namespace ccgs::archive {
namespace {

la_ssize_t append(::archive* /*writer*/, void* output, const void* bytes, std::size_t size) {
  static_cast<std::string*>(output)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

/// Writes files only, in the tree's order, with owner 0 and mode 0644 or 0755. A tar.gz is left a plain tar.
std::string write_entries(const FileTree& tree, Format format, std::int64_t mtime, std::uint64_t total_bytes) {
  constexpr std::size_t kEntryOverhead = 2048;
  const Utf8Locale locale;
  std::string output;
  // A string that grows holds its bytes twice for a moment.
  output.reserve(total_bytes + (tree.size() + 1) * kEntryOverhead);
  const std::unique_ptr<::archive, decltype(&archive_write_free)> writer(archive_write_new(), &archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), &archive_entry_free);
  const auto check = [&](la_ssize_t result) {
    if (result < ARCHIVE_OK) {
      const char* cause = archive_error_string(writer.get());
      throw std::runtime_error(std::string("cannot write an archive: ") + (cause == nullptr ? "" : cause));
    }
  };
  check(format == Format::zip ? archive_write_set_format_zip(writer.get())
                              : archive_write_set_format_pax_restricted(writer.get()));
  check(archive_write_set_options(writer.get(), kNameOptions));
  if (format == Format::tar_zst) {
    check(archive_write_add_filter_zstd(writer.get()));
  }
  // Padding after the compressed stream makes `zstd -t` fail.
  check(archive_write_set_bytes_in_last_block(writer.get(), 1));
  check(archive_write_open(writer.get(), &output, nullptr, append, nullptr));
  for (const auto& [path, file] : tree) {
    archive_entry_clear(entry.get());
    archive_entry_set_pathname(entry.get(), path.str().c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | (file.executable() ? 0755U : 0644U));
    archive_entry_set_size(entry.get(), static_cast<la_int64_t>(file.bytes().size()));
    archive_entry_set_mtime(entry.get(), mtime, 0);
    check(archive_write_header(writer.get(), entry.get()));
    check(archive_write_data(writer.get(), file.bytes().data(), file.bytes().size()));
  }
  check(archive_write_close(writer.get()));
  return output;
}

}  // namespace

std::string_view extension(Format format) {
  return format == Format::tar_gz ? "tar.gz" : format == Format::tar_zst ? "tar.zst" : "zip";
}

std::optional<Format> parse_format(std::string_view name) {
  const auto found = std::ranges::find(kFormats, to_lower(name), extension);
  return found == kFormats.end() ? std::nullopt : std::optional(*found);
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
  std::string bytes = write_entries(tree, format, mtime, total);
  if (format == Format::tar_gz) {
    bytes = gzip(std::move(bytes));
  }
  Inventory("", Limits().for_size(bytes.size())).add_bytes(total);
  return bytes;
}

}  // namespace ccgs::archive
