#include "install/release_trust.h"
#include "util/hash.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "archive/archive.h"
#include "bundle/layout.h"
#include "marketplace/release.h"
#include "marketplace/sign_file.h"
#include "signing/signature.h"
#include "source/load.h"
#include "util/json.h"

namespace ccgs::install {
namespace {

using signing::read_signature;
using signing::TrustedKey;

constexpr const char* kGetKeyHint =
    "get the publisher's public key by a way that you trust, and give it to `--pubkey` or `ccgs-pack trust add`";

Failure unknown_signer(const os::Path& path, std::string message) {
  return Failure(
      {.code = "unknown-signer", .place = {path.string()}, .message = std::move(message), .hint = kGetKeyHint});
}

void refuse_revoked_id(const signing::KeyId& id, const os::Path& path) {
  for (const signing::PublicKey& key : signing::read_revoked_keys()) {
    if (key.id == id) {
      signing::refuse_revoked(key, {path.string()});
    }
  }
}

/// Decides who signed an archive, before anything unpacks it.
class SignerCheck {
 public:
  SignerCheck(const TrustOptions& trust, Diagnostics& diagnostics)
      : trust_(trust),
        keys_(trust.pubkey ? std::vector{TrustedKey{signing::open_public_key(*trust.pubkey)}}
                           : signing::read_trusted_keys()),
        diagnostics_(diagnostics) {}

  /// Empty for an unsigned archive that the user allows.
  [[nodiscard]] std::optional<TrustedKey> signer_of(const os::Path& path, std::string_view bytes) const {
    if (os::is_missing(signing::signature_path(path))) {
      check_unsigned(path, bytes);
      return std::nullopt;
    }
    const signing::KeyId id = read_signature(signing::signature_path(path)).key_id;
    const TrustedKey* signer = trust_.pubkey ? &keys_.front() : find(id);
    if (signer == nullptr) {
      refuse_revoked_id(id, path);
      throw unknown_signer(path, fmt::format("the signature names key {}, which is not a trusted key", id.str()));
    }
    try {
      std::ignore = marketplace::verify_file(path, bytes, signer->key, diagnostics_);
    } catch (const Failure& failure) {
      if (failure.diagnostic().code == "tampered" && archive::is_cut_short(bytes)) {
        throw Failure({.code = "truncated",
                       .place = {path.string()},
                       .message = fmt::format("this archive is truncated: it ends after {}, so its signature fails",
                                              counted(bytes.size(), "byte")),
                       .hint = "download or copy it again"});
      }
      throw;
    }
    return *signer;
  }

  /// Whoever trusts a key for this very pack expects its signature, and anyone can delete one.
  void check_none_expected(const std::string& pack, const os::Path& path) const {
    const auto key = std::ranges::find_if(keys_, [&](const TrustedKey& it) { return has_item(it.packs, pack); });
    if (key != keys_.end() && !trust_.allow_new_signer) {
      throw Failure(
          {.code = "new-signer",
           .place = {path.string()},
           .message = fmt::format("you trust key {} for `{}`, but this release is unsigned", key->key.id.str(), pack),
           .hint = "get the signature from the publisher; if you expect none, pass `--allow-new-signer`"});
    }
  }

 private:
  [[nodiscard]] const TrustedKey* find(const signing::KeyId& id) const {
    const auto found = std::ranges::find(keys_, id, [](const TrustedKey& it) { return it.key.id; });
    return found == keys_.end() ? nullptr : &*found;
  }

  /// The name that these bytes had, if a rename left their signature behind.
  [[nodiscard]] std::optional<std::string> former_name(const os::Path& path, std::string_view bytes) const {
    const os::Path folder = path.has_parent_path() ? path.parent_path() : ".";
    std::optional<std::string> name;
    for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
      if (!name && entry.name.ends_with(signing::kSignatureSuffix)) {
        // Most signatures here are of other files, and fail.
        succeeds([&] {
          const signing::Signature signature = read_signature(folder / entry.name);
          if (const TrustedKey* signer = find(signature.key_id)) {
            signing::verify(signer->key, signature, bytes, path.string());
            const auto statement = signing::parse_statement(signature.trusted_comment);
            name = statement ? statement->file : os::Path(entry.name).stem().string();
          }
        });
      }
    }
    return name;
  }

