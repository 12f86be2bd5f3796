#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "emit/emit.h"
#include "emit/sibling_names.h"
#include "lint/text_checks.h"
#include "model/pack.h"
#include "source/source_settings.h"

namespace ccgs::source {

struct LoadedPack {
  model::Pack pack;
  model::Settings settings;
  std::string marketplace_name;  // the one that the settings or the source ask for, or empty
  std::string prefix;            // as in `Source`
  bundle::Origin origin;         // as in `Source`
  std::shared_ptr<const emit::SiblingNames> family = std::make_shared<const emit::SiblingNames>();
  bool is_private = false;                 // it goes into its own project, and holds something that git ignores there
  std::vector<lint::FoundSecret> secrets;  // in what was read; emitting one is an error
  bundle::CopyBase copy;                   // of the project's own copy, whose `carried` files are in the pack
  Strings carried;
};

/// Reads each SOURCE with its settings and layers, in order. `output` is never read back as a part of one.
[[nodiscard]] std::vector<LoadedPack> load_packs(const Strings& sources, const SourceOptions& options,
                                                 const std::optional<os::Path>& output, Diagnostics& diagnostics);

/// The same for one that is open. Its tree then holds the settings' patches.
[[nodiscard]] std::vector<LoadedPack> load_packs(Source& source, const SourceOptions& options,
                                                 Diagnostics& diagnostics);

[[nodiscard]] Strings pack_names(const std::vector<LoadedPack>& packs);

/// One of `source.layers`, without what git ignores. Throws a `Failure` (no-source, path-leaves-source).
[[nodiscard]] Source open_layer(const std::string& name, const Source& source, const model::Settings& settings);
/// What goes before a layer's files in places.
[[nodiscard]] std::string layer_label(const Source& layer);

/// `emit::emit`, with places as the user would type them.
[[nodiscard]] emit::Emitted emit_pack(const LoadedPack& loaded, bundle::Layout layout, Diagnostics& diagnostics);

/// For `--strict`: turns each warning into an error, unless `lint.accept` of its source lists it.
void escalate_warnings(Diagnostics& diagnostics, const std::vector<LoadedPack>& packs);

}  // namespace ccgs::source
