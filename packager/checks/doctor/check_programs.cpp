#include <fmt/core.h>

#include <algorithm>

#include "codex/codex_program.h"
#include "doctor/checks.h"
#include "os/environment.h"

namespace ccgs::doctor {
namespace {

constexpr std::chrono::seconds kProgramTimeout(60);

using Version = std::pair<int, int>;

constexpr Version kOldestCodex = {0, 177};
constexpr Version kOldestBash = {3, 2};
constexpr Version kOldestJq = {1, 6};
constexpr Version kOldestGit = {2, 0};

/// The first dotted number in `text`.
std::string version_in(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_of("0123456789"), text.size()));
  return std::string(rest.substr(0, rest.find_first_not_of("0123456789.")));
}

Verdict check_version(os::ProcessSpec program, const std::string& name, Version oldest, const std::string& hint,
                      Diagnostics& problems) {
  program.argv.emplace_back("--version");
  program.timeout = kProgramTimeout;
  const os::ProcessResult result = os::run_process(program);
  const std::string version = version_in(result.out);
  const auto parts = split(version, '.');
  const Place place{program.argv.front()};
  if (result.status != 0 || parts.size() < 2) {
    problems.error({.code = "program-version",
                    .place = place,
                    .message = fmt::format("`{} --version` gave no version, and status {}", name, result.status),
                    .hint = hint});
  } else if (Version(parse_int(parts[0]).value_or(0), parse_int(parts[1]).value_or(0)) < oldest) {
    problems.error({.code = "program-version",
                    .place = place,
                    .message = fmt::format("{} is {}, and the packs need {}.{} or later", name, version, oldest.first,
                                           oldest.second),
                    .hint = hint});
  }
  return {version};
}

Verdict check_tool(const std::string& name, Version oldest, Severity if_missing, const std::string& effect,
                   Diagnostics& problems) {
  const std::string hint = fmt::format("install a current {} with your system's package manager", name);
  const auto program = os::find_program(name);
  if (!program) {
    problems.add({.code = "missing-program",
                  .message = fmt::format("`{}` is not on PATH, so {}", name, effect),
                  .hint = hint,
                  .severity = if_missing});
    return {};
  }
  return check_version({.argv = {program->string()}}, name, oldest, hint, problems);
}

Severity severity_for_hooks(const Subject& subject) {
  const bool has_hooks = std::ranges::any_of(subject.packs, [](const Pack& it) { return !it.hook_commands().empty(); });
  return has_hooks ? Severity::error : Severity::warning;
}

}  // namespace

Verdict check_codex(const Subject& /*subject*/, Diagnostics& problems) {
  const os::TempDirectory home;  // even `--version` writes there
  return check_version(
      {.argv = {codex::require_codex().string()}, .environment = {{"CODEX_HOME", home.path().string()}}}, "codex",
      kOldestCodex, "run `npm install -g @openai/codex@latest`", problems);
}

Verdict check_bash(const Subject& subject, Diagnostics& problems) {
  return check_tool("bash", kOldestBash, severity_for_hooks(subject), "no hook can run", problems);
}

Verdict check_jq(const Subject& subject, Diagnostics& problems) {
  return check_tool("jq", kOldestJq, severity_for_hooks(subject), "no hook can run", problems);
}

Verdict check_git(const Subject& /*subject*/, Diagnostics& problems) {
  return check_tool("git", kOldestGit, Severity::warning, "merges and the hooks that use it will fail", problems);
}

}  // namespace ccgs::doctor
