#include "runner/hook_process.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "calls/shell.h"
#include "os/environment.h"
#include "runner/store.h"

namespace ccgs::runner {
namespace {

using Variables = decltype(os::ProcessSpec::environment);

/// .gitmodules overrules `diff.ignoreSubmodules`. These two commands also run a git hook, from `core.hooksPath`.
constexpr std::string_view kCarefulGit = R"(() { local at=1
while [[ ${!at-} == -* ]]; do case ${!at} in -C | -c) at=$((at + 2)) ;; *) at=$((at + 1)) ;; esac; done
case ${!at-} in
diff | status) command git -c core.hooksPath=/dev/null "${@:1:at}" --ignore-submodules=dirty "${@:at+1}" ;;
*) command git "$@" ;;
esac
})";

/// A hook runs outside the sandbox, in a folder that the sandbox writes. This keeps its tools from loading code there.
void distrust_workspace(const HookRun& run, Variables& variables) {
  int count = parse_int(os::environment("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  // The sandbox protects only the project's own .git. It can write a bare repository, and a submodule's config.
  for (const auto& [key, value] : {std::pair{"safe.bareRepository", "explicit"},
                                   {"core.fsmonitor", "false"},
                                   {"diff.ignoreSubmodules", "dirty"}}) {
    variables[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
    variables[fmt::format("GIT_CONFIG_VALUE_{}", count)] = value;
    variables["GIT_CONFIG_COUNT"] = std::to_string(++count);
  }
  // Git before 2.38 does not know the first of those settings.
  const std::string& root = run.project.root;
  if (os::visible_kind(root + "/HEAD") == os::Kind::file && os::visible_kind(root + "/.git") == os::Kind::missing) {
    variables["GIT_DIR"] = root + "/.git";
  }
  if (os::find_program("git")) {
    // Apple's bash has had a name of its own for an exported function.
    variables["BASH_FUNC_git%%"] = kCarefulGit;
    variables["__BASH_FUNC<git>()"] = os::kSystem == "darwin" ? std::optional<std::string>(kCarefulGit) : std::nullopt;
  }
  const auto more = os::environment("PYTHONPATH");
  variables["PYTHONPATH"] = run.folder + "/python" + (more ? os::kPathListSeparator + *more : "");
}

std::string data_folder(const HookRun& run, const bundle::HookTable& table) {
  const auto from_codex = run.layout == bundle::Layout::plugin ? os::environment("PLUGIN_DATA") : std::nullopt;
  const os::Path ours = os::portable_data_home() / "ccgs-pack/plugin-data" / run.call.pack;
  const os::Path folder = from_codex && !table.shares_data_folder ? os::Path(*from_codex) : ours;
  // Most hooks never use this folder, so a read-only home is left for those that do to report.
  succeeds([&] {
    make_private_folder(folder);
    // What the hooks stored before the pack began to share its folder moves along.
    for (const os::DirectoryEntry& entry : os::list_if_folder(from_codex && folder == ours ? *from_codex : "")) {
      if (os::is_missing(folder / entry.name)) {
        os::rename(os::Path(*from_codex) / entry.name, folder / entry.name);
      }
    }
  });
  return plain_folder(folder);
}

/// The command names its scripts from the project's root, which in a linked worktree may lack them.
std::string with_scripts_of_home(std::string command) {
  command.insert(0, " ");
  for (const std::string folder : {".codex/hooks/", ".codex/packs/", ".agents/skills/"}) {
    for (const char* joint : {"/", "\"/"}) {
      command = replace_all(command, "$CLAUDE_PROJECT_DIR" + (joint + folder), "$PACK_HOME" + (joint + folder));
    }
    for (const std::string& start : {folder, "./" + folder}) {
      for (const char before : std::string_view(" ;&|(")) {
        command = replace_all(command, before + start, before + ("\"$PACK_HOME\"/" + folder));
      }
      command = replace_all(command, " \"" + start, " \"$PACK_HOME/" + folder);
    }
  }
  return command.substr(1);
}

/// The script, if the command is only `bash SCRIPT`. Starting it directly spares a second bash.
std::optional<std::string> lone_script(std::string_view command, const Variables& variables) {
  constexpr std::string_view kBash = "bash ";
  if (!command.starts_with(kBash)) {
    return std::nullopt;
  }
  std::string path(command.substr(kBash.size()));
  std::string folder;
  if (path.starts_with("\"$") && std::ranges::count(path, '"') == 2) {
    const std::string name(leading_run(std::string_view(path).substr(2), is_word));
    folder = variables.contains(name) ? variables.at(name).value_or("") : "";
    path = folder.empty() ? "" : replace_all(path.substr(name.size() + 2), "\"", "");
  }
  const bool is_plain = !path.empty() && shell_quote(path) == path && !path.starts_with('-') && !path.starts_with('+');
  return is_plain && (folder.empty() || path.starts_with('/')) ? std::optional(folder + path) : std::nullopt;
}

/// The words of a command that starts one program, such as `node "$CLAUDE_PLUGIN_ROOT/a.js"`, and so needs no shell.
std::optional<Strings> plain_words(std::string_view command, const Variables& variables) {
  if (command.find_first_of("|&;<>()`*?~'\\\n") != std::string_view::npos) {
    return std::nullopt;
  }
  Strings words = calls::shell_words(command);
  for (std::string& word : words) {
    for (std::size_t at = word.find('$'); at != std::string::npos; at = word.find('$', at)) {
      const std::size_t braces = word.compare(at, 2, "${") == 0 ? 1 : 0;
      const std::string name(leading_run(std::string_view(word).substr(at + 1 + braces), is_word));
      const std::size_t end = at + 1 + braces + name.size();
      const auto value = variables.contains(name) ? variables.at(name) : std::nullopt;
      if (!value || word.compare(end, braces, std::string(braces, '}')) != 0) {
        return std::nullopt;
      }
      word.replace(at, end + braces - at, *value);
      at += value->size();
    }
  }
  // On Windows, these two would start WSL.
  const bool can_start = !words.empty() && !has_item({"bash", "sh"}, os::Path(words.front()).stem().string()) &&
                         os::find_program(words.front());
  return can_start ? std::optional(words) : std::nullopt;
}

void tell_of_missing_bash(HookRun& run) {
  if (is_first_notice(run, "no-bash")) {
    run.reply.for_user.add(fmt::format(
        "The hooks of {} that need bash do not run, because it is missing. {}, and restart Codex.", run.call.pack,
        os::kIsWindows ? "Install Git for Windows with `winget install Git.Git`" : "Install it"));
  }
}

}  // namespace

std::optional<os::ProcessSpec> hook_process(HookRun& run, const bundle::HookTable& table) {
  const auto& [root, home] = run.project;
  const bool is_plugin = run.layout == bundle::Layout::plugin;
  const std::string plugin = plugin_folder(run);
  // A hook that was written for Codex starts where Codex would start it.
  const std::string cwd = run.call.is_native ? plain_folder(".") : root;
  os::ProcessSpec spec{.cwd = cwd + "/"};
  Variables& variables = spec.environment;
  variables = {{"PWD", cwd},
               {"CLAUDE_PROJECT_DIR", root.empty() ? "/" : root},
               {"CLAUDE_PLUGIN_ROOT", plugin},
               {"CLAUDE_PLUGIN_DATA", data_folder(run, table)},
               {"PACK_HOOKS_DIR", is_plugin ? plugin + "/hooks" : fmt::format("{}/{}", home, bundle::kLooseHooks)},
               {"PACK_HOME", home},
               // One new file in a plugin's folder, such as Python's __pycache__, costs all its hooks their approval.
               {"PYTHONDONTWRITEBYTECODE", "1"},
               {bundle::kArgumentsVariable, std::nullopt}};
  if (run.call.event == "SessionStart") {
    variables["CLAUDE_ENV_FILE"] = new_environment_file(run);
  }
  distrust_workspace(run, variables);
  for (const std::string& setting : run.call.environment) {
    const std::size_t equals = std::min(setting.find('='), setting.size() - 1);
    const std::string name = setting.substr(0, equals);
    // The pack has only the default of a plugin's option.
    const auto chosen = name.starts_with("CLAUDE_PLUGIN_OPTION_") ? os::environment(name.c_str()) : std::nullopt;
    variables[name] = chosen.value_or(setting.substr(equals + 1));
  }
  if (const auto seconds = parse_int(run.call.timeout)) {
    spec.timeout = std::chrono::seconds(*seconds);
  }
  const os::Path bash = os::find_bash();
  const std::string command = home == root ? run.call.command : with_scripts_of_home(run.call.command);
  if (os::visible_kind(bash) != os::Kind::file) {
    spec.argv = plain_words(command, variables).value_or(Strings());
    if (spec.argv.empty()) {
      tell_of_missing_bash(run);
      return std::nullopt;
    }
    return spec;
  }
  const auto script = lone_script(command, variables);
  spec.argv = script ? Strings{bash.string(), *script} : Strings{bash.string(), "-c", command};
  // Git's bash would halve the doubled backslashes of an argument.
  if (os::kIsWindows && !script) {
    variables["PACK_COMMAND"] = std::exchange(spec.argv.back(), R"(eval "$PACK_COMMAND")");
  }
  return spec;
}

}  // namespace ccgs::runner
