#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "model/imports.h"

namespace ccgs::translate {

/// `markdown` with each `@mention` for which `replacement` gives a text replaced by it.
[[nodiscard]] std::string replace_mentions(
    std::string_view markdown, const std::function<std::optional<std::string>(const model::Mention&)>& replacement);

/// What stands for an import of `path`, which Codex would not expand.
[[nodiscard]] std::string import_pointer(const model::Mention& mention, const std::string& path, bool surely_exists);

}  // namespace ccgs::translate
