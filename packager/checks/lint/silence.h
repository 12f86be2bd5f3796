#pragma once

#include "model/settings.h"
#include "util/diagnostic.h"
#include "util/text.h"

/// `lint.silence` and `lint.accept`, whose entries are `CODE`, `CODE:GLOB` or `CODE:GLOB#TEXT`.
namespace ccgs::lint {

/// Whether an entry fits `diagnostic`, whose place is inside the source. None ever fits an error.
[[nodiscard]] bool is_listed(const Strings& entries, const Diagnostic& diagnostic);

[[nodiscard]] Diagnostics without_silenced(const Diagnostics& found, const model::Settings& settings);

/// Reports each entry that could never fit, such as one with a mistyped code.
void check_entries(const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::lint
