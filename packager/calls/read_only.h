#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "calls/call_walk.h"

/// A shell for one who has no Bash tool. Codex has no other way to read and search.
namespace ccgs::calls {

struct Grants {
  Strings patterns;  // those of rules such as `Bash(git log *)`
  Strings commands;  // whole texts for bash, in which `*` is any text
};

/// The first command of a call that does more than look at files or apply a patch, and is not granted. Throws as
/// `CallWalk` does.
[[nodiscard]] std::optional<std::string> first_beyond_looking(CallKind kind, std::string_view text,
                                                              const Grants& grants);

}  // namespace ccgs::calls
