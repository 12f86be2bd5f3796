#include "marketplace/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>

#include "archive/archive.h"
#include "bundle/layout.h"
#include "marketplace/marketplace_file.h"
#include "marketplace/release.h"
#include "signing/trusted_keys.h"
#include "util/file_tree.h"
#include "util/json.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

/// Whether `folder`, from the marketplace's root, is the verified plugin `name`.
using IsVerifiedPlugin = std::function<bool(const std::string& name, const RelPath& folder)>;

bool is_built_policy(const Json& policy) {
  Json rest = policy;
  if (rest.is_object()) {
    for (const auto& [key, value] : {std::pair{"installation", "AVAILABLE"}, {"authentication", "ON_INSTALL"}}) {
      if (field(rest, {key}) == value) {
        rest.erase(key);
      }
    }
  }
  return rest.empty();
}

/// Empty if there is none.
std::string unverified_part(const Json& entry, const IsVerifiedPlugin& is_verified) {
  const EntrySource source = source_of(entry);
  if (source.kind != "local") {
    return fmt::format("comes from `{}`, which was not checked", describe(source));
  }
  const auto folder = source_fault(source) ? std::nullopt : RelPath().resolve(source.path);
  if (!folder || !is_verified(text_field(entry, {"name"}), *folder)) {
    return fmt::format("leads to `{}`, which is not the signed plugin of that name", source.path);
  }
  if (const Json policy = field(entry, {"policy"}); !is_built_policy(policy)) {
    return "has a policy that no build writes: " + policy.dump();
  }
  for (const auto& item : entry.items()) {
    if (!has_item({"name", "source", "policy", "category"}, item.key())) {
      return fmt::format("has the key `{}`, which no build writes", item.key());
    }
  }
  return "";
}

/// No signature covers the listing of a marketplace folder, yet it alone decides what Codex installs.
/// Throws a `Failure` (unverified-listing, bad-json, bad-marketplace) unless each entry is a verified plugin, listed
/// once and as a build lists it.
void verify_listing(std::string_view bytes, const std::string& file, const IsVerifiedPlugin& is_verified) {
  const Json listing = parse_marketplace(bytes, file);
  Strings faults = repeated_keys(bytes);
  std::set<std::string> names;
  for (const Json& entry : listing.at("plugins")) {
    const std::string name = text_field(entry, {"name"});
    const std::string fault = names.insert(name).second ? unverified_part(entry, is_verified) : "is listed twice";
    if (!fault.empty()) {
      faults.push_back(fmt::format("`{}` {}", name, fault));
    }
  }
  if (!faults.empty()) {
    throw Failure({.code = "unverified-listing",
                   .place = {file},
                   .message = "this listing offers Codex something that the signature does not cover",
                   .hint = "do not install from it; if you made these entries yourself, verify the releases folder "
                           "or a plugin's folder alone",
                   .notes = faults});
  }
}

/// Equal for two Unicode forms of a name, since an archive may give back either, but not for two letter cases.
std::string name_key(const std::string& path) {
  return is_utf8(path) ? fold_name(path) + '\0' + without_accents(path) : path;
}

/// Throws a `Failure` unless `root` holds just the `files` that `signed_file` gives, apart from the `unlisted` ones.
void expect_files(const Fingerprints& files, const os::Path& root, const os::Path& signed_file,
                  const Strings& unlisted = {}) {
  std::multimap<std::string, Fingerprints::value_type> expected;
  for (const auto& file : files) {
    expected.emplace(name_key(file.first.str()), file);
  }
  std::vector<os::DirectoryEntry> found = os::files_below(root);
  std::ranges::sort(found, {}, &os::DirectoryEntry::name);
  std::erase_if(found, [&](const os::DirectoryEntry& entry) { return has_item(unlisted, entry.name); });
  Strings differences;
  for (const auto& [path, kind] : found) {
    const auto match = expected.extract(name_key(path));
    if (match.empty()) {
      differences.push_back("added: " + path);
    } else if (kind != os::Kind::file || os::read_file(root / path).sha256() != match.mapped().second.sha256) {
      differences.push_back("changed: " + path);
    } else if (os::kKeepsExecuteBits && os::status(root / path).executable() != match.mapped().second.executable) {
      differences.push_back("execute bit changed: " + path);
    }
  }
  for (const auto& entry : expected) {
    differences.push_back("missing: " + entry.second.first.str());
  }
  if (!differences.empty()) {
    throw Failure({.code = "plugin-differs",
                   .place = {root.string()},
                   .message = fmt::format("this differs from the signed `{}` in {}", signed_file.filename().string(),
                                          counted(differences.size(), "file")),
                   .hint = "do not use this copy; install or unpack a verified release, or build again",
                   .notes = differences});
  }
}

