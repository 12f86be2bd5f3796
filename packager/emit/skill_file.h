#pragma once

#include <string>
#include <string_view>

/// The YAML that Codex reads in a skill's folder.
namespace ccgs::emit {

inline constexpr std::string_view kSkillPolicy = "agents/openai.yaml";

/// Ends with a blank line. `comment` is one line.
[[nodiscard]] std::string skill_frontmatter(const std::string& name, const std::string& description,
                                            const std::string& comment);

/// The policy of a skill that only the user may start.
[[nodiscard]] std::string manual_only_policy(const std::string& name, const std::string& description,
                                             const std::string& comment);

}  // namespace ccgs::emit
