#pragma once

#include <fmt/core.h>

#include <system_error>

#include "os/process.h"
#include "util/diagnostic.h"

/// For the other files of this folder only.
namespace ccgs::os {

inline Failure run_failure(const ProcessSpec& spec, int error) {
  return Failure(
      {.code = "cannot-run",
       .place = {spec.cwd.string()},
       .message = fmt::format("cannot run `{}`: {}", spec.argv.front(), std::generic_category().message(error)),
       .hint = "check that the program starts from a terminal, and that the folder exists"});
}

inline Failure timeout_failure(const ProcessSpec& spec) {
  return Failure({.code = "timed-out",
                  .message = fmt::format("`{}` did not finish within {:g} s", spec.argv.front(),
                                         std::chrono::duration<double>(*spec.timeout).count()),
                  .hint = "run it from a terminal to see what it waits for"});
}

/// Cuts the first line off `unread`; empty if nothing is left.
inline std::optional<std::string> take_line(std::string& unread) {
  if (unread.empty()) {
    return std::nullopt;
  }
  std::string line = unread.substr(0, unread.find('\n'));
  unread.erase(0, line.size() + 1);
  return line;
}

inline Path program_of(const ProcessSpec& spec) {
  const auto program = find_program(spec.argv.at(0));
  if (!program) {
    throw Failure({.code = "missing-program",
                   .message = fmt::format("cannot find the program `{}`", spec.argv.front()),
                   .hint = "install it, and check that it is executable and that its folder is on PATH"});
  }
  return *program;
}

}  // namespace ccgs::os
