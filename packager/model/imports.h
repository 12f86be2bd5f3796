#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "util/markdown.h"

namespace ccgs::model {

/// How many imports deep Claude Code reads.
inline constexpr int kMaxImportHops = 4;

/// An `@word` in prose, outside comments. Only its target can tell whether it is an import or a handle, decorator or
/// package.
struct Mention {
  std::size_t begin = 0;  // at the `@`
  std::size_t end = 0;
  std::string target;
  bool is_alone = false;  // on its line
  std::string section;    // what follows the target, from its `#`
};

[[nodiscard]] std::vector<Mention> find_mentions(std::string_view markdown, const CodeMap& code);

/// Whether `target` can only mean a file: `./x`, `~/x`, `/x` or a name with a short extension.
[[nodiscard]] bool looks_like_file(std::string_view target);

}  // namespace ccgs::model
