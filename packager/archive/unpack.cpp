#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <array>
#include <memory>

#include "archive/archive.h"
#include "archive/gzip.h"
#include "archive/inventory.h"
#include "archive/utf8_locale.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::archive {
namespace {

constexpr la_int64_t kTarBlockBytes = 512;
constexpr std::uint64_t kTarOverheadPerEntry = 4096;
constexpr std::uint64_t kTarPaddingBytes = 1U << 20U;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr std::string_view kZipMagic = "PK";

using Reader = std::unique_ptr<::archive, decltype(&archive_read_free)>;

Failure damaged(const std::string& file, const char* cause) {
  return Failure(
      {.code = "bad-archive",
       .place = {file},
       .message = fmt::format("this archive is damaged: {}", trim(cause == nullptr ? "it ends early" : cause)),
       .hint = "download or build it again"});
}

Failure unsupported(const std::string& file, std::string_view cause) {
  return Failure({.code = "bad-archive",
                  .place = {file},
                  .message = fmt::format("this archive cannot be read as it is: {}", trim(cause)),
                  .hint = "use the archive as `ccgs-pack build` made it"});
}

Format detect_format(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with(kGzipMagic)) {
    return Format::tar_gz;
  }
  if (bytes.starts_with(kZstdMagic)) {
    return Format::tar_zst;
  }
  if (bytes.starts_with(kZipMagic)) {
    return Format::zip;
  }
  throw Failure({.code = "bad-archive",
                 .place = {file},
                 .message = "this is not a tar.gz, tar.zst or zip archive",
                 .hint = "name an archive made by `ccgs-pack build`, or download it again"});
}

/// Knows only the format and the filter that the first bytes call for. A zip's entries may use any of its methods.
Reader new_reader(std::string_view bytes, int (*support_format)(::archive*)) {
  Reader reader(archive_read_new(), &archive_read_free);
  support_format(reader.get());
  archive_read_set_options(reader.get(), support_format == archive_read_support_format_raw ? "" : kNameOptions);
  if (bytes.starts_with(kGzipMagic)) {
    archive_read_support_filter_gzip(reader.get());
  } else if (bytes.starts_with(kZstdMagic)) {
    archive_read_support_filter_zstd(reader.get());
  }
  return reader;
}

enum class Keep { nothing, content };

