#pragma once

#include "source/load.h"

/// Claude Code keeps the servers of its plugins apart. Codex has one set of names, and starts one server for each.
namespace ccgs::source {

/// Names a server `PACK-NAME` where an earlier one of `packs`, or a pack that is installed, has a different one of its
/// name. A server that was installed under such a name keeps it.
void keep_servers_apart(std::vector<LoadedPack>& packs, const SourceOptions& options, Diagnostics& diagnostics);

/// A release cannot be changed, so this only warns.
void check_server_names(const bundle::Bundle& release, const SourceOptions& options, Diagnostics& diagnostics);

}  // namespace ccgs::source
