#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "bundle/descriptor.h"
#include "util/diagnostic.h"

/// `.codex/models.toml`, which says what Claude's model tiers mean in Codex.
namespace ccgs::bundle {

struct ModelChoice {
  std::string model;  // empty inherits the session's
  std::string effort;
  Place place;
};

struct ModelMap {
  std::map<std::string, ModelChoice> tiers;
  std::map<std::string, ModelChoice> agents;

  [[nodiscard]] ModelChoice choice_for(const std::string& name, const AgentModel& agent) const;
};

[[nodiscard]] std::string_view default_models_text();
[[nodiscard]] const ModelMap& default_models();
/// The defaults with the file's values over them. Throws a `Failure` for a wrong key or value.
[[nodiscard]] ModelMap parse_models(std::string_view bytes, const std::string& file);

/// The tier in a Claude model's name or id, or empty.
[[nodiscard]] std::string tier_of(std::string_view claude_model);
[[nodiscard]] bool is_effort(std::string_view effort);

/// A generated role file with its model lines set to `choice`.
[[nodiscard]] std::string with_model(std::string_view role_file, const ModelChoice& choice);

/// `edited` with the model lines that changed from `base` to `next`, which are generated role files. Empty if more
/// than those lines changed, or if the edit touches the same line.
[[nodiscard]] std::optional<std::string> with_new_binding(const std::string& base, const std::string& edited,
                                                          const std::string& next);

}  // namespace ccgs::bundle
