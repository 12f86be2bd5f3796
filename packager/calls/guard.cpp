#include "calls/guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <unordered_set>
#include <utility>

#include "calls/patch.h"
#include "util/json.h"
#include "util/unicode.h"

namespace ccgs::calls {
namespace {

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  return fmt::format("`{}`", shortened(trim(text), kLongest));
}

std::string joined(Words words) { return join(Strings(words.begin(), words.end()), " "); }

/// Follows a call through the commands that it runs and the files that it names.
class CallJudge : public CommandSink {
 public:
  CallJudge(const Guarded& guarded, const std::string& folder) : guarded_(guarded), scopes_{{.folder = folder}} {
    for (const DenyRule& rule : guarded.rules) {
      if (rule.tool == "Bash") {
        has_chains_ = commands_.emplace_back(&rule, CommandRule(rule.pattern)).second.is_chain() || has_chains_;
      } else {
        paths_.emplace_back(&rule, PathRule(rule.pattern, guarded.places, PathRule::Reach::deny));
      }
    }
    for (const std::string& glob : guarded.json_globs) {
      json_files_.emplace_back(glob, guarded.places, PathRule::Reach::from_root);
    }
  }

  Strings refusals;

  void judge(CallKind kind, std::string_view text) {
    if (kind == CallKind::patch) {
      judge_patch(text);
      return;
    }
    const bool outer = std::exchange(in_powershell_, kind == CallKind::powershell);
    (in_powershell_ ? read_powershell : read_shell)(text, *this, depth_);
    in_powershell_ = outer;
  }

  void command(const Command& command) override {
    for (const Redirection& redirection : command.redirections) {
      judge_path(redirection.target, redirection.sign != "<");
    }
    if (!command.words.empty() && command.redirections.empty() &&
        harmless_.at(in_powershell_ ? 1 : 0).contains(command.words.front())) {
      return;
    }
    const std::string text = judge_words(command.words, command.redirections);
    if (has_chains_) {
      judge_chain(text, command.feeds_next);
    }
  }

  void input(std::string_view text) override {
    if (const auto kind = scopes_.back().reads_input_as) {
      judge(*kind, text);
    }
  }

  void end_line() override { scopes_.back().reads_input_as.reset(); }
  void enter() override { scopes_.push_back({.folder = scopes_.back().folder}); }
  void leave() override { scopes_.pop_back(); }

 private:
  struct Scope {
    std::string folder;
    std::string chain;  // the last few commands, each with the operator after it
    std::vector<std::size_t> chain_starts;
    std::optional<CallKind> reads_input_as;  // what a command on this line takes a here-document for
  };

  void refuse(const DenyRule*& rule, const std::string& what) {
    refusals.push_back(fmt::format(
        "The deny rule {}{} of {} refuses {}. Do not work around it: tell the user, who can do it themselves.",
        rule->tool, rule->pattern.empty() ? "" : "(" + rule->pattern + ")", guarded_.pack, what));
    rule = nullptr;  // each rule speaks once
  }

  void match(const CommandText& text) {
    for (auto& [rule, pattern] : commands_) {
      if (rule != nullptr && (pattern.matches(text) || pattern.matches_in_any_order(text))) {
        refuse(rule, shown(text.plain + text.redirections));
      }
    }
  }

  void judge_chain(const std::string& command, bool feeds_next) {
    constexpr std::size_t kLongestChain = 8;
    Scope& scope = scopes_.back();
    scope.chain += command;
    for (auto& [rule, pattern] : commands_) {
      for (std::size_t link = 0; rule != nullptr && pattern.is_chain() && link < scope.chain_starts.size(); ++link) {
        if (const auto chain = std::string_view(scope.chain).substr(scope.chain_starts[link]); pattern.fits(chain)) {
          refuse(rule, shown(chain));
        }
      }
    }
    scope.chain_starts.push_back(scope.chain.size() - command.size());
    scope.chain += feeds_next ? " | " : " ; ";
    if (scope.chain_starts.size() > kLongestChain) {
      scope.chain_starts.erase(scope.chain_starts.begin());
    }
  }

