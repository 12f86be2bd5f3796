// What Claude Code fills in before the model reads a skill. Codex fills in nothing, so the model must.
#include <fmt/core.h>

#include <algorithm>

#include "model/plugin_values.h"
#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

/// Claude Code takes one backslash before an argument's placeholder for an escape, but not two.
bool is_escaped(const RewritePass& pass, std::size_t dollar) {
  return pass.at(dollar - 1) == '\\' && pass.at(dollar - 2) != '\\';
}

/// In a text about Claude Code, a placeholder is mostly an example of one.
bool is_example(RewritePass& pass, std::size_t offset) {
  const bool takes_arguments = pass.skill != nullptr && (pass.skill->is_command || !pass.skill->argument_hint.empty());
  if (pass.subject != Subject::claude || !pass.held.holds(offset)) {
    return false;
  }
  // A fence with nothing else in it shows the user's own words.
  const Code* fence = pass.in_fence(offset) ? pass.code_at(offset) : nullptr;
  // Its own arguments end a line, as in "Name: $ARGUMENTS".
  const std::string_view rest = pass.rest_from(offset + 1);
  const bool is_in_sentence =
      rest.starts_with("ARGUMENTS") &&
      (pass.in_span(offset) || std::ranges::any_of(rest.substr(leading_run(rest, is_word).size()), is_letter));
  return fence == nullptr
             ? !takes_arguments || is_in_sentence
             : pass.skill == nullptr || trim(pass.text.substr(fence->begin, fence->end - fence->begin)) != "$ARGUMENTS";
}

void put(RewritePass& pass, std::size_t begin, std::size_t end, std::string text, const std::string& note) {
  if (!is_escaped(pass, begin) && pass.replace(begin, end, std::move(text)) && !note.empty()) {
    pass.result.notes.insert(note);
  }
}

void rewrite_escape(RewritePass& pass, std::size_t dollar) {
  const std::string_view name = leading_run(pass.rest_from(dollar + 1), is_word);
  if (is_escaped(pass, dollar) &&
      (is_digit(pass.at(dollar + 1)) || name == "ARGUMENTS" || has_item(pass.skill->argument_names, name))) {
    pass.replace(dollar - 1, dollar, "");
  }
}

/// Whether the path from the variable that ends at `end` leads to a file of the text's own skill or project.
bool leads_to_own_file(const RewritePass& pass, const Variable& variable, std::size_t end) {
  const std::size_t slash = end + (pass.at(end) == '"' ? 1 : 0);
  const bool is_skills = variable.note == "skill-dir" && pass.source.skill != nullptr;
  const auto path = (is_skills ? pass.source.skill->source.parent() : RelPath())
                        .resolve("." + std::string(pass.text.substr(slash, path_end(pass, slash) - slash)));
  return pass.at(slash) == '/' && path && pass.vocabulary.placement.has_source(path->str());
}

/// A script that the model is to save runs later, where a hook's variables are set and no model fills anything in.
bool in_saved_script(RewritePass& pass, std::size_t offset) {
  constexpr std::size_t kOpening = 200;
  return pass.in_fence(offset) && contains(pass.text.substr(pass.code_at(offset)->begin, kOpening), "#!/");
}

void put_variable(RewritePass& pass, std::size_t begin, std::size_t end, const Variable& variable) {
  if (variable.name == "CLAUDE_PLUGIN_DATA" && pass.source.pack != nullptr && pass.source.pack->shares_data_folder) {
    put(pass, begin, end, model::shared_data_folder(pass.vocabulary.pack), "shared-data");
  } else {
    put(pass, begin, end, replace_all(variable.replacement, "{pack}", pass.vocabulary.pack), variable.note);
  }
}

