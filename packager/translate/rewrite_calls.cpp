// `/skill` as `$skill`, where it is a call and not a path, an address or code that looks like one.
#include <algorithm>
#include <set>

#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

std::string_view last_word(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" `\"'") + 1);
  return text.substr(text.find_last_of(" `\"'(") + 1);
}

std::string_view first_word(std::string_view text) {
  text = text.substr(std::min(text.find_first_not_of(" `\"'"), text.size()));
  return text.substr(0, text.find_first_of(" .,;:)"));
}

bool may_precede_call(RewritePass& pass, std::size_t slash) {
  const char before = pass.at(slash - 1);
  if (before == '*') {  // bold text, but not the glob `**/help`
    const std::string_view rest = pass.rest_from(slash);
    return pass.kind == TextKind::markdown && pass.at(slash - 3) != '/' && contains(rest.substr(1), "*");
  }
  const bool is_link = before == '(' && pass.at(slash - 2) == ']';
  const bool is_argument = (before == '"' || before == '\'') &&
                           (pass.at(slash - 2) == '=' || (pass.at(slash - 2) == '(' && is_word(pass.at(slash - 3))));
  // In "`a`/b" the slash is an "or".
  const bool follows_span = before == '`' && pass.kind == TextKind::markdown && pass.code_at(slash) == nullptr;
  return !is_word(before) && !contains("./\\]>})~:-<=$%!#?&@^", {&before, 1}) && !is_link && !is_argument &&
         !follows_span;
}

bool is_route_or_folder(const RewritePass& pass, std::size_t begin, std::size_t end) {
  static const Strings kBefore = {"GET", "POST",  "PUT",   "PATCH",    "DELETE", "HEAD",  "cd",      "ls",   "rm",
                                  "-rf", "mkdir", "-p",    "endpoint", "route",  "path",  "WORKDIR", "url:", "route:",
                                  "URL", "href",  "Visit", "visit",    "page",   "pages", "returns"};
  static const Strings kAfter = {"endpoint",  "endpoints", "route", "routes", "page",
                                 "directory", "folder",    "path",  "URL"};
  const std::string_view rest = pass.rest_from(end);
  const bool is_yaml_path =
      (pass.kind == TextKind::data && trim(rest) == ":") || trim(pass.lead_of(begin)).ends_with("path:");
  static const Strings kVerbs = {" routes \"", " routes a ", " routes an ", " routes the ", " routes it "};
  const bool is_subject =  // of the verb, as in "/triage routes the request"
      std::ranges::any_of(kVerbs, [&](const std::string& verb) {
        return rest.substr(rest.starts_with('`') ? 1 : 0).starts_with(verb);
      });
  const std::string_view lead = pass.lead_of(begin);
  const bool is_visited =
      ends_with_any(lead.substr(0, lead.find_last_not_of(" `\"'") + 1), {"avigate to", "avigates to"});
  return has_item(kBefore, last_word(lead)) || is_visited || (has_item(kAfter, first_word(rest)) && !is_subject) ||
         is_yaml_path || (rest.starts_with('?') && is_word(pass.at(end + 1)));
}

bool in_shell_fence(RewritePass& pass, std::size_t offset) {
  return pass.in_program(offset) && has_item({"bash", "sh", "shell", "console", "zsh"}, pass.code_at(offset)->language);
}

/// In a program's fence only a comment, or a line that is the call itself, can mean a skill.
bool is_call_in_code(RewritePass& pass, std::size_t slash) {
  const std::string_view before = trim(pass.lead_of(slash));
  if (pass.in_program(slash)) {
    return before.starts_with('#') || before.starts_with("//") || before.starts_with("/*") ||
           (before.empty() && pass.code_at(slash)->language == "python") ||
           (in_shell_fence(pass, slash) && (before.empty() || before == ">" || before == "$"));
  }
  return pass.at(slash - 1) != '*' || !pass.in_span(slash);
}

/// The word after `<<`, with its quotes, if `offset` is in a here-document that `cat` prints.
std::optional<std::string_view> printed_document(const RewritePass& pass, std::size_t offset) {
  constexpr std::size_t kLongestDocument = 16384;
  const std::size_t from = offset > kLongestDocument ? offset - kLongestDocument : 0;
  const std::size_t line = offset - pass.lead_of(offset).size();
  const std::string_view before = pass.text.substr(from, line - std::min(line, from));
  const std::size_t arrows = before.rfind("<<");
  if (arrows == std::string_view::npos) {
    return std::nullopt;
  }
  std::string_view rest = rest_of_line(before, arrows + 2);
  rest = trim(rest.substr(rest.starts_with('-') ? 1 : 0));
  const std::string_view word = rest.substr(0, rest.find(' '));
  const auto only_prints = [](std::string_view words) { return trim(words).empty() || trim(words) == ">&2"; };
  const std::string_view command = trim(start_of_line(before, arrows));
  const std::size_t cat = command.rfind("cat");
  if (cat == std::string_view::npos || !only_prints(command.substr(cat + 3)) ||
      !only_prints(rest.substr(word.size()))) {
    return std::nullopt;
  }
  std::string closer(word);
  std::erase_if(closer, [](char c) { return c == '\'' || c == '"' || c == '\\'; });
  const bool is_closed = std::ranges::any_of(split_lines(before.substr(arrows)),
                                             [&](std::string_view one) { return trim(one) == closer; });
  return is_closed ? std::nullopt : std::optional(word);
}