  /// Returns the innermost command as a chain has it.
  std::string judge_words(Words written, const std::vector<Redirection>& redirections) {
    const Nesting nesting(depth_);
    if (!written.empty() && is_assignment(written.front())) {
      match(CommandText(written, redirections));
    }
    const CommandText text(without_lead(written), redirections, in_powershell_);
    match(text);
    if (text.words.empty()) {
      return "";
    }
    if (const auto inner = wrapped_command(text.program, text.words)) {
      return inner->empty() ? text.program : judge_words(*inner, redirections);
    }
    if (const auto posix = posix_form(text.words, in_powershell_)) {
      const CommandText same(*posix, redirections);
      match(same);
      follow(same.program, same.words, redirections);
    } else if (!follow(text.program, text.words, redirections) && !has_chains_ &&
               std::ranges::none_of(commands_, [&](const auto& entry) { return entry.second.concerns(text); })) {
      harmless_.at(in_powershell_ ? 1 : 0).insert(text.words.front());
    }
    return has_chains_ ? text.without_operators() : "";
  }

  /// Says whether it knows the program.
  bool follow(std::string_view program, Words words, const std::vector<Redirection>& redirections) {
    if (program == "git") {
      const Words rest = after_options(words, " -C -c --git-dir --work-tree --namespace ");
      if (rest.size() + 1 < words.size()) {
        Strings plain = {"git"};
        plain.insert(plain.end(), rest.begin(), rest.end());
        match(CommandText(plain, redirections));
      }
    } else if (has_item({"sh", "bash", "zsh", "dash", "ksh", "ash"}, program)) {
      follow_shell(words);
    } else if (has_item({"pwsh", "powershell", "cmd"}, program)) {
      follow_windows_shell(words);
    } else if (program == "eval") {
      judge(in_powershell_ ? CallKind::powershell : CallKind::shell, joined(words.subspan(1)));
    } else if (program == "find") {
      follow_find(words);
    } else if (program == "cd" || program == "pushd") {
      constexpr std::size_t kLongestFolder = 1024;
      const Words rest = after_options(words, "");
      if (std::string folder = locate(rest.empty() ? "~" : rest.front()); folder.size() <= kLongestFolder) {
        scopes_.back().folder = std::move(folder);
      }
    } else if (program == "apply_patch" || program == "applypatch") {
      scopes_.back().reads_input_as = CallKind::patch;
      judge_patch(words.back());
    } else if (program == "dd") {
      for (const std::string_view word : words) {
        judge_path(word.starts_with("if=") || word.starts_with("of=") ? word.substr(3) : "", word.starts_with('o'));
      }
    } else {
      return for_each_file(program, words, [&](std::string_view path, bool changes) { judge_path(path, changes); });
    }
    return true;
  }

  void follow_shell(Words words) {
    bool has_text = false;
    bool reads_input = false;
    std::size_t at = 1;
    for (; at < words.size() && words[at].starts_with('-'); ++at) {
      const std::string_view letters = leading_run(std::string_view(words[at]).substr(1), is_letter);
      has_text = has_text || contains(letters, "c");
      reads_input = reads_input || contains(letters, "s");
      at += letters.ends_with('o') || letters.ends_with('O') || words[at] == "--rcfile" ? 1 : 0;
    }
    if (has_text && at < words.size()) {
      judge(CallKind::shell, words[at]);
    } else if (reads_input || at >= words.size()) {
      scopes_.back().reads_input_as = CallKind::shell;
    }
  }

  /// The commands of `cmd` are near enough to PowerShell's for its reader.
  void follow_windows_shell(Words words) {
    const auto option = std::ranges::find_if(words, [](const std::string& word) {
      const std::string name = to_lower(word);
      return name == "/c" || name == "/k" || (name.size() > 1 && std::string_view("-command").starts_with(name));
    });
    if (words.size() == 1 || words.back() == "-") {
      scopes_.back().reads_input_as = CallKind::powershell;
    }
    judge(CallKind::powershell,
          joined(option == words.end() ? after_options(words, "") : Words(option + 1, words.end())));
  }

  void follow_find(Words words) {
    for (auto word = words.begin(); word != words.end();) {
      if (has_item({"-exec", "-execdir", "-ok", "-okdir"}, *word++)) {
        const auto end =
            std::find_if(word, words.end(), [](const std::string& one) { return one == ";" || one == "+"; });
        judge_words(Words(std::exchange(word, end), end), {});
      }
    }
  }

