// Where code passes over `.claude`, it must pass over the two folders that now hold the pack too. Otherwise it takes
// the pack's files for the project's own. `.claude` stays in the list, since a project may have both.
#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

constexpr std::string_view kClaudeName = ".claude";
constexpr std::size_t kLongestList = 1000;

/// `.claude` as one entry, with the wildcards and the quotes around it.
struct ListEntry {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_quoted = false;
};

std::optional<ListEntry> entry_at(const RewritePass& pass, std::size_t name) {
  ListEntry entry{name, name + kClaudeName.size()};
  for (const std::string_view ending : {"/**/*", "/**", "/.*", "/*", "\\/", "/"}) {
    if (pass.text.substr(entry.end).starts_with(ending)) {
      entry.end += ending.size();
      break;
    }
  }
  for (const std::string_view opening : {"\\", "**/", "*/", "./", "^", "!", "(exclude)", ":"}) {
    entry.begin -= pass.text.substr(0, entry.begin).ends_with(opening) ? opening.size() : 0;
  }
  const char after = pass.at(entry.end);
  // A quoted path, such as "$ROOT/.claude" or '/.claude/', is one entry.
  if (pass.at(entry.begin - 1) == '/' && (after == '"' || after == '\'') && !pass.in_home(name)) {
    const std::string_view lead = pass.lead_of(entry.begin);
    const std::string_view folder = lead.substr(lead.find_last_of(" \"'") + 1);
    entry.begin -= pass.at(entry.begin - folder.size() - 1) == after ? folder.size() : 0;
  }
  const char before = pass.at(entry.begin - 1);
  if ((before != '\0' && !contains(" \t\n\"'`=({[,|", {&before, 1})) ||
      (after != '\0' && !contains(" \t\n\"'`)}],;|\\", {&after, 1}))) {
    return std::nullopt;
  }
  const bool is_quoted = before == after && (before == '"' || before == '\'');
  return is_quoted ? ListEntry{entry.begin - 1, entry.end + 1, true} : entry;
}

/// The text from `begin` to the end of `entry`, and that again for each of our folders that `list` lacks.
std::string for_each_folder(const RewritePass& pass, std::size_t begin, const ListEntry& entry,
                            std::string_view separator, std::string_view list = "") {
  const std::string_view unit = pass.text.substr(begin, entry.end - begin);
  std::string text(unit);
  for (const std::string_view folder : {".codex", ".agents"}) {
    if (!contains(list, folder)) {
      text.append(separator).append(replace_all(unit, kClaudeName, folder));
    }
  }
  return text;
}

std::string_view line_of(const RewritePass& pass, std::size_t offset) {
  const std::size_t before = pass.lead_of(offset).size();
  return pass.text.substr(offset - before, before + pass.rest_from(offset).size());
}

/// The size of the first of `openings` that `lead` ends with, or 0.
std::size_t opening_size(std::string_view lead, const Strings& openings) {
  const auto found = std::ranges::find_if(openings, [&](const std::string& one) { return lead.ends_with(one); });
  return found == openings.end() ? 0 : found->size();
}

/// An option of `find`, `grep`, `rsync`, `rg` or git, which must be given once for each folder.
bool extend_option(RewritePass& pass, const ListEntry& entry) {
  const std::string_view lead = pass.lead_of(entry.begin);
  const std::string_view value = pass.text.substr(entry.begin, entry.end - entry.begin);
  const auto repeat = [&](std::size_t size, std::string_view separator) {
    return pass.replace(entry.begin - size, entry.end,
                        for_each_folder(pass, entry.begin - size, entry, separator, line_of(pass, entry.begin)));
  };
  if (const std::size_t test = opening_size(lead, {"-name ", "-iname ", "-path ", "-ipath ", "-wholename "})) {
    const std::size_t negation = opening_size(lead.substr(0, lead.size() - test), {"-not ", "\\! ", "! "});
    if (negation > 0) {
      return repeat(negation + test, " ");
    }
    // No parentheses are added, because each way to quote them is wrong in some place.
    const std::string_view rest = pass.rest_from(entry.end);
    if (rest.starts_with(" -prune")) {
      // With an action after it, the folder is what the command is for.
      return (rest.starts_with(" -prune -o") || rest == " -prune \\") && repeat(test, " -prune -o ");
    }
    const std::size_t from = entry.begin - std::min(entry.begin, kLongestList);
    const bool is_alternative =
        rest.starts_with(" -o ") || lead.substr(0, lead.size() - test).ends_with("-o ") || rest.starts_with(" \\)");
    return is_alternative && contains(to_lower(pass.text.substr(from, 2 * kLongestList)), "prune") &&
           repeat(test, " -o ");
  }
  static const Strings kExcludes = {"--exclude-dir=", "--exclude-dir ", "--exclude=", "--exclude ", "--ignore-dir="};
  const std::size_t glob = contains(value, "!") ? opening_size(lead, {"--glob=", "--glob ", "-g "}) : 0;
  if (const std::size_t option = std::max(opening_size(lead, kExcludes), glob)) {
    return repeat(option, " ");
  }
  if (entry.is_quoted && ends_with_any(lead, {"grep -v ", "grep -Ev ", "grep -vE ", "grep -Fv ", "grep -vF "})) {
    const std::string patterns = "-e " + for_each_folder(pass, entry.begin, entry, " -e ", line_of(pass, entry.begin));
    // A bare dot matches any character, so `.agents` would hide the project's own `src/agents`.
    const bool is_literal = contains(value, "\\.") || ends_with_any(lead, {"-Fv ", "-vF "});
    return pass.replace(entry.begin, entry.end, is_literal ? patterns : replace_all(patterns, ".agents", "\\.agents"));
  }
  return pass.kind != TextKind::script && contains_any(value, {":!", ":(exclude)"}) && repeat(0, " ");
}

