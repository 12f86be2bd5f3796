#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>
#include "cli/commands.h"

namespace ccgs::cli {
namespace {

// Completion scripts for the whole command tree.

constexpr std::string_view kBash = R"(# Made by `ccgs-pack generate bash`.
_ccgs_pack() {
  local current=$2 previous=$3 command='' flags='' words='' paths='' word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case ${command:+$command }$word in
      @NAMES@) command=${command:+$command }$word ;;
    esac
  done
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  case $command:$previous in
@CASES@  esac
  [[ $current != -* ]] || words=$flags paths=''
  [[ -z $paths ]] || compopt -o "$paths"
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -F _ccgs_pack ccgs-pack
)";

constexpr std::string_view kZshGroup = R"(  local curcontext=$curcontext state line
  local -a members=(@MEMBERS@)
  _arguments -C @FLAGS@ '1: :{_describe command members}' '*:: :->rest' && return
  [[ $state == rest ]] && (( $+functions[@FUNCTION@_$words[1]] )) && @FUNCTION@_$words[1]
)";

constexpr std::string_view kFish = R"(# Made by `ccgs-pack generate fish`.
function __ccgs_pack_is
    set -l found
    for word in (commandline -opc)[2..]
        contains -- (string join ' ' -- $found $word) @NAMES@; and set -a found $word
    end
    test "$found" = "$argv"
end
complete -c ccgs-pack -f
)";

/// What a shell says to complete each kind of value.
struct Completers {
  const char* file;
  const char* folder;
  const char* text;
};

/// The name of a value, such as DIR, says what kind it is.
std::string completer(const Option& option, const Completers& shell) {
  const std::string& name = option.value_name.empty() ? option.name : option.value_name;
  if (has_item({"DIR", "PROJECT", "ROOT"}, name)) {
    return shell.folder;
  }
  return has_item({"FILE", "KEY", "NEW", "OLD", "PATH", "SOURCE"}, name) ? shell.file : shell.text;
}

std::string command_names(std::string_view separator) {
  const Strings names = list_of(std::span(command_tree()).subspan(1), &Command::name);  // the root has none
  return join(list_of(names, shell_quote), separator);
}

std::string bash_value(const Option& option) {
  return option.choices.empty() ? completer(option, {"paths=default", "paths=dirnames", "paths=''"})
                                : "words=" + shell_quote(join(option.choices, " "));
}

std::string bash_cases(const Command& command) {
  std::string cases;
  Strings flags;
  for (const Option& flag : flags_of(command)) {
    flags.push_back(flag.name);
    if (!flag.value_name.empty()) {
      cases += fmt::format("    '{}:{}') {} ;;\n", command.name, flag.name, bash_value(flag));
    }
  }
  const Option operand{.choices = member_words(command)};
  const std::vector<Option> positionals = positionals_of(command);
  return cases + fmt::format("    '{}:'*) flags='{}' {} ;;\n", command.name, join(flags, " "),
                             bash_value(positionals.empty() ? operand : positionals.front()));
}

std::string zsh_value(const Option& option) {
  return option.choices.empty() ? completer(option, {"_files", "_files -/", "( )"})
                                : "(" + join(option.choices, " ") + ")";
}

std::string zsh_function(const Command& command) {
  const std::string name = "_" + replace_all(full_name(command), " ", "_");
  Strings specs;
  for (const Option& flag : flags_of(command)) {
    const std::string help = replace_all(flag.help, "]", "\\]");
    specs.push_back(shell_quote(flag.value_name.empty()
                                    ? fmt::format("{}[{}]", flag.name, help)
                                    : fmt::format("{}{}=[{}]:{}:{}", flag.repeats || flag.many ? "*" : "", flag.name,
                                                  help, flag.value_name, zsh_value(flag))));
  }
  for (const Option& option : positionals_of(command)) {
    specs.push_back(shell_quote(fmt::format("{}:{}:{}", option.many ? "*" : "", option.name, zsh_value(option))));
  }
  const Strings members = list_of(
      members_of(command), [](const Command& member) { return shell_quote(last_word(member) + ":" + member.summary); });
  const std::string arguments = join(specs, " \\\n    ");
  const std::string group = replace_all(replace_all(kZshGroup, "@FUNCTION@", name), "@FLAGS@", arguments);
  // zsh loads the file as the function `_ccgs-pack`, and this replaces it.
  return fmt::format("{}() {{\n{}}}\n\n", name,
                     members.empty() ? fmt::format("  _arguments -S {}\n", arguments)
                                     : replace_all(group, "@MEMBERS@", join(members, "\n    ")));
}