void rewrite_variables(RewritePass& pass, std::size_t dollar) {
  const bool is_braced = pass.at(dollar + 1) == '{';
  const std::size_t start = dollar + (is_braced ? 2 : 1);
  for (const Variable& variable : rewrite_table().variables) {
    if (!pass.text.substr(start).starts_with(variable.name)) {
      continue;
    }
    const std::size_t name_end = start + variable.name.size();
    const std::size_t end = is_braced && variable.name.starts_with("CLAUDE_") ? skip_default(pass, name_end) : name_end;
    const std::size_t after = end + (is_braced ? 1 : 0);
    const bool is_whole = is_braced ? pass.at(end) == '}' : !is_word(pass.at(end));
    const bool is_hooks = variable.note == "project" && in_saved_script(pass, dollar);
    const bool is_mention = variable.note == "arguments"
                                ? pass.rest_from(after + (pass.at(after) == '`' ? 1 : 0)).starts_with(" placeholder")
                                : pass.at(after) != '/' && speaks_of_variable(pass, dollar);
    if (is_whole && !is_hooks && !is_mention &&
        (!is_example(pass, dollar) || leads_to_own_file(pass, variable, after))) {
      put_variable(pass, dollar, after, variable);
    }
  }
}

void rewrite_indexed(RewritePass& pass, std::size_t dollar) {
  constexpr std::string_view kOpening = "$ARGUMENTS[";
  const std::size_t digit = dollar + kOpening.size();
  if (pass.text.substr(dollar).starts_with(kOpening) && is_digit(pass.at(digit)) && pass.at(digit + 1) == ']') {
    put(pass, dollar, digit + 2, fmt::format("<argument {}>", pass.at(digit) - '0' + 1), "arguments");
  }
}

void rewrite_named(RewritePass& pass, std::size_t dollar) {
  const Strings& names = pass.skill->argument_names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t end = dollar + 1 + names[i].size();
    if (pass.text.substr(dollar + 1).starts_with(names[i]) && !is_word(pass.at(end))) {
      put(pass, dollar, end, fmt::format("<argument {}: {}>", i + 1, names[i]), "arguments");
    }
  }
}

/// Many a `$1` is a price, an awk field or a shell function's own argument.
bool is_position(RewritePass& pass, std::size_t dollar, bool names_prices) {
  const char next = pass.at(dollar + 2);
  if (!is_digit(pass.at(dollar + 1)) || is_word(next) ||
      (contains(".,-", {&next, 1}) && is_digit(pass.at(dollar + 3))) ||
      (next == '/' && pass.code_at(dollar) == nullptr)) {
    return false;
  }
  const std::string_view rest = pass.rest_from(dollar + 2);
  const bool is_price = ends_with_any(to_lower(pass.lead_of(dollar)),
                                      {"every ", "each ", "costs ", "cost ", "spend ", "earn ", "pay "}) ||
                        std::ranges::any_of(Strings{" per ", " a month", " each", " million", " billion", " spent",
                                                    " invested", " in revenue"},
                                            [&](const std::string& unit) { return rest.starts_with(unit); });
  const Code* code = pass.code_at(dollar);
  const std::string_view before = code == nullptr ? "" : pass.text.substr(code->begin, dollar - code->begin);
  const bool is_scripts_own = contains_any(before, {"awk", "sed ", "perl", "() {", "#!/", "SELECT", "replace("});
  const std::size_t declared =
      std::max(split_list(pass.skill->argument_hint, " ").size(), pass.skill->argument_names.size());
  const std::size_t positions = declared == 0 && pass.skill->is_command ? 3 : declared;
  const bool is_among_prices = code == nullptr && names_prices;
  return !is_price && !is_among_prices && !is_scripts_own && positions > 0 &&
         static_cast<std::size_t>(pass.at(dollar + 1) - '0') <= positions;
}

void rewrite_positions(RewritePass& pass) {
  int prices = 0;
  pass.for_each("$", [&](std::size_t dollar) {
    prices += is_digit(pass.at(dollar + 1)) && is_digit(pass.at(dollar + 2)) ? 1 : 0;
  });
  std::vector<std::size_t> found;
  pass.for_each("$", [&](std::size_t dollar) {
    if (!is_escaped(pass, dollar) && !is_example(pass, dollar) &&
        is_position(pass, dollar, prices > 0 && !pass.skill->is_command)) {
      found.push_back(dollar);
    }
  });
  // Claude Code counts from 0 today, but a text without `$0` was written when it counted from 1.
  const bool from_zero = std::ranges::any_of(found, [&](std::size_t dollar) { return pass.at(dollar + 1) == '0'; });
  for (const std::size_t dollar : found) {
    put(pass, dollar, dollar + 2, fmt::format("<argument {}>", pass.at(dollar + 1) - '0' + (from_zero ? 1 : 0)),
        "arguments");
  }
}

