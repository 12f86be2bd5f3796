#pragma once

#include <string>
#include <vector>

#include "claude/bare_tree.h"
#include "os/source_tree.h"
#include "util/checked_field.h"
#include "util/diagnostic.h"

namespace ccgs::claude {

/// A place in a source that yields one pack.
struct PackRoot {
  bool is_plugin = false;
  RelPath folder;
  std::string default_name;
  CheckedField manifest;              // plugin.json
  CheckedField entry;                 // its entry in a marketplace
  std::vector<CheckedField> renames;  // the marketplace's earlier names for it
  BareAssets bare;

  /// The manifest's value, else the entry's.
  [[nodiscard]] CheckedField value(const std::string& key) const;
  /// What both list under `key`.
  [[nodiscard]] std::vector<CheckedField> listed(const std::string& key) const;
};

struct PackRoots {
  std::vector<PackRoot> all;
  std::vector<CheckedField> remote;  // the entries of plugins in other repositories
  std::string marketplace_name;      // empty unless the source is a marketplace
};

/// Tells a project from a plugin, a marketplace and a bare tree. `layout` is the setting `source.layout`.
[[nodiscard]] PackRoots find_roots(os::SourceTree& source, const std::string& folder_name, const std::string& layout,
                                   Diagnostics& diagnostics);

/// A JSON file of Claude Code's. It and its fields throw a `Failure` (bad-json, bad-value).
[[nodiscard]] CheckedField parse_claude_json(std::string_view bytes, const std::string& file);

}  // namespace ccgs::claude
