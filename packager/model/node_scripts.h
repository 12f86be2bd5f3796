#pragma once

#include <string_view>

#include "util/rel_path.h"

namespace ccgs::model {

/// Whether Node would run the file, and differently as CommonJS than as an ES module.
[[nodiscard]] bool depends_on_module_type(const RelPath& path, std::string_view bytes);

/// Whether the script has an `import` or `export` statement, and nothing that only CommonJS offers.
[[nodiscard]] bool looks_like_es_module(std::string_view script);

}  // namespace ccgs::model
