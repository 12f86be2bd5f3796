#pragma once

#include <string>

#include "emit/emit.h"
#include "lint/references.h"
#include "model/pack.h"
#include "model/settings.h"
#include "os/source_tree.h"
#include "util/diagnostic.h"

namespace ccgs::lint {

/// A source or a layer, before and after the settings' patches.
struct CheckedTrees {
  os::SourceTree& saved;
  os::SourceTree& patched;
  std::string label;  // what goes before its files in places
};

/// Checks each file that `report` says the pack takes from `source`, as saved, so that lines are the author's.
void check_files(const CheckedTrees& source, const model::Pack& pack, const model::Report& report,
                 const Callables& known, Diagnostics& diagnostics);

/// A place in a patched file, as the place in the saved one.
[[nodiscard]] Place saved_place(const CheckedTrees& source, Place place);

/// Descriptions and instructions of which Codex would not show the model all.
void check_lengths(const model::Pack& pack, const emit::Emitted& loose, os::SourceTree& source,
                   Diagnostics& diagnostics);

/// A note for what `report` lists as dropped, unless the settings ask for that or `diagnostics` has its place already.
/// Those with one cause share a note.
void note_dropped(const model::Report& report, const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::lint
