#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ccgs::archive {

/// libdeflate compresses better and sooner than libarchive's zlib.
[[nodiscard]] std::string gzip(std::string bytes);

struct Gunzipped {
  enum class State { whole, damaged, too_large };
  State state = State::whole;
  std::string bytes;
};

/// Checks each member's CRC, which libarchive does not.
[[nodiscard]] Gunzipped gunzip(std::string_view bytes, std::uint64_t limit);

}  // namespace ccgs::archive
