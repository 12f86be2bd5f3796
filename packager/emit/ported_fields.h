#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "emit/emission.h"
#include "util/text.h"

/// What stands in Codex for the frontmatter of skills and agents: report lines, instructions and YAML.
namespace ccgs::emit {

/// Gives each frontmatter key its line in the report, from tables/fields.toml. `kind` is `skill` or `agent`.
void record_fields(Emission& emission, const std::vector<model::Field>& fields, const std::string& file,
                   const std::string& kind);

/// The limits as instructions, which also hold where no hook does.
[[nodiscard]] Strings limits_in_words(const bundle::ToolLimits& limits);

/// The `!` commands of a skill, as `ToolLimits` has them. Claude Code runs these itself, whatever the tools.
[[nodiscard]] Strings own_commands(const Emission& emission, const model::Skill& skill);

/// What puts the plugin's `bin/` on the PATH.
[[nodiscard]] std::string path_command(const Emission& emission);
/// The instruction that leads to the plugin's `bin/`, if `text` names a program in it. It adds the notes that it needs.
[[nodiscard]] Strings bin_duty(const Emission& emission, std::string_view text, std::set<std::string>& notes);

/// The key as YAML, if it is one of the open Agent Skills standard in a form that Codex loads; otherwise empty.
[[nodiscard]] std::string standard_key(const model::Field& field);

/// Ends with a blank line. `comment` is one line, and `more` is whole lines of YAML.
[[nodiscard]] std::string skill_frontmatter(const std::string& name, const std::string& description,
                                            const std::string& comment, const std::string& more = "");

/// The policy of a skill that only the user may start.
[[nodiscard]] std::string manual_only_policy(const std::string& name, const std::string& description,
                                             const std::string& comment);

}  // namespace ccgs::emit
