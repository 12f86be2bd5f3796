#include <fmt/core.h>

#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "claude/reader.h"
#include "util/parallel.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

enum class Match { applied, no_text, no_file };

/// A file with all its patches, since a profile has many for one file.
struct Target {
  RelPath path;
  File file;
  std::vector<std::size_t> patches;  // their indexes
  bool is_changed = false;
  Diagnostics problems;
};

/// Sets the match of each patch that has no file.
std::vector<Target> targets_of(os::SourceTree& source, const std::vector<model::Patch>& patches,
                               std::vector<Match>& matches, Diagnostics& diagnostics) {
  std::map<RelPath, std::vector<std::size_t>> by_file;
  for (std::size_t i = 0; i < patches.size(); ++i) {
    diagnostics.attempt([&] {
      const auto named = RelPath().resolve(patches[i].file);
      const os::SourceTree::Entry* entry = named ? source.find_any_case(*named) : nullptr;
      if (entry == nullptr || entry->is_folder) {
        matches[i] = Match::no_file;
      } else {
        by_file[entry->path].push_back(i);
      }
    });
  }
  std::vector<Target> targets;
  for (auto& entry : by_file) {
    diagnostics.attempt([&] { targets.push_back({entry.first, source.read(entry.first), std::move(entry.second)}); });
  }
  return targets;
}

void patch_target(Target& target, const std::vector<model::Patch>& patches, std::vector<Match>& matches) {
  std::string text = decode_text(target.file.bytes(), target.path.str());
  std::optional<std::string> with_returns;
  for (const std::size_t index : target.patches) {
    const model::Patch& patch = patches[index];
    const std::size_t first = text.find(patch.old_text);
    if (first == std::string::npos) {
      matches[index] = Match::no_text;
      continue;
    }
    text.replace(first, std::string::npos,
                 replace_all(std::string_view(text).substr(first), patch.old_text, patch.new_text));
    // A patch may put CRLF in, and the next one must not need to spell it.
    const bool has_returns = contains(patch.new_text, "\r");
    with_returns = has_returns ? std::optional(text) : std::nullopt;
    if (has_returns) {
      text = clean_text(text);
    }
    target.is_changed = true;
  }
  target.file = File(std::move(with_returns ? *with_returns : text), target.file.executable());
}

/// The match of each patch. One whose file cannot be read has an error instead, and counts as applied.
std::vector<Match> patch_source(os::SourceTree& source, const std::vector<model::Patch>& patches,
                                Diagnostics& diagnostics) {
  std::vector<Match> matches(patches.size(), Match::applied);
  std::vector<Target> targets = targets_of(source, patches, matches, diagnostics);
  parallel_for(targets.size(), [&](std::size_t index) {
    targets[index].problems.attempt([&] { patch_target(targets[index], patches, matches); });
  });
  for (const Target& target : targets) {
    diagnostics.append(target.problems);
    if (target.is_changed) {
      source.patch(target.path, target.file);
    }
  }
  return matches;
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
  const std::vector<Match> matches = patch_source(source, settings.patches, diagnostics);
  Strings unmatched;
  Strings absent;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const model::Patch& patch = settings.patches[i];
    const Match match = matches[i];
    if (match == Match::applied) {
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
