#include "translate/rewriter.h"

#include <fmt/core.h>
#include <algorithm>
#include <utility>
#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::translate {
namespace {

constexpr std::size_t kLongestLine = 2048;

void apply_user_rewrites(RewritePass& pass) {
  for (const model::Rewrite& rule : pass.vocabulary.rewrites) {
    pass.for_each(rule.old_text, [&](std::size_t begin) {
      const std::size_t end = begin + rule.old_text.size();
      const bool splits_word = (is_word(rule.old_text.front()) && is_word(pass.at(begin - 1))) ||
                               (is_word(rule.old_text.back()) && is_word(pass.at(end)));
      if (!splits_word) {
        pass.replace(begin, end, rule.new_text);
      }
    });
  }
}

struct Step {
  std::string_view rule;  // as `diff` shows it
  void (*run)(RewritePass&);
};
using Round = std::vector<Step>;

Round main_round(TextKind kind) {
  Round steps;
  if (kind == TextKind::markdown || kind == TextKind::data) {
    steps = {{"rewrite", apply_user_rewrites},
             {"placeholder", rewrite_placeholders},
             {"search", rewrite_searches},
             {"tool-name", rewrite_phrases}};
  }
  steps.insert(steps.end(),
               {{"import", rewrite_written_imports}, {"skip-list", rewrite_skip_lists}, {"path", rewrite_paths}});
  if (kind != TextKind::script) {
    steps.push_back({"skill-call", rewrite_calls});
  }
  return steps;
}

/// Each round reads the text that the one before it made.
std::vector<Round> rounds_for(Speaker speaker, TextKind kind) {
  const Round main = main_round(kind);
  const Round programs = {{"path", rewrite_skill_programs}};
  const Round imports = {{"import", rewrite_imports}};
  const Round paths = {{"path", rewrite_relative_paths}};
  const Round links = {{"link", rewrite_document_links}};
  if (speaker == Speaker::hook) {
    return {programs, {{"path", rewrite_plugin_scripts}}, main, {{"quoting", quote_folder_variables}}};
  }
  if (speaker == Speaker::server) {
    return {programs, main};
  }
  switch (kind == TextKind::markdown ? speaker : Speaker::other) {
    case Speaker::skill:
      return {{{"import", rewrite_skill_mentions}}, {{"link", rewrite_sibling_commands}}, paths, main};
    case Speaker::rule:
      return {imports, paths, main};
    case Speaker::skill_file:
    case Speaker::agent:
      return {paths, main};
    case Speaker::document:
      return {imports, links, main};
    case Speaker::plugin_document:
      return {links, main};
    default:
      return {main};
  }
}

}  // namespace

std::string_view RewritePass::lead_of(std::size_t offset) const {
  const std::size_t size = std::min(offset, kLongestLine);
  return start_of_line(text.substr(offset - size), size);
}

std::string_view RewritePass::rest_from(std::size_t offset) const {
  return rest_of_line(text.substr(offset, kLongestLine), 0);
}

const Code* RewritePass::code_at(std::size_t offset) {
  if (!code_) {
    code_ = kind == TextKind::markdown ? CodeMap(text) : CodeMap();
  }
  return code_->at(offset);
}

bool RewritePass::may_hold(std::string_view needle) {
  constexpr std::size_t kHashes = 1U << 15U;
  constexpr std::size_t kShortText = 512;
  if (needle.size() < 3 || text.size() < kShortText) {
    return true;
  }
  const auto roll = [](std::size_t hash, char c) { return ((hash << 5U) ^ static_cast<unsigned char>(c)) % kHashes; };
  if (triples_.empty()) {
    triples_.resize(kHashes);
    unsigned char* const seen = triples_.data();
    std::size_t hash = 0;
    for (const char c : text) {
      hash = roll(hash, c);
      seen[hash] = 1;
    }
  }
  std::size_t hash = roll(roll(0, needle[0]), needle[1]);
  return std::ranges::all_of(needle.substr(2), [&](char c) {
    hash = roll(hash, c);
    return triples_[hash] != 0;
  });
}

bool RewritePass::in_span(std::size_t offset) {
  const Code* code = code_at(offset);
  return code != nullptr && !code->is_block;
}

