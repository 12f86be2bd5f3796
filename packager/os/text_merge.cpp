#include "os/text_merge.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/disk.h"
#include "os/environment.h"
#include "os/git.h"
#include "util/hash.h"

namespace ccgs::os {
namespace {

// `git merge-file` exits with the number of conflicts, up to this.
constexpr int kMostConflicts = 127;

bool has_conflict_markers(std::string_view text) {
  return std::ranges::any_of(split_lines(text),
                             [](std::string_view line) { return line == "<<<<<<< yours" || line == ">>>>>>> new"; });
}

Path solution_file(const TextVersions& texts) {
  return state_home() / "ccgs-pack/conflicts" / conflict_name(texts) / texts.name;
}

}  // namespace

std::string conflict_name(const TextVersions& texts) {
  constexpr std::size_t kDigits = 12;
  return sha256_hex(sha256_hex(texts.base) + sha256_hex(texts.yours) + sha256_hex(texts.theirs)).substr(0, kDigits);
}

bool was_conflict(const TextVersions& texts) { return !is_missing(solution_file(texts)); }

std::string merge_texts(const TextVersions& texts, Diagnostic conflict) {
  const TempDirectory folder;
  for (const auto& [name, text] : {std::pair{"base", &texts.base}, {"yours", &texts.yours}, {"new", &texts.theirs}}) {
    create_file(folder.path() / name, File(*text));
  }
  ProcessResult merged =
      run_git_offline(folder.path(), folder.path() / "no-repository",
                      {"merge-file", "--stdout", texts.keeps_both ? "--union" : "--quiet", "yours", "base", "new"});
  if (merged.status > kMostConflicts) {
    throw Failure({.code = "cannot-run",
                   .message = "`git merge-file` failed: " + one_line(merged.err),
                   .hint = "check that git works, then run the command again"});
  }
  if (merged.status == 0) {
    return std::move(merged.out);
  }
  const Path file = solution_file(texts);
  const auto saved = read_if_present(file);
  if (saved && !has_conflict_markers(clean_text(saved->bytes()))) {
    return clean_text(saved->bytes());
  }
  if (!saved) {
    make_directories(file.parent_path());
    create_file(file, File(std::move(merged.out)), {.permissions = 0600});
  }
  conflict.hint = fmt::format("solve it between the markers in {}, take those out, and run this again; {}",
                              typed_word(file.string()), conflict.hint);
  throw Failure(std::move(conflict));
}

}  // namespace ccgs::os
