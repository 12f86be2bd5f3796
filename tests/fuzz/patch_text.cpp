// The first line is a file, with `|` for a line break. The rest is a patch.
#include "calls/patch.h"
#include "guarded.h"

void ccgs::fuzz(std::string_view input) {
  const std::string file = replace_all(take_line(input), "|", "\n");
  for (const calls::FilePatch& patch : calls::parse_patch(input)) {
    const calls::Patched result = calls::apply_hunks(file, patch.hunks);
    require(result.same_start + result.same_end <= std::min(file.size(), result.text.size()) &&
                result.text.starts_with(file.substr(0, result.same_start)) &&
                result.text.ends_with(file.substr(file.size() - result.same_end)),
            "the bytes around the hunks stay");
  }
  static_cast<void>(judged(calls::CallKind::patch, input, file));
}
