#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "calls/rules.h"

namespace ccgs::calls {

enum class CallKind { shell, powershell, patch };

/// Follows a call through its wrappers, inner shells and changes of folder, and tells what it meets. It throws a
/// `Failure` (cannot-run) if the call cannot be analysed.
class CallWalk : public CommandSink {
 public:
  CallWalk(const Places& places, const std::string& folder) : places_(places), scopes_{{.folder = folder}} {}

  void walk(CallKind kind, std::string_view text);

  void command(const Command& command) override { follow_command(command); }
  void input(std::string_view text) override;
  void end_line() override { scopes_.back().reads_input_as.reset(); }
  void enter() override { scopes_.push_back({.folder = folder()}); }
  void leave() override { scopes_.pop_back(); }

 protected:
  /// The command that is left when all wrappers are off.
  struct Innermost {
    Words words;
    bool is_known = true;  // the walk found files or other commands among its arguments, or could have
  };

  Innermost follow_command(const Command& command);

  /// Each form in which a rule may see a command.
  virtual void on_spelling(const CommandText& /*text*/) {}
  /// Each program that would start, a wrapper too. `written` has its assignments, and `posix` is without them.
  virtual void on_program(Words /*written*/, const CommandText& /*posix*/) {}
  virtual void on_path(std::string_view written, bool changes) = 0;
  virtual void on_patch(std::string_view patch) = 0;

  /// The absolute path that the present command means.
  [[nodiscard]] std::string locate(std::string_view written) const;
  [[nodiscard]] const std::string& folder() const { return scopes_.back().folder; }
  [[nodiscard]] bool in_powershell() const { return in_powershell_; }

 private:
  struct Scope {
    std::string folder;
    std::optional<CallKind> reads_input_as;  // what a command on this line takes a here-document for
  };

  Innermost follow_words(Words written, const std::vector<Redirection>& redirections);
  /// Says whether it knows the program.
  bool follow(std::string_view program, Words words, const std::vector<Redirection>& redirections);
  void follow_shell(Words words);
  void follow_windows_shell(Words words);
  void follow_find(Words words);

  const Places& places_;
  std::deque<Scope> scopes_;
  int depth_ = 0;
  bool in_powershell_ = false;
};

}  // namespace ccgs::calls
