#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "os/disk.h"
#include "util/json.h"
#include "util/text.h"

/// What Codex makes of a marketplace.json. It says nothing about most faults, so each is named here.
namespace ccgs::marketplace {

inline const Strings kInstallationPolicies = {"AVAILABLE", "NOT_AVAILABLE", "INSTALLED_BY_DEFAULT"};
inline const Strings kAuthenticationPolicies = {"ON_INSTALL", "ON_USE"};

/// An entry's `source`, in any of its spellings. A field that is absent is empty.
struct EntrySource {
  std::string kind;  // local, url, git-subdir or npm
  std::string path;
  std::string url;
  std::string ref;
  std::string sha;
};

[[nodiscard]] EntrySource source_of(const Json& entry);
/// The source in words: "./plugins/a", or "URL#REF, folder sub".
[[nodiscard]] std::string describe(const EntrySource& source);

/// Why Codex would ignore the whole of `listing`, which `parse_marketplace` has accepted.
[[nodiscard]] Strings voiding_faults(const Json& listing);

/// A fault for each key that is twice in one object of `bytes`, which must be JSON. Codex refuses such an object.
[[nodiscard]] Strings repeated_keys(std::string_view bytes);

/// Why Codex would drop this source, or could not install from it, as far as its text tells.
[[nodiscard]] std::optional<std::string> source_fault(const EntrySource& source);

/// Why Codex would drop or hide `entry`, or could not install it. It reads a local plugin's folder, and fetches
/// nothing.
[[nodiscard]] std::optional<std::string> entry_fault(const Json& entry, const os::Path& root);

/// The name in the manifest of the plugin in `folder`; empty if it has no manifest that can be read.
[[nodiscard]] std::optional<std::string> plugin_name_in(const os::Path& folder);

}  // namespace ccgs::marketplace