bool is_inline_command(RewritePass& pass, std::size_t bang) {
  return (bang == 0 || is_space(pass.at(bang - 1))) && pass.in_span(bang + 2) && pass.code_at(bang) == nullptr;
}

void rewrite_inline_command(RewritePass& pass, std::size_t bang) {
  if (!is_inline_command(pass, bang) || is_example(pass, bang)) {
    return;
  }
  if (in_other_language(pass, bang)) {
    pass.result.notes.insert("kept-command");
  } else {
    put(pass, bang, bang + 1, "the output of ", "commands");
  }
}

void rewrite_command_fence(RewritePass& pass, std::size_t fence) {
  const std::string_view indent = pass.lead_of(fence);
  if (trim(indent).empty() && trim(pass.rest_from(fence)) == "```!" && !is_example(pass, fence)) {
    put(pass, fence, fence + 4, fmt::format("The output of:\n\n{}```sh", indent), "commands");
  }
}

}  // namespace

std::size_t skip_default(const RewritePass& pass, std::size_t offset) {
  constexpr std::size_t kLongestDefault = 256;
  const std::string_view rest = pass.text.substr(offset, kLongestDefault);
  const bool has_default =
      rest.starts_with(":-") || rest.starts_with(":=") || rest.starts_with(":?") || rest.starts_with('-');
  int open = 1;
  for (std::size_t i = 0; has_default && i < rest.size() && rest[i] != '\n'; ++i) {
    open += rest[i] == '{' ? 1 : rest[i] == '}' ? -1 : 0;
    if (open == 0) {
      return offset + i;
    }
  }
  return offset;
}

bool speaks_of_variable(RewritePass& pass, std::size_t dollar) {
  const std::string line = to_lower(std::string(pass.lead_of(dollar)).append(pass.rest_from(dollar)));
  const Code* code = pass.code_at(dollar);
  const bool stands_alone =
      code == nullptr || (!code->is_block && !contains(pass.text.substr(code->begin, code->end - code->begin), " "));
  const bool has_default =
      contains(pass.rest_from(dollar).substr(0, pass.rest_from(dollar).find('}')), ":") && pass.at(dollar + 1) == '{';
  return stands_alone && !has_default &&
         contains_any(line, {"variable", "env var", "environment", " is set", "unset", "not set", "expand", "substitut",
                             "resolves", "portab", "hardcod", "hard-cod", " usage", "use $", "use `$", "uses $",
                             "uses `$", "using $", "using `$"});
}

Strings opening_commands(const model::Skill& skill, const Vocabulary& vocabulary, const model::Pack& pack) {
  const TextSource source{Speaker::skill, skill.source, &pack, &skill};
  RewritePass pass(skill.text.body, TextKind::markdown, vocabulary, source);
  Strings commands = skill.context_commands;
  const auto add = [&](const Code* code) {
    if (code != nullptr) {
      commands.emplace_back(trim(pass.text.substr(code->begin, code->end - code->begin)));
    }
  };
  pass.for_each("!`", [&](std::size_t bang) { add(is_inline_command(pass, bang) ? pass.code_at(bang + 2) : nullptr); });
  pass.for_each("```!\n", [&](std::size_t fence) { add(pass.code_at(pass.text.find_first_not_of("`! \n", fence))); });
  for (std::string& command : commands) {
    command = rewrite(code_span(command), TextKind::markdown, vocabulary, source).text;
  }
  return commands;
}

void rewrite_placeholders(RewritePass& pass) {
  pass.for_each("$", [&](std::size_t dollar) {
    if (!is_example(pass, dollar)) {
      rewrite_indexed(pass, dollar);
    }
    rewrite_variables(pass, dollar);
    if (pass.skill != nullptr && !is_example(pass, dollar)) {
      rewrite_escape(pass, dollar);
      rewrite_named(pass, dollar);
    }
  });
  if (pass.skill != nullptr) {
    rewrite_positions(pass);
    pass.for_each("!`", [&](std::size_t bang) { rewrite_inline_command(pass, bang); });
    pass.for_each("```!", [&](std::size_t fence) { rewrite_command_fence(pass, fence); });
  }
}

}  // namespace ccgs::translate
