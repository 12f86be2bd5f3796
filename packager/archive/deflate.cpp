#include "archive/deflate.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <new>

#include "util/parallel.h"
#include "util/text.h"

namespace ccgs::archive {
namespace {

// On Markdown, level 6 saves a tenth of the size and takes more than twice the time.
constexpr int kLevel = 1;
constexpr std::size_t kMemberBytes = std::size_t{512} * 1024;

template <typename Object>
auto owned(Object* object, void (*release)(Object*)) {
  if (object == nullptr) {
    throw std::bad_alloc();
  }
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

std::string compressed(std::string_view bytes, decltype(&libdeflate_gzip_compress) compress) {
  const auto compressor = owned(libdeflate_alloc_compressor(kLevel), &libdeflate_free_compressor);
  std::string output(libdeflate_gzip_compress_bound(compressor.get(), bytes.size()), '\0');
  output.resize(compress(compressor.get(), bytes.data(), bytes.size(), output.data(), output.size()));
  output.shrink_to_fit();
  return output;
}

}  // namespace

std::string deflate(std::string_view bytes) { return compressed(bytes, &libdeflate_deflate_compress); }

std::string empty_blocks(std::size_t size) {
  constexpr std::string_view kStoredBlock("\0\0\0\xff\xff", 5);
  std::string blocks;
  while (blocks.size() < size) {
    blocks += kStoredBlock;
  }
  return blocks;
}

std::uint32_t crc32(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

std::string gzip(std::string_view bytes) {
  Strings members(std::max<std::size_t>(1, (bytes.size() + kMemberBytes - 1) / kMemberBytes));
  parallel_for(members.size(), [&](std::size_t i) {
    members[i] = compressed(bytes.substr(i * kMemberBytes, kMemberBytes), &libdeflate_gzip_compress);
  });
  return join(members, "");
}

Gunzipped gunzip(std::string_view bytes, std::uint64_t limit) {
  const auto decompressor = owned(libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  std::string output(std::min<std::uint64_t>(limit, std::max(kMemberBytes, 4 * bytes.size())), '\0');
  std::size_t filled = 0;
  // Some tar programs pad the compressed stream with zeros.
  while (bytes.find_first_not_of('\0') != std::string_view::npos) {
    std::size_t read = 0;
    std::size_t written = 0;
    const libdeflate_result result =
        libdeflate_gzip_decompress_ex(decompressor.get(), bytes.data(), bytes.size(), output.data() + filled,
                                      output.size() - filled, &read, &written);
    if (result == LIBDEFLATE_SUCCESS) {
      bytes.remove_prefix(read);
      filled += written;
    } else if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
      return {.state = Gunzipped::State::damaged};
    } else if (output.size() == limit) {
      return {.state = Gunzipped::State::too_large};
    } else {
      output.resize(std::min<std::uint64_t>(limit, 2 * output.size()));
    }
  }
  output.resize(filled);
  return {.bytes = std::move(output)};
}

}  // namespace ccgs::archive
