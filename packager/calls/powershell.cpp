// On Windows, Codex's shell tool is still called `Bash`, but its text is PowerShell.
#include <algorithm>
#include <utility>

#include "calls/shell.h"

namespace ccgs::calls {
namespace {

constexpr bool ends_statement(char c) {
  return c == '\n' || c == ';' || c == '|' || c == '&' || c == ')' || c == '{' || c == '}';
}

constexpr bool ends_argument(char c) { return is_space(c) || ends_statement(c) || c == '>' || c == ','; }
constexpr bool is_plain_in_string(char c) { return c != '"' && c != '`' && c != '$'; }
constexpr bool is_plain_in_argument(char c) {
  return is_plain_in_string(c) && c != '\'' && c != '(' && !ends_argument(c);
}

class PowerShellReader {
 public:
  PowerShellReader(std::string_view text, CommandSink& sink, int& depth) : rest_(text), sink_(sink), depth_(depth) {}

  /// Reads statements up to the end, or up to `closer`. No block is a subshell, so a change of folder in one lasts.
  bool read_statements(char closer) {
    const Nesting nesting(depth_);
    Command command;
    for (bool is_over = false, is_called = false; !is_over;) {
      read_statement(command, is_called);
      is_called = rest_.starts_with('&') && !rest_.starts_with("&&");
      const char joint = rest_.empty() ? '\0' : rest_.front();
      command.feeds_next = joint == '|' && !rest_.starts_with("||");
      is_over = rest_.empty() || joint == closer;
      skip(rest_.starts_with("&&") || rest_.starts_with("||") ? 2 : 1);
      if (!command.words.empty() || !command.redirections.empty()) {
        sink_.command(command);
      }
      if (!command.feeds_next && !strings_.empty()) {
        for (const std::string& text : std::exchange(strings_, {})) {
          sink_.input(text);
        }
      }
      if (!command.feeds_next) {
        sink_.end_line();
      }
      command.words.clear();
      command.redirections.clear();
      if (joint == '{') {
        read_statements('}');
      }
    }
    return is_whole_;
  }

 private:
  void skip(std::size_t count) { rest_.remove_prefix(std::min(count, rest_.size())); }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    skip(count);
    return taken;
  }

  std::string_view take_closed_by(std::string_view mark) {
    const std::string_view taken = take(rest_.find(mark));
    is_whole_ = is_whole_ && !rest_.empty();
    skip(mark.size());
    return taken;
  }

  /// A string that opens a statement is a value to print, unless `&` calls it.
  void read_statement(Command& command, bool is_called) {
    while (!rest_.empty() && !ends_statement(rest_.front())) {
      const char c = rest_.front();
      if (is_space(c) || c == ',') {
        skip(1);
      } else if (rest_.starts_with("`\n") || rest_.starts_with("`\r\n")) {
        skip(rest_.find('\n') + 1);
      } else if (rest_.starts_with("<#")) {
        take_closed_by("#>");
      } else if (c == '#') {
        skip(rest_.find('\n'));
      } else if (c == '>' || ((is_digit(c) || c == '*') && rest_.substr(1).starts_with('>'))) {
        read_redirection(command);
      } else if (rest_.starts_with('=') && command.words.size() == 1) {
        skip(1);
        command.words.clear();  // what follows `$name =` is a command of its own
      } else {
        const bool is_value = command.words.empty() && !is_called && (c == '@' || c == '\'' || c == '"');
        std::string word = read_argument(command.words.empty() && c == '$');
        const bool is_keyword = command.words.empty()
                                    ? to_lower(word) == "return"
                                    : command.words.front().starts_with('$') && to_lower(word) == "in";
        // A variable that `&` calls is a program, and no value.
        word.insert(0, is_called && command.words.empty() && word.starts_with('$') ? "&" : "");
        if (is_value) {
          command.words.emplace_back("Write-Output");
          strings_.push_back(word);
        }
        is_keyword ? command.words.clear() : command.words.push_back(std::move(word));
      }
    }
  }

  void read_redirection(Command& command) {
    skip(rest_.find('>'));
    const bool appends = rest_.starts_with(">>");
    skip(appends ? 2 : 1);
    if (rest_.starts_with('&')) {
      skip(2);
      return;
    }
    skip(rest_.find_first_not_of(" \t"));
    if (std::string target = read_argument(false); target != "$null") {
      command.redirections.push_back({appends ? ">>" : ">", replace_all(target, "\\", "/")});
    }
  }

  std::string read_argument(bool is_variable) {
    if (rest_.starts_with("@'\n") || rest_.starts_with("@'\r\n")) {
      skip(rest_.find('\n'));
      return std::string(trim(take_closed_by("\n'@")));
    }
    if (rest_.starts_with("@\"\n") || rest_.starts_with("@\"\r\n")) {
      skip(rest_.find('\n'));
      return PowerShellReader(trim(take_closed_by("\n\"@")), sink_, depth_).read_string(false);
    }
    std::string word;
    while (!rest_.empty() && !ends_argument(rest_.front()) && !(is_variable && rest_.front() == '=')) {
      const char c = rest_.front();
      if (is_plain_in_argument(c)) {
        word += take(is_variable ? 1 : leading_run(rest_, is_plain_in_argument).size());
      } else if (c == '\'') {
        skip(1);
        word += take_closed_by("'");
        word += rest_.starts_with('\'') ? "'" : "";
      } else if (c == '"') {
        skip(1);
        word += read_string(true);
      } else if (c == '(') {
        skip(1);
        read_statements(')');
        word += "$_";
      } else {
        word += read_special();
      }
    }
    return word;
  }

  std::string read_string(bool ends_at_quote) {
    std::string text;
    while (!rest_.empty()) {
      if (is_plain_in_string(rest_.front())) {
        text += take(leading_run(rest_, is_plain_in_string).size());
      } else if (rest_.front() != '"' || !ends_at_quote) {
        text += read_special();
      } else if (rest_.starts_with("\"\"")) {
        text += take(2).front();
      } else {
        skip(1);
        return text;
      }
    }
    is_whole_ = is_whole_ && !ends_at_quote;
    return text;
  }

  /// An escape, a substitution, a variable in braces, or else one character.
  std::string_view read_special() {
    if (rest_.starts_with('`')) {
      const std::string_view escaped = take(2).substr(1);
      return escaped == "n" ? "\n" : escaped == "t" ? "\t" : escaped;
    }
    if (rest_.starts_with("$(")) {
      skip(2);
      read_statements(')');
      return "$_";
    }
    return rest_.starts_with("${") ? take(std::min(rest_.find('}'), rest_.size() - 1) + 1) : take(1);
  }

  std::string_view rest_;
  CommandSink& sink_;
  int& depth_;
  Strings strings_;  // those that open the present pipeline
  bool is_whole_ = true;
};

}  // namespace

bool read_powershell(std::string_view text, CommandSink& sink, int& depth) {
  sink.enter();
  const bool is_whole = PowerShellReader(text, sink, depth).read_statements('\0');
  sink.leave();
  return is_whole;
}

}  // namespace ccgs::calls
