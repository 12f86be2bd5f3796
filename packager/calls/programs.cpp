#include "calls/programs.h"

#include <algorithm>
#include <array>

namespace ccgs::calls {
namespace {

enum class Effect { reads, changes, changes_last };

/// A program that takes files. Its lists are of options.
struct FileProgram {
  std::string_view names;
  Effect effect = Effect::reads;
  std::string_view with_value;
  std::string_view with_input;   // their value is a file to read
  std::string_view with_output;  // their value is a file or a folder to change
  std::string_view with_script;  // without one of these, the first operand is a pattern or a program
  std::string_view with_name;    // a name comes before their value
};

constexpr auto kFilePrograms = std::to_array<FileProgram>({
    {" cat tac less more type source . comm wc "},
    {" head tail ", Effect::reads, " -n -c -s --lines --bytes --pid "},
    {" nl bat od hexdump strings cmp paste base64 ", Effect::reads, " --language --line-range --style --wrap "},
    {" xxd ", Effect::reads, " -c -g -l -s "},
    {" uniq ", Effect::reads, " -f -s -w "},
    {" cut ", Effect::reads, " -b -c -d -f --bytes --characters --delimiter --fields "},
    {" sort ", Effect::reads, " -k -t -S -T --key --field-separator ", "", " -o --output "},
    {" diff ", Effect::reads, " -x -C -U -I -F -L -W --exclude --label --ignore-matching-lines ",
     " -X --exclude-from "},
    {" grep egrep fgrep ", Effect::reads,
     " -e -A -B -C -m -d -D --regexp --include --exclude --exclude-dir --max-count --context --after-context "
     "--before-context --label ",
     " -f --file --exclude-from ", "", " -e -f --regexp --file "},
    {" rg ag ", Effect::reads,
     " -e -A -B -C -E -G -m -g -t -T -j -M -r -d --regexp --glob --iglob --type --type-not --type-add --max-count "
     "--context --after-context --before-context --color --colors --sort --sortr --replace --max-depth --max-columns "
     "--max-filesize --encoding --threads --ignore ",
     " -f --file --ignore-file ", "", " -e -f --regexp --file --files "},
    {" sed ", Effect::reads, " -e -l --expression --line-length ", " -f --file ", "", " -e -f --expression --file "},
    {" awk gawk mawk ", Effect::reads, " -F -v -e --field-separator --assign --source ", " -f --file ", "",
     " -f -e --file --source "},
    {" jq ", Effect::reads, " -L --indent --arg --argjson ", " -f --from-file --slurpfile --rawfile ", "",
     " -f --from-file ", " --arg --argjson --slurpfile --rawfile "},
    {" cp ", Effect::changes_last, " -S --suffix ", "", " -t --target-directory "},
    {" install ", Effect::changes_last, " -m -o -g -S --mode --owner --group ", "", " -t --target-directory "},
    {" scp ", Effect::changes_last, " -P -o -l -c -J -i -F "},
    {" rsync ", Effect::changes_last, " -e -f --exclude --include --filter --rsh --chmod ",
     " --exclude-from --files-from "},
    {" mv ", Effect::changes, " -S --suffix ", "", " -t --target-directory "},
    {" touch truncate ", Effect::changes, " -d -t -s -r --date --size --reference "},
    {" tee rm unlink shred ", Effect::changes},
});

const FileProgram* file_program(std::string_view name) {
  const auto* const program =
      std::ranges::find_if(kFilePrograms, [&](const FileProgram& one) { return is_listed(one.names, name); });
  return program == kFilePrograms.end() ? nullptr : program;
}

struct Option {
  std::string name;
  std::optional<std::string_view> value;  // if it is in the same word
};

/// The option that ends `word`: a long one, or among letters the first that takes a value.
Option option_in(std::string_view word, const FileProgram& program) {
  if (word.starts_with("--")) {
    const std::size_t equals = word.find('=');
    return {std::string(word.substr(0, equals)),
            equals == std::string_view::npos ? std::nullopt : std::optional(word.substr(equals + 1))};
  }
  constexpr std::size_t kMostLetters = 16;
  for (std::size_t at = 1; at < std::min(word.size(), kMostLetters); ++at) {
    const std::string name{'-', word[at]};
    if (is_listed(program.with_value, name) || is_listed(program.with_input, name) ||
        is_listed(program.with_output, name)) {
      return {name, at + 1 < word.size() ? std::optional(word.substr(at + 1)) : std::nullopt};
    }
  }
  return {};
}

bool edits_in_place(std::string_view word) {
  return word.starts_with("--in-place") ||
         (word.starts_with('-') && contains(leading_run(word.substr(1), is_letter), "i"));
}

struct Cmdlet {
  std::string_view names;
  std::string_view aliases;  // POSIX has some of these too
  const char* program;
};

constexpr auto kCmdlets = std::to_array<Cmdlet>({
    {" remove-item ", " ri rm del erase rd rmdir ", "rm"},
    {" get-content import-csv format-hex ", " gc cat type ", "cat"},
    {" set-content add-content clear-content out-file tee-object new-item ", " ac clc tee ni ", "tee"},
    {" copy-item ", " cpi cp copy ", "cp"},
    {" move-item rename-item ", " mi mv move rni ren ", "mv"},
    {" select-string ", " sls findstr ", "grep"},
    {" set-location push-location ", " sl cd chdir pushd ", "cd"},
    {" invoke-expression ", " iex ", "eval"},
});

/// PowerShell takes any start of a parameter's name.
bool abbreviates(std::string_view typed, std::string_view names) {
  return !typed.empty() && contains(names, " " + std::string(typed));
}

Strings cmdlet_as_posix(const char* program, Words words) {
  Strings result = {program};
  Strings last;
  const bool takes_one_file = result.front() == "tee";
  const auto add_operand = [&](Strings& list, std::string_view operand) {
    list.push_back(result.front() == "eval" ? std::string(operand) : replace_all(operand, "\\", "/"));
  };
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string_view word = words[at];
    const std::string name = word.starts_with('-') ? to_lower(word.substr(1, word.find(':') - 1)) : "";
    const bool is_switch_of_cmd =
        word.starts_with('/') && static_cast<std::size_t>(std::ranges::count(word, '/')) * 2 == word.size();
    const auto value = [&]() -> std::string_view {
      return contains(word, ":")   ? word.substr(word.find(':') + 1)
             : ++at < words.size() ? words[at]
                                   : std::string_view();
    };
    if (is_switch_of_cmd) {
      result.push_back(
          replace_all(replace_all(replace_all(to_lower(word), "/s", "r"), "/q", "f"), "/", "").insert(0, "-"));
    } else if (name.empty()) {
      if (!takes_one_file || result.size() == 1) {
        add_operand(result, word);
      }
    } else if (name == "rf" || name == "fr" || abbreviates(name, " recurse force")) {
      if (result.front() == "rm" && !to_lower(word).ends_with(":$false")) {
        result.push_back("-" + name.substr(0, name == "rf" || name == "fr" ? 2 : 1));
      }
    } else if (abbreviates(name, " path literalpath lp filepath command")) {
      add_operand(result.front() == "grep" ? last : result, value());
    } else if (abbreviates(name, " destination newname")) {
      add_operand(last, value());
    } else if (abbreviates(name, " pattern")) {
      result.insert(result.end(), {"-e", std::string(value())});
    } else if (abbreviates(name,
                           " value inputobject encoding totalcount head first tail last filter include exclude "
                           "erroraction ea itemtype type context delimiter width")) {
      value();
    }
  }
  result.insert(result.end(), last.begin(), last.end());
  return result;
}

}  // namespace

