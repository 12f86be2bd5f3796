#pragma once

#include <optional>
#include <string>
#include <vector>

#include "marketplace/dist_writer.h"
#include "marketplace/release.h"
#include "source/load.h"

namespace ccgs::commands {

struct BuildRequest {
  Strings sources;
  source::SourceOptions options;
  os::Path out;
  std::optional<os::Path> key;
  std::vector<archive::Format> formats;
  bool check = false;                    // compare, and write nothing
  bool strict = false;                   // a warning is an error
  std::optional<os::Path> previous_key;  // these three are as in `marketplace::Succession`
  std::optional<std::size_t> kept_versions;
  bool force = false;
};

struct BuiltPack {
  source::LoadedPack loaded;
  bundle::Bundle plugin;
  model::Report report;  // of both layouts
  Strings archives;
};

/// How many assets of each kind the pack holds.
[[nodiscard]] Json asset_counts(const BuiltPack& built);

struct BuildResult {
  std::string marketplace;
  std::vector<BuiltPack> packs;
  std::optional<std::string> key_id;
  marketplace::DistChanges changes;
};

/// Builds the output. The result is empty, with nothing written, if there is an error. With `check`, a stale folder is
/// an error beside a result.
[[nodiscard]] std::optional<BuildResult> build(const BuildRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
