#pragma once

#include <string>

#include "calls/file_uses.h"
#include "calls/guard.h"
#include "calls/read_only.h"
#include "fuzz.h"

namespace ccgs {

/// Judges `text` by a rule of each kind, and walks it as for a role. Every file holds `file`.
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
  Strings refusals = refusals_of(guarded, kind, text, "/game/src");
  static_cast<void>(file_uses(kind, text, guarded.places, "/game/src"));
  static_cast<void>(first_beyond_looking(kind, text, {{"git log *"}, {"bash */a.sh *"}}));
  return refusals;
}

}  // namespace ccgs