/// What must go before `$` for a script to print it. Empty where the slash is not part of a message.
std::optional<std::string> shell_escape(const RewritePass& pass, std::size_t slash, std::size_t end) {
  const std::string_view before = pass.lead_of(slash);
  const Quoting quoting = quoting_after(before);
  // A message may wait in a variable.
  const bool prints = contains_any(before, {"echo ", "printf "}) ||
                      (contains(before, "=\"") && ends_with_any(before, {" Run ", " Run: ", "\"Run ", "\"Run: "}));
  const bool is_nested = contains(before, " -c ") || contains(before, "eval ");
  // `echo '/deploy'` prints a path.
  const bool is_alone = before.ends_with('\'') && pass.at(end) == '\'' && quoting == Quoting::single_quotes;
  const bool is_label = before.ends_with('"') && pass.text.substr(end).starts_with(": ");
  if (!prints || is_nested || is_alone || quoting == Quoting::none || quoting == Quoting::comment ||
      !(is_label || contains(" (`'", before.substr(before.size() - 1)))) {
    return std::nullopt;
  }
  return quoting == Quoting::double_quotes ? "\\" : "";
}

/// Whether the line gives the call in Codex's form too, so that this one is for another host.
bool has_codex_form(const RewritePass& pass, std::size_t slash, std::size_t end) {
  const std::string call = "$" + std::string(pass.text.substr(slash + 1, end - slash - 1));
  return pass.held.holds(slash) && (contains(pass.lead_of(slash), call) || contains(pass.rest_from(end), call));
}

/// The skill that the name from `slash` to `end` calls, or null.
const std::string* skill_called(const RewritePass& pass, std::size_t slash, std::size_t end) {
  const std::string_view name = pass.text.substr(slash + 1, end - slash - 1);
  const std::string* skill = pass.vocabulary.find_skill(name);
  if (skill == nullptr) {
    return nullptr;
  }
  const std::string_view lead = pass.lead_of(slash);
  const bool is_built_in =
      ends_with_any(lead.substr(0, lead.find_last_not_of(" `*") + 1), {"built-in", "builtin", "native"}) ||
      ((!pass.vocabulary.placement.moves_claude_files() || pass.subject == Subject::claude) &&
       has_item(rewrite_table().signs.built_in_commands, name)) ||
      (pass.subject == Subject::claude && has_item(rewrite_table().signs.claude_commands, name));
  // A command in a folder calls itself by its file's name, which another skill may have too.
  const bool is_own = pass.skill != nullptr && pass.skill->is_command && pass.skill->source.stem() == name;
  return is_built_in ? nullptr : is_own ? &pass.skill->name : skill;
}

/// `tool --model x "/plan it"` hands the call to another program, through a shell that would expand `$plan`.
bool is_programs_prompt(RewritePass& pass, std::size_t slash) {
  const std::string_view lead = pass.lead_of(slash);
  return pass.kind == TextKind::markdown && lead.ends_with(" \"") && contains_any(lead, {" --", " -p "}) &&
         !contains_any(lead, {"echo ", "printf "});
}

std::string_view name_after(const RewritePass& pass, std::size_t slash) {
  return leading_run(pass.rest_from(slash + 1), [](char c) { return is_word_or_dash(c) || c == ':'; });
}

/// On a page about a site's addresses, `/pricing` is one of them even if a skill has that name.
bool lists_addresses(RewritePass& pass) {
  constexpr std::size_t kSeveral = 3;
  if (pass.kind != TextKind::markdown || !contains_any(pass.text, {"URL", " pages", "https://"})) {
    return false;
  }
  std::set<std::string_view> skills;
  std::set<std::string_view> others;
  pass.for_each("/", [&](std::size_t slash) {
    const char before = pass.at(slash - 1);
    const std::string_view name = contains(" `\"(", {&before, 1}) ? name_after(pass, slash) : "";
    const HostSigns& signs = rewrite_table().signs;
    if (pass.vocabulary.find_skill(name) != nullptr) {
      skills.insert(name);
    } else if (has_item(signs.site_pages, name)) {
      others.insert(name);
    }
  });
  return others.size() >= std::min(kSeveral, skills.size() + 1) && skills.size() <= others.size();
}

