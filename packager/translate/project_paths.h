#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "translate/vocabulary.h"
#include "util/rel_path.h"

namespace ccgs::translate {

/// Where `.claude/REST` is in a loose install, by its folder alone. `rest` may hold wildcards and placeholders.
[[nodiscard]] std::string installed_path(std::string_view rest);

/// Whether `.claude/REST` is none of Claude Code's own places and none that the pack has files in, so that a workflow
/// must make it. `moved` is that of the vocabulary.
[[nodiscard]] bool is_runtime_state(std::string_view rest, const Names& moved);

/// NAME, if the installed `path` is in a `.codex/NAME/` that the pack brings and that workflows seem to write to: the
/// text says so, or the name does, or the pack lacks the file.
[[nodiscard]] std::optional<std::string> state_folder(std::string_view path, bool is_written, const Names& moved);

/// `path` without the names that only Claude Code may own: `.claude` and `CLAUDE.md`.
[[nodiscard]] RelPath without_claude_names(const RelPath& path);

}  // namespace ccgs::translate
