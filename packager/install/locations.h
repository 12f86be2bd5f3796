#pragma once

#include "bundle/manifest.h"
#include "os/path.h"

/// Where on this machine a pack's folder or archive is. A manifest holds only a path that a clone can share.
namespace ccgs::install {

/// Writes a file in the state folder. A failure is dropped, since later runs can do without any note.
void write_note(const os::Path& note, const std::string& text);

/// Keeps the places of the source and the layers for a later `sync` or `update`, if the state folder allows that.
void remember_locations(const os::Path& project, const std::string& pack, const bundle::Lock& lock);

/// Each of the lock's layers as this machine has it, or empty where it does not know one.
[[nodiscard]] Strings known_layers(const os::Path& project, const std::string& pack, const bundle::Lock& lock);

/// The places in which the pack may be, the likeliest first. They need not exist.
[[nodiscard]] std::vector<os::Path> known_locations(const os::Path& project, const std::string& pack,
                                                    const bundle::InstalledPack& record);

}  // namespace ccgs::install
