#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "studio/game.h"

/// What a story is, and what its page and the sprint file say of it.
namespace ccgs::studio {

/// CCGS's reports believe this file over the stories themselves.
inline constexpr std::string_view kSprintFile = "production/sprint-status.yaml";

/// A status, and where it stands in its file.
struct StoryStatus {
  std::string value;  // without markup
  std::size_t offset = 0;
  std::size_t length = 0;
};

/// The first status outside code blocks, comments and the Test Evidence section, which has one of its own.
[[nodiscard]] std::optional<StoryStatus> find_status(std::string_view page);
[[nodiscard]] std::string status_of(std::string_view page);
/// `text` with `value` in place of the status, and every other byte as it was.
[[nodiscard]] std::string with_status(std::string text, const StoryStatus& status, std::string_view value);
/// Holds for Complete, Done, Closed and Finished in any letter case, also after a tick or "Ready ->".
[[nodiscard]] bool is_closed(std::string_view status);

/// Holds for Markdown under production/epics/, except an epic's own page and the indexes.
[[nodiscard]] bool is_story(std::string_view path);
/// An absolute path as the root of a project and a story in it.
[[nodiscard]] std::optional<std::pair<std::string, std::string>> split_story_path(const std::string& path);

struct Story {
  std::string path;
  std::string page;
  std::string status;

  Story(const Game& game, std::string file);

  [[nodiscard]] bool is_open() const { return !is_closed(status); }
  /// Whether it is in progress or in review.
  [[nodiscard]] bool is_under_way() const;
  [[nodiscard]] bool is_blocked() const { return letters_of(status).starts_with("blocked"); }
  [[nodiscard]] std::string title() const;
  /// The first type that it states, and the Story Type under Test Evidence if that differs.
  [[nodiscard]] std::string stated_type() const;
  /// The types that those name, in CCGS's spelling.
  [[nodiscard]] Strings types() const;
};

[[nodiscard]] std::vector<Story> read_stories(const Game& game);

struct SprintEntry {
  std::string story;
  StoryStatus status;
};

[[nodiscard]] std::vector<SprintEntry> sprint_entries(std::string_view text);
/// The open stories that a text of the sprint file calls done, in order.
[[nodiscard]] Strings open_but_done(const Game& game, std::string_view sprint);

}  // namespace ccgs::studio
