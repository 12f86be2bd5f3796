// The mode of a file that is the project's own once it is edited.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "plan/git_rules.h"
#include "plan/planning.h"

namespace ccgs::plan {
namespace {

/// A seed in one of these is the project's own work from the start.
bool is_shared_state(const RelPath& path) {
  constexpr std::array kFolders = {"production", "design", "docs", "src", "tests", "prototypes"};
  return std::ranges::any_of(kFolders, [&](const char* folder) { return path.is_under(RelPath(folder)); });
}

/// The project's Claude Code file that the seed repeats, or the root for the pack's text.
RelPath copy_in_record(const RelPath& path, const bundle::InstalledFile& record) {
  // Where the record does not say, any seed in a folder of `.codex` may have come from its place in `.claude`.
  const auto inner = path.relative_to(RelPath(".codex"));
  return record.copy_of.value_or(inner && !inner->parent().is_root() ? RelPath(".claude") / *inner : RelPath());
}

void retire_seed(Planning& planning, Step& step, const bundle::InstalledFile& record) {
  const RelPath copy = copy_in_record(step.path, record);
  if (step.found == Found::as_installed && !is_shared_state(step.path) && planning.co_owners(step).empty() &&
      (copy.is_root() || !planning.request.services.files_under(copy).empty())) {
    step.action = Action::remove;
    planning.remove(step.path);
  } else if (step.found != Found::absent && step.found != Found::foreign) {
    step.action = Action::keep;
  }
}

void replace_seed(Planning& planning, Step& step, const File& file) {
  step.action = Action::update;
  planning.write(step.path, file);
}

/// Brings in what has changed in the project's Claude Code copy since the seed last took it.
void follow_copy(Planning& planning, Step& step, const bundle::InstalledFile& record, const WantedFile& wanted) {
  const File current = *planning.file(step.path);
  const auto base = planning.installed_text(step, record.sha256);
  const bool is_memory = step.path.is_under(RelPath(bundle::kAgentMemory));
  if (has_content(current.bytes(), wanted.file.sha256())) {
    return;
  }
  if (step.found == Found::as_installed) {
    return replace_seed(planning, step, wanted.file);
  }
  if (!base && !is_memory) {
    planning.diagnostics.warning(
        {.code = "claude-copy-unused",
         .place = planning.place(step.path),
         .message =
             fmt::format("this differs from `{}`, and nothing shows which of the two changed", wanted.copy_of.str()),
         .hint = "copy over by hand what it lacks; later edits of that file arrive by themselves"});
    return;
  }
  try {
    const std::string text = merge_edit(
        planning, step,
        {.base = base.value_or(""), .yours = current.bytes(), .theirs = wanted.file.bytes(), .keeps_both = is_memory},
        fmt::format("your edits here and in `{}`", wanted.copy_of.str()));
    if (text != current.bytes()) {
      step.action = Action::merge;
      planning.write(step.path, File(text, current.executable()));
    }
  } catch (const Failure& failure) {
    if (!planning.request.policy.force || failure.diagnostic().code != "merge-conflict") {
      throw;
    }
    planning.back_up(step);
    replace_seed(planning, step, wanted.file);
  }
}

/// For a seed that an install wrote, and whose text on offer has changed since.
void renew_seed(Planning& planning, Step& step, bundle::InstalledFile& record, const WantedFile& wanted) {
  // Otherwise it has the user's text, whose Claude Code file this clone may lack.
  const bool is_packs =
      wanted.seed_text == SeedText::pack && !record.sha256.empty() && copy_in_record(step.path, record).is_root();
  if (!wanted.copy_of.is_root() && !wanted.is_copy_private) {
    follow_copy(planning, step, record, wanted);
  } else if (is_packs && (step.found == Found::as_installed ||
                          has_content(planning.file(step.path)->bytes(), wanted.file.sha256()))) {
    replace_seed(planning, step, wanted.file);
  } else if (!is_packs || !wanted.may_have_copy) {
    return;
  }
  record.sha256 = wanted.file.sha256();
  record.copy_of = wanted.copy_of;
}

}  // namespace

NewRecord plan_seed(Planning& planning, const PlannedPath& subject) {
  Step& step = subject.step;
  const File* current = planning.file(step.path);
  const auto& owners = planning.co_owners(step);
  bundle::InstalledFile record{.mode = bundle::Mode::seed};
  if (subject.record != nullptr) {
    record = *subject.record;
  } else if (current != nullptr) {
    record.before = planning.hash_before(step);
    record.sha256 = owners.empty() ? "" : owners.begin()->second->sha256;
    record.copy_of = owners.empty() ? std::nullopt : owners.begin()->second->copy_of;
  }
  step.found = judge(planning, step, record);
  if (subject.wanted == nullptr) {
    retire_seed(planning, step, record);
    return std::nullopt;
  }
  const WantedFile& wanted = *subject.wanted;
  const std::string& hash = wanted.file.sha256();
  const bool may_record = wanted.seed_text == SeedText::pack || !wanted.is_copy_private;
  // Each clone writes its own copy of an untracked seed, and none of them may change the team's manifest.
  const bundle::InstalledPack& pack = planning.manifest.packs.at(step.pack);
  const bool is_each_clones = subject.record != nullptr && !pack.is_private && is_covered(step.path, pack.untracked);
  if (wanted.is_deleted && is_shared_state(step.path) && !is_each_clones && !planning.request.policy.clean) {
    step.action = Action::keep;
  } else if (current == nullptr && (wanted.seed_text != SeedText::user_extra || record.sha256 != hash)) {
    step.action = Action::create;
    planning.write(step.path, wanted.file);
    record =
        is_each_clones ? record : bundle::InstalledFile{.mode = bundle::Mode::seed, .sha256 = may_record ? hash : ""};
  } else if (current != nullptr && record.sha256 != hash && record.before.empty() && owners.empty() &&
             !is_each_clones) {
    renew_seed(planning, step, record, wanted);
  }
  if (!record.copy_of && may_record && record.sha256 == hash) {
    record.copy_of = wanted.copy_of;
  }
  return wanted.seed_text == SeedText::user_unlisted ? std::nullopt : NewRecord(record);
}

}  // namespace ccgs::plan