bool RewritePass::in_program(std::size_t offset) {
  static const Strings kProse = {"", "markdown", "md", "text", "txt", "plaintext", "yaml", "yml", "mermaid"};
  const Code* code = code_at(offset);
  return code != nullptr && !has_item(kProse, code->language);
}

bool RewritePass::in_url(std::size_t offset) const {
  constexpr std::size_t kLongestUrl = 2048;
  const std::size_t from = offset > kLongestUrl ? offset - kLongestUrl : 0;
  const std::string_view before = text.substr(from, offset - from);
  const std::string_view word = before.substr(before.find_last_of(" \t\n(\"'`<") + 1);
  // With no host, as in `res://.claude/x`, a scheme stands for the project's root.
  return contains(word, "://") && !word.ends_with("://") && !contains(word, "file://$");
}

bool RewritePass::replace(std::size_t begin, std::size_t end, std::string replacement) {
  const auto next = edits_.lower_bound(begin);
  if ((next != edits_.end() && (next->first < end || next->first == begin)) ||
      (next != edits_.begin() && std::prev(next)->second.end > begin)) {
    return false;
  }
  edits_.emplace_hint(next, begin, Edit{end, std::move(replacement), rule});
  return true;
}

Rewritten RewritePass::apply_edits() {
  std::size_t copied = 0;
  result.text.reserve(text.size() + text.size() / 8);
  std::map<std::size_t, std::size_t> new_begins;
  for (const auto& [begin, edit] : edits_) {
    result.text.append(text.substr(copied, begin - copied));
    if (!result.paths.empty() || result.trace) {
      new_begins.emplace_hint(new_begins.end(), begin, result.text.size());
    }
    result.text.append(edit.text);
    copied = edit.end;
  }
  result.text.append(text.substr(copied));
  // An edge inside an edit moves out to that edit's own.
  const auto moved = [&](std::size_t edge, bool is_end) {
    const auto next = edits_.lower_bound(edge);
    if (next == edits_.begin()) {
      return edge;
    }
    const auto& [begin, edit] = *std::prev(next);
    const std::size_t new_end = new_begins.at(begin) + edit.text.size();
    return edge >= edit.end ? new_end + edge - edit.end : is_end ? new_end : new_begins.at(begin);
  };
  for (NamedPath& path : result.paths) {
    path.begin = moved(path.begin, false);
    path.end = moved(path.end, true);
  }
  if (result.trace) {
    for (Change& change : result.trace->changes) {
      change = {change.rule, moved(change.begin, false), moved(change.end, true)};
    }
    for (const auto& [begin, edit] : edits_) {
      if (text.substr(begin, edit.end - begin) != edit.text) {
        result.trace->changes.push_back({edit.rule, new_begins.at(begin), new_begins.at(begin) + edit.text.size()});
      }
    }
  }
  return std::move(result);
}

Rewritten paths_kept_in(std::string_view text, const Vocabulary& vocabulary, const TextSource& source) {
  Rewritten result{.from = source.path,
                   .target = source.target,
                   .paths = find_named_paths(RewritePass(text, TextKind::script, vocabulary, source))};
  // Data has no comments, so its strings hold sentences too, and no program follows a path in one.
  std::erase_if(result.paths, [&](const NamedPath& path) {
    const std::string_view before = text.substr(0, path.begin);
    return ends_with_any(before, {" ", "`", "("}) && !ends_with_any(before, {"sh ", "node ", "python ", "python3 "});
  });
  for (NamedPath& path : result.paths) {
    path.outcome = text.substr(path.begin, path.end - path.begin);
  }
  return result;
}

