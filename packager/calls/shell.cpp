#include "calls/shell.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "util/diagnostic.h"

namespace ccgs::calls {
namespace {

constexpr bool ends_shell_word(char c) {
  return is_space(c) || c == ';' || c == '&' || c == '|' || c == '(' || c == ')' || c == '<' || c == '>';
}

constexpr bool is_plain_in_quotes(char c) { return c != '"' && c != '\\' && c != '$' && c != '`'; }
constexpr bool is_plain_in_word(char c) { return is_plain_in_quotes(c) && c != '\'' && !ends_shell_word(c); }

class ShellReader {
 public:
  ShellReader(std::string_view text, CommandSink& sink, int& depth) : rest_(text), sink_(sink), depth_(depth) {}

  /// Reads commands up to the end, or up to the `)` that closes a list.
  bool read_list(bool is_in_parentheses) {
    const Nesting nesting(depth_);
    sink_.enter();
    Command command;
    int open_cases = 0;
    for (bool is_over = false; !is_over;) {
      read_command(command);
      const char joint = rest_.empty() ? '\0' : rest_.front();
      command.feeds_next = joint == '|' && !rest_.starts_with("||");
      is_over = rest_.empty();
      skip(rest_.starts_with("&&") || rest_.starts_with("||") || rest_.starts_with("|&") ? 2 : 1);
      if (!command.words.empty()) {
        open_cases += command.words.front() == "case" ? 1 : command.words.front() == "esac" ? -1 : 0;
      }
      const bool is_pattern = joint == ')' && open_cases > 0;
      if (!is_pattern && (!command.words.empty() || !command.redirections.empty())) {
        sink_.command(command);
      }
      command.words.clear();
      command.redirections.clear();
      is_over = is_over || (joint == ')' && is_in_parentheses && !is_pattern);
      if (joint == '\n' || is_over) {
        finish_line(joint == '\n');
      } else if (joint == '(') {
        read_list(true);
      }
    }
    sink_.leave();
    return is_whole_;
  }

 private:
  struct Document {
    std::string end;
    bool expands = false;
    bool is_indented = false;
  };

  void skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    skip(count);
    return taken;
  }

  std::string_view take_closed_by(char mark) {
    const std::string_view taken = take(rest_.find(mark));
    is_whole_ = is_whole_ && !rest_.empty();
    skip(1);
    return taken;
  }

  void skip_parentheses() {
    for (int open = 0; !rest_.empty();) {
      open += rest_.front() == '(' ? 1 : rest_.front() == ')' ? -1 : 0;
      skip(1);
      if (open == 0) {
        return;
      }
    }
  }

  /// The operator of the redirection that starts here, with any number before it.
  [[nodiscard]] std::string_view redirection_ahead() const {
    const std::size_t digits = leading_run(rest_.substr(0, 3), is_digit).size();
    const std::string_view after = rest_.substr(digits);
    if (after.empty() || (after.front() != '<' && after.front() != '>' && (after.front() != '&' || digits > 0))) {
      return {};
    }
    for (const std::string_view sign : {"<<<", "<<-", "<<", ">>", ">|", ">&", "<&", "<>", ">", "<", "&>>", "&>"}) {
      if (after.starts_with(sign)) {
        return rest_.substr(0, digits + sign.size());
      }
    }
    return {};
  }

  void read_command(Command& command) {
    bool is_past_keywords = false;
    bool in_test = false;  // between `[[` and `]]`, an operator joins or compares values
    while (!rest_.empty()) {
      const char c = rest_.front();
      const bool is_substitution = rest_.starts_with("<(") || rest_.starts_with(">(");
      if (c == ' ' || c == '\t' || c == '\r' || (in_test && !is_substitution && contains("&|()<>", {&c, 1}))) {
        skip(1);
      } else if (rest_.starts_with("\\\n")) {
        skip(2);
      } else if (c == '#') {
        skip(rest_.find('\n'));
      } else if (rest_.starts_with("((")) {
        skip_parentheses();
      } else if (is_substitution) {
        skip(2);
        read_list(true);
        command.words.emplace_back("/dev/fd/63");
      } else if (const std::string_view sign = redirection_ahead(); !sign.empty()) {
        skip(sign.size());
        read_redirection(sign, command);
      } else if (ends_shell_word(c)) {
        return;
      } else {
        const std::string& word = command.words.emplace_back(read_word());
        in_test = in_test ? word != "]]" : !is_past_keywords && c == '[' && word == "[[";
        is_past_keywords =
            is_past_keywords || !has_item({"if", "then", "elif", "else", "while", "until", "do", "!"}, word);
      }
    }
  }

  void read_redirection(std::string_view sign, Command& command) {
    skip(rest_.find_first_not_of(" \t"));
    const std::string_view start = rest_;
    std::string target = read_word();
    if (sign.ends_with("<<<")) {
      strings_.push_back(std::move(target));
    } else if (contains(sign, "<<")) {
      const bool is_quoted = start.substr(0, start.size() - rest_.size()).find_first_of("\"'\\") != std::string::npos;
      documents_.push_back({std::move(target), !is_quoted, sign.ends_with('-')});
    } else if (!sign.ends_with('&') || target.find_first_not_of("0123456789-") != std::string::npos) {
      command.redirections.push_back({contains(sign, ">>")  ? ">>"
                                      : contains(sign, ">") ? ">"
                                                            : "<",
                                      std::move(target)});
    }
  }

