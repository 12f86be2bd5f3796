#pragma once

#include "util/json.h"

/// The parts of a pack's configuration that give way to the user's own settings.
namespace ccgs::bundle {

/// The profile's network goes with the proxy that limits it.
[[nodiscard]] Json without_network(Json config);
[[nodiscard]] Json without_status_line(Json config);

}  // namespace ccgs::bundle
