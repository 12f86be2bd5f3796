// Tool names, with the words around them that grammar needs changed too.
#include <fmt/core.h>
#include <algorithm>
#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

constexpr std::size_t kNoMatch = std::string_view::npos;

/// A space in a form also stands for a wrapped line, with its indentation and quote marks, but not for a blank line.
std::size_t skip_gap(const RewritePass& pass, std::size_t edge, bool backward) {
  const auto next = [&](std::size_t steps) { return pass.at(backward ? edge - 1 - steps : edge + steps); };
  std::size_t steps = 0;
  int breaks = 0;
  bool has_mark = false;
  for (; is_space(next(steps)) || next(steps) == '>'; ++steps) {
    breaks += next(steps) == '\n' ? 1 : 0;
    has_mark = has_mark || next(steps) == '>';
  }
  if (steps == 0 || breaks > 1 || (has_mark && breaks == 0)) {
    return kNoMatch;
  }
  return backward ? edge - steps : edge + steps;
}

/// Matches `words` outward from `edge`, in any letter case, and returns the new edge.
std::size_t match(const RewritePass& pass, std::size_t edge, std::string_view words, bool backward) {
  for (std::size_t i = 0; i < words.size() && edge != kNoMatch; ++i) {
    const char wanted = words[backward ? words.size() - 1 - i : i];
    const char found = pass.at(backward ? edge - 1 : edge);
    if (wanted == ' ') {
      edge = skip_gap(pass, edge, backward);
    } else if (found == wanted || (backward && is_lower(wanted) && found == wanted - 'a' + 'A')) {
      edge = backward ? edge - 1 : edge + 1;
    } else {
      edge = kNoMatch;
    }
  }
  return edge;
}

/// The text on the line before `offset`, without the marks that open a list item, a heading or emphasis.
std::string_view words_before(const RewritePass& pass, std::size_t offset) {
  const std::string_view line = start_of_line(pass.text, offset);
  return line.substr(0, line.find_last_not_of(" *_(\"[") + 1);
}

bool starts_sentence(const RewritePass& pass, std::size_t offset) {
  const std::string_view before = words_before(pass, offset);
  if (!trim(before).empty()) {
    return contains(".?!#|>", before.substr(before.size() - 1)) || trim(before) == "-" || before.ends_with("**:") ||
           before.ends_with("[ ]");
  }
  const std::string_view earlier = pass.text.substr(0, offset - start_of_line(pass.text, offset).size());
  const std::string_view previous = trim(start_of_line(earlier, earlier.empty() ? 0 : earlier.size() - 1));
  return previous.empty() || !(is_word(previous.back()) || previous.back() == ',');
}

bool starts_clause(const RewritePass& pass, std::size_t offset) {
  const std::string_view before = words_before(pass, offset);
  return starts_sentence(pass, offset) || before.ends_with(':') || before.ends_with(',') || before.ends_with(';') ||
         before.ends_with("—") || before.ends_with(" then") || before.ends_with('"') || pass.at(offset - 1) == '(';
}

struct TextSpan {
  std::size_t begin;
  std::size_t end;
};

std::optional<TextSpan> match_form(const RewritePass& pass, const Form& form, TextSpan term) {
  const TextSpan range{match(pass, term.begin, form.before.replaced, true),
                       match(pass, term.end, form.after.replaced, false)};
  if (range.begin == kNoMatch || range.end == kNoMatch) {
    return std::nullopt;
  }
  const TextSpan outer{match(pass, range.begin, form.before.kept, true),
                       match(pass, range.end, form.after.kept, false)};
  if (outer.begin == kNoMatch || outer.end == kNoMatch) {
    return std::nullopt;
  }
  const bool splits_word = (is_word(pass.at(outer.begin - 1)) && is_word(pass.at(outer.begin))) ||
                           (is_word(pass.at(outer.end - 1)) && is_word(pass.at(outer.end)));
  const std::string_view rest = trim(rest_of_line(pass.text, outer.end));
  const bool ends_clause = rest.empty() || contains(".,:;)|*", rest.substr(0, 1));
  if (splits_word || (form.before.at_edge && !starts_clause(pass, outer.begin)) ||
      (form.after.at_edge && !ends_clause)) {
    return std::nullopt;
  }
  return range;
}

