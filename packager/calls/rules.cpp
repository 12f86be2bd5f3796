#include "calls/rules.h"

#include <algorithm>

#include "util/glob.h"
#include "util/rel_path.h"
#include "util/unicode.h"

namespace ccgs::calls {
namespace {

bool is_option(std::string_view word) { return word.size() > 1 && word.front() == '-'; }

/// The letters of a word such as `-rf`.
std::string_view letters_of(std::string_view option, std::size_t most) {
  const std::string_view letters = option.substr(1);
  return letters.size() <= most && std::ranges::all_of(letters, is_letter) ? letters : "";
}

class ConditionSink : public CommandSink {
 public:
  explicit ConditionSink(const CommandRule& rule) : rule_(rule) {}

  void command(const Command& command) override {
    int depth = 0;
    is_met = is_met || rule_.matches(CommandText(command.words, command.redirections)) ||
             matches(without_lead(command.words), command.redirections, depth);
  }

  bool is_met = false;

 private:
  bool matches(Words words, const std::vector<Redirection>& redirections, int& depth) const {
    if (words.empty()) {
      return false;
    }
    const Nesting nesting(depth);
    const CommandText text(words, redirections);
    return contains(words.front(), "$") || text.program == "eval" || rule_.matches(text) ||
           (has_item({"timeout", "time", "nice", "nohup", "stdbuf"}, text.program) &&
            matches(without_lead(wrapped_command(text.program, words).value_or(Words())), redirections, depth));
  }

