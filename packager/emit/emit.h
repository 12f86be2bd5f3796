#pragma once

#include "bundle/descriptor.h"
#include "bundle/layout.h"
#include "model/pack.h"
#include "model/settings.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"

namespace ccgs::emit {

struct Emitted {
  bundle::Descriptor descriptor;
  FileTree project;  // what goes into a project, the descriptor included
  FileTree plugin;   // the plugin's folder, with `project` inside it; empty in the loose layout
  std::string plugin_version;
  std::size_t hook_count = 0;
  model::Report report;  // of reading and emitting
};

/// Touches no disk. The same pack gives the same bytes.
[[nodiscard]] Emitted emit(const model::Pack& pack, const model::Settings& settings, bundle::Layout layout,
                           Diagnostics& diagnostics);

}  // namespace ccgs::emit
