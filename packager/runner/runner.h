#pragma once

#include <optional>

#include "util/text.h"

/// `ccgs-hook`, the one program of ours that runs inside a Codex session. ccgs-pack holds it too.
namespace ccgs::runner {

/// Takes `--run-hook FOLDER ARGUMENT...`, `--run-setup FOLDER [PROJECT]` or `--run-studio FOLDER SCRIPT ARGUMENT...`,
/// and gives the exit status. Empty for any other words.
[[nodiscard]] std::optional<int> run(const Strings& words);

}  // namespace ccgs::runner
