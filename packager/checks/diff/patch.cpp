#include "diff/patch.h"

#include <algorithm>

#include "os/git.h"
#include "util/diagnostic.h"
#include "util/unicode.h"

namespace ccgs::diff {

Strings patch_of(const Change& change) {
  const File before = change.before.value_or(File());
  const File after = change.after.value_or(File());
  const bool is_text = is_utf8(before.bytes()) && is_utf8(after.bytes());
  // One stray byte must not hide a script, but a compiled program has no lines.
  if (before.bytes() == after.bytes() || (!is_text && contains(rest_of_line(after.bytes(), 0), {"\0", 1})) ||
      (!is_text && change.kind != Kind::script)) {
    return {};
  }
  const os::TempDirectory folder;
  os::create_file(folder.path() / "old", before);
  os::create_file(folder.path() / "new", after);
  const os::ProcessResult result = os::run_git_offline(folder.path(), folder.path() / "no-repository",
                                                       {"diff", "--no-index", "--text", "--", "old", "new"});
  const std::size_t start = result.out.find("\n@@ ");
  if (start == std::string::npos) {
    throw Failure({.code = "cannot-run",
                   .message = "`git diff` failed: " + one_line(result.err),
                   .hint = "check that git works, then run the command again"});
  }
  const auto lines = split(std::string_view(result.out).substr(start + 1), '\n');
  return {lines.begin(), lines.end() - 1};
}

}  // namespace ccgs::diff
