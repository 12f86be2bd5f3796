#pragma once

#include <string>
#include <string_view>

#include "calls/programs.h"
#include "calls/shell.h"

/// The patterns of Claude Code's permission rules.
namespace ccgs::calls {

/// Absolute folders, with `/` between their names and none at the end.
struct Places {
  std::string root;
  std::string real_root;  // the same with links resolved
  std::string home;
  bool ignores_case = false;

  /// A path as a message shows it.
  [[nodiscard]] std::string_view from_root(std::string_view path) const {
    return path.substr(path.starts_with(root + "/") ? root.size() + 1 : 0);
  }
};

/// `path` from `folder`, without `.` and `..`. Where either starts with a drive, or `folder` is on a
/// share, each spelling that Windows takes for one file gives the same text, but for its case.
[[nodiscard]] std::string absolute_path(std::string_view path, std::string_view folder);

[[nodiscard]] inline bool is_at_or_below(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

/// Whether all of `text` fits `pattern`, in which `*` is any text.
[[nodiscard]] bool wildcard_matches(std::string_view pattern, std::string_view text);

/// The forms in which a rule sees one command. A quoted operator cannot pass for a real one in them.
class CommandText {
 public:
  CommandText(Words command, const std::vector<Redirection>& redirected, bool ignores_case = false);

  Words words;
  std::string program;
  std::string plain;
  std::string by_program;  // with the program's bare name
  std::string redirections;

  [[nodiscard]] std::string without_operators() const;
};

class CommandRule {
 public:
  explicit CommandRule(std::string_view pattern);

  /// Whether it names several commands, as `curl * | sh` does.
  [[nodiscard]] bool is_chain() const { return is_chain_; }
  /// `text` has ` | ` for a pipe and ` ; ` between other commands.
  [[nodiscard]] bool fits(std::string_view text) const;
  [[nodiscard]] bool matches(const CommandText& command) const;
  /// Whether it could match the same program with any arguments.
  [[nodiscard]] bool concerns(const CommandText& command) const;
  /// Whether the command has the rule's operands first and its options anywhere, as `rm x -f -R` has for `rm -rf *`.
  [[nodiscard]] bool matches_in_any_order(const CommandText& command) const;

 private:
  std::string pattern_;
  std::string opening_;         // every match starts with it
  std::string with_arguments_;  // empty unless it ends in ` *`, which also stands for no arguments
  Strings first_words_;         // empty unless all that follows them is free
  bool is_chain_ = false;
  bool has_redirection_ = false;
};

class PathRule {
 public:
  enum class Reach {
    from_root,  // a glob of our own settings
    gitignore,  // a bare name matches at any depth
    deny,       // and so does `name/**`
  };

  PathRule(std::string_view pattern, const Places& places, Reach reach);

  [[nodiscard]] bool matches(std::string_view absolute) const;
  /// A quick test that a path can only match if one of its parts passes.
  [[nodiscard]] bool may_match(std::string_view part) const;

 private:
  std::string base_;
  std::string glob_;
  std::string literal_;  // every match holds it
  bool ignores_case_;
};

/// Whether a command of `text` matches, as for a hook's `if`. A text that cannot be analysed does too.
[[nodiscard]] bool any_command_matches(std::string_view pattern, std::string_view text, bool is_powershell);

}  // namespace ccgs::calls
