#include "transaction/replay.h"

#include <algorithm>
#include <set>

#include "transaction/path_guard.h"

namespace ccgs::transaction {
namespace {

bool holds_no_file(const Root& root, const RelPath& folder) {
  return std::ranges::all_of(root.contents(folder),
                             [](const auto& entry) { return entry.second == os::Kind::directory; });
}

void check_staged(const Root& root, const RelPath& staged, const RelPath& path) {
  PathGuard(root).check(path);
  const os::Kind kind = root.kind(staged);
  if (kind == os::Kind::link || kind == os::Kind::other) {
    throw root.failure(staged, "bad-journal", "ccgs-pack did not stage this: it is not a plain file or folder",
                       "move `" + std::string(kWorkFolder) + "` away and run the command again");
  }
  if (kind == os::Kind::directory) {
    for (const os::DirectoryEntry& entry : os::list_directory(root.at(staged))) {
      check_staged(root, staged / entry.name, path / entry.name);
    }
  }
}

}  // namespace

void Replay::check() const {
  PathGuard guard(root_);
  for (const Move& step : journal_.removals) {
    std::ignore = guard.entry(step.path);
  }
  for (std::size_t index = 0; index < journal_.placements.size(); ++index) {
    check_staged(root_, staged_path(index), guard.entry(journal_.placements[index].path).path);
  }
  for (const RelPath& folder : journal_.prunings) {
    std::ignore = guard.entry(folder);
  }
}

void Replay::apply() {
  const auto resolved = [&](const Move& step) { return Move{PathGuard(root_).entry(step.path).path, step.before}; };
  for (std::size_t index = 0; index < journal_.removals.size(); ++index) {
    remove(resolved(journal_.removals[index]), work_path("removed", index));
  }
  for (std::size_t index = 0; index < journal_.placements.size(); ++index) {
    if (root_.kind(staged_path(index)) != os::Kind::missing) {
      const Move step = resolved(journal_.placements[index]);
      restore_folder(step.path.parent());
      place(staged_path(index), step, work_path("replaced", index));
    }
  }
}

void Replay::remove(const Move& step, const RelPath& aside) {
  const os::Kind kind = root_.kind(step.path);
  if (kind == os::Kind::missing || kind == os::Kind::directory || root_.kind(aside) != os::Kind::missing) {
    return;
  }
  if (root_.fingerprint(step.path) == step.before) {
    move(step.path, aside);
  } else {
    on_edit_(step.path);
  }
}

void Replay::place(const RelPath& staged, const Move& step, const RelPath& aside) {
  const os::Kind present = root_.kind(step.path);
  const os::Kind wanted = root_.kind(staged);
  if (present == os::Kind::directory && wanted == os::Kind::directory) {
    // Someone has made the folder meanwhile, and their files in it stay.
    for (const os::DirectoryEntry& entry : os::list_directory(root_.at(staged))) {
      place(staged / entry.name, {step.path / entry.name}, aside);
    }
    return;
  }
  if (present == os::Kind::file && wanted == os::Kind::file) {
    const std::string found = root_.fingerprint(step.path);
    if (found == step.before || found == root_.fingerprint(staged)) {
      replace(staged, step.path, aside);
      return;
    }
  }
  if (present == os::Kind::directory && holds_no_file(root_, step.path)) {
    root_.remove(aside);
    move(step.path, aside);
  } else if (present != os::Kind::missing) {
    on_edit_(step.path);
  }
  move(staged, step.path);
}

/// One rename each way, so that a whole file is at `path` at every moment.
void Replay::replace(const RelPath& staged, const RelPath& path, const RelPath& aside) {
  root_.remove(aside);
  root_.duplicate(path, aside);
  root_.rename(staged, path);
  undo_.emplace_back([this, staged, path, aside] {
    root_.duplicate(path, work_path("undo"));
    root_.rename(work_path("undo"), staged);
    root_.rename(aside, path);
  });
}

/// The folder was there when the journal was written, but the user may have deleted it since.
void Replay::restore_folder(const RelPath& folder) {
  if (root_.kind(folder) == os::Kind::directory) {
    return;
  }
  restore_folder(folder.parent());
  if (root_.kind(folder) != os::Kind::missing) {
    on_edit_(folder);
  }
  root_.create_folder(folder);
  undo_.emplace_back([this, folder] { root_.prune(folder); });
}

void Replay::move(const RelPath& from, const RelPath& to) {
  root_.rename(from, to);
  undo_.emplace_back([this, from, to] { root_.rename(to, from); });
}

void Replay::undo() {
  for (; !undo_.empty(); undo_.pop_back()) {
    undo_.back()();
  }
  discard_journal();
}

void Replay::finish() const {
  for (const RelPath& folder : journal_.prunings) {
    root_.prune(PathGuard(root_).entry(folder).path);
  }
  discard_journal();
  root_.remove(RelPath(kWorkFolder));
}

/// On its own and first: a journal beside a half-removed work folder would misjudge which steps are done.
void Replay::discard_journal() const {
  if (journal_.destroys()) {
    std::set<RelPath> folders;
    for (const auto* steps : {&journal_.removals, &journal_.placements}) {
      for (const Move& step : *steps) {
        folders.insert(step.path.parent());
      }
    }
    for (const RelPath& folder : folders) {
      if (root_.kind(folder) == os::Kind::directory) {
        root_.sync(folder);
      }
    }
  }
  root_.remove(journal_path());
}

}  // namespace ccgs::transaction
