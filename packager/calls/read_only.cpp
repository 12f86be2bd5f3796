#include "calls/read_only.h"

#include <algorithm>
#include <array>
#include <utility>

#include "calls/patch.h"

namespace ccgs::calls {
namespace {

/// Programs that change nothing, unless an argument starts with one of `acting`. A single letter also counts among
/// others.
struct LookingPrograms {
  std::string_view names;
  std::string_view acting;
};

constexpr auto kLookingPrograms = std::to_array<LookingPrograms>({
    {" cat tac head tail nl wc od hexdump strings cut tr comm cmp diff paste column fold rev grep egrep fgrep jq ls "
     "stat "
     "du basename dirname realpath readlink which type seq date sha256sum shasum md5sum uniq xxd less more bat base64 "
     "printenv expr uname sleep "},
    {" echo printf true false : test [ [[ cd pushd popd pwd read set exit break continue for done fi case esac } shopt "
     "unset "
     "mapfile readarray local declare export "},
    // The walk goes on to what these start.
    {" eval timeout xargs nice command builtin "},
    {" time ", "-o --output"},
    {" env ", "-S --split-string"},
    {" rg ", "--pre --hostname-bin"},
    {" find ", "-delete -fprint -fprint0 -fprintf -fls"},
    {" fd fdfind ", "-x -X --exec --exec-batch"},
    {" sort ", "-o --output --compress-program"},
    {" tree ", "-o -R"},
    {" file ", "-C --compile"},
    {" sed ", "-i -I -f --in-place --file"},
    {" awk gawk mawk ", "-i -l -f -E -o -p -d --file --include --load --exec"},
});

constexpr std::string_view kLookingCmdlets =
    " get-childitem gci dir get-item gi get-location gl test-path resolve-path split-path join-path select-object "
    "select "
    "where-object where ? sort-object measure-object measure group-object foreach-object foreach % format-list fl "
    "format-table ft out-string out-null write-output write-host convertfrom-json convertto-json get-date get-filehash "
    "compare-object pop-location else elseif try catch finally get-command out-host sort ft fw ";

constexpr std::string_view kLookingMethods =
    " trim trimstart trimend split substring replace tolower toupper tostring contains startswith endswith indexof "
    "lastindexof padleft padright join format min max round match matches ismatch escape new readalltext readalllines "
    "exists getfilename getrelativepath getfullpath ";

bool has_option(Words words, std::string_view options) {
  const Strings acting = split_list(options, " ");
  return std::ranges::any_of(words.subspan(1), [&](std::string_view word) {
    const std::string_view letters = word.starts_with('-') ? leading_run(word.substr(1), is_letter) : "";
    return std::ranges::any_of(acting, [&](const std::string& option) {
      return option.size() == 2 ? contains(letters, option.substr(1)) : word.substr(0, word.find('=')) == option;
    });
  });
}

/// Moves past the next `mark` that no backslash hides, nor brackets in a pattern. Says whether there is one.
bool skip_past(std::string_view& text, char mark, bool is_pattern = false) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == mark) {
      text.remove_prefix(at + 1);
      return true;
    }
    if (is_pattern && text[at] == '[') {
      at = std::min(text.find(']', at + 2), text.size() - 1);
    }
  }
  return false;
}

/// sed writes a file with `w`, and runs a command with `e`.
bool sed_only_prints(std::string_view script) {
  while (!script.empty()) {
    const char c = script.front();
    script.remove_prefix(1);
    const std::string_view name = leading_run(script, is_word);
    if (c == '$' && (script.starts_with("_") || script.starts_with('{') || name.size() > 1)) {
      // The shell fills in the number of a line.
      script.starts_with('{') ? static_cast<void>(skip_past(script, '}'))
                              : script.remove_prefix(name.front() == '_' ? 1 : name.size());
    } else if ((c == 's' || c == 'y') && !script.empty()) {
      const char mark = script.front();
      script.remove_prefix(1);
      if (!skip_past(script, mark, c == 's') || !skip_past(script, mark)) {
        return false;
      }
    } else if (c == '/' ? !skip_past(script, c, true)
                        : !is_digit(c) && !is_space(c) && !contains("$,;!~+{}=pPdDqQnNgGhHxlIiM", {&c, 1})) {
      return false;
    }
  }
  return true;
}

/// awk acts with `system`, a pipe, a `>` after `print`, and what `@` loads.
bool awk_only_prints(std::string_view script) {
  bool is_printing = false;
  bool follows_value = false;  // a `/` then divides, and starts no pattern
  while (!script.empty()) {
    const char c = script.front();
    const std::string_view word = script.starts_with("||") ? script.substr(0, 2) : leading_run(script, is_word);
    script.remove_prefix(std::max<std::size_t>(word.size(), 1));
    const bool opens = c == '"' || (c == '/' && !follows_value);
    if (word == "system" || c == '@' || (c == '|' && word.empty()) || (is_printing && c == '>') ||
        (opens && !skip_past(script, c, c == '/'))) {
      return false;
    }
    is_printing = word == "print" || word == "printf" || (is_printing && c != ';' && c != '}');
    follows_value = c == ' ' ? follows_value : opens || is_word(c) || c == ')' || c == ']';
  }
  return true;
}