  void finish_line(bool has_line_break) {
    for (const Document& document : has_line_break ? std::exchange(documents_, {}) : std::vector<Document>()) {
      std::string body;
      while (!rest_.empty()) {
        std::string_view line = take(rest_.find('\n'));
        skip(1);
        line.remove_prefix(document.is_indented ? std::min(line.find_first_not_of('\t'), line.size()) : 0);
        if (line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)) == document.end) {
          break;
        }
        body.append(line).push_back('\n');
      }
      if (document.expands) {
        ShellReader(body, sink_, depth_).read_quoted(false);
      }
      sink_.input(body);
    }
    for (const std::string& text : std::exchange(strings_, {})) {
      sink_.input(text);
    }
    sink_.end_line();
  }

  std::string read_word() {
    std::string word;
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (is_plain_in_word(c)) {
        word += take(leading_run(rest_, is_plain_in_word).size());
      } else if (c == '(' && word.ends_with('=')) {
        skip_array();
      } else if (ends_shell_word(c)) {
        break;
      } else if (c == '\'' || c == '"') {
        skip(1);
        word += c == '"' ? read_quoted(true) : std::string(take_closed_by(c));
      } else if (rest_.starts_with("$'")) {
        word += read_escaped();
      } else if (c == '\\') {
        word += read_escape();
      } else {
        word += read_expansion();
      }
    }
    return word;
  }

  /// The items of `name=(…)` run nothing but their substitutions.
  void skip_array() {
    const Nesting nesting(depth_);
    for (skip(1); !rest_.empty() && rest_.front() != ')';) {
      if (rest_.front() == '#' || ends_shell_word(rest_.front())) {
        skip(rest_.front() == '#' ? rest_.find('\n') : 1);
      } else {
        read_word();
      }
    }
    skip(1);
  }

  /// `${…}` as it is written. Quotes inside it are a pair of their own.
  std::string_view read_braces() {
    const Nesting nesting(depth_);
    const std::string_view start = rest_;
    for (skip(2); !rest_.empty() && rest_.front() != '}';) {
      if (rest_.front() == '"') {
        skip(1);
        read_quoted(true);
      } else {
        rest_.front() == '\\' ? read_escape() : read_expansion();
      }
    }
    skip(1);
    return start.substr(0, start.size() - rest_.size());
  }

  std::string_view read_escape() {
    const std::string_view escaped = take(2).substr(1);
    return escaped == "\n" ? "" : escaped;
  }

  /// The inside of double quotes, or all of a here-document.
  std::string read_quoted(bool ends_at_quote) {
    std::string text;
    while (!rest_.empty() && !(ends_at_quote && rest_.front() == '"')) {
      if (is_plain_in_quotes(rest_.front())) {
        text += take(leading_run(rest_, is_plain_in_quotes).size());
      } else if (rest_.front() == '\\' && contains("$`\"\\\n", rest_.substr(1, 1))) {
        text += read_escape();
      } else {
        text += read_expansion();
      }
    }
    is_whole_ = is_whole_ && !(ends_at_quote && rest_.empty());
    skip(1);
    return text;
  }

  std::string read_escaped() {
    std::string text;
    for (skip(2); !rest_.empty() && rest_.front() != '\'';) {
      const std::string_view piece = take(rest_.front() == '\\' ? 2 : 1);
      text += piece == "\\n" ? '\n' : piece == "\\t" ? '\t' : piece.back();
    }
    take_closed_by('\'');
    return text;
  }

  /// A substitution, or else one character.
  std::string_view read_expansion() {
    if (rest_.starts_with("$((")) {
      skip(1);
      skip_parentheses();
    } else if (rest_.starts_with("$(")) {
      skip(2);
      read_list(true);
    } else if (rest_.starts_with('`')) {
      skip(1);
      ShellReader(take_closed_by('`'), sink_, depth_).read_list(false);
    } else {
      return rest_.starts_with("${") ? read_braces() : take(1);
    }
    return "$_";
  }

  std::string_view rest_;
  CommandSink& sink_;
  int& depth_;
  std::vector<Document> documents_;  // these two wait for the end of their line
  Strings strings_;
  bool is_whole_ = true;
};

}  // namespace

Nesting::Nesting(int& depth) : depth_(depth) {
  constexpr int kDeepest = 40;
  if (depth_ >= kDeepest) {
    throw Failure({.code = "cannot-run",
                   .message = fmt::format("this call nests commands more than {} levels deep.", kDeepest),
                   .hint = "Try a simpler one."});
  }
  ++depth_;
}

bool read_shell(std::string_view text, CommandSink& sink, int& depth) {
  return ShellReader(text, sink, depth).read_list(false);
}

Strings shell_words(std::string_view text) {
  struct FirstCommand : CommandSink {
    void command(const Command& command) override { words = words.empty() ? command.words : words; }
    Strings words;
  } first;
  int depth = 0;
  read_shell(text, first, depth);
  return std::move(first.words);
}

}  // namespace ccgs::calls
