#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "util/file_tree.h"

/// No signature covers the listing of a marketplace folder, yet it alone decides what Codex installs.
namespace ccgs::marketplace {

/// Whether `folder`, from the marketplace's root, is the verified plugin `name`.
using IsVerifiedPlugin = std::function<bool(const std::string& name, const RelPath& folder)>;

/// Throws a `Failure` (unverified-listing, bad-json, bad-marketplace) unless each entry is a verified plugin, listed
/// once and as a build lists it.
void verify_listing(std::string_view bytes, const std::string& file, const IsVerifiedPlugin& is_verified);

/// The same for each listing in a plugin's archive, which may lead only to the plugins that the archive holds.
void verify_archive_listings(const FileTree& unpacked, const std::string& archive);

}  // namespace ccgs::marketplace
