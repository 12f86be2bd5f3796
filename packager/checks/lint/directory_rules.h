#pragma once

#include <cstddef>

#include "model/pack.h"
#include "model/settings.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"

namespace ccgs::lint {

/// Warns of each rule of OpenAI's public directory that `plugin` breaks as a skills-only upload of `zip_bytes`.
/// `pack` and `settings` give the places.
void check_directory_rules(const FileTree& plugin, std::size_t zip_bytes, const model::Pack& pack,
                           const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::lint
