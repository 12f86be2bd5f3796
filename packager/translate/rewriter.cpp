#include "translate/rewriter.h"

#include <fmt/core.h>
#include <algorithm>
#include <utility>
#include "model/scripts.h"
#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::translate {
namespace {

void apply_user_rewrites(RewritePass& pass) {
  for (const model::Rewrite& rule : pass.vocabulary.rewrites) {
    pass.for_each(rule.old_text, [&](std::size_t begin) {
      if (!pass.splits_word(begin, rule.old_text)) {
        pass.replace(begin, begin + rule.old_text.size(), rule.new_text);
      }
    });
  }
}

struct Step {
  std::string_view rule;  // as `diff` shows it
  void (*run)(RewritePass&);
  std::optional<Hold> stops_at = Hold::whole;
};
using Round = std::vector<Step>;

Round main_round(const RewritePass& pass) {
  Round steps;
  if (pass.is_for_model()) {
    steps = {{"rewrite", apply_user_rewrites, Hold::marked}, {"placeholder", rewrite_options_in_text, Hold::marked},
             {"placeholder", rewrite_placeholders},          {"tool-name", rewrite_server_tools, Hold::tools},
             {"search", rewrite_searches, Hold::tools},      {"agent-name", rewrite_agent_names},
             {"tool-name", rewrite_phrases, Hold::tools},    {"skill-call", rewrite_codex_calls, Hold::marked}};
  }
  steps.push_back({"import", rewrite_written_imports, Hold::wording});
  const bool is_portable = pass.subject == Subject::portable;
  if (!is_portable) {
    steps.push_back({"skip-list", rewrite_skip_lists});
  }
  steps.push_back({"path", rewrite_paths});
  if (pass.kind != TextKind::script && !(is_portable && (pass.vocabulary.has_codex_calls || !pass.is_for_model()))) {
    steps.push_back({"skill-call", rewrite_calls});
  }
  return steps;
}

/// The rounds that spell out what only Claude Code would resolve in a page.
std::vector<Round> opening_rounds(Speaker speaker) {
  const Round imports = {{"import", rewrite_imports}};
  const Round paths = {{"home-path", rewrite_home_paths}, {"path", rewrite_relative_paths}};
  const Round links = {{"home-path", rewrite_home_paths}, {"link", rewrite_document_links}};
  switch (speaker) {
    case Speaker::skill:
      return {{{"import", rewrite_skill_mentions}}, {{"link", rewrite_sibling_commands}}, paths};
    case Speaker::rule:
      return {imports, paths};
    case Speaker::skill_file:
    case Speaker::agent:
      return {paths};
    case Speaker::document:
      return {imports, links};
    case Speaker::plugin_document:
      return {links};
    default:
      return {};
  }
}

/// Each round reads the text that the one before it made.
std::vector<Round> rounds_for(const RewritePass& pass) {
  const Round programs = {{"path", rewrite_skill_programs}};
  if (pass.source.speaker == Speaker::hook) {
    return {programs,
            {{"path", rewrite_plugin_scripts}},
            main_round(pass),
            {{"quoting", quote_folder_variables}},
            {{"placeholder", rewrite_options_in_command, std::nullopt}}};
  }
  if (pass.source.speaker == Speaker::server) {
    return {programs, main_round(pass)};
  }
  const Step markers{"marker", drop_markers, std::nullopt};
  if (pass.subject == Subject::manual) {
    return {
        {markers, {"rewrite", apply_user_rewrites, Hold::marked}, {"link", rewrite_links_for_people, Hold::marked}}};
  }
  std::vector<Round> rounds = opening_rounds(pass.kind == TextKind::markdown ? pass.source.speaker : Speaker::other);
  rounds.insert(rounds.begin(), {markers, {"link", rewrite_renamed_files, Hold::marked}});
  rounds.push_back(main_round(pass));
  return rounds;
}

void run_round(RewritePass& pass, const Round& round) {
  for (const Step& step : round) {
    pass.rule = step.rule;
    pass.stops_at = step.stops_at;
    step.run(pass);
  }
  if (pass.has_edits()) {
    pass.apply_edits();
  }
}

}  // namespace

Rewritten paths_kept_in(std::string_view text, const Vocabulary& vocabulary, const TextSource& source) {
  RewritePass pass(text, TextKind::script, vocabulary, source);
  pass.held = OtherHostText(pass);
  Rewritten result{.from = source.path, .target = source.target, .paths = find_named_paths(pass)};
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
  RewritePass pass(text, kind, vocabulary, source);
  pass.held = OtherHostText(pass);

  Rewritten& result = pass.result;
  result = {.text = std::string(text), .from = source.path, .target = source.target, .paths = find_named_paths(pass)};
  result.trace = vocabulary.traces_changes ? std::optional(Trace{.before = result.text}) : std::nullopt;
  if (source.pack == nullptr || !source.pack->verbatim.contains(source.path)) {
    judge_subject(pass);
    for (const Round& round : rounds_for(pass)) {
      run_round(pass, round);
    }
  }
  if (source.speaker == Speaker::page_for_people || pass.subject == Subject::manual) {
    result.paths.clear();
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
  return std::move(result);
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
  if (contains("/" + path.str(), "/node_modules/")) {
    return std::nullopt;
  }
  if (extension == ".md" || extension == ".markdown") {
    return TextKind::markdown;
  }
  if (extension == ".yaml" || extension == ".yml") {
    return TextKind::data;
  }
  if (!model::is_script(path, bytes)) {
    return std::nullopt;
  }
  return model::is_for_shell(path, bytes) ? TextKind::shell : TextKind::script;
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