  void check_unsigned(const os::Path& path, std::string_view bytes) const {
    const std::string signature = signing::signature_path(path).filename().string();
    if (trust_.allow_unsigned && !trust_.pubkey) {
      diagnostics_.warning({.code = "unsigned",
                            .place = {path.string()},
                            .message = "this release is unsigned, so nothing shows who made it",
                            .hint = "read its hooks before you approve them"});
      return;
    }
    if (const auto name = former_name(path, bytes); name && *name != path.filename().string()) {
      throw Failure({.code = "renamed",
                     .place = {path.string()},
                     .message = fmt::format("this file was signed as `{}`", *name),
                     .hint = "if that is the file you want, give it that name again"});
    }
    throw Failure({.code = "unsigned",
                   .place = {path.string()},
                   .message = fmt::format("this release is unsigned: there is no `{}` beside it", signature),
                   .hint = trust_.pubkey
                               ? "get the signature from the publisher; with `--pubkey`, nothing allows a release that "
                                 "the key did not sign"
                               : "get the signature from the publisher, or pass `--allow-unsigned` if you built it "
                                 "yourself"});
  }

  const TrustOptions& trust_;
  std::vector<TrustedKey> keys_;
  Diagnostics& diagnostics_;
};

Failure misuse(const std::string& argument, std::string message, std::string hint) {
  return Failure({.code = "usage", .place = {argument}, .message = std::move(message), .hint = std::move(hint)});
}

/// The name under which Codex loads the plugin, or "" if it has none.
std::string plugin_name(const os::Path& folder) {
  const os::Path path = folder / bundle::kPluginManifest;
  return text_field(parse_json(os::read_file(path).bytes(), path.string()), {"name"});
}

/// Looks inside too: a stock minisign signature names no pack, and any other names what its signer likes.
void check_covers_all(const TrustedKey& signer, const std::vector<marketplace::VerifiedFile>& files,
                      const os::Path& path) {
  Strings packs;
  for (const marketplace::VerifiedFile& file : files) {
    std::vector<signing::PackVersion> held = file.packs;
    if (file.files_inside > 0) {
      packs.push_back(plugin_name(file.path));
    } else if (archive::format_of_name(file.path)) {
      const auto inside = marketplace::packs_in_release(archive::unpack(os::read_file(file.path).bytes(), file.path));
      held.insert(held.end(), inside.begin(), inside.end());
    }
    std::ranges::transform(held, std::back_inserter(packs), &signing::PackVersion::pack);
  }
  for (const std::string& pack : packs.empty() ? Strings{""} : packs) {
    check_covers(signer, pack, path);
  }
}

}  // namespace

void check_covers(const TrustedKey& signer, const std::string& pack, const os::Path& path) {
  if (!signer.covers(pack)) {
    throw Failure(
        {.code = "key-not-for-pack",
         .place = {path.string()},
         .message = fmt::format("key {} signed this, and you trust it only for {}, not for {}", signer.key.id.str(),
                                code_list(signer.packs), pack.empty() ? "a file of no pack" : "`" + pack + "`"),
         .hint = "if it may sign this too, name it with `--pubkey`, or widen it with `ccgs-pack trust add`"});
  }
}

std::optional<TrustedKey> trusted_signer(const os::Path& path, std::string_view bytes, const TrustOptions& trust,
                                         Diagnostics& diagnostics) {
  return SignerCheck(trust, diagnostics).signer_of(path, bytes);
}

bool follows_key(std::string later, const std::string& earlier) {
  const std::vector<TrustedKey> keys = later == earlier ? std::vector<TrustedKey>() : signing::read_trusted_keys();
  // The count ends a loop of keys.
  for (std::size_t step = 0; step < keys.size() && !later.empty() && later != earlier; ++step) {
    const auto entry = std::ranges::find(keys, later, [](const TrustedKey& it) { return it.key.base64(); });
    later = entry == keys.end() ? "" : entry->replaces;
  }
  return !later.empty() && later == earlier;
}

std::optional<Diagnostic> revoked_signer(const std::string& pack, const bundle::Origin& origin, const Place& place) {
  const auto line = origin.find(kPublicKeyKey);
  // A key that cannot be read is none that the user has revoked.
  const auto key = line == origin.end() ? std::nullopt
                                        : unless_it_fails([&] { return signing::parse_public_key(line->second, ""); });
  auto problem = key ? signing::revocation_of(*key, place) : std::nullopt;
  if (problem) {
    problem->message =
        fmt::format("key {} signed the `{}` installed here, and you have revoked it", key->id.str(), pack);
    problem->hint =
        "trust the publisher's new key and run `ccgs-pack update --allow-new-signer`, or uninstall the pack";
  }
  return problem;
}

