#include "archive/tar.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>
#include <stdexcept>

#include "archive/utf8_locale.h"

namespace ccgs::archive {
namespace {

la_ssize_t append(::archive* /*writer*/, void* output, const void* bytes, std::size_t size) {
  static_cast<std::string*>(output)->append(static_cast<const char*>(bytes), size);
  return static_cast<la_ssize_t>(size);
}

/// Enough that the output is allocated once. Pages that stay unused cost no memory.
std::size_t size_bound(const FileTree& tree) {
  constexpr std::size_t kHeadersAndPadding = 4096;
  std::size_t size = kHeadersAndPadding;
  for (const auto& [path, file] : tree) {
    size += kHeadersAndPadding + file.bytes().size();
  }
  return size;
}

}  // namespace

std::string write_tar(const FileTree& tree, std::int64_t mtime, Filter filter) {
  const Utf8Locale locale;
  std::string output;
  output.reserve(size_bound(tree));
  const std::unique_ptr<::archive, decltype(&archive_write_free)> writer(archive_write_new(), &archive_write_free);
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(), &archive_entry_free);
  const auto check = [&](la_ssize_t result) {
    if (result < ARCHIVE_OK) {
      const char* cause = archive_error_string(writer.get());
      throw std::runtime_error(std::string("cannot write a tar archive: ") + (cause == nullptr ? "" : cause));
    }
  };
  check(archive_write_set_format_pax_restricted(writer.get()));
  if (filter == Filter::zstd) {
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

}  // namespace ccgs::archive
