#include "marketplace/verify.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "archive/archive.h"
#include "marketplace/checksums.h"
#include "marketplace/marketplace_file.h"
#include "marketplace/release.h"
#include "marketplace/sign_file.h"
#include "marketplace/verify_listing.h"
#include "marketplace/verify_plugins.h"
#include "signing/signature.h"
#include "util/text.h"

namespace ccgs::marketplace {
namespace {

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
    Strings names;
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      names.push_back(entry.name);
    }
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
      if (name == kChecksumsName || name.ends_with(signing::kSignatureSuffix) || (listed && has_item(*listed, name))) {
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
    const bool is_dist = os::target_status(root / kReleases).kind == os::Kind::directory;
    if (is_dist || os::status(root / kChecksumsName).kind != os::Kind::missing || !is_marketplace(root)) {
      check_folder(is_dist ? root / kReleases : root);
    }
    // After a fault in the releases, nothing says what the plugins should be.
    if (diagnostics_.count(Severity::error) == errors) {
      std::ranges::move(verify_marketplace(root, verified_, key_, diagnostics_), std::back_inserter(verified_));
    }
    if (diagnostics_.count(Severity::error) == errors && verified_.empty()) {
      check_folder(root);  // a listing of nothing must not pass
    }
  }

  [[nodiscard]] const std::vector<VerifiedFile>& verified() const { return verified_; }

 private:
  void check_listed(const os::Path& folder, const Checksum& listed, bool needs_signature) {
    const os::Path path = folder / listed.path.str();
    VerifiedFile verified{.path = path.string()};
    const File file = read_listed_file(folder, listed);
    if (needs_signature || has_signature(path)) {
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
  if (const std::vector<os::Path> plugins = plugins_at(path); !plugins.empty()) {
    std::ranges::for_each(plugins, [&](const os::Path& folder) { verifier.check_plugin(folder); });
    return verifier.verified();
  }
  if (os::target_status(path).kind == os::Kind::directory) {
    verifier.check_root(path);
    return verifier.verified();
  }
  // Whoever names a signature means its file.
  const os::Path file = path.extension() == signing::kSignatureSuffix ? path.parent_path() / path.stem() : path;
  if (file.filename() == kChecksumsName) {
    verifier.check_list(file, false);
  } else {
    verifier.check_file(file);
  }
  return verifier.verified();
}

}  // namespace ccgs::marketplace
