#pragma once

#include <string>

#include "util/diagnostic.h"
#include "util/json.h"

namespace ccgs {

/// Throws a `Failure` (newer-format) if `stored` has a `format` above `newest`. Any other fault is left to its reader.
void refuse_newer_format(const Json& stored, int newest, const Place& place,
                         const std::string& hint = "update ccgs-pack");

}  // namespace ccgs
