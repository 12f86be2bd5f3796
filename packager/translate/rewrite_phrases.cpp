// Tool names, with the words around them that grammar needs changed too.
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
  const std::string_view line = pass.lead_of(offset);
  return line.substr(0, line.find_last_not_of(" *_(\"[") + 1);
}

bool starts_sentence(const RewritePass& pass, std::size_t offset) {
  const std::string_view before = words_before(pass, offset);
  if (!trim(before).empty()) {
    return contains(".?!#|>", before.substr(before.size() - 1)) || trim(before) == "-" || before.ends_with("**:") ||
           before.ends_with("[ ]");
  }
  const std::string_view earlier = pass.text.substr(0, offset - pass.lead_of(offset).size());
  const std::string_view previous = trim(pass.lead_of(earlier.empty() ? 0 : earlier.size() - 1));
  return previous.empty() || !(is_word(previous.back()) || previous.back() == ',');
}

bool starts_clause(const RewritePass& pass, std::size_t offset) {
  const std::string_view before = words_before(pass, offset);
  return starts_sentence(pass, offset) || before.ends_with(':') || before.ends_with(',') || before.ends_with(';') ||
         before.ends_with("—") || before.ends_with(" then") || before.ends_with('"') || pass.at(offset - 1) == '(';
}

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
  const std::string_view rest = trim(pass.rest_from(outer.end));
  const bool ends_clause = rest.empty() || contains(".,:;)|*", rest.substr(0, 1));
  if (splits_word || (form.before.at_edge && !starts_clause(pass, outer.begin)) ||
      (form.after.at_edge && !ends_clause)) {
    return std::nullopt;
  }
  return range;
}

/// What a term stands in, which decides what may take its place.
enum class Setting { prose, sample, code };

Setting setting_of(RewritePass& pass, std::size_t offset) {
  if (pass.kind == TextKind::data) {
    return contains(pass.lead_of(offset), "# ") ? Setting::sample : Setting::code;
  }
  const Code* code = pass.code_at(offset);
  return code == nullptr ? Setting::prose
         : code->is_block && has_item({"", "markdown", "md", "text", "txt", "plaintext", "xml"}, code->language)
             ? Setting::sample
             : Setting::code;
}

/// Whether the form makes one word of code out of the term, and adds no English.
bool makes_token(const Form& form) {
  return form.replacement.starts_with('`') && form.replacement.find('`', 1) == form.replacement.size() - 1;
}

/// A phrase needs an English sentence around it. In a sample, only the form's other words show that there is one.
bool form_fits(RewritePass& pass, const Term& term, const Form& form, TextSpan word, TextSpan range) {
  const Setting setting = setting_of(pass, word.begin);
  // Only prose wraps its lines, or has an article before a name.
  if (setting != Setting::prose && (contains(pass.text.substr(range.begin, range.end - range.begin), "\n") ||
                                    (term.in_code && !form.keeps_term && range.begin < word.begin))) {
    return false;
  }
  if (term.in_code || form.keeps_term) {
    // In another language the tool beside a bare key would keep its name.
    const bool is_bare = term.in_code && !form.keeps_term && !contains(":=\"", pass.text.substr(word.end, 1));
    return (setting != Setting::code || term.in_code) && !(is_bare && in_other_language(pass, word.begin, true));
  }
  const bool has_words =
      std::ranges::any_of(form.before.kept + form.before.replaced + form.after.replaced + form.after.kept, is_letter);
  return setting != Setting::code && (setting == Setting::prose || has_words) &&
         (makes_token(form) || !in_other_language(pass, word.begin, has_words));
}