std::string fish_value(const Option& option) {
  return option.choices.empty() ? completer(option, {"-F", "-f -a '(__fish_complete_directories)'", "-f"})
                                : "-f -a " + shell_quote(join(option.choices, " "));
}

std::string fish_lines(const Command& command) {
  const std::string start = fmt::format("complete -c ccgs-pack -n '__ccgs_pack_is {}'", command.name);
  std::string lines;
  for (const Command& member : members_of(command)) {
    lines += fmt::format("{} -a {} -d {}\n", start, last_word(member), shell_quote(member.summary));
  }
  for (const Option& flag : flags_of(command)) {
    lines += fmt::format("{} -l {}{} -d {}\n", start, flag.name.substr(2),
                         flag.value_name.empty() ? "" : " -r " + fish_value(flag), shell_quote(flag.help));
  }
  if (const std::vector<Option> positionals = positionals_of(command); !positionals.empty()) {
    lines += fmt::format("{} {}\n", start, fish_value(positionals.front()));
  }
  return lines;
}

std::string for_each_command(std::string (*text_of)(const Command&)) {
  return join(list_of(command_tree(), text_of), "");
}

std::string bash_completions() {
  return replace_all(replace_all(kBash, "@NAMES@", command_names(" | ")), "@CASES@", for_each_command(bash_cases));
}

std::string zsh_completions() {
  return "#compdef ccgs-pack\n# Made by `ccgs-pack generate zsh`.\n\n" + for_each_command(zsh_function) +
         "_ccgs-pack \"$@\"\n";
}

std::string fish_completions() {
  return replace_all(kFish, "@NAMES@", command_names(" ")) + for_each_command(fish_lines);
}

constexpr std::string_view kEnd = R"(.SH EXIT STATUS
.TP
.B 0
Done, perhaps with warnings
.TP
.B 1
A refusal or a failed check
.TP
.B 2
Wrong usage
.SH ENVIRONMENT
.TP
.B CCGS_PACK_PASSWORD
The password of a secret key
.TP
.B CODEX_BIN
The Codex to run, in place of the one on PATH
.TP
.B CODEX_HOME
Where Codex keeps its config and plugins (default: \(ti/.codex)
.TP
.B NO_COLOR
Turns colour off
.SH SEE ALSO
The manual is in share/doc/ccgs\-pack, under the prefix that holds this page.
)";

