#pragma once

#include <string>
#include <vector>

#include "studio/game_build.h"
#include "studio/receipts.h"
#include "studio/settings.h"

/// What evidence a story needs, and whether its receipts are that.
namespace ccgs::studio {

enum class Evidence { none, tests, tests_or_playtest, tests_or_walkthrough, smoke, screenshot, signed_screenshot };

struct Need {
  std::string type;
  Evidence evidence = Evidence::none;
  Setting level;

  [[nodiscard]] bool takes_tests() const;
  /// As "a passing test run".
  [[nodiscard]] std::string_view what() const;
  /// As "Logic: a passing test run, or it stays open".
  [[nodiscard]] std::string str() const;
};

[[nodiscard]] std::vector<Need> needs_of(const Strings& types, const Settings& settings);

struct Reason {
  std::string code;
  std::string text;
  bool blocks = false;

  [[nodiscard]] std::string str() const;
};

struct Verdict {
  std::vector<Reason> reasons;  // those that block come first
  std::vector<Receipt> used;

  [[nodiscard]] bool blocks() const { return !reasons.empty() && reasons.front().blocks; }
};

[[nodiscard]] Verdict judge(const Game& game, const Settings& settings, const GameBuild& build, const Story& story);

/// Why a test run on this build still counts as failed, although a later one passed. Empty if none does.
[[nodiscard]] std::string standing_failure(const Game& game, const Settings& settings, const GameBuild& build,
                                           const std::string& story);

}  // namespace ccgs::studio
