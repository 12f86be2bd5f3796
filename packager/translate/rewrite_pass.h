#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "translate/rewriter.h"
#include "util/markdown.h"

namespace ccgs::translate {

/// One text while it is rewritten. Each step reads the original and asks for replacements, so no step sees another's
/// output. Of two that overlap, the first wins.
class RewritePass {
 public:
  RewritePass(std::string_view original, TextKind text_kind, const Vocabulary& names, const model::Skill* owner)
      : text(original), kind(text_kind), vocabulary(names), skill(owner) {}

  std::string_view text;
  TextKind kind;
  const Vocabulary& vocabulary;
  const model::Skill* skill;
  Rewritten result;

  [[nodiscard]] bool is_for_model() const { return kind == TextKind::markdown || kind == TextKind::data; }
  /// A zero byte outside the text.
  [[nodiscard]] char at(std::size_t offset) const { return offset < text.size() ? text[offset] : '\0'; }
  /// The Markdown code at `offset`, or null.
  [[nodiscard]] const Code* code_at(std::size_t offset);
  /// Whether `offset` is in inline code.
  [[nodiscard]] bool in_span(std::size_t offset);
  /// Whether `offset` is in a fence of a programming language, as opposed to prose, a template or sample output.
  [[nodiscard]] bool in_program(std::size_t offset);
  [[nodiscard]] bool in_url(std::size_t offset) const;

  /// Says whether the range was still free.
  bool replace(std::size_t begin, std::size_t end, std::string replacement);
  [[nodiscard]] Rewritten finish();

  [[nodiscard]] bool has(std::string_view needle) const {
    return find(needle, rarest_byte(needle), 0) != std::string_view::npos;
  }
  /// Calls `visit` with the offset of each occurrence of `needle`.
  template <typename Visit>
  void for_each(std::string_view needle, const Visit& visit) {
    const std::size_t anchor = rarest_byte(needle);
    for (std::size_t offset = find(needle, anchor, 0); offset != std::string_view::npos;
         offset = find(needle, anchor, offset + 1)) {
      visit(offset);
    }
  }

 private:
  /// Each text is searched many times, and a search stops wherever the byte that it looks for stands.
  [[nodiscard]] static std::size_t rarest_byte(std::string_view needle);
  [[nodiscard]] std::size_t find(std::string_view needle, std::size_t anchor, std::size_t from) const;

  std::optional<CodeMap> code_;
  std::optional<std::size_t> first_program_;
  std::map<std::size_t, std::pair<std::size_t, std::string>> edits_;  // begin to end and replacement
};

/// Past `:-default` in `${NAME:-default}`, which is never used, since Claude Code always sets the name.
[[nodiscard]] std::size_t skip_default(const RewritePass& pass, std::size_t offset);

/// The steps, each in its own file.
void rewrite_paths(RewritePass& pass);
void rewrite_placeholders(RewritePass& pass);
void rewrite_calls(RewritePass& pass);
void rewrite_searches(RewritePass& pass);
void rewrite_phrases(RewritePass& pass);

}  // namespace ccgs::translate