bundle::Bundle open_trusted(const std::string& argument, bundle::Layout layout, const source::SourceOptions& options,
                            const TrustOptions& trust, Diagnostics& diagnostics) {
  if (options.config || !options.assignments.empty()) {
    throw misuse(argument,
                 "a release is built already, so `--config`, `--set`, `--skill` and `--agent` cannot change it",
                 "drop them, or name the source instead");
  }
  const SignerCheck check(trust, diagnostics);
  std::vector<std::optional<TrustedKey>> signers;  // the last is that of the archive to install
  std::string hash;
  source::Release release = source::open_release(argument, layout, [&](const os::Path& path, std::string_view bytes) {
    signers.push_back(check.signer_of(path, bytes));
    hash = sha256_hex(bytes);
  });
  const std::optional<TrustedKey>& signer = signers.back();
  if (signers.front() && signers.front() != signer) {
    throw Failure({.code = "mismatched-release",
                   .place = {release.archive.string()},
                   .message = fmt::format("key {} signed the archive that you named, but not this one",
                                          signers.front()->key.id.str()),
                   .hint = "get both archives and their signatures from the publisher again"});
  }
  const std::string& pack = release.descriptor.pack;
  if (std::ranges::any_of(options.packs, [&](const std::string& name) { return name != pack; })) {
    throw misuse(argument, fmt::format("this release holds only the pack `{}`", pack), "drop `--pack`");
  }
  release.origin = {{kReleaseKey, fmt::format("{}-{}", pack, release.descriptor.version)}};
  release.lock = {.source = os::real_path(release.archive).string(), .archive = hash};
  if (signer) {
    check_covers(*signer, pack, release.archive);
    release.origin[kSignerKey] = signer->key.id.str();
    release.origin[kPublicKeyKey] = signer->key.base64();
  } else {
    check.check_none_expected(pack, release.archive);
  }
  return release;
}

std::optional<TrustedKey> known_signer(const os::Path& path, std::string_view bytes, const Strings& pubkeys,
                                       Diagnostics& diagnostics) {
  const os::Path signature = signing::signature_path(path);
  const bool is_signed = !os::is_missing(signature);
  const auto is_named = [&](const signing::PublicKey& key) {
    return is_signed && read_signature(signature).key_id == key.id;
  };
  if (!pubkeys.empty()) {
    const auto named = std::ranges::find_if(pubkeys, is_named, signing::open_public_key);
    const signing::PublicKey key = signing::open_public_key(named == pubkeys.end() ? pubkeys.front() : *named);
    std::ignore = marketplace::verify_file(path, bytes, key, diagnostics);
    return TrustedKey{key};
  }
  if (is_signed) {
    refuse_revoked_id(read_signature(signature).key_id, path);
  }
  const TrustOptions trust;
  return std::ranges::any_of(signing::read_trusted_keys(), is_named, &TrustedKey::key)
             ? SignerCheck(trust, diagnostics).signer_of(path, bytes)
             : std::nullopt;
}

Verification verify_trusted(const os::Path& path, const std::optional<std::string>& pubkey, Diagnostics& diagnostics) {
  if (pubkey) {
    const signing::PublicKey key = signing::open_public_key(*pubkey);
    return {key, marketplace::verify_path(path, key, diagnostics)};
  }
  const std::vector<TrustedKey> keys = signing::read_trusted_keys();
  for (const TrustedKey& signer : keys) {
    Diagnostics found;
    Verification verification{signer.key, marketplace::verify_path(path, signer.key, found)};
    if (verification.files.empty() && found.has("other-signer")) {
      continue;
    }
    diagnostics.append(found);
    if (!verification.files.empty() && !signer.packs.empty()) {
      check_covers_all(signer, verification.files, path);
    }
    return verification;
  }
  const os::Path list =
      os::leads_to_folder(path / marketplace::kReleases) ? os::Path(path / marketplace::kReleases) : path;
  const os::Path file = os::leads_to_folder(path) ? os::Path(list / marketplace::kChecksumsName) : path;
  // A signature that cannot be read names no revoked key.
  if (const auto id = unless_it_fails([&] { return read_signature(signing::signature_path(file)).key_id; })) {
    refuse_revoked_id(*id, path);
  }
  throw unknown_signer(path, keys.empty() ? "there is no `--pubkey` and no trusted key to check this with"
                                          : "none of the trusted keys signed this");
}

}  // namespace ccgs::install
