#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "model/imports.h"
#include "model/pack.h"
#include "translate/vocabulary.h"
#include "util/rel_path.h"

namespace ccgs::translate {

enum class TextKind {
  markdown,
  data,    // YAML or plain text that a model reads
  shell,   // paths, and skill names in messages
  script,  // paths only
};

/// A path that a text names, followed through every change to the text.
struct NamedPath {
  std::string source;  // from the source's root; it may hold wildcards and placeholders
  int line = 0;
  std::size_t begin = 0;  // of what stands for it in the text
  std::size_t end = 0;
  bool is_written = false;
  bool follows_folder = false;  // in the result, as in `$ROOT/.agents/x`
  bool is_run_first = false;    // by a command whose output Claude Code puts into a skill
  std::string outcome;          // what stands for it at the end
};

/// One replacement, as the range that it takes up in the result.
struct Change {
  std::string_view rule;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A text before and after its translation.
struct Trace {
  std::string before;
  std::string after;
  std::vector<Change> changes;
};

struct Rewritten {
  std::string text;
  std::set<std::string> notes;  // keys of the explanations that a reader of the text needs
  RelPath from;                 // the text's own path in the source
  std::optional<RelPath> target;
  std::vector<NamedPath> paths;
  bool names_plugin_skills = false;
  std::vector<const model::Skill*> run_skills;  // those whose files a command needs a copy of
  std::vector<Diagnostic> problems;             // each with its line in the text, and no file
  std::string_view left_alone;  // why a script that names Claude's things keeps them, as in "runs `claude`"
  std::optional<Trace> trace;   // if the vocabulary asks for one and the text changed
};

/// Whose text is rewritten, which decides the steps that apply.
enum class Speaker {
  other,
  skill,       // a skill's body, the only place where Claude Code fills in arguments and runs commands
  skill_file,  // one beside that
  agent,
  rule,
  document,  // one of a project, whose `@` imports Claude Code expands
  plugin_document,
  page_for_people,  // one of a plugin that nothing leads the model to
  hook,             // a hook's command
  server,           // a word of an MCP server's command
};

struct TextSource {
  Speaker speaker = Speaker::other;
  RelPath path;                         // in the source
  const model::Pack* pack = nullptr;    // null only for `other` and `document`
  const model::Skill* skill = nullptr;  // the one that the text belongs to
  std::optional<RelPath> target;        // of a document, which can ship in two places
};

/// Turns text for Claude Code into text for Codex.
[[nodiscard]] Rewritten rewrite(std::string_view text, TextKind kind, const Vocabulary& vocabulary,
                                const TextSource& source = {});

/// The paths that a file names, for one that passes untouched. The result has no text.
[[nodiscard]] Rewritten paths_kept_in(std::string_view text, const Vocabulary& vocabulary, const TextSource& source);

/// What stands for an import of `path`, which Codex would not expand.
[[nodiscard]] std::string import_pointer(const model::Mention& mention, const std::string& path, bool surely_exists);

/// Whether the source has a file at `path` that is, or could have been, a part of the pack.
[[nodiscard]] bool is_in_source(const RelPath& path, const model::Pack& pack, const Placement& placement);

/// The commands whose output Claude Code puts into the body of `skill`, as Codex must run them, in code spans.
[[nodiscard]] Strings opening_commands(const model::Skill& skill, const Vocabulary& vocabulary,
                                       const model::Pack& pack);

/// The explanations for `keys`, as a Markdown list in the order of the table.
[[nodiscard]] std::string notes_text(const std::set<std::string>& keys, const Vocabulary& vocabulary);

/// How a file is translated, or empty if it passes untouched.
[[nodiscard]] std::optional<TextKind> text_kind(const RelPath& path, std::string_view bytes);

/// `text` with `sentence` as a comment near its top, or as it is if its format is not known to have comments.
[[nodiscard]] std::string with_comment(const RelPath& path, std::string_view text, const std::string& sentence);

}  // namespace ccgs::translate
