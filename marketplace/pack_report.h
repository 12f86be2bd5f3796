#pragma once

#include <string>

#include "bundle/bundle.h"
#include "util/json.h"

namespace ccgs::marketplace {

/// How many assets of each kind the pack holds.
[[nodiscard]] Json asset_counts(const model::Pack& pack, const bundle::Bundle& bundle);

/// The text of `reports/PACK.json`.
[[nodiscard]] std::string report_text(const model::Pack& pack, const bundle::Bundle& plugin,
                                      const model::Report& report);

}  // namespace ccgs::marketplace
