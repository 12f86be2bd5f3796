#pragma once

#include <string>

#include "commands/test.h"

namespace ccgs::commands {

/// One self-contained HTML page of live runs.
[[nodiscard]] std::string test_page(const TestResults& results);

}  // namespace ccgs::commands
