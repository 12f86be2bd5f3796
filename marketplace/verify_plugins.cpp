#include "marketplace/verify_plugins.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "marketplace/listing_rules.h"
#include "marketplace/marketplace_file.h"
#include "marketplace/signed_files.h"
#include "marketplace/verify_listing.h"
#include "signing/signature.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

/// Equal for two Unicode forms of a name, since an archive may give back either, but not for two letter cases.
std::string name_key(const std::string& path) {
  return is_utf8(path) ? fold_name(path) + '\0' + without_accents(path) : path;
}

/// All but folders, following no link.
void list_files(const os::Path& root, const std::string& folder, std::map<std::string, os::Kind>& found) {
  for (const os::DirectoryEntry& entry : os::list_directory(root / folder)) {
    if (entry.kind == os::Kind::directory) {
      list_files(root, folder + entry.name + "/", found);
    } else {
      found.emplace(folder + entry.name, entry.kind);
    }
  }
}

Strings differences_from(const Fingerprints& files, const os::Path& root, const Strings& unlisted) {
  std::multimap<std::string, Fingerprints::value_type> expected;
  for (const auto& file : files) {
    expected.emplace(name_key(file.first.str()), file);
  }
  std::map<std::string, os::Kind> found;
  list_files(root, "", found);
  std::erase_if(found, [&](const auto& entry) { return has_item(unlisted, entry.first); });
  Strings differences;
  for (const auto& [path, kind] : found) {
    const auto match = expected.extract(name_key(path));
    if (match.empty()) {
      differences.push_back("added: " + path);
    } else if (kind != os::Kind::file || os::read_file(root / path).sha256() != match.mapped().second.sha256) {
      differences.push_back("changed: " + path);
    } else if (os::status(root / path).executable() != match.mapped().second.executable) {
      differences.push_back("execute bit changed: " + path);
    }
  }
  for (const auto& entry : expected) {
    differences.push_back("missing: " + entry.second.first.str());
  }
  return differences;
}

void expect_no_differences(const Strings& differences, const os::Path& folder, const os::Path& signed_file) {
  if (!differences.empty()) {
    throw Failure({.code = "plugin-differs",
                   .place = {folder.string()},
                   .message = fmt::format("this differs from the signed `{}` in {}", signed_file.filename().string(),
                                          counted(differences.size(), "file")),
                   .hint = "do not use this copy; install or unpack a verified release, or build again",
                   .notes = differences});
  }
}

bool leads_to_folder(const os::Path& path) { return os::target_status(path).kind == os::Kind::directory; }

/// The folders under `plugins`, and the links that stand for one.
Strings plugin_names(const os::Path& root) {
  Strings names;
  if (leads_to_folder(root / "plugins")) {
    for (const os::DirectoryEntry& entry : os::list_directory(root / "plugins")) {
      if (entry.kind != os::Kind::file) {
        names.push_back(entry.name);
      }
    }
  }
  return names;
}

/// Checks each plugin of one marketplace once, however many entries lead to it.
class MarketplaceCheck {
 public:
  MarketplaceCheck(const os::Path& root, const std::vector<VerifiedFile>& released, const signing::PublicKey& key,
                   Diagnostics& diagnostics)
      : root_(root), released_(released), key_(key), diagnostics_(diagnostics) {}

  std::vector<VerifiedFile> run() && {
    for (const std::string& name : plugin_names(root_)) {
      diagnostics_.attempt([&] { check_once(plugin_folder(name)); });
    }
    for (const std::string& name : kListingFiles) {
      diagnostics_.attempt([&] {
        if (const os::Path file = root_ / name; os::status(file).kind != os::Kind::missing) {
          verify_listing(os::read_file(file).bytes(), file.string(),
                         [&](const std::string& plugin, const RelPath& folder) { return accepts(plugin, folder); });
        }
      });
    }
    return std::move(verified_);
  }

 private:
  [[nodiscard]] const VerifiedFile* archive_of(const std::string& name) const {
    const auto found = std::ranges::find_if(released_, [&](const auto& file) { return file.plugins.contains(name); });
    return found == released_.end() ? nullptr : &*found;
  }

