#include <fmt/core.h>

#include "claude/personal_files.h"
#include "claude/reader.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

enum class Match { applied, no_text, no_file };

bool patch_file(os::SourceTree& source, const RelPath& path, const model::Patch& patch, bool is_named) {
  const File file = source.read(path);
  if (!is_named && !is_text(file.bytes())) {
    return false;
  }
  const std::string text = decode_text(file.bytes(), path.str());
  if (!contains(text, patch.old_text)) {
    return false;
  }
  source.patch(path, File(replace_all(text, patch.old_text, patch.new_text), file.executable()));
  return true;
}

/// Patches the other pages below the folder of the page `done`, or with no such page the shell scripts below `folder`.
bool patch_folder(os::SourceTree& source, const RelPath& folder, const RelPath& done, const model::Patch& patch) {
  bool is_applied = false;
  for (const os::SourceTree::Entry& entry : std::vector(source.list(folder))) {
    if (entry.is_folder && !entry.target) {
      is_applied |= patch_folder(source, entry.path, done, patch);
    } else if (!entry.is_folder && !entry.problem && entry.path != done && !is_personal_path(entry.path) &&
               entry.path.extension() == (done.is_root() ? ".sh" : ".md")) {
      is_applied |= patch_file(source, entry.path, patch, false);
    }
  }
  return is_applied;
}

Match apply_patch(os::SourceTree& source, const model::Patch& patch) {
  const auto named = RelPath().resolve(patch.file);
  const os::SourceTree::Entry* entry = named ? source.find_any_case(*named) : nullptr;
  if (entry == nullptr || (entry->is_folder && !patch.is_built_in())) {
    return Match::no_file;
  }
  const RelPath path = entry->path;
  bool is_applied = entry->is_folder ? patch_folder(source, path, {}, patch) : patch_file(source, path, patch, true);
  // A skill that grows moves its text to other pages in its folder.
  if (path.name() == "SKILL.md" && !path.parent().is_root() && (!is_applied || patch.is_built_in())) {
    is_applied |= patch_folder(source, path.parent(), path, patch);
  }
  return is_applied ? Match::applied : Match::no_text;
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

/// The user cannot mend a built-in profile, so one line stands for all its patches.
void report_built_in(const Strings& unmatched, const Strings& absent, const std::string& version,
                     Diagnostics& diagnostics) {
  if (!unmatched.empty()) {
    diagnostics.warning({.code = "stale-patch",
                         .place = {"."},
                         .message = fmt::format("this copy differs from version {} where {} of the built-in patches "
                                                "would apply, so the general rules translate those places; `--json` "
                                                "lists them",
                                                version, unmatched.size())});
    diagnostics.note({.code = "stale-patch",
                      .place = {"."},
                      .message = "these built-in patches found no match",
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
    diagnostics.attempt([&] { source.overlay(file.path, File(file.text, is_program(file.path.str(), file.text))); });
  }
  Strings unmatched;
  Strings absent;
  for (const model::Patch& patch : settings.patches) {
    Match match = Match::applied;
    if (!diagnostics.attempt([&] { match = apply_patch(source, patch); }) || match == Match::applied ||
        patch.is_for_any_version) {
      continue;
    }
    if (!patch.is_built_in()) {
      report_own(patch, match, diagnostics);
    } else if (match == Match::no_text) {
      unmatched.push_back(fmt::format("{}: {}", patch.file, sought(patch)));
    } else if (!has_item(absent, patch.file)) {
      absent.push_back(patch.file);
    }
  }
  report_built_in(unmatched, absent, settings.source_version, diagnostics);
}

}  // namespace ccgs::claude
