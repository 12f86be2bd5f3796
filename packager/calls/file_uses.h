#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "calls/call_walk.h"

/// What a call does with files, in the terms of Claude Code's tools.
namespace ccgs::calls {

/// The part of a file that a read shows. With no member set, that is all of it.
struct Part {
  int first_line = 0;  // below 0, it counts from the end
  int lines = 0;
  int bytes = 0;

  bool operator==(const Part&) const = default;
};

struct Look {
  std::string_view tool;  // Read, Grep or Glob
  std::string path;       // absolute, with the shell's wildcards still in it
  Part part;
  std::string pattern;          // of a search
  std::string glob;             // the files that a Grep is limited to
  bool is_by_wildcard = false;  // once that has been filled in
};

struct Alteration {
  std::string_view tool;  // Write or Edit for a patch, and Bash for a command
  std::string path;
};

struct FileUses {
  std::vector<Look> looks;
  std::vector<Alteration> alterations;
};

/// A path that a substitution hides, or a variable from outside the call, is left out. Throws as `CallWalk` does.
[[nodiscard]] FileUses file_uses(CallKind kind, std::string_view text, const Places& places, const std::string& folder);

}  // namespace ccgs::calls
