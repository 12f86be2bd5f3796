#include "bundle/programs.h"

#include <fmt/core.h>
#include <algorithm>
#include <map>
#include "bundle/descriptor.h"
#include "model/names.h"

namespace ccgs::bundle {
namespace {

/// A shell command that sets `$d` to the nearest folder upward that holds the file named by `$0`.
constexpr std::string_view kFindUpward = R"(d=$PWD; until [ -e "$d/$0" ] || [ -z "$d" ]; do d=${d%/*}; done)";

/// Sets `$run` to the loose script that `$0` names. Codex takes a linked worktree's hooks from the main checkout, `$m`,
/// so the search starts there. In a repository the outermost copy wins, since the sandbox can write any other.
constexpr std::string_view kFindLooseScript =
    R"(t=$PWD g= s=; until [[ -f $t/.git || -e $t/.git/HEAD || -z $t ]]; do t=${t%/*}; done; )"
    R"([ -f "$t/.git" ] && read -r _ g <"$t/.git"; )"
    R"([[ $g == */.git/worktrees/* ]] && m=$(cd "$t" && cd "${g%/.git/worktrees/*}" && pwd) || m=$t; )"
    R"(d=$m${PWD#"$t"}; while [ "$d" ]; do [ -d "$d/${0%/*}" ] && s=$d; d=${d%/*}; )"
    R"([[ $s && ( -z $t || $d/ != "$m"/* ) ]] && break; done; run=$s/$0)";

/// Runs `$run` whatever its line ends. A sound script exits. After a damaged one, only a call is refused, since a
/// block on Stop would repeat without end. The event is the sixth or the seventh argument.
constexpr std::string_view kRunScript =
    R"(printf -v c "\r"; [ -r "$run" ] && s=$(<"$run") && eval "${s//$c}"; )"
    R"(m="The hook scripts in ${0%/*} are missing or damaged. Install or export the pack $2 again."; )"
    R"([[ $6$7 == *PreToolUse* ]] && echo "$m" >&2 && exit 2; echo "{\"systemMessage\":\"$m\"}")";

/// The start of a command that runs `run.sh` in `folder`, which lies among the pack's hooks.
std::string hook_launcher(Layout layout, const std::string& folder) {
  // Codex starts a hook in the session's folder, through the user's own shell. It would paste a path over
  // `${PLUGIN_ROOT}` unquoted, so bash reads the variable instead.
  return layout == Layout::plugin
             ? fmt::format("bash -c 'run=$PLUGIN_ROOT/$0; {}' hooks/{}/run.sh", kRunScript, folder)
             : fmt::format("bash -c '{}; {}' {}/{}/run.sh", kFindLooseScript, kRunScript, kLooseHooks, folder);
}

/// The launcher in the first releases, whose archives and installs are compared with newer ones.
std::string earlier_hook_launcher(Layout layout, const std::string& folder) {
  return layout == Layout::plugin
             ? fmt::format(R"(bash -c '. "$PLUGIN_ROOT/$0"' hooks/{}/run.sh)", folder)
             : fmt::format(R"(bash -c '{}; . "$d/$0"' {}/{}/run.sh)", kFindUpward, kLooseHooks, folder);
}

/// The words that `shell_quote` and single spaces would turn into exactly `text`.
std::optional<Strings> quoted_words(std::string_view text) {
  Strings words(1);
  bool in_quotes = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\'') {
      in_quotes = !in_quotes;
    } else if (!in_quotes && text[at] == ' ') {
      words.emplace_back();
    } else if (!in_quotes && text.substr(at).starts_with("\\'")) {
      words.back() += text[++at];
    } else {
      words.back() += text[at];
    }
  }
  Strings again;
  std::ranges::transform(words, std::back_inserter(again), shell_quote);
  return join(again, " ") == text ? std::optional(words) : std::nullopt;
}

std::string arguments_of(const HookCall& call, Layout layout) {
  Strings words = {"--pack", call.pack, "--layout", name_of(layout)};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) {
      words.insert(words.end(), {option, value});
    }
  };
  if (call.needs_setup) {
    words.emplace_back("--needs-setup");
  }
  if (call.job == HookJob::compaction_replay) {
    words.emplace_back("--replay-compaction");
  } else {
    add("--event", call.event);
  }
  if (call.job == HookJob::source) {
    if (call.is_native) {
      words.emplace_back("--native");
    }
    add("--matcher", call.matcher);
    add("--if", call.condition);
    for (const std::string& variable : call.environment) {
      add("--env", variable);
    }
    words.insert(words.end(), {"--", call.command});
  }
  std::ranges::transform(words, words.begin(), shell_quote);
  return " " + join(words, " ");
}

/// Takes the words at their face value.
HookCall call_in(const Strings& words) {
  HookCall call{.job = HookJob::guard};
  const std::map<std::string, std::string*> values = {{"--pack", &call.pack},
                                                      {"--event", &call.event},
                                                      {"--matcher", &call.matcher},
                                                      {"--if", &call.condition},
                                                      {"--", &call.command}};
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const bool has_value = at + 1 < words.size();
    call.is_native |= word == "--native";
    call.needs_setup |= word == "--needs-setup";
    call.job = word == "--replay-compaction" ? HookJob::compaction_replay : word == "--" ? HookJob::source : call.job;
    if (has_value && values.contains(word)) {
      *values.at(word) = words[++at];
    } else if (has_value && word == "--env") {
      call.environment.push_back(words[++at]);
    }
  }
  call.job = call.job == HookJob::guard && call.event != "PreToolUse" ? HookJob::source_notice : call.job;
  return call;
}

}  // namespace

std::string hook_folder(const std::string& pack, HookJob job) {
  return pack + (job == HookJob::guard || job == HookJob::source_notice ? "-guard" : "-adapter");
}

std::string hook_command(const HookCall& call, Layout layout) {
  return hook_launcher(layout, hook_folder(call.pack, call.job)) + arguments_of(call, layout);
}

HookCall read_hook_command(const std::string& command, Layout layout) {
  const std::size_t start = command.find(" --pack ");
  const auto words =
      start == std::string::npos ? std::nullopt : quoted_words(std::string_view(command).substr(start + 1));
  // Only a command that we would write again, byte for byte, can hide nothing.
  if (HookCall call = call_in(words.value_or(Strings())); words && model::plain_name(call.pack) == call.pack) {
    for (const auto launcher : {hook_launcher, earlier_hook_launcher}) {
      if (command == launcher(layout, hook_folder(call.pack, call.job)) + arguments_of(call, layout)) {
        return call;
      }
    }
  }
  return {.command = command};
}

std::vector<EmittedHook> read_hooks(const Json& document, Layout layout) {
  std::vector<EmittedHook> hooks;
  for (const auto& event : document.at("hooks").items()) {
    for (const auto& group : event.value().items()) {
      for (const auto& handler : group.value().at("hooks").items()) {
        const std::string command = handler.value().value("command", "");
        const HookCall call = read_hook_command(command, layout);
        hooks.push_back({event.key(), fmt::format("{}:{}:{}", event.key(), group.key(), handler.key()),
                         group.value().value("matcher", Json()), handler.value(),
                         call.job == HookJob::compaction_replay || call.event == event.key()
                             ? call
                             : HookCall{.command = command}});
      }
    }
  }
  return hooks;
}

std::string read_server_command(const Json& server, const std::string& pack, Layout layout) {
  Strings words = server.value("args", Strings());
  words.insert(words.begin(), server.at("command").get<std::string>());
  if (words.size() == 4 && words[0] == "bash" && words[1] == "-c" && words[3] == descriptor_path(pack, layout).str()) {
    for (const std::string& start : {std::string(kPluginServerLauncher), project_server_launcher(pack)}) {
      if (words[2].starts_with(start)) {
        return words[2].substr(start.size());
      }
    }
  }
  std::ranges::transform(words, words.begin(), shell_quote);
  return join(words, " ");
}

std::string project_server_launcher(const std::string& pack) {
  return fmt::format(R"({}; cd "${{d:-.}}"; export CLAUDE_PROJECT_DIR=$PWD CLAUDE_PLUGIN_ROOT=$PWD/{}; )", kFindUpward,
                     loose_plugin_root(pack).str());
}

}  // namespace ccgs::bundle
