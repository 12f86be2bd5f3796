#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "calls/call_walk.h"
#include "studio/game.h"

/// Finds the stories that are closed without close-story: before a call where its text tells, and else after it.
namespace ccgs::studio {

struct Closing {
  std::string root;  // of its project
  std::string story;
  bool is_in_sprint = false;  // the sprint file calls it done, and it is open
  std::string was;            // its status before, where that is known

  /// The story, and the sprint file if it is there.
  [[nodiscard]] std::string str() const;
};

struct Forecast {
  std::vector<Closing> closings;
  std::set<std::string> folders;      // where it works
  bool takes_files_from_git = false;  // in a way that leaves no commit to show it
};

/// What a call would close, as far as its text shows. Relative paths start at `folder`.
[[nodiscard]] Forecast forecast(calls::CallKind kind, std::string_view text, const calls::Places& places,
                                const std::string& folder);

/// The status of each story, and what the sprint file says of it, at one moment.
class Survey {
 public:
  explicit Survey(const Game& game);
  /// Takes what `text` gave.
  explicit Survey(std::string_view stored);

  [[nodiscard]] std::string text() const;
  /// Counts it as having happened, so that it is not reported a second time.
  void expect(const Closing& closing);
  [[nodiscard]] std::vector<Closing> closings_since(const Survey& before, const Game& game) const;

 private:
  struct Entry {
    std::string status;
    std::string closure;  // the last closure receipt of an open story
    std::string in_sprint;
  };

  std::map<std::string, Entry> stories_;
};

/// Whether a commit has the closing, as after a pull. Then it is a teammate's, or past undoing.
[[nodiscard]] bool is_committed(const Game& game, const Closing& closing);
/// Puts the earlier status back, and changes no other byte. Says whether it could.
[[nodiscard]] bool reopen(const Game& game, const Closing& closing);

}  // namespace ccgs::studio