  const CommandRule& rule_;
};

/// The two joined as Windows reads them, with slashes.
std::string joined_on_windows(std::string_view written, std::string_view written_folder) {
  const auto plain = [](std::string_view text) {
    const std::string path = replace_all(text, "\\", "/");
    const bool is_verbatim = path.starts_with("//?/") || path.starts_with("//./");
    return !is_verbatim ? path : to_lower(path.substr(4, 4)) == "unc/" ? "/" + path.substr(7) : path.substr(4);
  };
  const std::string path = plain(written);
  const std::string folder = plain(written_folder);
  if (has_drive(path)) {
    const bool is_relative = path.find('/') != 2 && to_lower(path.substr(0, 2)) == to_lower(folder.substr(0, 2));
    return is_relative ? folder + "/" + path.substr(2) : path;
  }
  if (path.starts_with('/')) {
    return path.starts_with("//") || !has_drive(folder) ? path : folder.substr(0, 2) + path;
  }
  return folder + "/" + path;
}

/// Windows drops the dots and spaces that end a name, and what follows a colon is a stream of the same file.
std::string_view name_on_windows(std::string_view part) {
  part = part.substr(0, part.find(':'));
  return part.substr(0, part.find_last_not_of(". ") + 1);
}

}  // namespace

std::string absolute_path(std::string_view path, std::string_view folder) {
  const bool is_windows = has_drive(folder) || folder.starts_with("//") || folder.starts_with("\\\\") ||
                          (has_drive(path) && path.find_first_of("/\\") == 2);
  const std::string whole = is_windows              ? joined_on_windows(path, folder)
                            : path.starts_with('/') ? std::string(path)
                                                    : std::string(folder).append("/").append(path);
  // A share such as `//host/game` keeps its first slash.
  std::size_t begin = is_windows && whole.starts_with("//") ? 1 : std::min(whole.find('/'), whole.size());
  std::string result = whole.substr(0, begin);
  const std::size_t top = result.size();
  for (std::size_t end = begin; begin < whole.size(); begin = end) {
    end = std::min(whole.find('/', begin + 1), whole.size());
    const std::string_view part = std::string_view(whole).substr(begin, end - begin);
    if (part == "/..") {
      result.resize(result.size() > top ? result.rfind('/') : top);
    } else if (const auto name = is_windows ? name_on_windows(part) : part; name != "/" && name != "/.") {
      result += name;
    }
  }
  return result;
}

bool wildcard_matches(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos || !text.starts_with(pattern.substr(0, star))) {
    return star == std::string_view::npos && pattern == text;
  }
  for (std::size_t at = 0; star != std::string_view::npos; at = text.find(pattern.substr(0, star))) {
    if (at == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(at + star);
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
  }
  return text.ends_with(pattern);
}

CommandText::CommandText(Words command, const std::vector<Redirection>& redirected, bool ignores_case)
    : words(command),
      program(command.empty() ? "" : program_of(ignores_case ? to_lower(command.front()) : command.front())),
      by_program(program) {
  for (const std::string& word : command.subspan(command.empty() ? 0 : 1)) {
    by_program.append(1, ' ').append(word);
  }
  if (!command.empty()) {
    plain.append(command.front()).append(by_program, program.size());
  }
  for (const Redirection& redirection : redirected) {
    std::string_view target = redirection.target;
    while (target.starts_with("./")) {
      target.remove_prefix(2);
    }
    redirections.append(1, ' ').append(redirection.sign).append(target);
  }
}

std::string CommandText::without_operators() const {
  std::string text = by_program;
  std::ranges::replace_if(text, [](char c) { return c == '<' || c == '>' || c == '|' || c == ';' || c == '&'; }, '_');
  return text;
}

CommandRule::CommandRule(std::string_view pattern) : pattern_(pattern.empty() ? "*" : pattern) {
  if (pattern_.ends_with(":*")) {
    pattern_[pattern_.size() - 2] = ' ';
  }
  std::erase_if(pattern_, [](char c) { return c == '"' || c == '\''; });
  pattern_ = replace_all(replace_all(pattern_, "&&", ";"), "||", ";");
  is_chain_ = contains_any(pattern_, {"|", ";"});
  pattern_ = one_line(replace_all(replace_all(pattern_, "|", " | "), ";", " ; "));
  pattern_ = replace_all(replace_all(pattern_, "> ", ">"), "< ", "<");
  has_redirection_ = contains_any(pattern_, {"<", ">"});
  const bool ends_free = pattern_.ends_with('*');
  if (pattern_.ends_with(" *")) {
    with_arguments_ = pattern_;
    pattern_.resize(pattern_.size() - 2);
  }
  opening_ = pattern_.substr(0, pattern_.find('*'));
  if (ends_free && pattern_.find('*') >= pattern_.size() - 1 && !is_chain_ && !has_redirection_) {
    first_words_ = list_of(split(pattern_, ' '), [](std::string_view word) { return std::string(word); });
  }
}

bool CommandRule::fits(std::string_view text) const {
  return wildcard_matches(pattern_, text) || (!with_arguments_.empty() && wildcard_matches(with_arguments_, text));
}

bool CommandRule::matches(const CommandText& command) const {
  if (has_redirection_ && !command.redirections.empty()) {
    const std::string words = command.without_operators();
    return fits(words + command.redirections) || fits(words + replace_all(command.redirections, ">>", ">"));
  }
  if (has_redirection_ || is_chain_ ||
      !(command.plain.starts_with(opening_) || command.by_program.starts_with(opening_))) {
    return false;
  }
  return fits(command.plain) || (command.plain != command.by_program && fits(command.by_program));
}

bool CommandRule::concerns(const CommandText& command) const {
  const auto could_open = [&](const std::string& name) {
    return name.starts_with(opening_) || opening_.starts_with(name + " ");
  };
  return !has_redirection_ && (could_open(command.program) || could_open(command.words.front()));
}

bool CommandRule::matches_in_any_order(const CommandText& command) const {
  constexpr std::size_t kMostLettersGiven = 5;
  constexpr std::size_t kMostLettersWanted = 3;
  if (first_words_.empty() || first_words_.front() != command.program) {
    return false;
  }
  std::vector<std::string_view> operands;
  std::vector<std::string_view> options;
  std::string letters;
  bool options_ended = false;
  for (const std::string& word : command.words.subspan(1)) {
    if (options_ended || !is_option(word)) {
      operands.emplace_back(word);
      continue;
    }
    options_ended = word == "--";
    options.emplace_back(word);
    const std::string usual = usual_option(command.program, word);
    letters += letters_of(usual, kMostLettersGiven);
  }
  std::size_t next = 0;
  return std::ranges::all_of(Words(first_words_).subspan(1), [&](const std::string& wanted) {
    if (!is_option(wanted)) {
      return next < operands.size() && wildcard_matches(wanted, operands[next++]);
    }
    const std::string usual = usual_option(command.program, std::string_view(wanted).substr(0, wanted.find('*')));
    const std::string_view needed = letters_of(usual, kMostLettersWanted);
    return (!needed.empty() && needed.find_first_not_of(letters) == std::string_view::npos) ||
           std::ranges::any_of(options, [&](std::string_view option) {
             return wildcard_matches(wanted, option) || wildcard_matches(wanted, option.substr(0, option.find('=')));
           });
  });
}

PathRule::PathRule(std::string_view pattern, const Places& places, Reach reach)
    : base_(places.root), ignores_case_(places.ignores_case) {
  pattern = pattern.empty() ? "//**" : pattern.substr(0, pattern.size() - (pattern.ends_with('/') ? 1 : 0));
  const std::size_t slash = pattern.find('/');
  const bool is_one_folder = slash != std::string_view::npos && pattern.substr(slash) == "/**" && pattern[0] != '~' &&
                             pattern.find_first_not_of('.') < slash;
  if (pattern.starts_with("//") || pattern.starts_with("~/")) {
    base_ = pattern.front() == '~' ? places.home : "";
    pattern.remove_prefix(2);
  } else if ((slash == std::string_view::npos && reach != Reach::from_root) ||
             (is_one_folder && reach == Reach::deny)) {
    glob_ = "**/";
  }
  for (; pattern.starts_with("../"); pattern.remove_prefix(3)) {
    base_ = absolute_path("..", base_);
  }
  glob_ += pattern;
  if (ignores_case_) {
    base_ = to_lower(base_);
    glob_ = to_lower(glob_);
  }
  const std::string_view simple = std::string_view(glob_).substr(0, glob_.find_first_of("[{\\"));
  for (const std::string& part : split_list(simple, "*?/")) {
    literal_ = part.size() > literal_.size() && part != "." ? part : literal_;
  }
}

bool PathRule::may_match(std::string_view part) const {
  return ignores_case_ ? contains(to_lower(part), literal_) : contains(part, literal_);
}

bool PathRule::matches(std::string_view absolute) const {
  if (!may_match(absolute)) {
    return false;
  }
  const std::string folded = ignores_case_ ? to_lower(absolute) : "";
  absolute = ignores_case_ ? folded : absolute;
  // Claude Code writes `C:/a` as `//c/a`.
  std::string path = base_.empty() && has_drive(absolute)
                         ? "/" + to_lower(absolute.substr(0, 1)).append(absolute.substr(2))
                         : std::string(absolute);
  if (!path.starts_with(base_) || path.size() <= base_.size() + 1 || path[base_.size()] != '/') {
    return false;
  }
  // No odd character in a name may take the file out of a rule's reach.
  const bool is_readable = is_utf8(path);
  std::ranges::replace_if(
      path, [&](char c) { return c == '\\' || c == ':' || is_control(c) || (!is_readable && (c & 0x80) != 0); }, '_');
  const auto inner = RelPath().resolve(std::string_view(path).substr(path.find_first_not_of('/', base_.size())));
  return inner && glob_matches(glob_, *inner);
}

bool any_command_matches(std::string_view pattern, std::string_view text, bool is_powershell) {
  const CommandRule rule(pattern);
  ConditionSink sink(rule);
  int depth = 0;
  // A text that is nested too deeply is one that cannot be analysed.
  const auto is_whole =
      unless_it_fails([&] { return (is_powershell ? read_powershell : read_shell)(text, sink, depth); });
  const bool has_chain =
      rule.is_chain() &&
      rule.fits(one_line(replace_all(replace_all(replace_all(text, "&&", ";"), "|", " | "), ";", " ; ")));
  return !is_whole.value_or(false) || sink.is_met || has_chain;
}

}  // namespace ccgs::calls
