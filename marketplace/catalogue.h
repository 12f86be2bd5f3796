#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bundle/bundle.h"
#include "marketplace/release.h"

/// The page that presents a build to the people who install it.
namespace ccgs::marketplace {

inline constexpr std::string_view kCataloguePage = "index.html";

struct CataloguePack {
  const model::Pack* pack = nullptr;
  const bundle::Bundle* plugin = nullptr;
  const model::Report* report = nullptr;  // of both layouts
};

struct Catalogue {
  std::string marketplace;          // its name in the output folder
  std::string archive_marketplace;  // its name in each plugin archive
  std::vector<CataloguePack> packs;
  std::vector<Archive> archives;  // of every version
  std::optional<signing::PublicKey> signer;
  std::string tool_url;
};

/// One page for one pack. For several, an index and a page for each.
[[nodiscard]] FileTree catalogue_pages(const Catalogue& catalogue);

/// Whether `out` has something in the page's place that no build wrote.
[[nodiscard]] bool has_own_page(const os::Path& out);

}  // namespace ccgs::marketplace
