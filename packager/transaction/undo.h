#pragma once

#include "os/disk.h"
#include "util/file_changes.h"

namespace ccgs::transaction {

/// What takes `changes` back once they are committed to `root`. Call it before they are. Only reads.
[[nodiscard]] FileChanges inverse_of(const os::Path& root, const FileChanges& changes);

/// `inverse`, refusing any file that is no longer as `changes` wrote it. Apart from `inverse_of`, because this hashes
/// all that was written and few runs are undone.
[[nodiscard]] FileChanges guarded(FileChanges inverse, const FileChanges& changes);

}  // namespace ccgs::transaction
