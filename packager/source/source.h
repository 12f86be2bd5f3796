#pragma once

#include <memory>
#include <optional>
#include <string>

#include "bundle/manifest.h"
#include "os/source_tree.h"
#include "util/diagnostic.h"

namespace ccgs::source {

struct GitCheckout;

/// A SOURCE argument, ready to read.
struct Source {
  os::SourceTree tree;
  std::string name;                             // of its folder
  std::string prefix;                           // turns a path inside it into one that the user knows
  std::optional<os::Path> folder;               // absent for a built-in pack
  bundle::Origin origin;                        // `url`, `ref` and `commit` of a git URL; otherwise empty
  std::shared_ptr<const GitCheckout> checkout;  // keeps a fetched `folder` alive
  std::string address;                          // of a git URL, as git gets it
  FileTree additions;                           // in place of its own files of these paths
};

[[nodiscard]] bool is_folder_argument(const std::string& argument);

/// A folder or a built-in pack. Throws a `Failure` (no-source, bad-url).
[[nodiscard]] Source open_local_source(const std::string& argument);

/// The same, or a git URL. Throws a `Failure` (also cannot-fetch, no-such-ref, missing-program).
[[nodiscard]] Source open_source(const std::string& argument);

/// The nearest tag that looks like a version, without its `v`, if the source is the top of a git checkout.
[[nodiscard]] std::optional<std::string> tagged_version(const Source& source);

/// A place inside a source as the user would type it.
[[nodiscard]] Place with_prefix(Place place, const std::string& prefix);

/// Adds `found` to `diagnostics`, with places inside `source` as the user would type them.
void add_with_prefix(Diagnostics& diagnostics, const Diagnostics& found, const std::string& prefix);

}  // namespace ccgs::source
