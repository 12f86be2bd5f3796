#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translate/rewriter.h"
#include "util/rel_path.h"

namespace ccgs::translate {

/// How a file is translated, or empty if it passes untouched.
[[nodiscard]] std::optional<TextKind> text_kind(const RelPath& path, std::string_view bytes);

/// `text` with `sentence` as a comment near its top, or as it is if its format is not known to have comments.
[[nodiscard]] std::string with_comment(const RelPath& path, std::string_view text, const std::string& sentence);

}  // namespace ccgs::translate
