#include "model/shared_instructions.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/hash.h"
#include "util/text.h"

namespace ccgs::model {
namespace {

constexpr std::string_view kPassageOpening = "<!-- shared text ";
constexpr std::string_view kPassageClosing = "<!-- end of shared text -->";

std::string passage_opening(std::string_view text) {
  constexpr std::size_t kDigits = 12;
  return fmt::format("{}{} {} -->", kPassageOpening, text.size(), sha256_hex(text).substr(0, kDigits));
}

bool holds_original(std::string_view own, std::string_view opening) {
  const int size = parse_int(leading_run(opening.substr(kPassageOpening.size()), is_digit)).value_or(0);
  const std::size_t length = std::min(static_cast<std::size_t>(size), own.size());
  return opening == passage_opening(own.substr(0, length)) ||
         opening == passage_opening(own.substr(own.size() - length));
}

}  // namespace

std::string shared_passage(std::string_view passage, std::string_view original) {
  return fmt::format("{}\n{}\n{}", passage_opening(trim(clean_page(original))), passage, kPassageClosing);
}

std::string without_held_passages(std::string_view block, std::string_view own) {
  const std::string held(trim(clean_page(own)));
  std::string kept;
  for (std::size_t at = block.find(kPassageOpening); at != std::string_view::npos; at = block.find(kPassageOpening)) {
    const std::size_t closing = block.find(kPassageClosing, at);
    if (closing == std::string_view::npos) {
      break;
    }
    const std::size_t end = std::min(block.find_first_not_of('\n', closing + kPassageClosing.size()), block.size());
    kept += block.substr(0, holds_original(held, rest_of_line(block, at)) ? at : end);
    block.remove_prefix(end);
  }
  return kept.append(block);
}

}  // namespace ccgs::model
