#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "util/text.h"

/// Reads what a model sends to a shell, without running any of it.
namespace ccgs::calls {

struct Redirection {
  std::string_view sign;  // `<`, `>` or `>>`
  std::string target;
};

/// A simple command. Its words have no quotes, and `$_` stands for what a substitution would print.
struct Command {
  Strings words;
  std::vector<Redirection> redirections;
  bool feeds_next = false;  // through a pipe
};

/// Gets the parts of a text in the order in which the shell would run them, so that a long text needs no tree.
class CommandSink {
 public:
  virtual ~CommandSink() = default;

  virtual void command(const Command& command) = 0;
  /// A here-document or a here-string for the commands of this line.
  virtual void input(std::string_view /*text*/) {}
  virtual void end_line() {}
  /// These two stand around a subshell or a substitution.
  virtual void enter() {}
  virtual void leave() {}
};

/// Counts one more level of commands inside commands while it lives. Throws a `Failure` (cannot-run) past a limit.
class Nesting {
 public:
  explicit Nesting(int& depth);
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  int& depth_;
};

/// Each says whether every quote was closed. `depth` is for `Nesting`.
bool read_shell(std::string_view text, CommandSink& sink, int& depth);
bool read_powershell(std::string_view text, CommandSink& sink, int& depth);

/// The words of the first command in a POSIX shell's text.
[[nodiscard]] Strings shell_words(std::string_view text);

}  // namespace ccgs::calls
