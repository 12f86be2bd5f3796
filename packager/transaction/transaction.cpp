#include "transaction/transaction.h"

#include <fmt/core.h>
#include <ranges>
#include <set>
#include <thread>
#include <utility>
#include "os/environment.h"

namespace ccgs::transaction {
namespace {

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

/// Carries out a journal. The disk shows which steps are done, so it can start again from any point, even one that
/// `undo` left.
class Replay {
 public:
  /// Must move away what is at a path where the journal expected something else, or throw.
  using OnEdit = std::function<void(const RelPath&)>;

  Replay(const Root& root, const Journal& journal, OnEdit on_edit)
      : root_(root), journal_(journal), on_edit_(std::move(on_edit)) {}

  /// For a journal found on disk: refuses it as a whole if any step or staged file is unsafe.
  void check() const {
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

  /// The removals and placements.
  void apply() {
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

  /// Takes back what `apply` did before it failed, and then the journal.
  void undo() {
    for (; !undo_.empty(); undo_.pop_back()) {
      undo_.back()();
    }
    discard_journal();
  }

  /// After `apply`: prunes folders, and removes the journal and the work folder.
  void clean_up() const {
    for (const RelPath& folder : journal_.prunings) {
      root_.prune(PathGuard(root_).entry(folder).path);
    }
    discard_journal();
    root_.remove(RelPath(kWorkFolder));
  }

 private:
  void remove(const Move& step, const RelPath& aside) {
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

  void place(const RelPath& staged, const Move& step, const RelPath& aside) {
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
    if (present == os::Kind::directory && root_.files_in(step.path).empty()) {
      root_.remove(aside);
      move(step.path, aside);
    } else if (present != os::Kind::missing) {
      on_edit_(step.path);
    }
    move(staged, step.path);
  }

  /// One rename each way, so that a whole file is at `path` at every moment.
  void replace(const RelPath& staged, const RelPath& path, const RelPath& aside) {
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
  void restore_folder(const RelPath& folder) {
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

  void move(const RelPath& from, const RelPath& to) {
    root_.rename(from, to);
    undo_.emplace_back([this, from, to] { root_.rename(to, from); });
  }

  /// On its own and first: a journal beside a half-removed work folder would misjudge which steps are done.
  void discard_journal() const {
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

  const Root& root_;
  const Journal& journal_;
  OnEdit on_edit_;
  std::vector<std::function<void()>> undo_;
};

constexpr std::chrono::milliseconds kLockInterval(20);
constexpr std::uint64_t kMaxJournalBytes = 64ULL << 20U;

Diagnostic with_note(const Failure& failure, const std::string& note) {
  Diagnostic diagnostic = failure.diagnostic();
  diagnostic.notes.push_back(note);
  return diagnostic;
}

RelPath draft_path() { return work_path("journal"); }

void make_inner_folders(const Root& root, const RelPath& folder) {
  if (root.kind(folder) != os::Kind::directory) {
    make_inner_folders(root, folder.parent());
    root.create_folder(folder);
  }
}

}  // namespace

Transaction::Transaction(const os::Path& root, const TransactionOptions& options, Diagnostics& diagnostics)
    : root_(root, options.rules), diagnostics_(diagnostics) {
  const auto deadline = std::chrono::steady_clock::now() + options.patience;
  for (bool first = true;; first = false) {
    // Each time, because a run that gives up removes the root that it made.
    make_folders(root_.path());
    lock_ = os::FolderLock::try_acquire(root_.path());
    if (lock_) {
      return;
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      throw root_.failure({}, "busy", "another ccgs-pack is changing this folder",
                          "let it finish, then run the command again");
    }
    if (first) {
      const Diagnostic note{.code = "waiting",
                            .place = {root_.path().string()},
                            .message = "waiting for another ccgs-pack that is changing this folder",
                            .severity = Severity::note};
      os::show_progress(note.message);
      options.on_wait ? options.on_wait(note) : diagnostics_.add(note);
    }
    std::this_thread::sleep_for(kLockInterval);
  }
}

Transaction::~Transaction() {
  if (owns_work_folder_) {
    // What stays has no journal, so the next run discards it.
    succeeds([&] { root_.remove(RelPath(kWorkFolder)); });
  }
  for (const os::Path& folder : std::views::reverse(made_folders_)) {
    os::remove_if_empty(folder);
  }
}

void Transaction::make_folders(const os::Path& folder) {
  const os::Kind kind = os::target_status(folder).kind;
  if (kind == os::Kind::directory) {
    return;
  }
  if (kind != os::Kind::missing) {
    throw Failure({.code = "in-the-way",
                   .place = {folder.string()},
                   .message = "this is a file, where a folder is needed",
                   .hint = "name another folder"});
  }
  make_folders(folder.parent_path());
  try {
    os::create_directory(folder, root_.rules().exact_modes ? std::optional(0755U) : std::nullopt);
    made_folders_.push_back(folder);
  } catch (const Failure&) {
    if (!os::leads_to_folder(folder)) {  // else another run was quicker
      throw;
    }
  }
}

bool Transaction::recover(const RelPath& backup_folder) {
  const RelPath work(kWorkFolder);
  const os::Kind kind = root_.kind(work);
  if (kind == os::Kind::missing) {
    return false;
  }
  if (kind != os::Kind::directory) {
    throw root_.failure(work, "in-the-way", "ccgs-pack needs this name for its work folder",
                        "move it away and run the command again");
  }
  if (root_.kind(journal_path()) == os::Kind::missing) {
    root_.remove(work);
    return false;
  }
  const os::Path file = root_.at(journal_path());
  const Journal journal = parse_journal(os::read_file(file, kMaxJournalBytes).bytes(), file.string());
  bool saved = false;
  Replay replay(root_, journal, [&](const RelPath& path) {
    const RelPath backup = save_edit(path, backup_folder);
    saved = true;
    diagnostics_.warning({.code = "edit-saved",
                          .place = {root_.at(path).string()},
                          .message = fmt::format("this was edited after a run was interrupted; your version is now {}",
                                                 root_.at(backup).string()),
                          .hint = "copy back what you want to keep"});
  });
  try {
    replay.check();
  } catch (const Failure& failure) {
    throw Failure(with_note(failure, "the change comes from an interrupted run's journal, " + file.string()));
  }
  replay.apply();
  replay.clean_up();
  diagnostics_.note(
      {.code = "recovered", .place = {root_.path().string()}, .message = "finished the work of an interrupted run"});
  return saved;
}

RelPath Transaction::save_edit(const RelPath& path, const RelPath& backup_folder) const {
  PathGuard guard(root_);
  if (root_.kind(path) == os::Kind::directory) {
    for (const auto& entry : root_.contents(path)) {
      guard.check(entry.first);
    }
  }
  Resolved backup = guard.entry(backup_folder / path);
  for (int number = 2; backup.status.kind != os::Kind::missing; ++number) {
    backup = guard.entry(backup_folder / fmt::format("{}.{}", path.str(), number));
  }
  make_inner_folders(root_, backup.path.parent());
  root_.rename(path, backup.path);
  root_.sync(backup.path.parent());
  return backup.path;
}

void Transaction::prepare(const FileChanges& changes) {
  Staging staging = plan_staging(root_, changes);
  if (staging.journal == Journal()) {
    return;
  }
  root_.create_folder(RelPath(kWorkFolder));
  owns_work_folder_ = true;
  write_staging(root_, staging);
  const bool durable = staging.journal.destroys();
  root_.create_file(draft_path(), File(journal_text(staging.journal)), {.durable = durable});
  prepared_ = std::move(staging.journal);
}

void Transaction::commit() {
  if (!prepared_) {
    return;
  }
  const Journal journal = *std::exchange(prepared_, std::nullopt);
  root_.rename(draft_path(), journal_path());
  owns_work_folder_ = false;
  Replay replay(root_, journal, [&](const RelPath& path) { throw changed_meanwhile(root_, path); });
  try {
    if (journal.destroys()) {
      root_.sync(RelPath(kWorkFolder));
      root_.sync({});
    }
    replay.apply();
  } catch (const Failure& failure) {
    // The first failure is the one to report; the note below tells of this one.
    owns_work_folder_ = succeeds([&] { replay.undo(); });
    if (owns_work_folder_) {
      throw;
    }
    throw Failure(with_note(failure, "the change is partly made; nothing is lost, and the next run will finish it"));
  }
  made_folders_.clear();
  try {
    replay.clean_up();
  } catch (const Failure& failure) {
    diagnostics_.warning(with_note(failure, "every file is in place, and the next run will tidy up"));
  }
}

bool is_unfinished(const os::Path& root) { return !os::is_missing(root / kWorkFolder); }

FileChanges inverse_of(const os::Path& root, const FileChanges& changes) {
  const auto kind = [&](const RelPath& path) { return os::target_status(root / path.str()).kind; };
  FileChanges inverse;
  std::set<RelPath> visited;
  std::set<RelPath> made;
  for (const FileChange& change : changes.files) {
    FileChange back{.path = change.path, .seen = change.file ? std::optional(change.file->sha256()) : std::nullopt};
    if (change.seen != "" && kind(change.path) == os::Kind::file) {
      back.file = os::read_file(root / change.path.str());
      back.permissions = os::target_status(root / change.path.str()).permissions;
    }
    if (change.file || back.file) {
      inverse.files.push_back(std::move(back));
    }
    for (RelPath folder = change.path.parent();
         !folder.is_root() && visited.insert(folder).second && kind(folder) != os::Kind::directory;
         folder = folder.parent()) {
      made.insert(folder);
    }
  }
  inverse.prune_folders.assign(made.begin(), made.end());
  return inverse;
}

}  // namespace ccgs::transaction
