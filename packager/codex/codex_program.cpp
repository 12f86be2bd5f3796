#include "codex/codex_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "util/diagnostic.h"

namespace ccgs::codex {
namespace {

constexpr std::chrono::seconds kCodexTimeout(120);
constexpr std::ptrdiff_t kLinesShown = 8;

}  // namespace

std::optional<os::Path> find_codex() { return os::find_program(os::environment("CODEX_BIN").value_or("codex")); }

os::Path require_codex() {
  const auto program = find_codex();
  if (!program) {
    const auto chosen = os::environment("CODEX_BIN");
    throw Failure({.code = "missing-program",
                   .message = chosen ? fmt::format("CODEX_BIN is `{}`, which is not a program", *chosen)
                                     : "`codex` is not on PATH",
                   .hint = "install Codex, or set CODEX_BIN to its path"});
  }
  return *program;
}

Failure codex_failure(std::string message, std::string_view said) {
  const std::vector<std::string_view> lines = split_lines(trim(said));
  return Failure({.code = "codex-failed",
                  .message = std::move(message),
                  .hint = "correct what Codex reports, and check that its version is supported",
                  .notes = Strings(lines.end() - std::min(std::ssize(lines), kLinesShown), lines.end())});
}

os::ProcessResult run_codex(const Strings& args, const os::Path& cwd) {
  Strings argv = args;
  argv.insert(argv.begin(), require_codex().string());
  os::ProcessSpec spec{.argv = argv, .cwd = cwd, .timeout = kCodexTimeout};
  // Codex would take a relative one from `cwd`.
  if (const auto home = os::environment("CODEX_HOME"); home && os::Path(*home).is_relative()) {
    spec.environment["CODEX_HOME"] = os::real_path(*home).string();
  }
  return os::run_process(spec);
}

}  // namespace ccgs::codex
