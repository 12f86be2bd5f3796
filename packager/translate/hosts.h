#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string_view>

#include "translate/rewriter.h"

namespace ccgs::translate {

class RewritePass;

/// How much of a passage must stay as it is.
enum class Hold {
  none,
  tools,    // a tool's name in it is a value in Claude Code's settings
  wording,  // its words for Claude Code's things are meant as written, but paths to the pack's files follow those
  whole,    // it is meant for Claude Code
  marked,   // its author said so
};

/// The passages of a text that are not Codex's to translate: those that speak of several hosts, those that are meant
/// for Claude Code alone, those between markers, and a script's comments.
class OtherHostText {
 public:
  OtherHostText() = default;
  OtherHostText(std::string_view text, TextKind kind);
  explicit OtherHostText(RewritePass& pass);

  [[nodiscard]] Hold at(std::size_t offset) const;
  [[nodiscard]] bool holds(std::size_t offset) const { return at(offset) != Hold::none; }
  [[nodiscard]] bool is_empty() const { return edges_.empty(); }
  /// Whether any passage speaks of a host other than Claude Code.
  [[nodiscard]] bool names_other_host() const { return names_other_host_; }

  /// Holds the range at least as firmly as `hold`.
  void raise(std::size_t begin, std::size_t end, Hold hold);
  void release(std::size_t begin, std::size_t end);
  /// Follows a change to the text. `moved` gives an offset's new place.
  void follow(const std::function<std::size_t(std::size_t)>& moved);

 private:
  void hold_passages(RewritePass& pass);

  std::map<std::size_t, Hold> edges_;  // the hold from each offset to the next
  bool names_other_host_ = false;
};

}  // namespace ccgs::translate