/// The folders under `plugins`, and the links that stand for one.
Strings plugin_names(const os::Path& root) {
  const auto is_no_file = [](const os::DirectoryEntry& entry) { return entry.kind != os::Kind::file; };
  return list_of(items_where(os::list_if_folder(root / "plugins"), is_no_file), &os::DirectoryEntry::name);
}

/// Checks all that Codex could install from `root`: each plugin's folder against its archive among `released`, or else
/// against its own list, and each listing against those plugins. A plugin is checked once, however many entries it has.
class MarketplaceCheck {
 public:
  MarketplaceCheck(const os::Path& root, const std::vector<VerifiedFile>& released, const signing::PublicKey& key,
                   Diagnostics& diagnostics)
      : root_(root), released_(released), key_(key), diagnostics_(diagnostics) {}

  /// Returns the plugins that their own lists vouch for.
  std::vector<VerifiedFile> run() && {
    for (const std::string& name : plugin_names(root_)) {
      diagnostics_.attempt([&] { check_once(plugin_folder(name)); });
    }
    for (const std::string& name : kListingFiles) {
      diagnostics_.attempt([&] {
        if (const os::Path file = root_ / name; !os::is_missing(file)) {
          verify_listing(os::read_file(file).bytes(), file.string(),
                         [&](const std::string& plugin, const RelPath& folder) { return accepts(plugin, folder); });
        }
      });
    }
    return std::move(verified_);
  }

 private:
  [[nodiscard]] const VerifiedFile* archive_of(const std::string& name) const {
    const RelPath manifest(bundle::kPluginManifest);
    // Of several versions, the folder's manifest tells which it claims to be.
    const auto claimed =
        unless_it_fails([&] { return os::read_file(root_ / plugin_folder(name).str() / manifest.str()); });
    const VerifiedFile* found = nullptr;
    for (const VerifiedFile& file : released_) {
      if (file.plugins.contains(name) &&
          (found == nullptr || (claimed && file.plugins.at(name).at(manifest).sha256 == claimed->sha256()))) {
        found = &file;
      }
    }
    return found;
  }

