#pragma once

#include "model/pack.h"
#include "util/diagnostic.h"

namespace ccgs::model {

/// Adds the assets of `layer` to `pack`. An identical copy collapses; any other clash of names is an error.
void add_layer(Pack& pack, Pack layer, Diagnostics& diagnostics);

[[nodiscard]] bool same_content(const Skill& left, const Skill& right);
[[nodiscard]] bool same_content(const Agent& left, const Agent& right);

}  // namespace ccgs::model
