#pragma once

#include <string>
#include <string_view>

#include "studio/game_build.h"
#include "studio/receipts.h"

/// What the receipts for files that a user brings have in common.
namespace ccgs::studio {

/// The ending for an image or a clip, by its first bytes. Empty for anything else.
[[nodiscard]] std::string image_ending(std::string_view bytes);

/// Says how the game changed after the absolute `file` was made, or nothing. `what` is its name in that sentence.
[[nodiscard]] std::string later_change(const Game& game, const GameBuild& build, const std::string& file,
                                       std::string_view what);

struct Review {
  std::string subject = "story";
  std::string reviewer;
  std::string model;
  std::string verdict;
  Json checklist = Json::array();
  std::string document;  // its bytes
};

/// Writes the receipt, and says so.
void write_review(const Game& game, const GameBuild& build, const std::string& story, const Review& review);

}  // namespace ccgs::studio
