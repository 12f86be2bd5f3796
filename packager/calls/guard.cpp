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

/// Holds the commands and the files of a call against the rules.
class CallJudge : public CallWalk {
 public:
  CallJudge(const Guarded& guarded, const std::string& folder) : CallWalk(guarded.places, folder), guarded_(guarded) {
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

  void command(const Command& command) override {
    auto& harmless = harmless_.at(in_powershell() ? 1 : 0);
    if (!command.words.empty() && command.redirections.empty() && harmless.contains(command.words.front())) {
      return;
    }
    const Innermost innermost = follow_command(command);
    if (!has_chains_ && innermost.is_known) {
      return;
    }
    const CommandText text(innermost.words, {}, in_powershell());
    if (has_chains_) {
      judge_chain(text.without_operators(), command.feeds_next);
    } else if (std::ranges::none_of(commands_, [&](const auto& entry) { return entry.second.concerns(text); })) {
      harmless.insert(text.words.front());
    }
  }

  void enter() override {
    CallWalk::enter();
    chains_.emplace_back();
  }

  void leave() override {
    CallWalk::leave();
    chains_.pop_back();
  }

 private:
  /// The last few commands of a scope.
  struct Chain {
    std::string text;  // each with the operator after it
    std::vector<std::size_t> starts;
  };

  void refuse(const DenyRule*& rule, const std::string& what) {
    refusals.push_back(refusal_by(*rule, guarded_.owner, what));
    rule = nullptr;  // each rule speaks once
  }

  void on_spelling(const CommandText& text) override {
    for (auto& [rule, pattern] : commands_) {
      if (rule != nullptr && (pattern.matches(text) || pattern.matches_in_any_order(text))) {
        refuse(rule, shown(text.plain + text.redirections));
      }
    }
  }

  void judge_chain(const std::string& command, bool feeds_next) {
    constexpr std::size_t kLongestChain = 8;
    Chain& chain = chains_.back();
    chain.text += command;
    for (auto& [rule, pattern] : commands_) {
      for (std::size_t link = 0; rule != nullptr && pattern.is_chain() && link < chain.starts.size(); ++link) {
        if (const auto text = std::string_view(chain.text).substr(chain.starts[link]); pattern.fits(text)) {
          refuse(rule, shown(text));
        }
      }
    }
    chain.starts.push_back(chain.text.size() - command.size());
    chain.text += feeds_next ? " | " : " ; ";
    if (chain.starts.size() > kLongestChain) {
      chain.starts.erase(chain.starts.begin());
    }
  }

  /// What may not be read may not be changed either.
  void on_path(std::string_view written, bool changes) override {
    const bool is_rooted = written.starts_with('~') || written.starts_with('$') || written.starts_with('/');
    const auto may_match = [&](const auto& entry) {
      return is_rooted || entry.second.may_match(written) || entry.second.may_match(folder());
    };
    if (written.empty() || written.starts_with("/dev/") || std::ranges::none_of(paths_, may_match)) {
      return;
    }
    const std::string path = locate(written);
    for (auto& [rule, pattern] : paths_) {
      if (rule != nullptr && (changes || rule->tool == "Read") && pattern.matches(path)) {
        refuse(rule, (changes ? "changing " : "reading ") + shown(guarded_.places.from_root(path)));
      }
    }
  }

  void on_patch(std::string_view patch) override {
    std::map<std::string, std::string> texts;  // as the patch leaves them
    for (const FilePatch& file : parse_patch(patch)) {
      const std::string_view written = file.moved_to.empty() ? file.path : file.moved_to;
      on_path(file.path, true);
      on_path(written, true);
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
            guarded_.owner, guarded_.places.from_root(path),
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
  std::deque<Chain> chains_;
  std::array<std::unordered_set<std::string>, 2> harmless_;  // the programs that no rule concerns, in each shell
  bool has_chains_ = false;
};

}  // namespace

std::string shown(std::string_view text) {
  constexpr std::size_t kLongest = 120;
  return fmt::format("`{}`", shortened(trim(text), kLongest));
}

std::string refusal_by(const DenyRule& rule, const std::string& owner, const std::string& what) {
  return fmt::format(
      "The deny rule {}{} of {} refuses {}. Do not work around it: tell the user, who can do it themselves.", rule.tool,
      rule.pattern.empty() ? "" : "(" + rule.pattern + ")", owner, what);
}

Strings refusals_of(const Guarded& guarded, CallKind kind, std::string_view text, const std::string& folder) {
  CallJudge judge(guarded, folder);
  judge.walk(kind, text);
  return std::move(judge.refusals);
}

}  // namespace ccgs::calls
