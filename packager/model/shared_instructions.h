#pragma once

#include <string>
#include <string_view>

/// A CLAUDE.md can import the AGENTS.md beside it. Codex loads that file itself, but only in a project that has it.
namespace ccgs::model {

/// `passage`, which stands for the source's AGENTS.md `original`, between comments that identify that text.
[[nodiscard]] std::string shared_passage(std::string_view passage, std::string_view original);

/// `block` without each such passage whose original opens or ends `own`, the user's part of the same file.
[[nodiscard]] std::string without_held_passages(std::string_view block, std::string_view own);

}  // namespace ccgs::model
