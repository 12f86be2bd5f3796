#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/text.h"

/// The studio kit's logic: a game's state, its stories and their evidence. The runner holds it.
namespace ccgs::studio {

inline constexpr std::string_view kEpics = "production/epics";
inline constexpr std::string_view kEvidence = "production/qa/evidence";
inline constexpr std::string_view kHandoffs = "production/session-logs";
inline constexpr std::string_view kAutomationRuns = "production/automation";

/// A game project on the disk. Each `path` starts at its root. What cannot be read counts as missing.
class Game {
 public:
  enum class Reach { follows_links, own_files };

  Game(const os::Path& root, const os::Path& started_in, Reach reach = Reach::follows_links);
  /// The nearest folder upward with stories, settings, state or a `.git`. Failing that, `folder` itself.
  [[nodiscard]] static Game around(const os::Path& folder, Reach reach = Reach::follows_links);

  /// Both are absolute, with links resolved and `/` between their names.
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] const std::string& started_in() const { return started_in_; }
  [[nodiscard]] os::Path at(std::string_view path) const { return root_ + "/" + std::string(path); }
  /// The path from the root of an absolute one, if that lies in the project.
  [[nodiscard]] std::optional<std::string> inside(std::string_view absolute) const;
  /// The absolute path of a file that the user named from where they stand, or from the root.
  [[nodiscard]] std::optional<std::string> locate(const std::string& typed) const;

  [[nodiscard]] os::Kind kind(std::string_view path) const;
  [[nodiscard]] bool has(std::string_view path) const { return kind(path) == os::Kind::file; }
  [[nodiscard]] std::string bytes(std::string_view path) const;
  /// The file as `saved_text` gives it.
  [[nodiscard]] std::string text(std::string_view path) const;
  [[nodiscard]] Strings lines(std::string_view path) const;
  [[nodiscard]] std::vector<os::DirectoryEntry> entries(std::string_view folder) const;
  /// The paths, in order, of the files in `folder` whose names fit `pattern` in any letter case. `*` is any text.
  [[nodiscard]] Strings files_in(std::string_view folder, std::string_view pattern) const;
  [[nodiscard]] Strings files_below(std::string_view folder) const;

  /// Makes a new file and its folders.
  void create(const std::string& path, std::string bytes) const;

 private:
  std::string root_;
  std::string started_in_;
  Reach reach_;
};

/// UTF-8 with LF, whatever saved it: with a byte-order mark, CRLF, or as the UTF-16 of PowerShell's `>`.
[[nodiscard]] std::string saved_text(std::string_view bytes);
/// The lines that are not blank, trimmed.
[[nodiscard]] Strings filled_lines(std::string_view text);
[[nodiscard]] std::string_view without_leading(std::string_view text, std::string_view characters);
/// The letters alone, in lower case, so that "Pre-Production" and "pre production" are one.
[[nodiscard]] std::string letters_of(std::string_view text);
/// A value from the project's files, on one short line that a terminal cannot obey.
[[nodiscard]] std::string shown(std::string_view value, std::size_t limit = 200);
[[nodiscard]] std::string_view name_of(std::string_view path);
/// The present time in UTC, as 2026-03-01T09:30:00Z.
[[nodiscard]] std::string timestamp();

/// What git prints in the project, or nothing if it is missing or fails.
[[nodiscard]] std::optional<std::string> ask_git(const Game& game, const Strings& arguments);

/// Ends a script that cannot do what it was asked, with status 2.
[[nodiscard]] Failure cannot(std::string cause, std::string hint = "");

}  // namespace ccgs::studio
