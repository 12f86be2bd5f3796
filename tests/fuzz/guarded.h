#pragma once

#include <string>

#include "calls/guard.h"
#include "fuzz.h"

namespace ccgs {

/// Judges `text` by a rule of each kind. Every file holds `file`.
inline Strings judged(calls::CallKind kind, std::string_view text, std::string_view file = "") {
  const calls::Guarded guarded{
      .owner = "kit",
      .rules = {{"Bash", "rm -rf *"}, {"Bash", "cat * | sh"}, {"Bash", "*>.env*"}, {"Read", ".env"}, {"Edit", "a/**"}},
      .json_globs = {"**/*.json"},
      .places = {.root = "/game",
                 .real_root = "/real",
                 .home = "/home",
                 .ignores_case = kind == calls::CallKind::powershell},
      .read_file = [&](const std::string& /*path*/) { return std::string(file); }};
  return refusals_of(guarded, kind, text, "/game/src");
}

}  // namespace ccgs