  [[nodiscard]] std::string locate(std::string_view path) const {
    const Places& places = guarded_.places;
    const std::string_view first = path.substr(0, path.find_first_of("/\\"));
    const bool is_home = has_item({"~", "$HOME", "${HOME}", "$env:USERPROFILE"}, first);
    // Git's bash writes `C:/a` as `/c/a`.
    if (!in_powershell_ && places.root.find(':') == 1 && first.empty() && path.find('/', 1) == 2 &&
        is_letter(path[1])) {
      return locate(fmt::format("{}:{}", path[1], path.substr(2)));
    }
    const std::string& folder = is_home ? places.home : scopes_.back().folder;
    std::string absolute = is_home || first == "$PWD" || first == "${PWD}"
                               ? absolute_path(std::string(".").append(path.substr(first.size())), folder)
                               : absolute_path(path, folder);
    const bool is_by_real_name =
        places.real_root != places.root && (absolute + "/").starts_with(places.real_root + "/");
    return is_by_real_name ? places.root + absolute.substr(places.real_root.size()) : absolute;
  }

  [[nodiscard]] std::string_view from_root(std::string_view path) const {
    return path.substr(path.starts_with(guarded_.places.root + "/") ? guarded_.places.root.size() + 1 : 0);
  }

  /// What may not be read may not be changed either.
  void judge_path(std::string_view written, bool changes) {
    const bool is_rooted = written.starts_with('~') || written.starts_with('$') || written.starts_with('/');
    const auto may_match = [&](const auto& entry) {
      return is_rooted || entry.second.may_match(written) || entry.second.may_match(scopes_.back().folder);
    };
    if (written.empty() || written.starts_with("/dev/") || std::ranges::none_of(paths_, may_match)) {
      return;
    }
    const std::string path = locate(in_powershell_ ? replace_all(written, "\\", "/") : written);
    for (auto& [rule, pattern] : paths_) {
      if (rule != nullptr && (changes || rule->tool == "Read") && pattern.matches(path)) {
        refuse(rule, (changes ? "changing " : "reading ") + shown(from_root(path)));
      }
    }
  }

  void judge_patch(std::string_view patch) {
    std::map<std::string, std::string> texts;  // as the patch leaves them
    for (const FilePatch& file : parse_patch(patch)) {
      const std::string_view written = file.moved_to.empty() ? file.path : file.moved_to;
      judge_path(file.path, true);
      judge_path(written, true);
      const std::string path = locate(file.path);
      auto earlier = texts.extract(path);
      if (file.change == Change::remove || (file.change == Change::update && !must_be_json(locate(written)))) {
        continue;
      }
      const auto before = file.change == Change::add ? std::optional<std::string>("")
                          : earlier                  ? std::optional(std::move(earlier.mapped()))
                                                     : guarded_.read_file(path);
      // Where a hunk's place cannot be found, the patch is left to Codex.
      if (Patched after = apply_hunks(before.value_or(""), file.hunks); before && after.unplaced == nullptr) {
        texts[locate(written)] = std::move(after.text);
      }
    }
    for (const auto& [path, text] : texts) {
      if (const auto fault = must_be_json(path) ? find_json_fault(text) : std::nullopt) {
        refusals.push_back(fmt::format(
            "{} refuses this patch: {} would not be valid JSON ({}). Nothing was changed. Send a patch that leaves the "
            "whole file valid.",
            guarded_.pack, from_root(path),
            *fault < text.size() ? fmt::format("see its line {}", line_at(text, *fault)) : "it ends too early"));
      }
    }
  }

  [[nodiscard]] bool must_be_json(const std::string& path) const {
    return std::ranges::any_of(json_files_, [&](const PathRule& rule) { return rule.matches(path); });
  }

  const Guarded& guarded_;
  std::vector<std::pair<const DenyRule*, CommandRule>> commands_;
  std::vector<std::pair<const DenyRule*, PathRule>> paths_;
  std::vector<PathRule> json_files_;
  std::deque<Scope> scopes_;
  std::array<std::unordered_set<std::string>, 2> harmless_;  // the programs that no rule concerns, in each shell
  int depth_ = 0;
  bool has_chains_ = false;
  bool in_powershell_ = false;
};

}  // namespace

Strings refusals_of(const Guarded& guarded, CallKind kind, std::string_view text, const std::string& folder) {
  CallJudge judge(guarded, folder);
  judge.judge(kind, text);
  return std::move(judge.refusals);
}

}  // namespace ccgs::calls
