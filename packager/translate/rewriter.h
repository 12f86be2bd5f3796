#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "model/pack.h"
#include "translate/vocabulary.h"

namespace ccgs::translate {

enum class TextKind {
  markdown,
  data,    // YAML or plain text that a model reads
  shell,   // paths, and skill names in messages
  script,  // paths only
};

struct NamedPath {
  std::string path;  // in a loose install
  int line = 0;
  std::size_t offset = 0;
  bool is_written = false;
};

struct Rewritten {
  std::string text;
  std::set<std::string> notes;  // keys of the explanations that a reader of the text needs
  std::vector<NamedPath> project_paths;
  bool names_plugin_skills = false;
};

/// Turns text for Claude Code into text for Codex. `skill` is given for a skill's body, the only place where Claude
/// Code fills in arguments and runs commands.
[[nodiscard]] Rewritten rewrite(std::string_view text, TextKind kind, const Vocabulary& vocabulary,
                                const model::Skill* skill = nullptr);

/// The explanations for `keys`, as a Markdown list in the order of the table.
[[nodiscard]] std::string notes_text(const std::set<std::string>& keys, const Vocabulary& vocabulary);

}  // namespace ccgs::translate
