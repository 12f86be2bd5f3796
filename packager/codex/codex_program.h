#pragma once

#include <optional>

#include "os/process.h"
#include "util/diagnostic.h"

/// The real `codex` program.
namespace ccgs::codex {

/// `CODEX_BIN`, else `codex` on PATH. A `CODEX_BIN` that names no program does not fall back.
[[nodiscard]] std::optional<os::Path> find_codex();

/// The same, or a `Failure` (missing-program).
[[nodiscard]] os::Path require_codex();

/// A `Failure` (codex-failed) with the last lines of what Codex said.
[[nodiscard]] Failure codex_failure(std::string message, std::string_view said);

/// Runs it to its end, in `cwd` if given. Throws a `Failure` (missing-program, cannot-run, timed-out).
[[nodiscard]] os::ProcessResult run_codex(const Strings& args, const os::Path& cwd = {});

}  // namespace ccgs::codex
