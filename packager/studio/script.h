#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "studio/game.h"

/// The kit's scripts. Each throws a `Failure` if it cannot do what it was asked.
namespace ccgs::studio {

/// A script's exit status, apart from the 2 of a `Failure`.
enum class Outcome { done, falls_short };

/// What the user typed after a script's name.
class Arguments {
 public:
  /// Each of `options` takes a value. `--` among them takes all that follows, as one command.
  Arguments(const Strings& words, const Strings& options, const Strings& switches, std::size_t most_operands,
            std::string usage);

  Strings operands;
  std::vector<std::pair<std::string, std::string>> given;  // in order; a switch has no value

  [[nodiscard]] bool has(std::string_view option) const;
  /// The option's last value, or empty.
  [[nodiscard]] std::string operator[](std::string_view option) const;
  /// The same, but a missing one is a `Failure`.
  [[nodiscard]] std::string needed(std::string_view option) const;
  [[nodiscard]] const std::string& operand(std::size_t number, std::string_view what) const;
  /// The option's value as a number from 1 to `most`, or else `usual`.
  [[nodiscard]] int number(std::string_view option, int usual, int most) const;
  /// A `Failure` with the script's usage as its hint.
  [[nodiscard]] Failure misuse(std::string cause) const;

 private:
  std::string usage_;
};

/// One start of a script.
struct Script {
  Game game;
  std::string skills;  // the absolute folder of the kit's skills, or empty if that is unknown
  Strings words;

  /// Moves `game` to the project that has the story, and gives its path there.
  std::string enter_story(const std::string& typed);
  /// The absolute path of a file that has content.
  [[nodiscard]] std::string filled_file(const std::string& typed) const;
};

/// Runs the script `words[0]` and gives its exit status. `folder` is the runner's.
[[nodiscard]] int run_script(const std::string& folder, const Strings& words);
/// The folder of the kit's skills, for the runner in `folder`. Empty if they are not there.
[[nodiscard]] std::string skills_beside(const std::string& folder);

void say(std::string_view line);
/// Prints why the evidence falls short.
Outcome refuse(std::string_view code, std::string_view why);

Outcome show_status(Script& script);
Outcome show_next_step(Script& script);
Outcome save_handoff(Script& script);
Outcome resume_handoff(Script& script);
Outcome save_automation_run(Script& script);
Outcome record_test(Script& script);
Outcome record_screenshot(Script& script);
Outcome record_capture(Script& script);
Outcome record_review(Script& script);
Outcome record_findings(Script& script);
Outcome record_asset(Script& script);
Outcome close_story(Script& script);
Outcome verify_receipts(Script& script);
Outcome show_build(Script& script);
Outcome serve(Script& script);

}  // namespace ccgs::studio