bool is_listed(std::string_view list, std::string_view word) {
  for (std::size_t at = word.empty() ? std::string_view::npos : list.find(word, 1); at != std::string_view::npos;
       at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list.substr(at + word.size()).starts_with(' ')) {
      return true;
    }
  }
  return false;
}

std::string joined(Words words) { return join(Strings(words.begin(), words.end()), " "); }

std::string program_of(std::string_view word) {
  word.remove_prefix(word.find_last_of("/\\") + 1);
  constexpr std::size_t kEnding = 4;
  const bool is_windows_name = word.size() > kEnding && word[word.size() - kEnding] == '.' &&
                               is_listed(" .exe .cmd .bat .com ", to_lower(word.substr(word.size() - kEnding)));
  return is_windows_name ? to_lower(word.substr(0, word.size() - kEnding)) : std::string(word);
}

bool is_assignment(std::string_view word) {
  const std::string_view name = leading_run(word, is_word);
  word.remove_prefix(name.size());
  return !name.empty() && !is_digit(name.front()) && (word.starts_with('=') || word.starts_with("+="));
}

Words without_lead(Words words) {
  while (!words.empty()) {
    if (words.front() == "function" && words.size() > 1) {
      words = words.subspan(2);
    } else if (is_assignment(words.front()) || is_listed(" if then elif else while until do ! { ", words.front())) {
      words = words.subspan(1);
    } else {
      break;
    }
  }
  return words;
}

Words after_options(Words words, std::string_view with_value) {
  std::size_t at = 1;
  while (at < words.size() && words[at].starts_with('-')) {
    at += is_listed(with_value, words[at]) ? 2 : 1;
  }
  return words.subspan(std::min(at, words.size()));
}

std::optional<Words> wrapped_command(std::string_view program, Words words) {
  static constexpr auto kWrappers = std::to_array<std::pair<std::string_view, std::string_view>>({
      {" sudo doas ", " -u -g -C -D -h -p -R -r -t -T -U --user --group "},
      {" env ", " -u -C --unset --chdir "},
      {" timeout ", " -s -k --signal --kill-after "},
      {" xargs ", " -a -d -E -I -L -n -P -s --max-args --max-procs --delimiter "},
      {" nice ionice watch ", " -c -n "},
      {" stdbuf ", " -i -o -e "},
      {" time ", " -f -o "},
      {" exec ", " -a "},
      {" command builtin nohup setsid busybox wsl ", ""},
  });
  const auto* const wrapper =
      std::ranges::find_if(kWrappers, [&](const auto& one) { return is_listed(one.first, program); });
  if (wrapper == kWrappers.end()) {
    return std::nullopt;
  }
  if (program == "command" && words.size() > 1 && to_lower(words[1]) == "-v") {
    return Words();
  }
  const Words rest = after_options(words, wrapper->second);
  return rest.subspan(program == "timeout" && !rest.empty() ? 1 : 0);
}