/// Whether `word` is an item among the names of other tools, on a side where `range` takes no more words.
bool in_list_of_tools(const RewritePass& pass, TextSpan word, TextSpan range) {
  const Strings& tools = rewrite_table().signs.tools;
  const std::string_view lead = range.begin == word.begin ? pass.lead_of(word.begin) : "";
  const std::string_view rest = range.end == word.end ? pass.rest_from(word.end) : "";
  const std::string_view before = lead.substr(0, lead.find_last_not_of(", /|`") + 1);
  const std::string_view after = rest.substr(std::min(rest.find_first_not_of(", /|`"), rest.size()));
  const auto is_gap = [](std::string_view gap) { return contains_any(gap, {",", "/"}) || gap == "|"; };
  return (is_gap(lead.substr(before.size())) && has_item(tools, before.substr(before.find_last_of(" `(/|*") + 1))) ||
         (is_gap(rest.substr(0, rest.size() - after.size())) && has_item(tools, leading_run(after, is_letter)));
}

std::string replacement_for(RewritePass& pass, const Term& term, const Form& form, TextSpan word, TextSpan range) {
  if (term.in_code && pass.at(word.begin) != '`' &&
      (pass.at(word.end) == '=' || pass.at(word.end) == '"' || setting_of(pass, word.begin) != Setting::prose ||
       trim(pass.lead_of(word.begin)).empty())) {
    return replace_all(form.replacement, "`", "");
  }
  const bool is_capital = range.begin < word.begin
                              ? is_upper(pass.at(range.begin))
                              : !term.in_code && form.before.kept.empty() && starts_sentence(pass, range.begin);
  return is_capital
             ? to_upper(form.replacement.substr(0, 1)) + form.replacement.substr(form.replacement.empty() ? 0 : 1)
             : form.replacement;
}

bool is_ruled_out(RewritePass& pass, const Term& term, TextSpan word) {
  if (is_word_or_dash(pass.at(word.begin - 1)) || is_word(pass.at(word.end)) || pass.at(word.begin - 1) == '.' ||
      (pass.at(word.end) == '.' && is_word(pass.at(word.end + 1))) || pass.in_url(word.begin)) {
    return true;
  }
  // In a program, only a key is surely the argument of a call.
  if (term.in_code && pass.in_program(word.begin) && !term.forms.front().keeps_term &&
      !contains(":=", trim(pass.rest_from(word.end + (pass.at(word.end) == '"' ? 1 : 0))).substr(0, 1))) {
    return true;
  }
  // Where a text tells Claude from others, one changed name would make it say something else.
  if (term.word == "Claude" && (pass.subject == Subject::claude || pass.held.names_other_host())) {
    return true;
  }
  return contains_any(pass.lead_of(word.begin), term.unless) || contains_any(pass.rest_from(word.end), term.unless);
}

void rewrite_term(RewritePass& pass, const Term& term, TextSpan word) {
  if (is_ruled_out(pass, term, word)) {
    return;
  }
  if (pass.at(word.begin - 1) == '`' && pass.at(word.end) == '`') {
    word = {word.begin - 1, word.end + 1};
  }
  bool is_tool = term.is_always_tool && !pass.in_program(word.begin) && !in_list_of_tools(pass, word, word);
  for (const Form& form : term.forms) {
    const auto range = match_form(pass, form, word);
    if (range && (form.is_look_alike || (!term.in_code && in_list_of_tools(pass, word, *range)))) {
      return;
    }
    is_tool = is_tool || range;
    if (range && form_fits(pass, term, form, word, *range)) {
      if ((form.keeps_term ||
           pass.replace(range->begin, range->end, replacement_for(pass, term, form, word, *range))) &&
          !term.note.empty()) {
        pass.result.notes.insert(term.note);
      }
      return;
    }
  }
  if (is_tool && pass.is_replaced(word.begin) && !term.note.empty()) {
    pass.result.notes.insert(term.note);
  } else if (is_tool && !pass.is_replaced(word.begin)) {
    pass.result.notes.insert(term.kept_notes.begin(), term.kept_notes.end());
  }
}

}  // namespace

void rewrite_phrases(RewritePass& pass) {
  for (const Term& term : rewrite_table().terms) {
    if (term.only_with.empty() || pass.result.notes.contains(term.only_with)) {
      pass.for_each(term.word, [&](std::size_t begin) { rewrite_term(pass, term, {begin, begin + term.word.size()}); });
    }
  }
}

}  // namespace ccgs::translate
