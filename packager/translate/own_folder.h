#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "util/rel_path.h"

namespace ccgs::translate {

/// Follows a script line by line, to tell which of its expressions are paths in its own plugin.
class OwnFolder {
 public:
  /// `script` is a path from the plugin's root; a hook's command has none.
  OwnFolder(const std::optional<RelPath>& script, bool is_shell);

  /// Notes that the variable `name` now has the value of `expression`.
  void assign(std::string_view name, std::string_view expression);
  /// Whether `expression` starts at the plugin's root or at the script, and does not climb out.
  [[nodiscard]] bool holds(std::string_view expression) const { return depth_of(expression).has_value(); }

 private:
  [[nodiscard]] std::optional<int> depth_of(std::string_view expression) const;
  [[nodiscard]] std::optional<int> start_of(std::string_view before, std::string_view name) const;

  bool is_shell_;
  std::map<std::string, int, std::less<>> depths_;  // how far below the root each variable's path is
};

/// The first line of `text` that visibly writes in the plugin's own folder. `script` is as above.
[[nodiscard]] std::optional<std::string_view> first_own_write(std::string_view text,
                                                              const std::optional<RelPath>& script);

}  // namespace ccgs::translate
