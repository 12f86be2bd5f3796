#include "calls/call_walk.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ccgs::calls {

void CallWalk::walk(CallKind kind, std::string_view text) {
  if (kind == CallKind::patch) {
    on_patch(text);
    return;
  }
  const bool outer = std::exchange(in_powershell_, kind == CallKind::powershell);
  (in_powershell_ ? read_powershell : read_shell)(text, *this, depth_);
  in_powershell_ = outer;
}

void CallWalk::input(std::string_view text) {
  if (const auto kind = scopes_.back().reads_input_as) {
    walk(*kind, text);
  }
}

CallWalk::Innermost CallWalk::follow_command(const Command& command) {
  for (const Redirection& redirection : command.redirections) {
    on_path(redirection.target, redirection.sign != "<");
  }
  return follow_words(command.words, command.redirections);
}

CallWalk::Innermost CallWalk::follow_words(Words written, const std::vector<Redirection>& redirections) {
  const Nesting nesting(depth_);
  if (!written.empty() && is_assignment(written.front())) {
    on_spelling(CommandText(written, redirections));
  }
  const CommandText text(without_lead(written), redirections, in_powershell_);
  on_spelling(text);
  if (const auto posix = text.words.empty() ? std::nullopt : posix_form(text.words, in_powershell_)) {
    const CommandText same(*posix, redirections);
    on_spelling(same);
    on_program(written, same);
    follow(same.program, same.words, redirections);
    return {text.words};
  }
  on_program(written, text);
  if (text.words.empty()) {
    return {};
  }
  if (const auto inner = wrapped_command(text.program, text.words)) {
    return inner->empty() ? Innermost{text.words.first(1)} : follow_words(*inner, redirections);
  }
  return {text.words, follow(text.program, text.words, redirections)};
}

bool CallWalk::follow(std::string_view program, Words words, const std::vector<Redirection>& redirections) {
  if (program == "git") {
    const Words rest = after_options(words, " -C -c --git-dir --work-tree --namespace ");
    if (rest.size() + 1 < words.size()) {
      Strings plain = {"git"};
      plain.insert(plain.end(), rest.begin(), rest.end());
      on_spelling(CommandText(plain, redirections));
    }
  } else if (is_posix_shell(program)) {
    follow_shell(words);
  } else if (has_item({"pwsh", "powershell", "cmd"}, program)) {
    follow_windows_shell(words);
  } else if (program == "eval") {
    walk(in_powershell_ ? CallKind::powershell : CallKind::shell, joined(words.subspan(1)));
  } else if (program == "find") {
    follow_find(words);
  } else if (program == "cd" || program == "pushd") {
    constexpr std::size_t kLongestFolder = 1024;
    const Words rest = after_options(words, "");
    if (std::string entered = locate(rest.empty() ? "~" : rest.front()); entered.size() <= kLongestFolder) {
      scopes_.back().folder = std::move(entered);
    }
  } else if (program == "apply_patch" || program == "applypatch") {
    scopes_.back().reads_input_as = CallKind::patch;
    on_patch(words.back());
  } else if (program == "dd") {
    for (const std::string_view word : words) {
      on_path(word.starts_with("if=") || word.starts_with("of=") ? word.substr(3) : "", word.starts_with('o'));
    }
  } else {
    return for_each_file(program, words, [&](std::string_view path, bool changes) { on_path(path, changes); });
  }
  return true;
}

void CallWalk::follow_shell(Words words) {
  const ShellStart start = shell_start(words);
  if (start.text != nullptr) {
    walk(CallKind::shell, *start.text);
  } else if (start.reads_input) {
    scopes_.back().reads_input_as = CallKind::shell;
  }
}

/// The commands of `cmd` are near enough to PowerShell's for its reader.
void CallWalk::follow_windows_shell(Words words) {
  const auto option = std::ranges::find_if(words, [](const std::string& word) {
    const std::string name = to_lower(word);
    return name == "/c" || name == "/k" || (name.size() > 1 && std::string_view("-command").starts_with(name));
  });
  if (words.size() == 1 || words.back() == "-") {
    scopes_.back().reads_input_as = CallKind::powershell;
  }
  walk(CallKind::powershell, joined(option == words.end() ? after_options(words, "") : Words(option + 1, words.end())));
}

void CallWalk::follow_find(Words words) {
  for (auto word = words.begin(); word != words.end();) {
    if (has_item({"-exec", "-execdir", "-ok", "-okdir"}, *word++)) {
      const auto end = std::find_if(word, words.end(), [](const std::string& one) { return one == ";" || one == "+"; });
      follow_words(Words(std::exchange(word, end), end), {});
    }
  }
}

std::string CallWalk::locate(std::string_view written) const {
  const std::string slashed = in_powershell_ ? replace_all(written, "\\", "/") : "";
  const std::string_view path = in_powershell_ ? slashed : written;
  const std::string_view first = path.substr(0, path.find_first_of("/\\"));
  const bool is_home = has_item({"~", "$HOME", "${HOME}", "$env:USERPROFILE"}, first);
  // Git's bash writes `C:/a` as `/c/a`.
  if (!in_powershell_ && places_.root.find(':') == 1 && first.empty() && path.find('/', 1) == 2 && is_letter(path[1])) {
    return locate(fmt::format("{}:{}", path[1], path.substr(2)));
  }
  const std::string& start = is_home ? places_.home : folder();
  std::string absolute = is_home || first == "$PWD" || first == "${PWD}"
                             ? absolute_path(std::string(".").append(path.substr(first.size())), start)
                             : absolute_path(path, start);
  const bool is_by_real_name = places_.real_root != places_.root && is_at_or_below(absolute, places_.real_root);
  return is_by_real_name ? places_.root + absolute.substr(places_.real_root.size()) : absolute;
}

}  // namespace ccgs::calls
