#pragma once

#include <vector>

#include "transaction/journal.h"
#include "transaction/root.h"
#include "util/file_changes.h"

namespace ccgs::transaction {

struct StagedFile {
  RelPath path;    // in the work folder
  RelPath target;  // where it ends up
  File file;
  std::optional<unsigned> permissions;
};

/// What to put in the work folder, and the journal that moves it into place.
struct Staging {
  Journal journal;
  std::vector<RelPath> folders;  // parents first
  std::vector<StagedFile> files;
};

/// Plans the staging of `changes`, and only reads. Throws a `Failure` (unsafe-path, in-the-way, changed-meanwhile,
/// conflicting-changes).
[[nodiscard]] Staging plan_staging(const Root& root, const FileChanges& changes);

/// Fills the work folder, which must exist and be empty.
void write_staging(const Root& root, const Staging& staging);

[[nodiscard]] Failure changed_meanwhile(const Root& root, const RelPath& path);

}  // namespace ccgs::transaction
