#pragma once

#include <functional>
#include <vector>

#include "transaction/journal.h"
#include "transaction/root.h"

namespace ccgs::transaction {

/// Carries out a journal. The disk shows which steps are done, so it can start again from any point, even one that
/// `undo` left.
class Replay {
 public:
  /// Must move away what is at a path where the journal expected something else, or throw.
  using OnEdit = std::function<void(const RelPath&)>;

  Replay(const Root& root, const Journal& journal, OnEdit on_edit)
      : root_(root), journal_(journal), on_edit_(std::move(on_edit)) {}

  /// For a journal found on disk: refuses it as a whole if any step or staged file is unsafe.
  void check() const;
  /// The removals and placements.
  void apply();
  /// Takes back what `apply` did before it failed, and then the journal.
  void undo();
  /// After `apply`: prunes folders, and removes the journal and the work folder.
  void finish() const;

 private:
  void remove(const Move& step, const RelPath& aside);
  void place(const RelPath& staged, const Move& step, const RelPath& aside);
  void replace(const RelPath& staged, const RelPath& path, const RelPath& aside);
  void restore_folder(const RelPath& folder);
  void move(const RelPath& from, const RelPath& to);
  void discard_journal() const;

  const Root& root_;
  const Journal& journal_;
  OnEdit on_edit_;
  std::vector<std::function<void()>> undo_;
};

}  // namespace ccgs::transaction
