#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "equiv/facts.h"

namespace ccgs::equiv {

/// The list of what may differ. It puts one layout's words into a form that both share, and undoes only what is right
/// for that layout: `$PACK:NAME` in a loose file stays, and so shows as a difference.
class Wording {
 public:
  using Swaps = std::vector<std::pair<std::string, std::string>>;

  Wording(const Outputs& outputs, bundle::Layout layout);

  /// Prose or a script.
  [[nodiscard]] std::string text(std::string_view original) const;
  /// One line for each value, sorted by its path, with `text` applied to the strings.
  [[nodiscard]] std::string data(const Json& value) const;
  /// The same, for a hook or a server, whose command starts in a way that depends on the layout.
  [[nodiscard]] std::string launcher(const Json& value) const;

 private:
  Swaps text_;
  Swaps launch_;
  bundle::Layout layout_;
  bool needs_setup_;  // as is right for the hooks of this layout
};

[[nodiscard]] std::string swapped(std::string text, const Wording::Swaps& swaps);

}  // namespace ccgs::equiv
