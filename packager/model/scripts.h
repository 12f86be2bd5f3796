#pragma once

#include <string_view>
#include <vector>

#include "util/rel_path.h"

namespace ccgs::model {

/// Whether the file is a program, as opposed to a page, data or a dependency.
[[nodiscard]] bool is_script(const RelPath& path, std::string_view bytes);

/// Whether a script is for a POSIX shell.
[[nodiscard]] bool is_for_shell(const RelPath& path, std::string_view bytes);

/// The lines of a script that are neither blank nor a comment.
[[nodiscard]] std::vector<std::string_view> code_lines(std::string_view script);

}  // namespace ccgs::model
