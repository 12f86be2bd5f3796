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

}  // namespace ccgs::marketplace
