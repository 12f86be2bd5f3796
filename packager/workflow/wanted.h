#pragma once

#include "base/disk.h"
#include "codex/descriptor.h"
#include "install/plan.h"

namespace ccgs::workflow {

/// The project files of one pack in one layout, whether from a source or a release.
struct Installable {
  codex::Descriptor descriptor;
  FileTree project;
  install::Origin origin;
  bool is_private = false;  // it holds files that the project's git ignores, so git must track none of it
};

/// Those files as one project should have them, each with its mode.
[[nodiscard]] install::WantedPack wanted_in(const os::Path& project, const Installable& pack,
                                            const install::InstallManifest& installed, Diagnostics& diagnostics);

}  // namespace ccgs::workflow
