#include "bundle/launchers.h"

#include <fmt/core.h>

#include "model/pack.h"

namespace ccgs::bundle {
namespace {

// No program is looked up on the user's PATH, where the sandbox may write: `command -p` uses the system's.

/// Sets `$t` to the top of the repository, if any.
constexpr std::string_view kFindTop =
    R"(t=$PWD; until [ -f "$t/.git" ] || [ -e "$t/.git/HEAD" ] || [ -z "$t" ]; do t=${t%/*}; done; )";

/// Sets `$m` to the top of its main checkout, from which Codex takes a linked worktree's hooks.
constexpr std::string_view kFindMain =
    R"(m=$t g= s=; [ -f "$t/.git" ] && read -r _ g <"$t/.git"; )"
    R"(case $g in */.git/worktrees/*) m=$(cd "$t" && cd "${g%/.git/worktrees/*}" && pwd) || m=$t;; esac; )";

/// Makes the relative `$f` absolute. In a repository the outermost copy wins, since the sandbox can write any other.
constexpr std::string_view kFindLooseFolder =
    R"(d=$m${PWD#"$t"}; while [ "$d" ]; do [ -d "$d/$f" ] && s=$d; d=${d%/*}; )"
    R"([ "$s" ] && { [ -z "$t" ] || [ ${#d} -lt ${#m} ]; } && break; done; f=$s/$f; )";

/// Sets `$r` to the runner in `$b`. Where `$p` does not hold what bash and zsh know of the machine, `uname` tells.
constexpr std::string_view kPickRunner =
    R"(p=${p:-$(command -p uname -sm)} a=x64; case $p in *arm64*|*aarch64*) a=arm64;; esac; )"
    R"(case $p in *arwin*) r=darwin-$a;; *inux*) r=linux-$a;; *) r=win32-x64.exe;; esac; r=$b/ccgs-hook-$r; )";

/// Sets `$r` to the first ccgs-pack on PATH that lies outside the project, by its name and with links resolved.
constexpr std::string_view kPickInstalled =
    R"(r=/ccgs-pack; set -f; IFS=:; for p in $PATH; do [ -z "${p%%/*}" ] && [ -x "$p/ccgs-pack" ] || continue; )"
    R"sh(for d in "$p" "$(cd -P "$p" && pwd -P)"; do while [ "$d" ]; do for w in "$PWD" "$t" "$m" "$s"; do )sh"
    R"([ "$d" -ef "$w" ] && ! [ "$d" -ef "$HOME" ] && continue 4; done; d=${d%/*}; done; done; )"
    R"([ "$p" ] && r=$p/ccgs-pack && break; done; )";

/// Sets `$x` to `$r`, or to a private copy if a commit made on Windows took its execute bit.
constexpr std::string_view kMakeRunnable =
    R"(x=$r; [ -x "$r" ] || [ ! -s "$r" ] || { x=$HOME/.cache/ccgs-pack/hook.$$; command -p mkdir -p "${x%/*}"; )"
    R"(command -p cp "$r" "$x"; command -p chmod 700 "$x"; }; )";
/// A script may run in the sandbox, which cannot write the home folder.
constexpr std::string_view kCopyInSandbox =
    R"([ -x "$x" ] || [ ! -s "$r" ] || { x=$(command -p mktemp) && command -p cp "$r" "$x" && command -p chmod 700 "$x"; }; )";
constexpr std::string_view kDropCopy = R"(k=$?; [ "$x" = "$r" ] || command -p rm -f "$x"; )";

std::string missing_runner(const HookCall& call, std::string_view name) {
  return call.is_installed ? fmt::format("The pack {} needs ccgs-pack on PATH. Install or update ccgs-pack.", call.pack)
                           : fmt::format("The runner {} is missing or damaged. Install or export the pack {} again.",
                                         name, call.pack);
}

std::string pick(const HookCall& call) {
  return fmt::format("{}{}", call.is_installed ? kPickInstalled : kPickRunner, kMakeRunnable);
}

}  // namespace

std::string posix_launcher(const HookCall& call, Layout layout) {
  const bool is_loose = layout == Layout::loose;
  // Codex would paste a path over `${PLUGIN_ROOT}` unquoted, so the shell reads the variable instead.
  std::string script =
      fmt::format("f={}{}; {}{}b=$f p=$0; {}", is_loose ? "" : "$PLUGIN_ROOT/", runner_folder(call.pack, layout).str(),
                  is_loose || call.is_installed ? fmt::format("{}{}", kFindTop, kFindMain) : "",
                  is_loose ? kFindLooseFolder : "", pick(call));
  // The runner always exits with 0. A shell would run an empty file with that status too.
  script += fmt::format(R"([ -s "$x" ] && "$x" --run-hook "$f" "$@" 2>/dev/null; {}[ $k = 0 ] && exit; )", kDropCopy);
  // Only a call is refused, since a block on Stop would repeat without end.
  const std::string message = missing_runner(call, "${r##*/}");
  script += call.event == "PreToolUse" && call.job != HookJob::environment
                ? fmt::format(R"(echo "{}" >&2; exit 2)", message)
                : fmt::format(R"(echo "{{\"systemMessage\":\"{}\"}}")", message);
  return fmt::format(R"(/bin/sh -c '{}' "$OSTYPE$HOSTTYPE$CPUTYPE")", script);
}

std::string windows_command(const HookCall& call, Layout layout) {
  constexpr std::string_view kRunner = "ccgs-hook-win32-x64.exe";
  // This follows the POSIX launcher step by step. It has no double quote, which an old PowerShell would lose.
  constexpr std::string_view kTop =
      "$d=[Environment]::CurrentDirectory; $t=$d; while ($t -and -not ([IO.File]::Exists($t+'/.git') -or "
      "[IO.File]::Exists($t+'/.git/HEAD'))) { $t=[IO.Path]::GetDirectoryName($t) }; "
      "$m=$t; if ($t -and [IO.File]::Exists($t+'/.git') -and [IO.File]::ReadAllText($t+'/.git') -match "
      "'^gitdir: (.*)/[.]git/worktrees/') { $m=[IO.Path]::GetFullPath([IO.Path]::Combine($t,$Matches[1])); "
      "$d=$m+$d.Substring($t.Length) }; $s=''; ";
  constexpr std::string_view kLoose =
      "while ($d) { if ([IO.Directory]::Exists($d+$f)) { $s=$d }; "
      "$d=[IO.Path]::GetDirectoryName($d); if ($s -and (-not $t -or $d.Length -lt $m.Length)) { break } }; $f=$s+$f; ";
  constexpr std::string_view kInstalled =
      "$w=@([Environment]::CurrentDirectory,$t,$m,$s) -ne $HOME; $r=@(Get-Command ccgs-pack -All -CommandType "
      "Application -ErrorAction Ignore | Where-Object { $p=$_.Source; -not ($w | Where-Object { $_ -and "
      "$p.StartsWith($_+[IO.Path]::DirectorySeparatorChar,'OrdinalIgnoreCase') }) })[0]; ";
  const bool is_loose = layout == Layout::loose;
  const std::string arguments =
      percent_encoded(join(list_of(arguments_of(call, layout), shell_quote), " "),
                      [](char c) { return is_ascii(c) && !is_control(c) && c != '"' && c != '%' && c != '{'; });
  const std::string message = missing_runner(call, kRunner);
  const std::string answer = call.event == "PreToolUse" && call.job != HookJob::environment
                                 ? fmt::format(
                                       "hookSpecificOutput=@{{hookEventName='PreToolUse'; permissionDecision='deny'; "
                                       "permissionDecisionReason='{}'}}",
                                       message)
                                 : fmt::format("systemMessage='{}'", message);
  return fmt::format(
      "$env:{}='{}'; $f={}'/{}'; {}{}{}$k=1; try {{ & $r '--run-hook' $f; $k=$LASTEXITCODE }} catch {{}}; "
      "if ($k -ne 0) {{ @{{{}}} | ConvertTo-Json -Compress }}; exit 0",
      kArgumentsVariable, replace_all(arguments, "'", "''"), is_loose ? "" : "$env:PLUGIN_ROOT+",
      runner_folder(call.pack, layout).str(), is_loose || call.is_installed ? kTop : "", is_loose ? kLoose : "",
      call.is_installed ? std::string(kInstalled) : fmt::format("$r=$f+'/{}'; ", kRunner), answer);
}

std::string launcher_script(const HookCall& call, const char* verb, const std::string& runner) {
  // All is on one line that ends in a comment, so that it runs with CRLF line ends too.
  return fmt::format(
      "#!/bin/sh\n"
      R"(case $0 in */*) f=${{0%/*}};; *) f=.;; esac; b=$f/{} t= m= s= p=$OSTYPE$HOSTTYPE; {{ {}}} 2>/dev/null; {})"
      R"([ -s "$x" ] || {{ echo "{}" >&2; exit 1; }}; "$x" {} "$f" "$@"; {}exit $k # It starts the runner.)"
      "\n",
      runner, pick(call), kCopyInSandbox, missing_runner(call, "${r##*/}"), verb, kDropCopy);
}

std::optional<std::string> studio_script(std::string_view source) {
  const std::string lead = fmt::format("\nexec {} ", model::kStudioCommand);
  const std::size_t start = source.find(lead);
  if (!source.starts_with("#!") || start == std::string_view::npos) {
    return std::nullopt;
  }
  // Packs can share a script only if it names none of them.
  return fmt::format(
      "{0}\n"
      R"(case $0 in */*) f=${{0%/*}};; *) f=.;; esac; )"
      R"(for f in "$f"/../../../{1}/*-adapter/{3} "$f"/../../../../{2}/*-adapter/{3}; do [ -f "$f" ] && exec /bin/sh "$f" {4} "$@"; done; )"
      R"(command -v ccgs-pack >/dev/null && exec {5} {4} "$@"; )"
      R"(echo "error: the runner is missing. Install or export the pack again." >&2; exit 2 # It starts the runner.)"
      "\n",
      clean_text(source.substr(0, start)), kPluginHooks, kLooseHooks, kStudioLauncher,
      leading_run(source.substr(start + lead.size()), is_word_or_dash), model::kStudioCommand);
}

// Codex tells a plugin's server either the plugin's folder or the session's, and only the first can be looked up.
std::string studio_server_script(const std::string& pack, Layout layout) {
  const std::string folder = runner_folder(pack, layout).str();
  const std::string search =
      layout == Layout::loose
          ? fmt::format("f={}; {}{}{}", folder, kFindTop, kFindMain, kFindLooseFolder)
          : fmt::format(R"(f=/; for d in "${{CODEX_HOME:-${{USERPROFILE:-$HOME}}/.codex}}"/plugins/cache/*/{0}/*/{1}; )"
                        R"(do [ "$d/{2}" -nt "$f/{2}" ] && f=$d; done; )",
                        pack, folder, kStudioLauncher);
  return fmt::format(R"({}exec /bin/sh "$f/{}" serve)", search, kStudioLauncher);
}

}  // namespace ccgs::bundle
