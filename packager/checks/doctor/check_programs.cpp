#include <fmt/core.h>

#include <algorithm>

#include "bundle/programs.h"
#include "codex/codex_home.h"
#include "codex/codex_program.h"
#include "doctor/checks.h"
#include "os/environment.h"
#include "shipped/shipped.h"
#include "util/version.h"

namespace ccgs::doctor {
namespace {

constexpr std::chrono::seconds kProgramTimeout(60);

constexpr const char* kOldestCodex = "0.177";
constexpr const char* kOldestBash = "3.2";
constexpr const char* kOldestJq = "1.6";
constexpr const char* kOldestGit = "2.0";

/// The first dotted number in `text`.
std::string version_in(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_of("0123456789"), text.size()));
  return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
}

Verdict check_version(os::ProcessSpec program, const std::string& name, const char* oldest, const std::string& hint,
                      Diagnostics& problems) {
  program.argv.emplace_back("--version");
  program.timeout = kProgramTimeout;
  const os::ProcessResult result = os::run_process(program);
  const std::string version = version_in(result.out);
  const auto fail = [&](const std::string& message) {
    problems.error({.code = "program-version", .place = {program.argv.front()}, .message = message, .hint = hint});
  };
  if (result.status != 0 || !contains(version, ".")) {
    fail(fmt::format("`{} --version` gave no version, and status {}", name, result.status));
  } else if (std::is_lt(compare_versions(version, oldest))) {
    fail(fmt::format("{} is {}, and the packs need {} or later", name, version, oldest));
  }
  return {version};
}

Verdict check_tool(const std::string& name, const char* oldest, Severity if_missing, const std::string& effect,
                   Diagnostics& problems) {
  const bool comes_with_git = os::kIsWindows && name != "jq";
  const std::string hint = comes_with_git
                               ? "install Git for Windows: `winget install Git.Git`"
                               : fmt::format("install a current {} with your system's package manager", name);
  const bool needs_search = os::kIsWindows && name == "bash";
  const auto program = os::find_program(needs_search ? os::find_bash().string() : name);
  if (!program) {
    problems.add({.code = "missing-program",
                  .message = fmt::format("`{}` is not {}, so {}", name, needs_search ? "installed" : "on PATH", effect),
                  .hint = hint,
                  .severity = if_missing});
    return {};
  }
  return check_version({.argv = {program->string()}}, name, oldest, hint, problems);
}

Severity severity_for_hooks(const ProjectFacts& facts) {
  const bool has_hooks =
      std::ranges::any_of(facts.packs, [](const ExaminedPack& it) { return !it.hook_commands().empty(); });
  return has_hooks ? Severity::error : Severity::warning;
}

/// Such a server needs git, and then bash.
bool has_server_behind_git(const ProjectFacts& facts) {
  return std::ranges::any_of(facts.packs, [](const ExaminedPack& pack) {
    // The `cache` check reports a list of servers that cannot be read.
    const Json servers = unless_it_fails([&] { return pack.servers(); }).value_or(Json());
    return std::any_of(servers.begin(), servers.end(),
                       [](const Json& it) { return text_field(it, {"command"}) == "git"; });
  });
}

std::string output_of(const Strings& argv) { return os::run_process({.argv = argv, .timeout = kProgramTimeout}).out; }

/// Drives need not be under /mnt, so WSL is asked. It gives a path of its own system as a network share.
bool is_on_windows_drive(const os::Path& path) { return has_drive(output_of({"wslpath", "-w", path.string()})); }

Verdict check_wsl(const ProjectFacts& facts, const std::string& kernel, Diagnostics& problems) {
  // WSL 2 has a real kernel, named "microsoft-standard".
  if (trim(kernel).ends_with("-Microsoft")) {
    problems.error({.code = "windows-setup",
                    .message = "this is WSL 1, in which Codex's sandbox cannot start",
                    .hint = fmt::format("in PowerShell, run `wsl --set-version {} 2`",
                                        os::environment("WSL_DISTRO_NAME").value_or("DISTRO"))});
  }
  if (const auto program = codex::find_codex();
      program && (is_on_windows_drive(*program) || to_lower(program->extension().string()) == ".exe")) {
    problems.error({.code = "windows-setup",
                    .place = {program->string()},
                    .message = "this is the Codex of Windows, which has another config and another shell than WSL",
                    .hint = "install Codex inside WSL, and put it first on PATH"});
  }
  if (is_on_windows_drive(facts.project)) {
    problems.warning({.code = "windows-setup",
                      .place = {facts.project.string()},
                      .message = "the project is on a Windows drive, where hooks are slow and file modes may be lost",
                      .hint = "move it into your home folder in WSL"});
  }
  return {"WSL, with a Codex and a project of its own"};
}

