#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calls/rules.h"

namespace ccgs::calls {

struct DenyRule {
  std::string tool;  // Bash, Read, Edit or Write
  std::string pattern;
};

struct Guarded {
  std::string pack;
  std::vector<DenyRule> rules;
  Strings json_globs;  // the files that a patch must leave as valid JSON
  Places places;
  std::function<std::optional<std::string>(const std::string& path)> read_file;
};

enum class CallKind { shell, powershell, patch };

/// The reasons to refuse a call that is made in `folder`. Throws a `Failure` (cannot-run) if it cannot be analysed.
[[nodiscard]] Strings refusals_of(const Guarded& guarded, CallKind kind, std::string_view text,
                                  const std::string& folder);

}  // namespace ccgs::calls
