#pragma once

#include <string>

#include "bundle/descriptor.h"
#include "util/file_tree.h"
#include "util/json.h"

namespace ccgs::equiv {

/// One pack in both layouts.
struct Outputs {
  /// Throws a `Failure` (not-an-output, bad-descriptor) unless both hold the same pack.
  Outputs(FileTree loose_files, FileTree plugin_files);

  FileTree loose;
  FileTree plugin;
  bundle::Descriptor descriptor;  // the loose layout's
  std::string setup_skill;        // the skill that the plugin adds, or empty

  /// What a new project holds in that layout.
  [[nodiscard]] FileTree project(bundle::Layout layout) const;
  /// The tables of the MCP servers, by name.
  [[nodiscard]] Json project_servers(bundle::Layout layout) const;
  [[nodiscard]] Json plugin_servers() const;
};

}  // namespace ccgs::equiv
