#pragma once

#include <vector>

#include "base/source_tree.h"
#include "codex/emit.h"
#include "lint/text_checks.h"

namespace ccgs::workflow {

/// In the files that have been read from `patched`, with the lines of `saved`.
[[nodiscard]] std::vector<lint::FoundSecret> secrets_in_files(SourceTree& saved, SourceTree& patched,
                                                              const std::string& label);
[[nodiscard]] std::vector<lint::FoundSecret> secrets_in_settings(model::Settings settings);

/// An error for each of `secrets` that `emitted` holds, unless the settings silence or accept it.
void refuse_secrets(const std::vector<lint::FoundSecret>& secrets, const codex::Emitted& emitted,
                    const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::workflow
