// The shift-or search, on the first bytes of the words. The state has a lane of bits for each of those bytes, and a
// bit in each lane for each group of words. A zero in the last lane means that a word of its group may start here.
#include "util/word_finder.h"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <utility>

namespace ccgs {
namespace {

constexpr std::size_t kGroups = 64 / WordFinder::kShortestWord;
constexpr std::size_t kLastLane = kGroups * (WordFinder::kShortestWord - 1);
constexpr std::uint64_t kAll = ~std::uint64_t{0};

}  // namespace

WordFinder::WordFinder(Strings words) : words_(std::move(words)) {
  mismatches_.fill(kAll);
  for (std::size_t word = 0; word < words_.size(); ++word) {
    if (words_[word].size() < kShortestWord) {
      throw std::invalid_argument("too short a word to search for: " + words_[word]);
    }
    for (std::size_t lane = 0; lane < kShortestWord; ++lane) {
      mismatches_.at(static_cast<unsigned char>(words_[word][lane])) &=
          ~(std::uint64_t{1} << (lane * kGroups + word % kGroups));
    }
  }
}

std::vector<WordFinder::Hit> WordFinder::find_all(std::string_view text) const {
  std::vector<Hit> hits;
  std::uint64_t state = kAll;
  const auto ends_candidate = [&](char c) {
    state = (state << kGroups) | mismatches_.at(static_cast<unsigned char>(c));
    return state < kAll << kLastLane;
  };
  for (const char* at = text.begin(); (at = std::find_if(at, text.end(), ends_candidate)) != text.end(); ++at) {
    const std::size_t offset = static_cast<std::size_t>(at - text.begin()) + 1 - kShortestWord;
    for (std::uint64_t groups = ~state >> kLastLane; groups != 0; groups &= groups - 1) {
      for (auto word = static_cast<std::size_t>(std::countr_zero(groups)); word < words_.size(); word += kGroups) {
        if (text.substr(offset).starts_with(words_[word])) {
          hits.push_back({word, offset});
        }
      }
    }
  }
  std::ranges::sort(hits);
  return hits;
}

}  // namespace ccgs
