#pragma once

#include <string>

#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/json.h"

/// Makes and changes one entry of a marketplace.json, all or nothing and under a lock. Each function throws a
/// `Failure`.
namespace ccgs::marketplace {

/// What the user asks to have listed. A field that was not given is empty.
struct EntryRequest {
  std::string source;  // a folder, or a git URL with an optional #REF
  std::string name;
  std::string subfolder;
  std::string ref;
  std::string sha;
  std::string installation;
  std::string authentication;
  std::string category;
  bool fetches = true;  // clone a repository to read its manifest
};

/// The plugins that a build put into `source`, which is its output or the `plugins` folder in that. Otherwise `source`.
[[nodiscard]] Strings plugin_sources(const std::string& source);

/// An entry with just the keys that were asked for. Throws a `Failure` (bad-entry) unless Codex could install it from
/// a marketplace at `root`.
[[nodiscard]] Json make_entry(const EntryRequest& request, const os::Path& root);

struct EditOptions {
  os::Path root;
  std::string marketplace;  // the name that the file must have, or will get; empty for any, or for the default
  bool force = false;
  bool dry_run = false;
};

struct Edit {
  os::Path file;
  std::string marketplace;
  std::string action;  // add, update, remove or keep
  Strings actions;     // that of each entry added
};

/// An entry of that name keeps the keys that `entry` lacks. Giving it another source takes `force`.
[[nodiscard]] Edit add_entries(const std::vector<Json>& entries, const EditOptions& options, Diagnostics& diagnostics);
[[nodiscard]] Edit remove_entry(const std::string& name, const EditOptions& options, Diagnostics& diagnostics);

}  // namespace ccgs::marketplace
