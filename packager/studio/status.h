#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "studio/judge.h"

/// Where a project stands: the facts that the scripts, the hook, the server and the board all show.
namespace ccgs::studio {

struct Focus {
  std::string epic;
  std::string feature;
  std::string task;
  std::string checkpoint;  // the task and the next step that CCGS's story skills last noted
  std::string next_step;
};

struct NextStep {
  std::string step;
  std::string done_when;
  std::string skill;  // CCGS's, if it has one for that

  [[nodiscard]] std::string str() const;
};

struct Status {
  explicit Status(Game project);

  Game game;
  Settings settings;
  Focus focus;
  std::vector<Story> stories;

  /// The settings with their origins, by the names that the user sees.
  [[nodiscard]] std::vector<std::pair<const char*, Setting>> values() const;
  /// The focus and the newest notes, likewise.
  [[nodiscard]] std::vector<std::pair<const char*, std::string>> work() const;
  /// Those two, and the problems of the settings.
  [[nodiscard]] std::string summary() const;
  /// The summary, the gate, and the first ten or all stories that were closed without a receipt.
  [[nodiscard]] std::string text(bool lists_all) const;
};

[[nodiscard]] NextStep next_step(const Status& status);

/// A story with what it needs and what it has.
struct StoryEvidence {
  const Story* story = nullptr;
  std::vector<Need> needs;
  std::vector<Receipt> receipts;
  std::string standing;         // such as "can be closed"
  bool is_sound = false;        // it can be closed, or was on evidence
  std::vector<Reason> reasons;  // of an open one that has receipts
};

[[nodiscard]] std::vector<StoryEvidence> evidence_of(const Status& status, const std::vector<const Story*>& stories);
/// As "test: 3 passed, 0 skipped".
[[nodiscard]] std::string receipt_line(const Receipt& receipt);

/// Writes all of these facts as one page, and gives its text.
[[nodiscard]] std::string board_page(const Status& status);
inline constexpr std::string_view kBoardMark = R"(<meta name="generator" content="studio-status">)";

inline constexpr std::size_t kLongestCard = 2000;
/// The skills that get a run card.
[[nodiscard]] const Strings& carded_skills();
/// The one path through `skill` that applies. `request` is the text that may name a story or a review mode.
[[nodiscard]] std::string run_card(const Status& status, const std::string& skill, std::string_view request,
                                   const std::string& skills_folder);
/// The story that a word of `request` names: by its path, or by a part of its file's name that no other has.
[[nodiscard]] const Story* story_named_in(const Status& status, std::string_view request);

}  // namespace ccgs::studio
