#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "bundle/layout.h"
#include "bundle/manifest.h"
#include "os/disk.h"
#include "util/text.h"

/// Hints that give a whole `install` or `export` command.
namespace ccgs::install {

/// The hint "run `ccgs-pack install SOURCE --into PROJECT FLAGS`", or `export` for the loose layout. `source` is SOURCE
/// and its options; if it is empty, the hint says to put `wanted` there. Without a project, only the plugin is
/// installed.
[[nodiscard]] std::string command_hint(bundle::Layout layout, const Strings& source,
                                       const std::optional<os::Path>& project, std::string_view flags = "",
                                       std::string_view wanted = "the pack's folder, git URL or release archive");

/// What was typed for the last install on this machine, unless the project has moved on to another release since.
/// Throws a `Failure`.
[[nodiscard]] Strings remembered_source(const std::string& pack, const std::optional<os::Path>& project,
                                        const bundle::Origin& origin);

/// `command_hint` with the source that `pack` came from, as far as the project's manifest or the list of installs knows
/// it.
[[nodiscard]] std::string rerun_hint(bundle::Layout layout, const std::string& pack,
                                     const std::optional<os::Path>& project, std::string_view flags = "");

}  // namespace ccgs::install