  /// A folder that fails has its own error, so its entry needs none.
  bool accepts(const std::string& name, const RelPath& folder) {
    // Another copy, such as an older one, may be signed as well.
    const bool has_own_place = archive_of(name) != nullptr || has_item(plugin_names(root_), name);
    if ((has_own_place && folder.str() != "plugins/" + name) || !leads_to_folder(root_ / folder.str())) {
      return false;
    }
    return !check_once(folder) || plugin_name_in(root_ / folder.str()) == name;
  }

  bool check_once(const RelPath& folder) {
    if (!passed_.contains(folder)) {
      passed_[folder] = diagnostics_.attempt([&] { check(folder); });
    }
    return passed_.at(folder);
  }

  void check(const RelPath& folder) {
    for (RelPath part = folder; !part.is_root(); part = part.parent()) {
      if (os::status(root_ / part.str()).kind != os::Kind::directory) {
        throw Failure({.code = "plugin-differs",
                       .place = {(root_ / part.str()).string()},
                       .message = "this is a link or a special file, where a build writes a folder",
                       .hint = "do not use this copy; install or unpack a verified release, or build again"});
      }
    }
    const os::Path path = root_ / folder.str();
    const std::string name(folder.name());
    if (const VerifiedFile* archive = folder.parent().str() == "plugins" ? archive_of(name) : nullptr) {
      expect_no_differences(differences_from(archive->plugins.at(name), path, {}), path, archive->path);
    } else {
      verified_.push_back(verify_plugin(path, key_, diagnostics_));
    }
  }

  const os::Path& root_;
  const std::vector<VerifiedFile>& released_;
  const signing::PublicKey& key_;
  Diagnostics& diagnostics_;
  std::map<RelPath, bool> passed_;
  std::vector<VerifiedFile> verified_;
};

}  // namespace

std::vector<os::Path> plugins_at(const os::Path& path) {
  const auto is_plugin = [](const os::Path& it) { return leads_to_folder(it / RelPath(kSignedFiles).parent().str()); };
  if (is_plugin(path)) {
    return {path};
  }
  if (!leads_to_folder(path) || is_marketplace(path)) {
    return {};
  }
  // Codex keeps a plugin in a folder named by its version, whose hash nobody knows by heart.
  std::vector<os::Path> folders;
  for (const os::DirectoryEntry& entry : os::list_directory(path)) {
    folders.push_back(path / entry.name);
  }
  return std::ranges::all_of(folders, is_plugin) ? folders : std::vector<os::Path>();
}

bool is_marketplace(const os::Path& folder) { return find_marketplace_file(folder) || !plugin_names(folder).empty(); }

VerifiedFile verify_plugin(const os::Path& folder, const signing::PublicKey& key, Diagnostics& diagnostics) {
  const os::Path path = folder / kSignedFiles;
  const auto list = os::read_if_present(path);
  if (!list) {
    throw Failure({.code = "unsigned",
                   .place = {folder.string()},
                   .message = fmt::format("this plugin has no signed list of its files, `{}`", kSignedFiles),
                   .hint = "only `ccgs-pack build --key` adds one; verify the archive that this came from"});
  }
  VerifiedFile verified = verify_file(path, list->bytes(), key, diagnostics);
  const Fingerprints files = parse_signed_files(list->bytes(), path.string());
  const Strings unlisted = {std::string(kSignedFiles), signing::signature_path(kSignedFiles).string()};
  expect_no_differences(differences_from(files, folder, unlisted), folder, path);
  verified.path = folder.string();
  verified.files_inside = files.size();
  return verified;
}

std::vector<VerifiedFile> verify_marketplace(const os::Path& root, const std::vector<VerifiedFile>& released,
                                             const signing::PublicKey& key, Diagnostics& diagnostics) {
  return MarketplaceCheck(root, released, key, diagnostics).run();
}

}  // namespace ccgs::marketplace