/// The reader leaves `$_` for the parentheses of a call.
bool calls_only_looking_methods(std::string_view word) {
  for (std::size_t at = word.find("$_", 1); at != std::string_view::npos; at = word.find("$_", at + 1)) {
    const std::string_view before = word.substr(0, at);
    const auto name = std::find_if_not(before.rbegin(), before.rend(), is_word);
    if (name != before.rbegin() && name != before.rend() && (*name == '.' || *name == ':') &&
        !is_listed(kLookingMethods, to_lower(std::string(name.base(), before.end())))) {
      return false;
    }
  }
  return true;
}

/// The words without git's options that change nothing about a command.
Strings without_git_options(Words words) {
  Strings plain(words.begin(), words.end());
  while (plain.size() > 2 && program_of(plain.front()) == "git" && has_item({"--no-pager", "-P", "-C"}, plain[1])) {
    plain.erase(plain.begin() + 1, plain.begin() + (plain[1] == "-C" ? 3 : 2));
  }
  return plain;
}

/// Such a variable makes a program start another.
bool steers_programs(std::string_view assignment) {
  const std::string_view name = leading_run(assignment, is_word);
  return is_assignment(assignment) && (has_item({"PATH", "BASH_ENV", "RIPGREP_CONFIG_PATH"}, name) ||
                                       name.starts_with("LD_") || name.starts_with("DYLD_"));
}

bool only_looks(const CommandText& command, bool in_powershell) {
  const std::string& program = command.program;
  const std::string& word = command.words.front();
  if (in_powershell && (is_listed(kLookingCmdlets, program) || contains("$[-!0123456789", word.substr(0, 1)))) {
    return true;
  }
  if (program == "git") {
    const Strings plain = without_git_options(command.words);
    return plain.size() > 1 && has_item({"--exec-path", "ls-files", "rev-parse", "grep"}, plain[1]) &&
           !has_option(plain, "-O --open-files-in-pager");
  }
  // Git's bash is how a skill's commands run on Windows.
  if (is_posix_shell(program) && shell_start(command.words).text != nullptr) {
    return in_powershell || !contains(word, "/") || word.starts_with("/bin/") || word.starts_with("/usr/bin/");
  }
  const auto* const known =
      std::ranges::find_if(kLookingPrograms, [&](const LookingPrograms& one) { return is_listed(one.names, program); });
  const bool is_systems = has_item({"", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"},
                                   word.substr(0, word.find_last_of("/\\") + 1));
  if (known == kLookingPrograms.end() || !is_systems || has_option(command.words, known->acting) ||
      (has_item({"export", "declare", "local"}, program) && std::ranges::any_of(command.words, steers_programs))) {
    return false;
  }
  const Arguments arguments = arguments_of(program, command.words).value_or(Arguments());
  return program == "sed"           ? std::ranges::all_of(arguments.scripts, sed_only_prints)
         : program.ends_with("awk") ? std::ranges::all_of(arguments.scripts, awk_only_prints)
                                    : !has_item({"uniq", "xxd"}, program) || arguments.operands.size() < 2;
}

/// Collects the commands that do more than look. A file that one changes stands as the words `>` and its path.
class ActingCommands : public CallWalk {
 public:
  ActingCommands(CallKind kind, std::string_view text) : CallWalk(kNowhere, "") { walk(kind, text); }

  std::vector<Strings> found;

  void command(const Command& command) override {
    for (const Redirection& redirection : command.redirections) {
      if (redirection.sign != "<" && !has_item({"/dev/null", "/dev/stderr", "/dev/stdout"}, redirection.target)) {
        found.push_back({">", redirection.target});
      }
    }
    follow_command(command);
  }

 private:
  inline static const Places kNowhere;

  void on_program(Words written, const CommandText& posix) override {
    const Words words = without_lead(written);
    const bool is_steered = std::ranges::any_of(written.first(written.size() - words.size()), steers_programs);
    if (!words.empty() && (!only_looks(posix, in_powershell()) ||
                           (in_powershell() && !std::ranges::all_of(words, calls_only_looking_methods)))) {
      found.push_back(without_git_options(words));
    } else if (is_steered) {
      found.emplace_back(written.begin(), written.end());
    }
  }

  void on_path(std::string_view /*written*/, bool /*changes*/) override {}

  /// A patch that can be read is judged by its files.
  void on_patch(std::string_view patch) override {
    if (!found.empty() && has_item({"apply_patch", "applypatch"}, found.back().front()) &&
        !parse_patch(patch).empty()) {
      found.pop_back();
    }
  }
};

}  // namespace

std::optional<std::string> first_beyond_looking(CallKind kind, std::string_view text, const Grants& grants) {
  const auto rules = list_of(grants.patterns, [](const std::string& pattern) { return CommandRule(pattern); });
  Strings forms;
  for (const std::string& command : grants.commands) {
    for (const Strings& words : ActingCommands(CallKind::shell, command).found) {
      // What a wildcard stands for may be no word at all, or no folder.
      forms.push_back(replace_all(replace_all(CommandText(words, {}).by_program, " *", "*"), "*/", "*"));
    }
  }
  for (const Strings& words : ActingCommands(kind, text).found) {
    const CommandText command(words, {});
    if (std::ranges::none_of(rules, [&](const CommandRule& rule) { return rule.matches(command); }) &&
        std::ranges::none_of(forms,
                             [&](const std::string& form) { return wildcard_matches(form, command.by_program); })) {
      return command.plain;
    }
  }
  return std::nullopt;
}

}  // namespace ccgs::calls
