#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "util/text.h"

namespace ccgs {

/// Finds many words in one pass over a text.
class WordFinder {
 public:
  static constexpr std::size_t kShortestWord = 3;

  struct Hit {
    std::size_t word;  // its index
    std::size_t offset;

    auto operator<=>(const Hit&) const = default;
  };

  /// Throws `std::invalid_argument` for a word of fewer than `kShortestWord` bytes.
  explicit WordFinder(Strings words = {});

  /// Every occurrence, overlapping ones too, by word and then by offset.
  [[nodiscard]] std::vector<Hit> find_all(std::string_view text) const;

 private:
  Strings words_;
  std::array<std::uint64_t, 256> mismatches_{};
};

}  // namespace ccgs
