#pragma once

#include "equiv/facts.h"

namespace ccgs::equiv {

/// What the files of one layout hold, each under the path that it has in a loose export. It runs nothing.
[[nodiscard]] Facts file_facts(const Outputs& outputs, bundle::Layout layout);

}  // namespace ccgs::equiv