/// Text that roff prints as it is, so that it can be copied to a shell.
std::string roff(std::string_view plain) {
  std::string text = replace_all(plain, "\\", "\\e");
  for (const auto& [character, escape] : {std::pair{"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}}) {
    text = replace_all(text, character, escape);
  }
  return "\\&" + text;
}

std::string usage_of(const Option& option) {
  const char* more = option.many ? "..." : "";
  if (!option.has_dashes()) {
    return fmt::format("\\fI{}\\fR{}", option.name, more);
  }
  return fmt::format("\\fB{}\\fR{}", roff(option.name),
                     option.value_name.empty() ? "" : fmt::format(" \\fI{}\\fR{}", option.value_name, more));
}

std::string synopsis(const Command& command) {
  std::string text = fmt::format("\\fB{}\\fR{}", roff(full_name(command)), command.run ? "" : " \\fICOMMAND\\fR");
  for (const Option& option : command.options) {
    if (option.required) {
      text += " " + usage_of(option);
    } else if (!option.has_dashes()) {
      text += " [" + usage_of(option) + "]";
    }
  }
  return text + " [\\fIOPTIONS\\fR]\n";
}

std::string option_list(const std::vector<Option>& options) {
  std::string text;
  for (const Option& option : options) {
    text += fmt::format(".TP\n{}\n{}\n", usage_of(option), roff(option.help));
  }
  return text;
}

std::string examples(const Command& command) {
  std::string text = ".PP\nExamples:\n.RS 2\n";
  for (const std::string& example : command.examples) {
    text += roff(example) + "\n.br\n";
  }
  return text + ".RE\n";
}

/// `ccgs-pack.1`, in roff.
std::string man_page() {
  const Command& root = command_tree().front();
  std::string page = fmt::format(
      ".TH CCGS\\-PACK 1 \"\" \"ccgs\\-pack {}\" \"User Commands\"\n.nh\n.ds AD l\n.ad l\n"
      ".SH NAME\nccgs\\-pack \\- {}\n.SH SYNOPSIS\n{}{}"
      ".SH OPTIONS\nEvery command takes \\fB\\-\\-json\\fR and \\fB\\-\\-help\\fR.\n{}.SH COMMANDS\n",
      CCGS_VERSION, root.summary, synopsis(root), examples(root), option_list(flags_of(root)));
  for (Command command : command_tree()) {
    if (!command.name.empty()) {
      std::erase_if(command.options, [](const Option& option) { return option.name == "--json"; });
      page += fmt::format(".SS {}\n{}.PP\n{}.\n{}{}", command.name, synopsis(command), roff(command.summary),
                          option_list(command.options), examples(command));
    }
  }
  return page.append(kEnd);
}

// The parts of the manual that come from the code, in Markdown.

std::string markdown_section(const Command& command) {
  std::string usage = full_name(command) + (command.run == nullptr ? " COMMAND" : "");
  std::string rows;
  for (const Option& option : command.options) {
    const std::string typed = std::string(trim(option.name + " " + option.value_name)) + (option.many ? "..." : "");
    if (option.required || !option.has_dashes()) {
      usage += option.required ? " " + typed : " [" + typed + "]";
    }
    if (option.name != "--json") {
      rows += fmt::format("| `{}` | {}{} |\n", typed, option.help, option.repeats ? ". May be repeated" : "");
    }
  }
  return fmt::format("\n{} {}\n\n`{}`\n\n{}.\n{}", command.audience.empty() ? "###" : "##", command.name, usage,
                     command.summary, rows.empty() ? "" : "\n| Argument | Meaning |\n|---|---|\n" + rows);
}

std::string commands_markdown() {
  std::string overview;
  std::string sections;
  std::string audience;
  for (const Command& command : command_tree()) {
    sections += command.name.empty() ? "" : markdown_section(command);
    if (!command.audience.empty()) {
      overview += command.audience == audience ? "," : fmt::format("\n- {}:", command.audience);
      overview += fmt::format(" [`{0}`](#{0})", command.name);
      audience = command.audience;
    }
  }
  return overview.substr(1) + "\n" + sections;
}

std::string diagnostics_markdown() {
  std::string table = "| Code | Severity | Meaning |\n|---|---|---|\n";
  for (const codes::Row& row : codes::kTable) {
    Strings severities;
    for (const auto& [bit, name] :
         {std::pair{codes::kError, "error"}, {codes::kWarning, "warning"}, {codes::kNote, "note"}}) {
      if ((row.severities & bit) != 0) {
        severities.emplace_back(name);
      }
    }
    table += fmt::format("| `{}` | {} | {}{} |\n", row.name, join(severities, ", "), row.meaning,
                         row.page.empty() ? "" : fmt::format(" ([more]({}))", row.page));
  }
  return table;
}

const std::map<std::string, std::string (*)()> kGenerators = {{"bash", bash_completions},
                                                              {"commands", commands_markdown},
                                                              {"diagnostics", diagnostics_markdown},
                                                              {"fish", fish_completions},
                                                              {"man", man_page},
                                                              {"zsh", zsh_completions}};

void run_generate(const Arguments& arguments, Outcome& outcome) {
  const std::string kind = *arguments.value("KIND");
  if (!kGenerators.contains(kind)) {
    throw usage_error(fmt::format("cannot generate `{}`", kind), "use " + code_list(keys_of(kGenerators), "or"));
  }
  const std::string text = kGenerators.at(kind)();
  outcome.result = {{"kind", kind}, {"text", text}};
  const auto lines = split_lines(trim_end(text));
  outcome.lines.assign(lines.begin(), lines.end());
}

}  // namespace

Command generate_command() {
  const Strings kinds = keys_of(kGenerators);
  return {.name = "generate",
          .summary = "Print the man page, the completions for a shell, or the list of commands or diagnostics",
          .options = {{.name = "KIND", .help = join(kinds, ", "), .required = true, .choices = kinds}},
          .examples = {"ccgs-pack generate bash", "ccgs-pack generate man"},
          .run = run_generate};
}

}  // namespace ccgs::cli
