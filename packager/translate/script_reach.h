#pragma once

#include <set>
#include <string_view>

#include "model/pack.h"
#include "model/scripts.h"
#include "translate/rewriter.h"

/// Reading a pack's scripts. What they find from their own place decides where they and those files must lie.
namespace ccgs::translate {

using model::code_lines;
using model::is_script;

/// Whether the file is among the source's own tests, which no workflow runs.
[[nodiscard]] bool is_test(const RelPath& path);

/// Whether this line of a script is a comment.
[[nodiscard]] bool is_comment(std::string_view line, TextKind kind = TextKind::shell);

enum class Quoting { none, single_quotes, double_quotes, comment };

/// How a shell reads the character that follows `before`, which starts at the start of a command.
[[nodiscard]] Quoting quoting_after(std::string_view before);

/// Whether a script of `skill` climbs from its own place past the folder of all skills.
[[nodiscard]] bool climbs_out_of_skills(const model::Skill& skill);

/// Whether a hook script finds other files of the project from its own place, or another script finds a hook script.
[[nodiscard]] bool scripts_need_hooks_in_project(const model::Pack& pack);

/// The files and folders under `.claude/` that scripts copy or parse, and so must get them with no line added.
[[nodiscard]] std::set<RelPath> data_of_scripts(const model::Pack& pack);

}  // namespace ccgs::translate
