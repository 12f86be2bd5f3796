#pragma once

#include <string>

#include "model/settings.h"
#include "util/json.h"

namespace ccgs::model {

[[nodiscard]] Json value_of(const Setting& setting);

/// A settings file that explains every key and shows its value in `settings`, all in comments, so it sets nothing.
[[nodiscard]] std::string commented_settings(Settings settings);

}  // namespace ccgs::model
