#include "archive/gzip.h"

#include <libdeflate.h>

#include <algorithm>
#include <memory>
#include <new>

namespace ccgs::archive {
namespace {

// On Markdown, level 6 saves a tenth of the size and takes more than twice the time.
constexpr int kLevel = 1;

template <typename Object>
auto owned(Object* object, void (*release)(Object*)) {
  if (object == nullptr) {
    throw std::bad_alloc();
  }
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

}  // namespace

std::string gzip(std::string bytes) {
  const auto compressor = owned(libdeflate_alloc_compressor(kLevel), &libdeflate_free_compressor);
  const std::size_t room = libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  // Room that is never written takes no memory.
  const auto output = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t size = libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), output.get(), room);
  std::string().swap(bytes);  // freed before the result is copied
  return {output.get(), size};
}

Gunzipped gunzip(std::string_view bytes, std::uint64_t limit) {
  const auto decompressor = owned(libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  std::string output(std::min<std::uint64_t>(limit, 4 * bytes.size()), '\0');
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
