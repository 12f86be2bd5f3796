// Texts and scripts that put an `@` import into CLAUDE.md, or look for one there. In AGENTS.md it is a line that tells
// the model to read the file, so both sides get that form.
#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// A script may do its work far from where it names the file.
bool is_near_instructions(const RewritePass& pass, std::size_t offset) {
  const std::size_t reach = pass.is_for_model() ? 1000 : 10'000;
  const std::size_t from = offset - std::min(offset, reach);
  return contains(pass.text.substr(from, offset - from + reach), "CLAUDE.md");
}

/// `grep '^@docs/x.md' CLAUDE.md`, with `at` on the `@`.
void rewrite_import_search(RewritePass& pass, std::size_t at) {
  constexpr std::size_t kReach = 200;
  const std::string_view rest = pass.rest_from(at).substr(0, kReach);
  const std::string_view pattern = rest.substr(0, rest.find_first_of(" \"'`|"));
  if ((contains(pattern, "/") || contains(pattern, ".md")) && is_near_instructions(pass, at) &&
      pass.replace(at, at + 1, "Read .*") && ends_with_any(pattern, {"$", "$/"})) {
    const std::size_t dollar = at + pattern.rfind('$');
    pass.replace(dollar, dollar + 1, ".*$");
  }
}

/// The path from `at` to `end` stays free for the steps that move it.
void put_around_path(RewritePass& pass, std::size_t at, std::size_t end, const std::string& quote,
                     const std::string& tick) {
  if (pass.replace(at, at + 1, quote + "Read " + tick)) {
    pass.replace(end, end, tick + " before you start work." + quote);
    pass.result.notes.insert("imports");
  }
}

/// Whether `before` ends in a `grep` that takes any line with its pattern. The path alone is in each form of the line.
bool searches_for_part(std::string_view before) {
  const Strings words = split_list(before.substr(before.find_last_of("|;&(") + 1), " ");
  return has_item(words, "grep") && std::ranges::none_of(words, [](const std::string& word) {
           return word.starts_with('-') && contains(word, "x");
         });
}

/// `echo "@docs/x.md" >>CLAUDE.md`, or advice to add that line.
void rewrite_printed_import(RewritePass& pass, std::size_t at, std::size_t end) {
  const std::string_view before = pass.lead_of(at);
  const Quoting quoting = quoting_after(before);
  const bool in_string = quoting == Quoting::double_quotes || quoting == Quoting::single_quotes;
  const bool is_replacement = before.ends_with('|') && pass.at(end) == '|' && contains(before, "sed ");
  const bool is_line =
      is_replacement || (ends_with_any(before, {"\"", "'", "\\n"}) && contains("\"'\\", pass.text.substr(end, 1)));
  const bool is_advice = in_string && before.ends_with(' ') && contains_any(before, {"echo ", "printf "});
  if (!(is_line || is_advice) || quoting == Quoting::comment || !is_near_instructions(pass, at)) {
    return;
  }
  if (searches_for_part(before)) {
    pass.replace(at, at + 1, "");
  } else {
    put_around_path(pass, at, end, is_line ? "" : quoting == Quoting::double_quotes ? "'" : "\"", "");
  }
}

void rewrite_quoted_import(RewritePass& pass, std::size_t at, std::size_t end) {
  constexpr std::size_t kReach = 1000;
  const Code* code = pass.code_at(at);
  if (code == nullptr) {
    const std::string_view before = pass.text.substr(at - std::min(at, kReach), std::min(at, kReach));
    const std::size_t open = before.rfind("<!--");
    if (open != std::string_view::npos && !contains(before.substr(open), "-->") && is_space(pass.at(at - 1))) {
      put_around_path(pass, at, end, "\"", "`");
    }
  } else if (!is_near_instructions(pass, at)) {
    return;
  } else if (code->is_block && !pass.in_program(at) && trim(pass.lead_of(at)).empty() &&
             trim(pass.rest_from(end)).empty()) {
    put_around_path(pass, at, end, "", "`");
  } else if (code->begin == at && code->end == end && pass.at(at - 1) == '`' && pass.at(at - 2) != '`' &&
             pass.replace(at - 1, at + 1, "`` Read `")) {
    pass.replace(end, end + 1, "` before you start work. ``");
    pass.result.notes.insert("imports");
  }
}

}  // namespace

void rewrite_written_imports(RewritePass& pass) {
  pass.for_each("@", [&](std::size_t at) {
    if (pass.at(at - 1) == '^') {
      rewrite_import_search(pass, at);
      return;
    }
    const std::size_t end = path_end(pass, at + 1);
    const std::string_view mention = pass.text.substr(at, end - at);
    // A CLAUDE.md that imports AGENTS.md is for Claude Code, and Codex needs no such line.
    if (!mention.ends_with(".md") || has_item({"@AGENTS.md", "@./AGENTS.md", "@CLAUDE.md"}, mention)) {
      return;
    }
    if (pass.kind == TextKind::markdown) {
      rewrite_quoted_import(pass, at, end);
    } else if (!pass.is_for_model()) {
      rewrite_printed_import(pass, at, end);
    }
  });
}

}  // namespace ccgs::translate