/// One walk through an archive's entries, with every check.
class EntryWalk {
 public:
  EntryWalk(std::string_view bytes, Format format, const std::string& file, const Limits& limits, Keep keep)
      : reader_(new_reader(
            bytes, format == Format::zip ? archive_read_support_format_zip_seekable : archive_read_support_format_tar)),
        inventory_(file, limits),
        file_(file),
        keep_(keep) {
    if (archive_read_open_memory(reader_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) {
      throw damage();
    }
    // libarchive undoes a filter as often as it fits, and checks no gzip checksum itself. The plain bytes count as one.
    if (archive_filter_count(reader_.get()) > 2) {
      throw unsupported(file_, "it is compressed twice");
    }
    archive_entry* entry = nullptr;
    std::uint64_t most = limits.bytes + kTarPaddingBytes;
    for (int result = 0; (result = archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;) {
      // A warning can mean that a name was changed.
      if (result == ARCHIVE_WARN) {
        const char* cause = archive_error_string(reader_.get());
        throw unsupported(file_, cause == nullptr ? "an entry is not understood" : cause);
      }
      if (result != ARCHIVE_OK) {
        throw damage();
      }
      read_entry(entry);
      most += kTarOverheadPerEntry;
      // A tar's extended headers can be as large as files.
      if (format != Format::zip && stream_bytes() > most) {
        throw inventory_.too_many_bytes();
      }
    }
    // libarchive takes a tar that stops between two entries for a whole one.
    const la_int64_t end_mark = archive_filter_bytes(reader_.get(), 0) - archive_read_header_position(reader_.get());
    if (format != Format::zip && end_mark < kTarBlockBytes) {
      throw damaged(file_, "it ends early");
    }
  }

  [[nodiscard]] const FileTree& tree() const { return tree_; }
  /// Of a tar, without its compression.
  [[nodiscard]] std::uint64_t stream_bytes() const {
    return static_cast<std::uint64_t>(archive_filter_bytes(reader_.get(), 0));
  }

 private:
  [[nodiscard]] Failure damage() const { return damaged(file_, archive_error_string(reader_.get())); }

  void read_entry(archive_entry* entry) {
    if (archive_entry_pathname(entry) == nullptr) {
      throw damaged(file_, "an entry has no readable name");
    }
    // libarchive composes some names, and on macOS decomposes them.
    const std::string name = composed(archive_entry_pathname(entry));
    const auto type = archive_entry_filetype(entry);
    if (archive_entry_hardlink(entry) != nullptr || type == AE_IFLNK) {
      throw inventory_.unsafe(name, "is a link");
    }
    if (type == AE_IFDIR) {
      inventory_.add_folder(name);
    } else if (type == AE_IFREG) {
      const RelPath path = inventory_.add_file(name);
      tree_.emplace(path, File(read_content(entry), (archive_entry_perm(entry) & 0100U) != 0));
    } else {
      throw inventory_.unsafe(name, "is not a plain file or folder");
    }
  }

  /// Counts the bytes that really come, because a header may state any size.
  std::string read_content(archive_entry* entry) {
    std::string content;
    la_int64_t size = 0;
    std::array<char, 16384> buffer{};
    while (const la_ssize_t count = archive_read_data(reader_.get(), buffer.data(), buffer.size())) {
      if (count < 0) {
        throw damage();
      }
      inventory_.add_bytes(static_cast<std::uint64_t>(count));
      size += count;
      if (keep_ == Keep::content) {
        content.append(buffer.data(), static_cast<std::size_t>(count));
      }
    }
    // libarchive before 3.8.2 can leave out the hole at the end of a sparse file.
    if (archive_entry_size_is_set(entry) != 0 && size < archive_entry_size(entry)) {
      throw unsupported(file_, fmt::format("`{}` is stored as a sparse file", archive_entry_pathname(entry)));
    }
    return content;
  }

  Reader reader_;
  Inventory inventory_;
  std::string file_;
  Keep keep_;
  FileTree tree_;
};

/// A zip ends with a record of 22 bytes, and then at most a comment of 64 KiB.
bool lacks_zip_end(std::string_view bytes) {
  constexpr std::size_t kRecordBytes = 22;
  const std::size_t record = bytes.rfind("PK\x05\x06");
  const std::size_t from_end = bytes.size() - record;
  return record == std::string_view::npos || from_end < kRecordBytes || from_end > kRecordBytes + 0xffffU;
}

bool stream_ends_early(std::string_view bytes) {
  const Reader reader = new_reader(bytes, archive_read_support_format_raw);
  archive_entry* entry = nullptr;
  la_ssize_t count = -1;
  if (archive_read_open_memory(reader.get(), bytes.data(), bytes.size()) == ARCHIVE_OK &&
      archive_read_next_header(reader.get(), &entry) == ARCHIVE_OK) {
    std::array<char, 16384> buffer{};
    const std::uint64_t most = Limits().for_size(bytes.size()).bytes;
    std::uint64_t total = 0;
    while (total <= most && (count = archive_read_data(reader.get(), buffer.data(), buffer.size())) > 0) {
      total += static_cast<std::uint64_t>(count);
    }
  }
  // libarchive has no code for this, and no message either when only gzip's trailer is cut.
  const char* cause = archive_error_string(reader.get());
  return count < 0 && (cause == nullptr || contains(to_lower(cause), "truncated"));
}

}  // namespace

FileTree unpack(std::string_view bytes, const std::string& file, const Limits& limits) {
  const Format format = detect_format(bytes, file);
  const Limits allowed = limits.for_size(bytes.size());
  const Utf8Locale locale;
  // The first pass keeps nothing, so that refusing a decompression bomb takes no memory.
  const std::uint64_t stream_bytes = EntryWalk(bytes, format, file, allowed, Keep::nothing).stream_bytes();
  Gunzipped tar;
  if (format == Format::tar_gz) {
    tar = gunzip(bytes, stream_bytes + kTarPaddingBytes);
    if (tar.state != Gunzipped::State::whole) {
      throw damaged(file, tar.state == Gunzipped::State::damaged ? "its gzip data is cut short or changed"
                                                                 : "it goes on after its end");
    }
    bytes = tar.bytes;
  }
  return EntryWalk(bytes, format, file, allowed, Keep::content).tree();
}

bool is_cut_short(std::string_view bytes) {
  constexpr std::size_t kShortestArchive = 20;
  if (bytes.size() < kShortestArchive) {
    return true;
  }
  if (bytes.starts_with(kZipMagic)) {
    return lacks_zip_end(bytes);
  }
  return (bytes.starts_with(kGzipMagic) || bytes.starts_with(kZstdMagic)) && stream_ends_early(bytes);
}

}  // namespace ccgs::archive
