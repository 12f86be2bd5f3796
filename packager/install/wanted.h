#pragma once

#include "bundle/descriptor.h"
#include "os/disk.h"
#include "plan/plan.h"

namespace ccgs::install {

/// The project files of one pack in one layout, whether from a source or a release.
struct Installable {
  bundle::Descriptor descriptor;
  FileTree project;
  bundle::Origin origin;
  bool is_private = false;  // it holds files that the project's git ignores, so git must track none of it
};

/// Those files as one project should have them, each with its mode.
[[nodiscard]] plan::WantedPack wanted_in(const os::Path& project, const Installable& pack,
                                         const bundle::InstallManifest& installed, Diagnostics& diagnostics);

}  // namespace ccgs::install