Verdict check_native_windows(const ProjectFacts& facts, Diagnostics& problems) {
  if (!os::find_program("pwsh") && !os::find_program("powershell")) {
    problems.add({.code = "windows-setup",
                  .message = "PowerShell is not on PATH, and Codex starts each hook through it",
                  .hint = "put `%SystemRoot%\\System32\\WindowsPowerShell\\v1.0` back on PATH, or install PowerShell 7",
                  .severity = severity_for_hooks(facts)});
  }
  const Severity severity = facts.packs.empty() ? Severity::warning : Severity::error;
  const std::string sandbox = text_field(codex::read_toml(codex::user_config_file()), {"windows", "sandbox"});
  if (sandbox.empty()) {
    problems.add({.code = "windows-setup",
                  .place = {codex::user_config_file().string()},
                  .message = "Codex's Windows sandbox is not set up, so it cannot enforce a pack's permissions",
                  .hint = "set `sandbox = \"elevated\"` under `[windows]`, or work in WSL 2",
                  .severity = severity});
  } else if (const os::Path marker = codex::codex_home() / ".sandbox/setup_marker.json";
             sandbox == "elevated" && os::is_missing(marker)) {
    problems.add({.code = "windows-setup",
                  .place = {marker.string()},
                  .message = "Codex's elevated sandbox is chosen, but its set-up has not run",
                  .hint = "start Codex, and allow the set-up when Windows asks",
                  .severity = severity});
  }
  return {fmt::format("Windows, with the {} sandbox", sandbox)};
}

}  // namespace

Verdict check_codex(const ProjectFacts& /*facts*/, Diagnostics& problems) {
  const os::TempDirectory home;  // even `--version` writes there
  return check_version(
      {.argv = {codex::require_codex().string()}, .environment = {{"CODEX_HOME", home.path().string()}}}, "codex",
      kOldestCodex, "run `npm install -g @openai/codex@latest`", problems);
}

Verdict check_bash(const ProjectFacts& facts, Diagnostics& problems) {
  const Severity severity = has_server_behind_git(facts) ? Severity::error : severity_for_hooks(facts);
  return check_tool("bash", kOldestBash, severity, "the hooks, scripts and MCP servers that need it cannot run",
                    problems);
}

Verdict check_jq(const ProjectFacts& /*facts*/, Diagnostics& problems) {
  return check_tool("jq", kOldestJq, Severity::warning, "the hooks and scripts that use it will fail", problems);
}

Verdict check_runner(const ProjectFacts& facts, Diagnostics& problems) {
  bool has_any = false;
  for (const ExaminedPack& pack : facts.packs) {
    const bundle::Layout layout = pack.descriptor.layout;
    Strings commands = pack.hook_commands();
    std::erase(commands, "");
    const bundle::HookCall call = bundle::read_hook_command(commands.empty() ? "" : commands.front(), layout);
    // The first releases ran their hooks with no runner.
    if (call.job == bundle::HookJob::foreign || commands.front() != bundle::hook_command(call, layout)) {
      continue;
    }
    has_any = true;
    if (call.is_installed) {
      if (!os::find_program("ccgs-pack")) {
        problems.error(
            {.code = "runner-missing",
             .message = fmt::format("the hooks of `{}` run through ccgs-pack, which is not on PATH", pack.name()),
             .hint = "put its folder on PATH"});
      }
      continue;
    }
    const os::Path folder =
        (pack.cached ? pack.cached->folder : facts.project) / bundle::runner_folder(pack.name(), layout).str();
    const FileTree files = os::leads_to_folder(folder) ? os::read_folder(folder) : FileTree();
    const std::string name = fmt::format("{}{}-{}", bundle::kRunnerPrefix, os::kSystem, os::kProcessor);
    if (!files.contains(RelPath(name + (os::kIsWindows ? ".exe" : "")))) {
      problems.error(
          {.code = "runner-missing",
           .place = {(folder / name).string()},
           .message = fmt::format("`{}` has no runner for this machine, so none of its hooks can run", pack.name()),
           .hint = pack.repair()});
    } else if (shipped::likeness_of(files) != shipped::Likeness::same) {
      problems.warning(
          {.code = "runner-differs",
           .place = {folder.string()},
           .message = fmt::format("the runner of `{}` is not the one that this ccgs-pack ships", pack.name()),
           .hint = "it runs outside the sandbox; unless you trust whoever built it, " + pack.repair()});
    }
  }
  return has_any ? Verdict{"the one that this ccgs-pack ships"} : skipped("no pack has one");
}

Verdict check_git(const ProjectFacts& facts, Diagnostics& problems) {
  const Severity severity = has_server_behind_git(facts) ? Severity::error : Severity::warning;
  return check_tool("git", kOldestGit, severity, "merges, and the hooks and MCP servers that need it, will fail",
                    problems);
}

Verdict check_windows(const ProjectFacts& facts, Diagnostics& problems) {
  if (os::kIsWindows) {
    return check_native_windows(facts, problems);
  }
  const std::string kernel = output_of({"uname", "-r"});
  if (os::environment("WSL_DISTRO_NAME") || trim(kernel).ends_with("-Microsoft")) {
    return check_wsl(facts, kernel, problems);
  }
  return skipped("this is neither Windows nor WSL");
}

}  // namespace ccgs::doctor
