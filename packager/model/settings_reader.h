#pragma once

#include <string>
#include <string_view>

#include "model/settings.h"
#include "util/diagnostic.h"

namespace ccgs::model {

/// Whether a profile's list of versions holds `version`: `1.1` stands for each 1.1.x, and `1.1+` for all from there on.
[[nodiscard]] bool is_among(const std::string& version, const Json& versions);

/// Lays a settings file over `settings`: a value replaces the earlier one, and `[[tables]]` add to the earlier ones.
void apply_settings_file(Settings& settings, std::string_view toml, const std::string& file, Diagnostics& diagnostics);

/// Lays one `KEY=VALUE` over `settings`. Text needs no quotes, and a list may be a comma string.
void apply_assignment(Settings& settings, std::string_view assignment, Diagnostics& diagnostics);

}  // namespace ccgs::model
