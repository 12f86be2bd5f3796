#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/text.h"

/// Claude Code's lists of tools. An entry is a tool, or a rule such as `Bash(git log *)`. A server's tool has the name
/// that Codex gives it.
namespace ccgs::bundle {

struct ToolLimits {
  std::optional<Strings> allowed;  // absent means all
  Strings denied;
  Strings commands;  // these run without Bash too; `*` and a placeholder such as `<plugin>` are any text

  [[nodiscard]] bool is_open() const { return !allowed && denied.empty(); }
  /// Whether the lists grant the tool as a whole, apart from the patterns that they deny.
  [[nodiscard]] bool grants(std::string_view tool) const;
  /// The patterns to which a tool is limited that the lists do not grant as a whole.
  [[nodiscard]] Strings granted_patterns(std::string_view tool) const;
  [[nodiscard]] Strings denied_patterns(std::string_view tool) const;
  [[nodiscard]] bool grants_any(std::string_view tool) const { return grants(tool) || !granted_patterns(tool).empty(); }
};

/// A permission rule as it is written.
[[nodiscard]] std::string rule_text(std::string_view tool, std::string_view pattern);

}  // namespace ccgs::bundle
