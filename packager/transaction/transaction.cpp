#include "transaction/transaction.h"

#include <fmt/core.h>

#include <ranges>
#include <thread>
#include <utility>

#include "os/environment.h"
#include "transaction/path_guard.h"
#include "transaction/replay.h"
#include "transaction/staging.h"

namespace ccgs::transaction {
namespace {

constexpr std::chrono::milliseconds kLockInterval(20);
constexpr std::uint64_t kMaxJournalBytes = 64ULL << 20U;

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
    Diagnostics().attempt([&] { root_.remove(RelPath(kWorkFolder)); });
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
    if (os::target_status(folder).kind != os::Kind::directory) {  // else another run was quicker
      throw;
    }
  }
}

std::vector<SavedEdit> Transaction::recover(const RelPath& backup_folder) {
  const RelPath work(kWorkFolder);
  const os::Kind kind = root_.kind(work);
  if (kind == os::Kind::missing) {
    return {};
  }
  if (kind != os::Kind::directory) {
    throw root_.failure(work, "in-the-way", "ccgs-pack needs this name for its work folder",
                        "move it away and run the command again");
  }
  if (root_.kind(journal_path()) == os::Kind::missing) {
    root_.remove(work);
    return {};
  }
  const os::Path file = root_.at(journal_path());
  const Journal journal = parse_journal(os::read_file(file, kMaxJournalBytes).bytes(), file.string());
  std::vector<SavedEdit> saved;
  Replay replay(root_, journal, [&](const RelPath& path) {
    saved.push_back({path, save_edit(path, backup_folder)});
    diagnostics_.warning({.code = "edit-saved",
                          .place = {root_.at(path).string()},
                          .message = fmt::format("this was edited after a run was interrupted; your version is now {}",
                                                 root_.at(saved.back().backup).string()),
                          .hint = "copy back what you want to keep"});
  });
  try {
    replay.check();
  } catch (const Failure& failure) {
    Diagnostic diagnostic = failure.diagnostic();
    diagnostic.notes.push_back("the change comes from an interrupted run's journal, " + file.string());
    throw Failure(diagnostic);
  }
  replay.apply();
  replay.finish();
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
    owns_work_folder_ = Diagnostics().attempt([&] { replay.undo(); });
    Diagnostic diagnostic = failure.diagnostic();
    if (!owns_work_folder_) {
      diagnostic.notes.emplace_back("the change is partly made; nothing is lost, and the next run will finish it");
    }
    throw Failure(diagnostic);
  }
  made_folders_.clear();
  try {
    replay.finish();
  } catch (const Failure& failure) {
    Diagnostic diagnostic = failure.diagnostic();
    diagnostic.notes.emplace_back("every file is in place, and the next run will tidy up");
    diagnostics_.warning(diagnostic);
  }
}

bool is_unfinished(const os::Path& root) { return os::status(root / kWorkFolder).kind != os::Kind::missing; }

}  // namespace ccgs::transaction
