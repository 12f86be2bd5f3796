#pragma once

#include <vector>

#include "emit/emit.h"
#include "lint/text_checks.h"
#include "os/source_tree.h"

namespace ccgs::source {

/// In the files that have been read from `patched`, with the lines of `saved`.
[[nodiscard]] std::vector<lint::FoundSecret> secrets_in_files(os::SourceTree& saved, os::SourceTree& patched,
                                                              const std::string& label);
[[nodiscard]] std::vector<lint::FoundSecret> secrets_in_settings(model::Settings settings);

/// An error for each of `secrets` that `emitted` holds, unless the settings silence or accept it.
void refuse_secrets(const std::vector<lint::FoundSecret>& secrets, const emit::Emitted& emitted,
                    const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::source