void rewrite_term(RewritePass& pass, const Term& term, TextSpan word) {
  const auto joins = [](char c) { return is_word(c) || c == '-'; };
  if (joins(pass.at(word.begin - 1)) || is_word(pass.at(word.end)) || pass.at(word.begin - 1) == '.' ||
      (pass.at(word.end) == '.' && is_word(pass.at(word.end + 1))) || pass.in_url(word.begin)) {
    return;
  }
  if (pass.at(word.begin - 1) == '`' && pass.at(word.end) == '`') {
    word = {word.begin - 1, word.end + 1};
  }
  for (const Form& form : term.forms) {
    const auto range = match_form(pass, form, word);
    if (!range) {
      continue;
    }
    if (form.is_look_alike) {
      return;
    }
    const bool in_code = (pass.at(word.begin) != '`' && pass.in_span(word.begin)) || pass.in_program(word.begin);
    if (in_code && !term.in_code) {
      return;
    }
    std::string replacement = in_code ? replace_all(form.replacement, "`", "") : form.replacement;
    const bool is_capital = range->begin < word.begin ? is_upper(pass.at(range->begin))
                                                      : form.before.kept.empty() && starts_sentence(pass, range->begin);
    if (is_capital && !in_code && !replacement.empty()) {
      replacement.replace(0, 1, to_upper(replacement.substr(0, 1)));
    }
    if ((form.keeps_term || pass.replace(range->begin, range->end, std::move(replacement))) && !term.note.empty()) {
      pass.result.notes.insert(term.note);
    }
    return;
  }
}

void rewrite_agent_alias(RewritePass& pass, const std::string& alias, const std::string& name) {
  // Without such a mark a name can be plain words, so it must be in backticks.
  const bool is_id = alias.find_first_of(":-") != std::string::npos && !contains(alias, " ");
  pass.for_each(alias, [&](std::size_t begin) {
    const std::size_t end = begin + alias.size();
    const auto joins = [](char c) { return is_word(c) || c == '-' || c == '/'; };
    const bool is_file = pass.at(end) == '.' && is_word(pass.at(end + 1));
    const bool is_quoted = pass.at(begin - 1) == '`' && pass.at(end) == '`';
    const std::string_view before = start_of_line(pass.text, begin);
    const bool is_role = before.substr(0, before.find_last_not_of(" :=\"'`") + 1).ends_with("subagent_type");
    if (!joins(pass.at(begin - 1)) && !joins(pass.at(end)) && !is_file && (is_quoted || is_role || is_id)) {
      pass.replace(begin, end, name);
      pass.result.notes.insert("delegation");
    }
  });
}

/// A role has no prefix in Codex, whichever plugin it comes from.
void rewrite_other_plugins_agent(RewritePass& pass, std::size_t after_key) {
  const std::size_t begin = std::min(pass.text.find_first_not_of(" :=\"'`", after_key), pass.text.size());
  std::size_t name = begin;
  for (std::size_t at = begin; is_word(pass.at(at)) || pass.at(at) == '-' || pass.at(at) == ':'; ++at) {
    name = pass.at(at) == ':' && is_alnum(pass.at(at + 1)) ? at + 1 : name;
  }
  if (name > begin) {
    pass.replace(begin, name, "");
  }
}

/// The aliases that `text` holds. Where it lacks the start of one, it lacks all others that start so.
Strings aliases_found_in(std::string_view text, const Names& names) {
  Strings found;
  for (auto next = names.begin(); next != names.end();) {
    const std::string_view alias = next->first;
    std::size_t size = 0;
    std::size_t at = 0;
    while (at != std::string_view::npos && size < alias.size()) {
      at = text.find(alias.substr(0, ++size), at);
    }
    if (at == std::string_view::npos) {
      next = names.lower_bound(std::string(alias.substr(0, size)) + "\xff");  // no UTF-8 has this byte
    } else {
      found.push_back((next++)->first);
    }
  }
  return found;
}

/// An agent is named as `plugin:agent` or `plugin::agent`, or by a name that Codex would refuse.
void rewrite_agent_names(RewritePass& pass) {
  const Names& agents = pass.vocabulary.agents;
  Strings aliases = aliases_found_in(replace_all(pass.text, "::", ":"), agents);
  // An alias with a prefix goes first, because the same without it may be another.
  std::ranges::stable_partition(aliases, [](const std::string& alias) { return contains(alias, ":"); });
  for (const std::string& alias : aliases) {
    rewrite_agent_alias(pass, alias, agents.at(alias));
    if (contains(alias, ":")) {
      rewrite_agent_alias(pass, replace_all(alias, ":", "::"), agents.at(alias));
    }
  }
  constexpr std::string_view kKey = "subagent_type";
  pass.for_each(kKey, [&](std::size_t begin) { rewrite_other_plugins_agent(pass, begin + kKey.size()); });
}

