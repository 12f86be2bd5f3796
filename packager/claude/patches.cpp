#include <fmt/core.h>

#include "claude/reader.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

enum class Match { applied, no_text, no_file };

Match apply_patch(os::SourceTree& source, const model::Patch& patch) {
  const auto named = RelPath().resolve(patch.file);
  const os::SourceTree::Entry* entry = named ? source.find_any_case(*named) : nullptr;
  if (entry == nullptr || entry->is_folder) {
    return Match::no_file;
  }
  const RelPath path = entry->path;
  const File file = source.read(path);
  const std::string text = decode_text(file.bytes(), path.str());
  if (!contains(text, patch.old_text)) {
    return Match::no_text;
  }
  source.patch(path, File(replace_all(text, patch.old_text, patch.new_text), file.executable()));
  return Match::applied;
}

std::string sought(const model::Patch& patch) {
  constexpr std::size_t kQuoted = 70;
  return shortened(one_line(patch.old_text), kQuoted);
}

void report_own(const model::Patch& patch, Match match, Diagnostics& diagnostics) {
  diagnostics.warning({.code = "stale-patch",
                       .place = patch.origin,
                       .message = match == Match::no_text
                                      ? fmt::format("this patch no longer matches `{}`", patch.file)
                                      : fmt::format("this patch is for `{}`, which is not in the source", patch.file),
                       .hint = "the text is translated without it; check the result, and update or remove the patch",
                       .notes = {"it looks for: " + sought(patch)}});
}

/// The user cannot mend a built-in profile, and another version of the source misses many of its patches at once.
void report_built_in(const Strings& unmatched, const Strings& absent, Diagnostics& diagnostics) {
  if (!unmatched.empty()) {
    diagnostics.warning(
        {.code = "stale-patch",
         .place = {"."},
         .message = fmt::format("{} of the built-in profile's patches found no match, because the source is another "
                                "version or was edited",
                                unmatched.size()),
         .hint = "these files are translated without them; read the result, and mend it with a `[[patch]]` of your own",
         .notes = unmatched});
  }
  // No text is left unmended by these, so they must not fail `--strict`.
  if (!absent.empty()) {
    diagnostics.note({.code = "stale-patch",
                      .place = {"."},
                      .message = "the built-in profile has patches for files that are not in the source",
                      .notes = absent});
  }
}

}  // namespace

void apply_patches(os::SourceTree& source, const model::Settings& settings, Diagnostics& diagnostics) {
  for (const model::AddedFile& file : settings.files) {
    diagnostics.attempt([&] { source.overlay(file.path, File(file.text, file.text.starts_with("#!"))); });
  }
  Strings unmatched;
  Strings absent;
  for (const model::Patch& patch : settings.patches) {
    Match match = Match::applied;
    if (!diagnostics.attempt([&] { match = apply_patch(source, patch); }) || match == Match::applied) {
      continue;
    }
    if (!patch.origin.file.starts_with("builtin:profiles/")) {
      report_own(patch, match, diagnostics);
    } else if (match == Match::no_text) {
      unmatched.push_back(fmt::format("{}: {}", patch.file, sought(patch)));
    } else if (!has_item(absent, patch.file)) {
      absent.push_back(patch.file);
    }
  }
  report_built_in(unmatched, absent, diagnostics);
}

}  // namespace ccgs::claude
