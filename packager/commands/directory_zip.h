#pragma once

#include <cstdint>

#include "source/load.h"

namespace ccgs::commands {

/// The plugin without hooks and MCP servers, as the zip that OpenAI's public directory takes. It names what it leaves
/// out, and warns of each of the directory's rules that it breaks.
[[nodiscard]] File directory_zip(const source::LoadedPack& loaded, std::int64_t mtime, Diagnostics& diagnostics);

/// The zip's place in the output folder. It is no release, so it lies apart from them.
[[nodiscard]] RelPath directory_zip_path(const model::Identity& identity);

}  // namespace ccgs::commands
