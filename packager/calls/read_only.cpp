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
     "du basename dirname realpath readlink which type seq date sha256sum shasum md5sum uniq "},
    {" echo printf true false : test [ [[ cd pushd popd pwd read set exit break continue for done fi case esac } "},
    // The walk goes on to what these start.
    {" eval timeout xargs nice command builtin "},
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
    "compare-object pop-location else elseif ";

bool has_option(Words words, std::string_view options) {
  const Strings acting = split_list(options, " ");
  return std::ranges::any_of(words.subspan(1), [&](std::string_view word) {
    const std::string_view letters = word.starts_with('-') ? leading_run(word.substr(1), is_letter) : "";
    return std::ranges::any_of(acting, [&](const std::string& option) {
      return option.size() == 2 ? contains(letters, option.substr(1)) : word.substr(0, word.find('=')) == option;
    });
  });
}

/// Moves past the next `mark` that no backslash hides, if there is one.
bool skip_past(std::string_view& text, char mark) {
  for (std::size_t at = 0; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == mark) {
      text.remove_prefix(at + 1);
      return true;
    }
  }
  return false;
}

/// sed writes a file with `w`, and runs a command with `e`.
bool sed_only_prints(std::string_view script) {
  while (!script.empty()) {
    const char c = script.front();
    script.remove_prefix(1);
    if ((c == 's' || c == 'y') && !script.empty()) {
      const char mark = script.front();
      script.remove_prefix(1);
      if (!skip_past(script, mark) || !skip_past(script, mark)) {
        return false;
      }
    } else if (c == '/' ? !skip_past(script, c)
                        : !is_digit(c) && !is_space(c) && !contains("$,;!~+{}=pPdDqQnNgGhHxlIiM", {&c, 1})) {
      return false;
    }
  }
  return true;
}

bool awk_only_prints(std::string_view script) {
  if (contains_any(script, {"system", "@"}) || (contains(script, "getline") && contains(script, "|"))) {
    return false;
  }
  for (bool is_printing = false; !script.empty();) {
    const char c = script.front();
    is_printing = script.starts_with("print") || (is_printing && c != ';' && c != '}');
    script.remove_prefix(1);
    if ((is_printing && (c == '>' || c == '|')) || (is_printing && c == '"' && !skip_past(script, c))) {
      return false;
    }
  }
  return true;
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
  // A value such as `$_.Name` runs nothing, but a method of it can.
  if (in_powershell && (is_listed(kLookingCmdlets, program) || (word.starts_with("$_") && word.rfind("$_") == 0))) {
    return true;
  }
  // Git's bash is how a skill's commands run on Windows.
  if (command.by_program == "git --exec-path" ||
      (is_posix_shell(program) && shell_start(command.words).text != nullptr)) {
    return in_powershell || !contains(word, "/") || word.starts_with("/bin/") || word.starts_with("/usr/bin/");
  }
  const auto* const known =
      std::ranges::find_if(kLookingPrograms, [&](const LookingPrograms& one) { return is_listed(one.names, program); });
  const bool is_systems = has_item({"", "/bin/", "/usr/bin/"}, word.substr(0, word.find_last_of("/\\") + 1));
  if (known == kLookingPrograms.end() || !is_systems || has_option(command.words, known->acting)) {
    return false;
  }
  const Arguments arguments = arguments_of(program, command.words).value_or(Arguments());
  return program == "sed"           ? std::ranges::all_of(arguments.scripts, sed_only_prints)
         : program.ends_with("awk") ? std::ranges::all_of(arguments.scripts, awk_only_prints)
                                    : program != "uniq" || arguments.operands.size() < 2;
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
    if (!words.empty() && !only_looks(posix, in_powershell())) {
      found.emplace_back(words.begin(), words.end());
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
