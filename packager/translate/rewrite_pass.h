#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "translate/hosts.h"
#include "translate/rewriter.h"
#include "translate/script_reach.h"
#include "translate/subject.h"
#include "util/markdown.h"

namespace ccgs::translate {

struct TextSpan {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct WordCounts {
  int all = 0;
  int english = 0;
  int foreign = 0;
};

/// One round of a text's rewriting. Each step reads the original and asks for replacements, so no step sees another's
/// output. Of two that overlap, the first wins.
class RewritePass {
 public:
  RewritePass(std::string_view original, TextKind text_kind, const Vocabulary& names, const TextSource& from)
      : text(original),
        kind(text_kind),
        vocabulary(names),
        source(from),
        skill(from.speaker == Speaker::skill ? from.skill : nullptr) {}

  std::string_view text;
  TextKind kind;
  const Vocabulary& vocabulary;
  const TextSource& source;
  const model::Skill* skill;  // null unless the text is its body
  Rewritten result;
  OtherHostText held;
  Subject subject = Subject::work;
  std::optional<WordCounts> words_of_page;  // once a step has asked for its language
  bool keeps_claude_md = false;             // that name means Claude Code's own file throughout
  std::string_view rule;                    // names the replacements that are asked for next
  std::optional<Hold> stops_at;             // the step at work leaves alone what is held this firmly

  [[nodiscard]] bool is_for_model() const { return kind == TextKind::markdown || kind == TextKind::data; }
  /// A zero byte outside the text.
  [[nodiscard]] char at(std::size_t offset) const { return offset < text.size() ? text[offset] : '\0'; }
  /// The parts of the line before and from `offset`. They are cut short, so that one long line costs no more than many.
  [[nodiscard]] std::string_view lead_of(std::size_t offset) const;
  [[nodiscard]] std::string_view rest_from(std::size_t offset) const;
  [[nodiscard]] const CodeMap& code();
  /// The Markdown code at `offset`, or null.
  [[nodiscard]] const Code* code_at(std::size_t offset);
  /// Whether `offset` is in inline code.
  [[nodiscard]] bool in_span(std::size_t offset);
  [[nodiscard]] bool in_fence(std::size_t offset);
  /// Whether `offset` is in a fence of a programming language, as opposed to prose, a template or sample output.
  [[nodiscard]] bool in_program(std::size_t offset);
  [[nodiscard]] bool in_url(std::size_t offset) const;

  /// Says whether the range was still free.
  bool replace(std::size_t begin, std::size_t end, std::string replacement);
  [[nodiscard]] bool is_replaced(std::size_t offset) const;
  [[nodiscard]] bool has_edits() const { return !edits_.empty(); }
  /// Makes the replacements in `result.text`, and goes on to that text.
  void apply_edits();
  /// Whether the text at `offset` means Claude Code's own files and words, and not its host's.
  [[nodiscard]] bool means_claude(std::size_t offset) const {
    return subject == Subject::claude || held.at(offset) >= Hold::wording;
  }

  /// Whether `words`, which stand at `begin`, start or end inside a longer word.
  [[nodiscard]] bool splits_word(std::size_t begin, std::string_view words) const;
  /// The sorted offsets of these whole words, where the source's author wrote them and no patch did.
  [[nodiscard]] std::vector<std::size_t> authors_words(const Strings& words);

  /// Whether the path at `offset` is in the user's home folder, which is no part of the pack.
  [[nodiscard]] bool in_home(std::size_t offset) const;

  /// Calls `visit` with the offset of each occurrence of `needle` that the step may change.
  template <typename Visit>
  void for_each(std::string_view needle, const Visit& visit) {
    for (std::size_t offset = may_hold(needle) ? text.find(needle) : std::string_view::npos;
         offset != std::string_view::npos; offset = text.find(needle, offset + 1)) {
      if (!is_stopped(offset)) {
        visit(offset);
      }
    }
  }