/// One of the alternatives of a `case` or a regular expression.
bool extend_alternatives(RewritePass& pass, const ListEntry& entry) {
  const std::string_view lead = pass.lead_of(entry.begin);
  const std::string_view rest = pass.rest_from(entry.end);
  const bool is_basic = lead.ends_with("\\|") || rest.starts_with("\\|");
  const bool is_pattern = contains(pass.text.substr(entry.begin, entry.end - entry.begin), "\\.") ||
                          (contains(rest.substr(0, rest.find(' ')), ")") && !contains(lead, "$("));
  // The same bar can be a pipe, or what separates the parts of sed's `s` command.
  return (lead.ends_with('|') || rest.starts_with('|') || is_basic) && is_pattern &&
         !contains_any(lead, {"'s|", "\"s|", " s|"}) &&
         !contains_any(line_of(pass, entry.begin), {".codex", ".agents"}) &&
         pass.replace(entry.begin, entry.end, for_each_folder(pass, entry.begin, entry, is_basic ? "\\|" : "|"));
}

/// The offset of the bracket that is open at `offset`, if one is near.
std::optional<std::size_t> open_bracket(const RewritePass& pass, std::size_t offset) {
  int depth = 0;
  for (std::size_t at = offset; at > offset - std::min(offset, kLongestList); --at) {
    const char c = pass.at(at - 1);
    depth += contains(")]}", {&c, 1}) ? 1 : contains("([{", {&c, 1}) ? -1 : 0;
    if (depth < 0) {
      return at - 1;
    }
  }
  return std::nullopt;
}

/// A list of other folders might be what a script creates or copies, so its name or its entries must tell.
bool is_about_skipping(std::string_view list) {
  static const Strings kSigns = {"skip", "ignor", "exclu", "prune", ".git", "node_modules"};
  return contains_any(to_lower(list), kSigns);
}

/// A list of folders to skip.
struct SkipList {
  std::string_view text;
  std::string_view separator;
};

/// The list around `entry` in a shell's `NAME="a b"` or `for x in a b`.
std::optional<SkipList> list_of_words(const RewritePass& pass, const ListEntry& entry) {
  const std::string_view lead = trim(pass.lead_of(entry.begin));
  const std::string_view line = line_of(pass, entry.begin);
  if (lead.starts_with("for ") && contains(lead, " in") && !contains_any(lead, {";", "(", "[", "{"})) {
    return is_about_skipping(line) ? std::optional(SkipList{line, " "}) : std::nullopt;
  }
  const std::size_t value = std::min(lead.find("=\""), lead.find("='"));
  if (value == std::string_view::npos || entry.is_quoted ||
      lead.find_first_of("\"'`$;", value + 2) != std::string_view::npos ||
      !(is_about_skipping(lead.substr(0, value)) || contains_any(line, {".git", "node_modules"}))) {
    return std::nullopt;
  }
  for (const std::string_view separator : {",", "|"}) {
    if (lead.ends_with(separator) || pass.at(entry.end) == separator.front()) {
      return SkipList{line, separator};
    }
  }
  return SkipList{line, " "};
}

/// The list in brackets around `entry`.
std::optional<SkipList> list_in_brackets(const RewritePass& pass, const ListEntry& entry) {
  const auto open = open_bracket(pass, entry.begin);
  const std::size_t close = pass.text.substr(entry.end, kLongestList).find_first_of(")]}");
  if (!open || close == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t first = *open - pass.lead_of(*open).size();
  const std::string_view list = pass.text.substr(first, entry.end + close - first);
  const bool is_call =
      pass.at(*open) == '(' && is_word(pass.at(*open - 1)) && !pass.lead_of(*open).ends_with("ignore_patterns");
  if (is_call || !is_about_skipping(list)) {
    return std::nullopt;
  }
  const bool is_shells = pass.kind != TextKind::script && pass.at(*open - 1) == '=';
  if (is_shells && pass.at(*open) != '[') {
    return SkipList{list, pass.at(*open) == '(' ? " " : ","};
  }
  const std::string_view before = trim(pass.text.substr(*open, entry.begin - *open));
  const std::string_view after = trim(pass.text.substr(entry.end, close + 1));
  const bool is_item = contains("([{,", before.substr(before.size() - 1)) &&
                       (contains(",]}", after.substr(0, 1)) || (before.ends_with(',') && after == ")"));
  // In the words of a command, the option before it takes one value.
  const std::string_view earlier = before.substr(0, before.size() - 1);
  const std::string_view previous = trim(earlier.substr(earlier.find_last_of("([{,") + 1));
  const bool follows_option = previous.size() > 1 && previous[1] == '-';
  return is_item && entry.is_quoted && !follows_option ? std::optional(SkipList{list, ", "}) : std::nullopt;
}

}  // namespace

void rewrite_skip_lists(RewritePass& pass) {
  pass.for_each(kClaudeName, [&](std::size_t name) {
    const auto entry = entry_at(pass, name);
    if (!entry || (pass.is_for_model() && !pass.in_program(name) && !pass.in_span(name))) {
      return;
    }
    const std::string_view lead = trim(pass.lead_of(name));
    if (lead.starts_with('#') || lead.starts_with("//") || extend_option(pass, *entry) ||
        extend_alternatives(pass, *entry)) {
      return;
    }
    const auto words = pass.kind == TextKind::script ? std::nullopt : list_of_words(pass, *entry);
    if (const auto list = words ? words : list_in_brackets(pass, *entry)) {
      pass.replace(entry->begin, entry->end, for_each_folder(pass, entry->begin, *entry, list->separator, list->text));
    }
  });
}

}  // namespace ccgs::translate
