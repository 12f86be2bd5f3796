#include "bundle/programs.h"

#include <fmt/core.h>
#include <algorithm>
#include "bundle/launchers.h"
#include "model/names.h"
#include "model/pack.h"

namespace ccgs::bundle {
namespace {

/// A shell command that sets `$d` to the nearest folder upward that holds the file named by `$0`.
constexpr std::string_view kFindUpward = R"(d=$PWD; until [ -e "$d/$0" ] || [ -z "$d" ]; do d=${d%/*}; done)";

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

std::string as_command(const std::string& launcher, const Strings& words) {
  return launcher + " " + join(list_of(words, shell_quote), " ");
}

/// A command of the first releases, whose archives and installs are compared with newer ones. They ran shell scripts,
/// and the event alone told the guard from the source notice.
std::string earlier_command(const HookCall& call, Layout layout) {
  const bool is_guards = call.job == HookJob::guard || call.job == HookJob::source_notice;
  const std::string script = fmt::format("{}-{}/run.sh", call.pack, is_guards ? "guard" : "adapter");
  Strings words = arguments_of(call, layout);
  words.resize(words.size() - (is_guards ? 1 : 0));
  return as_command(layout == Layout::plugin
                        ? fmt::format(R"(bash -c '. "$PLUGIN_ROOT/$0"' hooks/{})", script)
                        : fmt::format(R"(bash -c '{}; . "$d/$0"' {}/{})", kFindUpward, kLooseHooks, script),
                    words);
}

}  // namespace

std::string hook_command(const HookCall& call, Layout layout) {
  return as_command(posix_launcher(call, layout), arguments_of(call, layout));
}

HookCall read_hook_command(const std::string& command, Layout layout) {
  const std::size_t start = command.find(" --pack ");
  const auto words =
      start == std::string::npos ? std::nullopt : quoted_words(std::string_view(command).substr(start + 1));
  HookCall call = read_arguments(words.value_or(Strings())).call;
  if (call.job == HookJob::foreign) {
    call.job = call.event == "PreToolUse" ? HookJob::guard : HookJob::source_notice;
  }
  call.is_installed = contains(command.substr(0, start), "r=/ccgs-pack");
  // Only a command that we would write again, byte for byte, can hide nothing.
  const bool is_ours = words && model::plain_name(call.pack) == call.pack &&
                       (command == hook_command(call, layout) || command == earlier_command(call, layout));
  return is_ours ? call : HookCall{.command = command};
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
                         call.event == event.key() ? call : HookCall{.command = command}});
      }
    }
  }
  return hooks;
}

// Codex has one command for all systems. On Windows `bash` is missing from PATH or is WSL's, but git is there, and runs
// an alias with its own. With no repository, git neither changes folder nor reads a config that the sandbox can write.
Strings server_words(const std::string& script, const std::string& descriptor) {
  return {"git",
          "--git-dir=/dev/null",
          "-c",
          "alias.ccgs-pack-bash=!unset GIT_DIR GIT_PREFIX GIT_EXEC_PATH GIT_CONFIG_PARAMETERS; exec bash",
          "ccgs-pack-bash",
          "-c",
          script,
          descriptor};
}

std::string read_server_command(const Json& server, const std::string& pack, Layout layout) {
  Strings words = server.value("args", Strings());
  words.insert(words.begin(), server.at("command").get<std::string>());
  const std::string descriptor = descriptor_path(pack, layout).str();
  const std::string script = words.size() > 2 ? words[words.size() - 2] : "";
  if (words == server_words(studio_server_script(pack, layout), descriptor)) {
    return fmt::format("{} serve", model::kStudioCommand);
  }
  // The first releases started bash themselves.
  if (words == server_words(script, descriptor) || words == Strings{"bash", "-c", script, descriptor}) {
    for (const std::string& start : {std::string(kPluginServerLauncher), project_server_launcher(pack)}) {
      if (script.starts_with(start)) {
        return script.substr(start.size());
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
