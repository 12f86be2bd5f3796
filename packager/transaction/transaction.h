#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "os/disk.h"
#include "os/lock.h"
#include "transaction/root.h"
#include "transaction/staging.h"
#include "util/diagnostic.h"
#include "util/file_changes.h"

namespace ccgs::transaction {

struct TransactionOptions {
  RootRules rules;
  /// How long to wait for another run in the same root.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  /// A listener that is told once, as the waiting starts. Without it the note goes to the diagnostics.
  std::function<void(const Diagnostic&)> on_wait;
};

/// The one way to change a folder: all or nothing, under a lock. See docs/install.md.
///
///     Transaction transaction(folder, options, diagnostics);
///     transaction.recover(backup_folder);
///     transaction.prepare(plan(folder));  // plan only now, under the lock
///     transaction.commit();
///
/// Each call throws a `Failure`; warnings go to `diagnostics`. To change several roots, prepare all and then commit
/// each. Destroyed without a commit, it leaves no trace, not even the root if it made that.
class Transaction {
 public:
  /// Makes the root if it is missing, and locks it. Refuses (busy) if another run outlasts our patience.
  Transaction(const os::Path& root, const TransactionOptions& options, Diagnostics& diagnostics);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  /// Finishes or discards what an interrupted run left. A target edited since then is moved under `backup_folder`,
  /// which is made only if needed, with a warning. Says whether any was moved.
  bool recover(const RelPath& backup_folder);

  /// Checks `changes` and stages them, touching only the work folder. Call it once, after `recover`.
  void prepare(const FileChanges& changes);

  /// Makes the prepared change. If it throws, the root is as it was, unless the diagnostic says that the next run will
  /// finish the change.
  void commit();

 private:
  void make_folders(const os::Path& folder);
  [[nodiscard]] RelPath save_edit(const RelPath& path, const RelPath& backup_folder) const;

  Root root_;
  Diagnostics& diagnostics_;
  std::optional<os::FolderLock> lock_;
  std::vector<os::Path> made_folders_;  // the root and those above it, deepest last
  std::optional<Journal> prepared_;
  bool owns_work_folder_ = false;  // false while a committed journal needs it
};

/// Whether a run in `root` was interrupted or is still going. Only reads.
[[nodiscard]] bool is_unfinished(const os::Path& root);

/// What takes `changes` back once they are committed to `root`. It refuses any file that is no longer as they
/// wrote it. Call it before they are committed. Only reads.
[[nodiscard]] FileChanges inverse_of(const os::Path& root, const FileChanges& changes);

}  // namespace ccgs::transaction
