#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/pack.h"
#include "os/disk.h"
#include "util/json.h"
#include "util/rel_path.h"
#include "util/text.h"

namespace ccgs::marketplace {

/// The listing's path from a marketplace's root.
inline constexpr std::string_view kMarketplaceFile = ".agents/plugins/marketplace.json";
/// All that Codex looks for there, in its order.
inline const Strings kListingFiles = {std::string(kMarketplaceFile), ".agents/plugins/api_marketplace.json",
                                      ".claude-plugin/marketplace.json", ".cursor-plugin/marketplace.json"};

[[nodiscard]] inline RelPath plugin_folder(const std::string& pack) { return RelPath("plugins") / pack; }

/// The file that Codex reads under `root`: one of its own two, else Claude Code's, else Cursor's.
[[nodiscard]] std::optional<os::Path> find_marketplace_file(const os::Path& root);

/// A marketplace that lists each pack's plugin folder.
[[nodiscard]] Json marketplace_of(const std::string& name, const std::vector<model::Identity>& packs);

/// Throws a `Failure` (bad-json, bad-marketplace) unless Codex could list its plugins.
[[nodiscard]] Json parse_marketplace(std::string_view bytes, const std::string& file);

/// `built` with what someone else put into `existing`: their entries and keys, and the name that those go by.
/// `earlier` are the packs that an earlier build listed.
[[nodiscard]] Json with_foreign_entries(const Json& built, const Json& existing, const std::set<std::string>& earlier);

// Codex says nothing about most faults of a marketplace.json, so the functions below name each.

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
