#pragma once

#include "emit/emission.h"

namespace ccgs::emit {

/// What met `fate` in a way that a user may notice, as a Markdown list with one entry for each reason.
[[nodiscard]] std::string loss_list(const Emission& emission, model::Fate fate);

}  // namespace ccgs::emit
