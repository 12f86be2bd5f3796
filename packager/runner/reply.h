#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "util/json.h"

namespace ccgs::runner {

/// Texts on lines of their own, each once, since a hook may say the same of each file in a patch.
class Sayings {
 public:
  void add(std::string_view text);
  /// Gives the text, and leaves none.
  [[nodiscard]] std::string take();
  [[nodiscard]] bool empty() const { return text_.empty(); }
  /// Like Claude Code, it keeps at most 10,000 characters. The end stays, since it holds the last file's words.
  [[nodiscard]] std::string capped() const;

 private:
  std::string text_;
  std::set<std::string, std::less<>> said_;
};

/// Collects what a hook's runs had to say, as the JSON that Codex accepts for the event.
class Reply {
 public:
  Reply(std::string pack, std::string event) : pack_(std::move(pack)), event_(std::move(event)) {}

  Sayings for_model;
  Sayings instructions;  // for the model too, and never cut
  Sayings for_user;
  Sayings reasons_to_block;
  Sayings reasons_to_stop;
  Json updated_input;
  std::optional<std::string> updated_output;  // only this reaches the model
  std::optional<std::string> verbatim;        // the answer of a hook that was written for Codex
  bool approves = false;
  bool is_in_script = false;  // the model made the call from inside `exec`
  std::string result;         // of the call, which a block would otherwise hide

  /// Gives the text to the model where the event has a way to, and else to the user.
  void advise(std::string_view text);
  void block(std::string_view reason);
  void stop(std::string_view reason);
  /// A guard that could not look at a call refuses it.
  void give_up(const std::string& cause);

  /// Empty if there is nothing to say.
  [[nodiscard]] std::string text();

 private:
  void add_verdict(Json& top, Json& specific);

  std::string pack_;
  std::string event_;
};

}  // namespace ccgs::runner