struct Call {
  Names arguments;
  std::size_t end = 0;
};

/// The run of ` key="value"` pairs at `from`.
Call read_call(const RewritePass& pass, std::size_t from) {
  Call call{.end = from};
  while (pass.at(call.end) == ' ') {
    const std::string_view rest = rest_of_line(pass.text, call.end + 1);
    const std::size_t equals = rest.find("=\"");
    if (equals == std::string_view::npos ||
        !has_item({"pattern", "glob", "path", "output_mode"}, rest.substr(0, equals))) {
      break;
    }
    std::size_t close = equals + 2;
    while (close < rest.size() && rest[close] != '"') {
      close += rest[close] == '\\' ? 2U : 1U;
    }
    if (close >= rest.size()) {
      break;
    }
    call.arguments.emplace(rest.substr(0, equals),
                           replace_all(rest.substr(equals + 2, close - equals - 2), "\\\"", "\""));
    call.end += close + 2;
  }
  return call;
}

/// `('pattern')` at `from`, in either kind of quotes.
Call read_short_call(const RewritePass& pass, std::size_t from) {
  const std::string_view rest = rest_of_line(pass.text, from);
  const bool is_quoted = rest.starts_with("('") || rest.starts_with("(\"");
  const std::size_t close = is_quoted ? rest.find(rest[1], 2) : std::string_view::npos;
  if (close == std::string_view::npos || pass.at(from + close + 1) != ')') {
    return {};
  }
  return {.arguments = {{"pattern", std::string(rest.substr(2, close - 2))}}, .end = from + close + 2};
}

std::string command_for(RewritePass& pass, const Call& call, bool finds_files) {
  const auto value = [&](std::string_view key) {
    const auto found = call.arguments.find(key);
    return found == call.arguments.end() ? std::string() : found->second;
  };
  const auto quoted = [](std::string_view text) { return fmt::format("'{}'", replace_all(text, "'", "'\\''")); };
  const auto place = [&](std::string_view key) {
    Rewritten path = rewrite(value(key), TextKind::data, pass.vocabulary);
    pass.result.notes.merge(path.notes);
    return quoted(path.text);
  };
  const std::string mode = value("output_mode");
  const char* const flag = mode == "files_with_matches" ? "-l" : mode == "count" ? "-c" : "-n";
  std::string command =
      finds_files ? "rg --files -g " + place("pattern") : fmt::format("rg {} -e {}", flag, quoted(value("pattern")));
  command += value("glob").empty() ? "" : " -g " + place("glob");
  command += contains(command, "-g '.") ? " --hidden" : "";
  return value("path").empty() ? command : command + " " + place("path");
}

void rewrite_search(RewritePass& pass, std::size_t begin, std::string_view tool) {
  const std::size_t end = begin + tool.size();
  const Call call = pass.at(end) == '(' ? read_short_call(pass, end) : read_call(pass, end);
  if (!is_word(pass.at(begin - 1)) && pass.at(begin - 1) != '.' && call.arguments.contains("pattern") &&
      !pass.in_program(begin)) {
    pass.replace(begin, call.end, command_for(pass, call, tool == "Glob"));
  }
}

}  // namespace

void rewrite_phrases(RewritePass& pass) {
  for (const Term& term : rewrite_table().terms) {
    if (term.only_with.empty() || pass.result.notes.contains(term.only_with)) {
      pass.for_each(term.word, [&](std::size_t begin) { rewrite_term(pass, term, {begin, begin + term.word.size()}); });
    }
  }
  rewrite_agent_names(pass);
}

/// A written-out call of a search tool, such as `Grep pattern="x" glob="*.md"`, as the command that does the same.
void rewrite_searches(RewritePass& pass) {
  for (const std::string_view tool : {"Glob", "Grep"}) {
    pass.for_each(tool, [&](std::size_t begin) { rewrite_search(pass, begin, tool); });
  }
}

}  // namespace ccgs::translate
