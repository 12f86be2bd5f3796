#pragma once

#include "emit/emit.h"
#include "model/pack.h"
#include "model/settings.h"
#include "os/source_tree.h"
#include "util/diagnostic.h"

namespace ccgs::lint {

/// Descriptions and instructions of which Codex would not show the model all.
void check_lengths(const model::Pack& pack, const emit::Emitted& loose, os::SourceTree& source,
                   Diagnostics& diagnostics);

/// A note for what `report` lists as dropped, unless the settings ask for that or `diagnostics` has its place already.
/// Those with one cause share a note.
void note_dropped(const model::Report& report, const model::Settings& settings, Diagnostics& diagnostics);

}  // namespace ccgs::lint