Rewritten rewrite(std::string_view text, TextKind kind, const Vocabulary& vocabulary, const TextSource& source) {
  Rewritten result{.text = std::string(text),
                   .from = source.path,
                   .target = source.target,
                   .paths = find_named_paths(RewritePass(text, kind, vocabulary, source))};
  result.trace = vocabulary.traces_changes ? std::optional(Trace{.before = result.text}) : std::nullopt;
  const bool is_verbatim = source.pack != nullptr && source.pack->verbatim.contains(source.path);
  for (const Round& round : is_verbatim ? std::vector<Round>() : rounds_for(source.speaker, kind)) {
    const std::string input = std::exchange(result.text, {});
    RewritePass pass(input, kind, vocabulary, source);
    pass.result = std::move(result);
    for (const Step& step : round) {
      pass.rule = step.rule;
      step.run(pass);
    }
    result = pass.apply_edits();
  }
  if (result.trace && result.text != text) {
    result.trace->after = result.text;
  } else {
    result.trace.reset();
  }
  for (NamedPath& path : result.paths) {
    constexpr std::size_t kLongestOutcome = 4096;
    path.outcome = result.text.substr(path.begin, std::min(path.end - path.begin, kLongestOutcome));
    path.follows_folder = path.begin > 0 && result.text[path.begin - 1] == '/';
  }
  return result;
}

std::string with_import_pointers(std::string_view markdown, const Vocabulary& vocabulary, const RelPath& source) {
  const TextSource from{.speaker = Speaker::document, .path = source, .target = RelPath("AGENTS.md")};
  RewritePass pass(markdown, TextKind::markdown, vocabulary, from);
  rewrite_imports(pass);
  rewrite_document_links(pass);
  return pass.apply_edits().text;
}

std::string notes_text(const std::set<std::string>& keys, const Vocabulary& vocabulary) {
  std::string text;
  for (const auto& [key, note] : rewrite_table().notes) {
    if (keys.contains(key)) {
      text += fmt::format("- {}\n",
                          replace_all(replace_all(note, "{pack}", vocabulary.pack), "{call}", vocabulary.call("")));
    }
  }
  return text;
}

std::optional<TextKind> text_kind(const RelPath& path, std::string_view bytes) {
  const std::string extension = path.extension();
  const std::string_view first_line = trim(rest_of_line(without_bom(bytes), 0));
  if (contains("/" + path.str(), "/node_modules/")) {
    return std::nullopt;
  }
  if (extension == ".md" || extension == ".markdown") {
    return TextKind::markdown;
  }
  if (extension == ".yaml" || extension == ".yml") {
    return TextKind::data;
  }
  if (extension == ".sh" || extension == ".bash" || (first_line.starts_with("#!") && first_line.ends_with("sh"))) {
    return TextKind::shell;
  }
  // A script saved as UTF-16 cannot run, and must not pass for a binary.
  std::string opening(bytes.substr(0, 6));
  std::erase_if(opening, [](char c) { return c == '\0' || c == '\xFF' || c == '\xFE'; });
  const bool is_script = first_line.starts_with("#!") || opening.starts_with("#!") ||
                         has_item({".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".awk", ".jq", ".gd"}, extension);
  return is_script ? std::optional(TextKind::script) : std::nullopt;
}

std::string with_comment(const RelPath& path, std::string_view text, const std::string& sentence) {
  const auto kind = is_utf8(text) ? text_kind(path, text) : std::nullopt;
  const bool has_frontmatter = kind == TextKind::markdown && text.starts_with("---\n");
  std::string comment;
  if (kind == TextKind::markdown && !has_frontmatter) {
    // Models copy templates into the user's own documents.
    comment = fmt::format("<!-- {} Leave this line out of a copy. -->\n", sentence);
  } else if (has_frontmatter || kind == TextKind::data || kind == TextKind::shell ||
             has_item({".toml", ".rules", ".jq", ".awk"}, path.extension()) ||
             (kind && path.extension() == ".py" && !contains(text.substr(0, 200), "coding"))) {
    comment = fmt::format("# {}\n", sentence);
  } else if (kind && has_item({".js", ".mjs", ".cjs", ".ts"}, path.extension())) {
    comment = fmt::format("// {}\n", sentence);
  }
  const std::size_t at = has_frontmatter || text.starts_with("#!") ? text.find('\n') + 1 : 0;
  if (at == 0 && text.starts_with("#!")) {
    return std::string(text);
  }
  std::string marked;
  marked.reserve(text.size() + comment.size());
  marked.append(text.substr(0, at)).append(comment).append(text.substr(at));
  return marked;
}

}  // namespace ccgs::translate
