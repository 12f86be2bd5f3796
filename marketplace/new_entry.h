#pragma once

#include <optional>
#include <string>

#include "os/disk.h"
#include "util/json.h"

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

/// An entry with just the keys that were asked for. Throws a `Failure` (bad-entry) unless Codex could install it from
/// a marketplace at `root`.
[[nodiscard]] Json make_entry(const EntryRequest& request, const os::Path& root);

}  // namespace ccgs::marketplace
