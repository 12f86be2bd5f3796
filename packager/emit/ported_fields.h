#pragma once

#include <string_view>
#include <vector>

#include "emit/emission.h"

namespace ccgs::emit {

/// Gives each frontmatter key its line in the report, from tables/fields.toml. `kind` is `skill` or `agent`.
void record_fields(Emission& emission, const std::vector<model::Field>& fields, const std::string& file,
                   const std::string& kind);

}  // namespace ccgs::emit