void rewrite_call(RewritePass& pass, std::size_t slash) {
  if (!may_precede_call(pass, slash)) {
    return;
  }
  std::size_t end = slash + 1;
  while (is_word_or_dash(pass.at(end)) || (pass.at(end) == ':' && is_alnum(pass.at(end + 1)))) {
    ++end;
  }
  const std::string* skill = skill_called(pass, slash, end);
  if (static_cast<unsigned char>(pass.at(end)) >= 0x80) {  // a name such as `café`, or only a dash or an arrow
    const std::string_view rest = pass.rest_from(slash + 1);
    const std::string_view longer = rest.substr(0, rest.find_first_of(" `*.,;)\"'"));
    if (const std::string* named = pass.vocabulary.find_skill(longer)) {
      skill = named;
      end = slash + 1 + longer.size();
    }
  }
  if (skill == nullptr || pass.at(end) == '/' || (pass.at(end) == '.' && is_word(pass.at(end + 1))) ||
      contains(pass.rest_from(end), "not a command") || is_route_or_folder(pass, slash, end) || pass.in_url(slash) ||
      has_codex_form(pass, slash, end)) {
    return;
  }
  std::optional<std::string> escape;
  const bool in_shell = pass.kind == TextKind::shell || in_shell_fence(pass, slash);
  if (const auto word = in_shell ? printed_document(pass, slash) : std::nullopt) {
    const bool expands = word->find_first_of("'\"\\") == std::string_view::npos;
    escape = expands ? "\\" : "";
  } else if (pass.kind != TextKind::shell && is_call_in_code(pass, slash)) {
    escape = "";
  } else if (in_shell) {
    escape = shell_escape(pass, slash, end);
  }
  if (escape && pass.replace(slash, end, *escape + pass.vocabulary.call(*skill)) &&
      (pass.skill == nullptr || pass.skill->name != *skill)) {
    pass.result.notes.insert("calls");
  }
}

/// Plugins name each other's skills as `plugin:skill`, with no slash.
void rewrite_qualified_name(RewritePass& pass, std::size_t colon) {
  if (!is_alnum(pass.at(colon - 1)) || !is_alnum(pass.at(colon + 1))) {
    return;
  }
  std::size_t begin = colon;
  std::size_t end = colon + 1;
  while (is_word_or_dash(pass.at(begin - 1))) {
    --begin;
  }
  while (is_word_or_dash(pass.at(end))) {
    ++end;
  }
  const std::string* skill = pass.vocabulary.find_skill(pass.text.substr(begin, end - begin));
  const char before = pass.at(begin - 1);
  if (skill != nullptr && !contains("/$:", {&before, 1}) && !pass.in_program(begin) &&
      pass.replace(begin, end, pass.vocabulary.call(*skill))) {
    pass.result.notes.insert("calls");
  }
}

}  // namespace

/// A text for several hosts has Codex's form of a call already, but cannot know the layout.
void rewrite_codex_calls(RewritePass& pass) {
  pass.for_each("$", [&](std::size_t dollar) {
    const std::string_view name =
        leading_run(pass.rest_from(dollar + 1), [](char c) { return is_word_or_dash(c) || c == ':'; });
    const std::string_view alias = name.substr(0, name.find_last_not_of(':') + 1);
    const std::string* skill = pass.vocabulary.find_skill(alias);
    const Code* code = skill == nullptr ? nullptr : pass.code_at(dollar);
    // Any other `$name` may be a variable.
    const bool is_call = contains(alias, ":") || (pass.subject != Subject::portable && pass.held.holds(dollar) &&
                                                  pass.held.names_other_host() &&
                                                  (code == nullptr || (code->begin == dollar && !code->is_block)));
    if (skill != nullptr && is_call && !is_word(pass.at(dollar - 1))) {
      pass.replace(dollar, dollar + 1 + alias.size(), pass.vocabulary.call(*skill));
    }
  });
}

void rewrite_calls(RewritePass& pass) {
  // A page that hands a call to another program means that one on a line of its own too.
  std::set<std::string_view> prompts;
  for (std::size_t at = pass.text.find("\"/"); at != std::string_view::npos; at = pass.text.find("\"/", at + 1)) {
    if (is_programs_prompt(pass, at + 1)) {
      prompts.insert(name_after(pass, at + 1));
    }
  }
  const bool has_addresses = lists_addresses(pass);
  pass.for_each("/", [&](std::size_t slash) {
    const bool is_prompt = !prompts.empty() && prompts.contains(name_after(pass, slash)) &&
                           (trim(pass.lead_of(slash)).empty() || is_programs_prompt(pass, slash));
    const bool is_address =
        has_addresses && !ends_with_any(to_lower(last_word(pass.lead_of(slash))), {"run", "invoke"});
    if (!is_prompt && !is_address) {
      rewrite_call(pass, slash);
    }
  });
  if (pass.kind == TextKind::markdown && pass.subject != Subject::portable) {
    pass.for_each(":", [&](std::size_t colon) { rewrite_qualified_name(pass, colon); });
  }
}

}  // namespace ccgs::translate
