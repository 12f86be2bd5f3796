#pragma once

#include <nlohmann/json.hpp>
#include <vector>

#include "util/json.h"
#include "util/text.h"

/// What Codex demands of the permission profiles in a config, whoever wrote which line.
namespace ccgs::edit {

[[nodiscard]] inline bool is_profile(const Strings& path) { return path.size() == 2 && path.front() == "permissions"; }

/// A profile that the user has edited, with the pack's change from `installed` to `wanted` made wherever the user left
/// the pack's value. So a grant that the pack gives up is gone, and the user's own grants still work.
[[nodiscard]] Json merged_profile(const Json& installed, const Json& edited, const Json& wanted);

struct ConfigValue {
  Strings path;
  Json value;
};

/// What `after` needs back from `before`, so that Codex starts and the profiles that remain open no more network.
[[nodiscard]] std::vector<ConfigValue> settings_still_needed(const Json& before, const Json& after);

}  // namespace ccgs::edit