bool is_posix_shell(std::string_view program) { return is_listed(" sh bash zsh dash ksh ash ", program); }

ShellStart shell_start(Words words) {
  bool has_text = false;
  bool reads_input = false;
  std::size_t at = 1;
  for (; at < words.size() && words[at].starts_with('-'); ++at) {
    const std::string_view letters = leading_run(std::string_view(words[at]).substr(1), is_letter);
    has_text = has_text || contains(letters, "c");
    reads_input = reads_input || contains(letters, "s");
    at += letters.ends_with('o') || letters.ends_with('O') || words[at] == "--rcfile" ? 1 : 0;
  }
  return {has_text && at < words.size() ? &words[at] : nullptr, reads_input || at >= words.size()};
}

std::string usual_option(std::string_view program, std::string_view option) {
  constexpr std::size_t kShortestAbbreviation = 5;
  const auto spells = [&](std::string_view name) {
    return option.size() >= kShortestAbbreviation && name.starts_with(option);
  };
  const bool has_small_r = program == "rm" || program == "cp";
  if (spells("--force") && is_listed(" rm cp mv ln git ", program)) {
    return "-f";
  }
  if (spells("--recursive") && (has_small_r || is_listed(" chmod chown chgrp ", program))) {
    return has_small_r ? "-r" : "-R";
  }
  return has_small_r && !option.starts_with("--") ? replace_all(option, "R", "r") : std::string(option);
}

std::optional<std::string_view> Arguments::value_of(std::string_view names) const {
  const auto found = std::ranges::find_if(options, [&](const auto& option) { return is_listed(names, option.first); });
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Arguments> arguments_of(std::string_view name, Words words) {
  const FileProgram* const program = file_program(name);
  if (program == nullptr) {
    return std::nullopt;
  }
  Arguments found{.changes_operands = program->effect == Effect::changes ||
                                      (name == "sed" && std::ranges::any_of(words, edits_in_place))};
  bool is_script_due = !program->with_script.empty();
  bool options_ended = false;
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string_view word = words[at];
    if (options_ended || word.size() < 2 || word.front() != '-') {
      // The empty word is the ending for backups that macOS's `sed -i` wants.
      found.operands.insert(found.operands.end(), word.empty() && name == "sed" ? 0 : 1, word);
      continue;
    }
    options_ended = word == "--";
    auto [option, value] = option_in(word, *program);
    const bool is_file = is_listed(program->with_output, option) || is_listed(program->with_input, option);
    if (!value && (is_file || is_listed(program->with_value, option))) {
      at += is_listed(program->with_name, option) ? 2 : 1;
      value = at < words.size() ? std::optional<std::string_view>(words[at]) : std::nullopt;
    }
    if (is_listed(program->with_script, option)) {
      is_script_due = false;
      found.scripts.insert(found.scripts.end(), value && !is_file ? 1 : 0, std::string(value.value_or("")));
    }
    if (value) {
      found.options.emplace_back(std::move(option), *value);
    }
  }
  if (is_script_due && !found.operands.empty()) {
    found.scripts.emplace_back(found.operands.front());
    found.operands.erase(found.operands.begin());
  }
  return found;
}

bool for_each_file(std::string_view name, Words words,
                   const std::function<void(std::string_view path, bool changes)>& visit) {
  const auto arguments = arguments_of(name, words);
  if (!arguments) {
    return false;
  }
  const FileProgram& program = *file_program(name);
  for (const auto& [option, value] : arguments->options) {
    if (const bool is_output = is_listed(program.with_output, option);
        is_output || is_listed(program.with_input, option)) {
      visit(value, is_output);
    }
  }
  const bool changes_last = program.effect == Effect::changes_last && !arguments->value_of(program.with_output);
  for (const std::string_view& operand : arguments->operands) {
    visit(operand, arguments->changes_operands || (changes_last && &operand == &arguments->operands.back()));
  }
  return true;
}

std::optional<Strings> posix_form(Words words, bool is_windows_shell) {
  if (!is_windows_shell && !contains(words.front(), "-")) {
    return std::nullopt;
  }
  const std::string name = to_lower(program_of(words.front()));
  for (const Cmdlet& cmdlet : kCmdlets) {
    if (is_listed(cmdlet.names, name) || (is_windows_shell && is_listed(cmdlet.aliases, name))) {
      return cmdlet_as_posix(cmdlet.program, words);
    }
  }
  return std::nullopt;
}

}  // namespace ccgs::calls