  /// A folder that fails has its own error, so its entry needs none.
  bool accepts(const std::string& name, const RelPath& folder) {
    // Another copy, such as an older one, may be signed as well.
    const bool has_own_place = archive_of(name) != nullptr || has_item(plugin_names(root_), name);
    if ((has_own_place && folder.str() != "plugins/" + name) || !os::leads_to_folder(root_ / folder.str())) {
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
      expect_files(archive->plugins.at(name), path, archive->path);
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

/// Whether `folder` has a listing, or a `plugins` folder with something in it.
bool is_marketplace(const os::Path& folder) { return find_marketplace_file(folder) || !plugin_names(folder).empty(); }

/// `path` itself if it is a plugin, or the plugins of a folder that holds nothing else.
std::vector<os::Path> plugins_at(const os::Path& path) {
  const auto is_plugin = [](const os::Path& it) {
    return os::leads_to_folder(it / RelPath(kSignedFiles).parent().str());
  };
  if (is_plugin(path)) {
    return {path};
  }
  if (!os::leads_to_folder(path) || is_marketplace(path)) {
    return {};
  }
  // Codex keeps a plugin in a folder named by its version, whose hash nobody knows by heart.
  const auto folders = list_of(os::list_directory(path), [&](const auto& entry) { return path / entry.name; });
  return std::ranges::all_of(folders, is_plugin) ? folders : std::vector<os::Path>();
}

bool has_signature(const os::Path& path) {
  return os::target_status(signing::signature_path(path)).kind != os::Kind::missing;
}
bool is_archive(const std::string& name) { return archive::format_of_name(name).has_value(); }

/// The content says which plugins an archive holds, since a signature by stock minisign names none.
VerifiedFile with_plugins(VerifiedFile verified, std::string_view bytes) {
  FileTree unpacked;
  std::vector<signing::PackVersion> packs;
  if (is_archive(verified.path)) {
    // Any file can be signed. One that cannot be read as a release vouches for no plugin.
    succeeds([&] {
      unpacked = archive::unpack(bytes, verified.path);
      packs = packs_in_release(unpacked);
    });
  }
  for (const signing::PackVersion& pack : packs) {
    const FileTree plugin = RelPath::parse(pack.pack) ? subtree(unpacked, plugin_folder(pack.pack)) : FileTree();
    if (plugin.contains(RelPath(bundle::kPluginManifest))) {
      verified.plugins[pack.pack] = fingerprints_of(plugin);
    }
  }
  verified.runner = shipped::likeness_of(unpacked);
  if (!verified.plugins.empty()) {
    verify_archive_listings(unpacked, verified.path);
  }
  return verified;
}

/// One run of checks with one key.
class Verifier {
 public:
  Verifier(const signing::PublicKey& key, Diagnostics& diagnostics) : key_(key), diagnostics_(diagnostics) {}

  void check_file(const os::Path& path) {
    diagnostics_.attempt([&] {
      const File file = os::read_file(path);
      verified_.push_back(with_plugins(verify_file(path, file.bytes(), key_, diagnostics_), file.bytes()));
    });
  }

  void check_plugin(const os::Path& folder) {
    diagnostics_.attempt([&] { verified_.push_back(verify_plugin(folder, key_, diagnostics_)); });
  }

  /// Gives the names listed, or none if the list cannot be believed, in which case no file that it names is opened.
  std::optional<Strings> check_list(const os::Path& path, bool archives_need_signatures) {
    check_index(path.parent_path() / kIndexName, archives_need_signatures);
    std::vector<Checksum> checksums;
    const bool believed = diagnostics_.attempt([&] {
      const File list = os::read_file(path);
      const VerifiedFile verified = verify_file(path, list.bytes(), key_, diagnostics_);
      checksums = parse_checksums(list.bytes(), path.string());
      verified_.push_back(verified);
    });
    Strings names;
    for (const Checksum& listed : checksums) {
      names.push_back(listed.path.str());
      diagnostics_.attempt(
          [&] { check_listed(path.parent_path(), listed, archives_need_signatures && is_archive(names.back())); });
    }
    return believed ? std::optional(names) : std::nullopt;
  }

  void check_folder(const os::Path& folder) {
    const Strings names = list_of(os::list_directory(folder), &os::DirectoryEntry::name);
    const bool has_list = has_item(names, kChecksumsName);
    if (!has_list) {
      const bool has_archives = std::ranges::any_of(names, is_archive);
      diagnostics_.error(
          {.code = has_archives ? DiagnosticCode("missing-file") : DiagnosticCode("no-release"),
           .place = {folder.string()},
           .message = has_archives ? "this folder has no SHA256SUMS" : "this folder holds no release",
           .hint = "name a signed file, or a dist, releases or plugin folder of `ccgs-pack build --key`"});
      if (!has_archives) {
        return;
      }
    }
    const auto listed = has_list ? check_list(folder / kChecksumsName, true) : std::nullopt;
    for (const std::string& name : names) {
      if (name == kChecksumsName || name == kIndexName || name.ends_with(signing::kSignatureSuffix) ||
          (listed && has_item(*listed, name))) {
        continue;
      }
      if (listed) {
        report_unlisted(folder / name);
      } else if (is_archive(name)) {
        check_file(folder / name);
      }
    }
    if (listed) {
      report_stray_signatures(folder, names, *listed);
    }
  }

  /// A dist, a releases folder, or a marketplace without releases.
  void check_root(const os::Path& root) {
    const std::size_t errors = diagnostics_.count(Severity::error);
    const bool is_dist = os::leads_to_folder(root / kReleases);
    if (is_dist || !os::is_missing(root / kChecksumsName) || !is_marketplace(root)) {
      check_folder(is_dist ? root / kReleases : root);
    }
    // After a fault in the releases, nothing says what the plugins should be.
    if (diagnostics_.count(Severity::error) == errors) {
      std::ranges::move(MarketplaceCheck(root, verified_, key_, diagnostics_).run(), std::back_inserter(verified_));
    }
    if (diagnostics_.count(Severity::error) == errors && verified_.empty()) {
      check_folder(root);  // a listing of nothing must not pass
    }
  }

  [[nodiscard]] const std::vector<VerifiedFile>& verified() const { return verified_; }

 private:
  /// Notes the archives that an earlier key signed, or none. For those, the signed sums vouch.
  void check_index(const os::Path& path, bool is_reported) {
    Diagnostics found;
    found.attempt([&] {
      // Releases that were signed by hand have an index that names no key.
      const auto file = os::read_if_present(path);
      if (!file || (!has_signature(path) && !parse_index(file->bytes(), path.string()).key)) {
        return;
      }
      const VerifiedFile verified = verify_file(path, file->bytes(), key_, found);
      verified_.insert(verified_.end(), is_reported ? 1 : 0, verified);
      const ChannelIndex index = parse_index(file->bytes(), path.string());
      const std::vector<signing::PublicKey> revoked = signing::read_revoked_keys();
      for (const IndexedArchive& archive : index.key ? index.archives : std::vector<IndexedArchive>()) {
        inherited_.insert(inherited_.end(), archive.signer == key_.id.str() ? 0 : 1, archive.name);
        const auto signer = std::ranges::find(revoked, archive.signer, [](const auto& key) { return key.id.str(); });
        if (signer != revoked.end() && signer->id != key_.id) {
          diagnostics_.attempt(
              [&] { signing::refuse_revoked(*signer, {(path.parent_path() / archive.name).string()}); });
        }
      }
    });
    diagnostics_.append(is_reported ? found : Diagnostics());
  }

  void check_listed(const os::Path& folder, const Checksum& listed, bool needs_signature) {
    const os::Path path = folder / listed.path.str();
    VerifiedFile verified{.path = path.string()};
    const File file = read_listed_file(folder, listed);
    if ((needs_signature || has_signature(path)) && !has_item(inherited_, listed.path.str())) {
      verified = verify_file(path, file.bytes(), key_, diagnostics_);
    }
    verified.has_checksum = true;
    verified_.push_back(with_plugins(std::move(verified), file.bytes()));
  }

  void report_unlisted(const os::Path& path) {
    diagnostics_.add({.code = "unlisted",
                      .place = {path.string()},
                      .message = "SHA256SUMS does not list this, so it is no part of the release",
                      .hint = "move it away, or verify it by itself",
                      .severity = is_archive(path.string()) ? Severity::error : Severity::warning});
  }

  void report_stray_signatures(const os::Path& folder, const Strings& names, const Strings& listed) {
    for (const std::string& name : names) {
      const std::string subject = os::Path(name).stem().string();
      if (name.ends_with(signing::kSignatureSuffix) && !has_item(names, subject) && !has_item(listed, subject)) {
        report_unlisted(folder / name);
      }
    }
  }

  const signing::PublicKey& key_;
  Diagnostics& diagnostics_;
  std::vector<VerifiedFile> verified_;
  Strings inherited_;
};

}  // namespace

VerifiedFile verify_file(const os::Path& path, std::string_view bytes, const signing::PublicKey& key,
                         Diagnostics& diagnostics) {
  const os::Path signature_path = signing::signature_path(path);
  if (!has_signature(path)) {
    throw Failure({.code = "unsigned",
                   .place = {path.string()},
                   .message = fmt::format("there is no signature `{}` beside this", signature_path.filename().string()),
                   .hint = "get it from the publisher; if the file is yours, run `ccgs-pack sign` on it"});
  }
  signing::refuse_revoked(key, {path.string()});
  const signing::Signature signature = signing::read_signature(signature_path);
  signing::verify(key, signature, bytes, path.string());

  VerifiedFile verified{.path = path.string(), .has_signature = true};
  const auto statement = signing::parse_statement(signature.trusted_comment);
  if (!statement) {
    diagnostics.warning({.code = "name-not-signed",
                         .place = {path.string()},
                         .message = "the signature names no file, so it would hold under any name",
                         .hint = "check that its trusted comment describes the file you expect",
                         .notes = {signature.trusted_comment}});
    return verified;
  }
  if (statement->file != path.filename().string()) {
    throw Failure({.code = "renamed",
                   .place = {path.string()},
                   .message = fmt::format("this file was signed as `{}`", statement->file),
                   .hint = "if that is the file you want, give it and its signature that name again"});
  }
  verified.packs = statement->packs;
  return verified;
}

std::vector<VerifiedFile> verify_path(const os::Path& path, const signing::PublicKey& key, Diagnostics& diagnostics) {
  Verifier verifier(key, diagnostics);
  // Whoever names a signature means its file.
  const os::Path file = path.extension() == signing::kSignatureSuffix ? path.parent_path() / path.stem() : path;
  if (const std::vector<os::Path> plugins = plugins_at(path); !plugins.empty()) {
    std::ranges::for_each(plugins, [&](const os::Path& folder) { verifier.check_plugin(folder); });
  } else if (os::leads_to_folder(path)) {
    verifier.check_root(path);
  } else if (file.filename() == kChecksumsName) {
    verifier.check_list(file, false);
  } else {
    verifier.check_file(file);
  }
  return verifier.verified();
}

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
  const Strings unlisted = {std::string(kSignedFiles), signing::signature_path(kSignedFiles).generic_string()};
  expect_files(files, folder, path, unlisted);
  verified.path = folder.string();
  verified.files_inside = files.size();
  FileTree runners;
  for (const auto& entry : files) {
    if (entry.first.name().starts_with(bundle::kRunnerPrefix)) {
      runners.emplace(entry.first, os::read_file(folder / entry.first.str()));
    }
  }
  verified.runner = shipped::likeness_of(runners);
  return verified;
}

void verify_archive_listings(const FileTree& unpacked, const std::string& archive) {
  const auto is_held = [&](const std::string& name, const RelPath& folder) {
    return folder.str() == "plugins/" + name && unpacked.contains(folder / bundle::kPluginManifest);
  };
  for (const auto& [path, file] : unpacked) {
    // Some disks find a listing under any letter case.
    if (has_item(kListingFiles, fold_name(path.str()))) {
      verify_listing(file.bytes(), fmt::format("{}/{}", archive, path.str()), is_held);
    }
  }
}

}  // namespace ccgs::marketplace
