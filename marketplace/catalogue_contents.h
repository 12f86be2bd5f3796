#pragma once

#include "marketplace/catalogue.h"
#include "util/json.h"

namespace ccgs::marketplace {

/// What the page says of a pack's skills, agents, hooks, servers and differences from its source.
[[nodiscard]] Json pack_contents(const CataloguePack& entry);

}  // namespace ccgs::marketplace
