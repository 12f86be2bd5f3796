#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calls/call_walk.h"

namespace ccgs::calls {

struct DenyRule {
  std::string tool;  // Bash, Read, Edit or Write
  std::string pattern;
};

struct Guarded {
  std::string owner;  // whose rules they are, such as the pack's name
  std::vector<DenyRule> rules;
  Strings json_globs;  // the files that a patch must leave as valid JSON
  Places places;
  std::function<std::optional<std::string>(const std::string& path)> read_file;
};

/// A command or a path as a refusal shows it.
[[nodiscard]] std::string shown(std::string_view text);
[[nodiscard]] std::string refusal_by(const DenyRule& rule, const std::string& owner, const std::string& what);

/// The reasons to refuse a call that is made in `folder`. Throws a `Failure` (cannot-run) if it cannot be analysed.
[[nodiscard]] Strings refusals_of(const Guarded& guarded, CallKind kind, std::string_view text,
                                  const std::string& folder);

}  // namespace ccgs::calls