 private:
  struct Edit {
    std::size_t end = 0;
    std::string text;
    std::string_view rule;
  };

  [[nodiscard]] bool is_stopped(std::size_t offset) const { return stops_at && held.at(offset) >= *stops_at; }
  /// A round looks for a hundred words, and a text has few of them. This rules most out with no search.
  [[nodiscard]] bool may_hold(std::string_view needle);

  std::vector<unsigned char> triples_;  // 1 at the hash of each run of three bytes in the text
  std::optional<CodeMap> code_;
  std::map<std::size_t, Edit> edits_;  // by where each begins
};

/// Past `:-default` in `${NAME:-default}`, which is never used, since Claude Code always sets the name.
[[nodiscard]] std::size_t skip_default(const RewritePass& pass, std::size_t offset);

/// Whether the line at `offset` is in another language than English.
[[nodiscard]] bool in_other_language(RewritePass& pass, std::size_t offset, bool has_english_beside = false);
/// Whether the line speaks of the variable at `dollar` itself, and not of its value.
[[nodiscard]] bool speaks_of_variable(RewritePass& pass, std::size_t dollar);

/// The end of the path that goes on at `from`, with its wildcards and placeholders but not a sentence's full stop.
[[nodiscard]] std::size_t path_end(const RewritePass& pass, std::size_t from);
/// Whether the words before the path at `offset` speak of writing.
[[nodiscard]] bool is_written(const RewritePass& pass, std::size_t offset);

/// The paths in the text that can lead to a file of the pack. No step is asked, so that one that misses a path shows.
[[nodiscard]] std::vector<NamedPath> find_named_paths(RewritePass& pass);

struct HomePath {
  TextSpan span;
  RelPath source;
};
/// The pack's own file that a path through the `~/.claude/` at `folder` names, if it does.
[[nodiscard]] std::optional<HomePath> own_path_in_home(const RewritePass& pass, std::size_t folder);
/// Makes `word`, a link's target at `begin`, lead from the installed text to the installed file. Says whether it does
/// now; it cannot where the plugin holds one of them and the project the other.
bool follow_link(RewritePass& pass, std::size_t begin, std::string_view word);
/// Whether a command at `offset` may run after a change of folder.
[[nodiscard]] bool follows_cd(RewritePass& pass, std::size_t offset);

/// Whether a project's hook scripts must run from a copy in the project, also in the plugin layout.
[[nodiscard]] bool hooks_need_project(const model::Pack& pack);

/// The steps. These spell out what only Claude Code would resolve, in terms that the main round then translates.
void drop_markers(RewritePass& pass);
void rewrite_renamed_files(RewritePass& pass);
void rewrite_home_paths(RewritePass& pass);
void rewrite_imports(RewritePass& pass);
void rewrite_skill_mentions(RewritePass& pass);
void rewrite_sibling_commands(RewritePass& pass);
void rewrite_relative_paths(RewritePass& pass);
void rewrite_document_links(RewritePass& pass);
void rewrite_skill_programs(RewritePass& pass);
void rewrite_plugin_scripts(RewritePass& pass);
/// This is the only step for a page that no model reads.
void rewrite_links_for_people(RewritePass& pass);
/// These steps follow the main round.
void rewrite_options_in_command(RewritePass& pass);
void quote_folder_variables(RewritePass& pass);
/// These steps make up the main round.
void rewrite_written_imports(RewritePass& pass);
void rewrite_skip_lists(RewritePass& pass);
void rewrite_paths(RewritePass& pass);
void rewrite_placeholders(RewritePass& pass);
void rewrite_options_in_text(RewritePass& pass);
void rewrite_server_tools(RewritePass& pass);
void rewrite_calls(RewritePass& pass);
void rewrite_codex_calls(RewritePass& pass);
void rewrite_agent_names(RewritePass& pass);
void rewrite_searches(RewritePass& pass);
void rewrite_phrases(RewritePass& pass);

}  // namespace ccgs::translate
