#include "marketplace/sign_file.h"

#include <nlohmann/json.hpp>
#include <set>

#include "archive/archive.h"
#include "marketplace/release.h"
#include "util/checked_field.h"
#include "util/json.h"

namespace ccgs::marketplace {
namespace {

using signing::PackVersion;

/// plugin.json holds VERSION+HASH, or VERSION.HASH when VERSION has a `+` already.
std::string without_content_hash(const std::string& version) {
  return contains(version, "+") ? version.substr(0, version.find_last_of("+.")) : version;
}

/// A file that only looks like a release is still signed, under its name alone.
std::vector<PackVersion> packs_in_file(const os::Path& path, const File& file, Diagnostics& diagnostics) {
  if (!archive::format_of_name(path.filename().string())) {
    return {};
  }
  try {
    return packs_in_release(archive::unpack(file.bytes(), path.string()));
  } catch (const Failure& failure) {
    diagnostics.warning({.code = "not-a-release",
                         .place = {path.string()},
                         .message = "this cannot be read as a release, so the signature names no pack for it",
                         .hint = "if it should be one, build it again",
                         .notes = {failure.diagnostic().message}});
    return {};
  }
}

signing::Statement statement_for(const os::Path& path, const File& file, Diagnostics& diagnostics) {
  const std::string name = path.filename().string();
  if (name != kChecksumsName) {
    return {name, packs_in_file(path, file, diagnostics)};
  }
  std::set<PackVersion> packs;
  for (const Checksum& listed : parse_checksums(file.bytes(), path.string())) {
    diagnostics.attempt([&] {
      const os::Path folder = path.parent_path();
      const auto found = packs_in_file(folder / listed.path.str(), read_listed_file(folder, listed), diagnostics);
      packs.insert(found.begin(), found.end());
    });
  }
  return {name, {packs.begin(), packs.end()}};
}

constexpr int kSignedFilesFormat = 1;

}  // namespace

std::vector<PackVersion> packs_in_release(const FileTree& tree) {
  std::vector<PackVersion> packs;
  for (const auto& [path, file] : tree) {
    const RelPath plugin = path.parent().parent();
    PackVersion found;
    if (plugin.parent().str() == "plugins" && path == plugin / bundle::kPluginManifest) {
      found = {std::string(plugin.name()),
               without_content_hash(text_field(parse_json(file.bytes(), path.str()), {"version"}))};
    } else if (path.parent().str() == bundle::kManifestFolder && path.name().ends_with(".loose.json")) {
      const Json manifest = parse_json(file.bytes(), path.str());
      found = {text_field(manifest, {"pack"}), text_field(manifest, {"version"})};
    }
    if (!found.pack.empty() && !found.version.empty()) {
      packs.push_back(found);
    }
  }
  return packs;
}

std::vector<SignedFile> sign_files(const Strings& paths, const os::Path& key_path, Diagnostics& diagnostics) {
  std::optional<signing::SecretKey> key;
  diagnostics.attempt([&] { key = signing::open_secret_key(key_path); });
  std::vector<SignedFile> signed_files;
  Strings signatures;
  for (const std::string& path : paths) {
    // `sign releases/*` also names the signatures of an earlier run.
    if (path.ends_with(signing::kSignatureSuffix)) {
      diagnostics.warning({.code = "is-a-signature",
                           .place = {path},
                           .message = "this is a signature, so it was not signed",
                           .hint = "name only the files to sign"});
      continue;
    }
    diagnostics.attempt([&] {
      const File file = os::read_file(path);
      const signing::Statement statement = statement_for(path, file, diagnostics);
      if (key) {
        signatures.push_back(signing::sign(*key, file.bytes(), signing::comment_text(statement)));
        signed_files.push_back({path, key->public_key.id, statement});
      }
    });
  }
  if (diagnostics.has_errors()) {
    return {};
  }
  std::vector<SignedFile> written;
  for (std::size_t i = 0; i < signed_files.size(); ++i) {
    diagnostics.attempt([&] {
      os::replace_file(signing::signature_path(signed_files[i].path), File(signatures[i]));
      written.push_back(signed_files[i]);
    });
  }
  return written;
}

Fingerprints fingerprints_of(const FileTree& tree) {
  Fingerprints files;
  for (const auto& [path, file] : tree) {
    files.emplace(path, Fingerprint{file.sha256(), file.executable()});
  }
  return files;
}

void add_signed_files(FileTree& plugin, const signing::PackVersion& pack, const signing::SecretKey& key) {
  const RelPath list_path(kSignedFiles);
  const RelPath signature_path(signing::signature_path(kSignedFiles).generic_string());
  plugin.erase(list_path);
  plugin.erase(signature_path);
  Json files = Json::array();
  for (const auto& [path, file] : fingerprints_of(plugin)) {
    files.push_back(Json::object({{"path", path.str()}, {"sha256", file.sha256}, {"executable", file.executable}}));
  }
  const File list(json_text({{"format", kSignedFilesFormat}, {"files", files}}));
  const std::string comment = signing::comment_text({std::string(list_path.name()), {pack}});
  plugin.emplace(list_path, list);
  plugin.emplace(signature_path, File(signing::sign(key, list.bytes(), comment)));
}

Fingerprints parse_signed_files(std::string_view bytes, const std::string& file) {
  const CheckedField list =
      CheckedField::of_stored(bytes, file,
                              {.version = kSignedFilesFormat,
                               .code = "bad-signed-files",
                               .message = "this is not a list of a plugin's files",
                               .hint = "ask the publisher for a plugin made by `ccgs-pack build --key`",
                               .keeps_bad_json = true});
  Fingerprints files;
  for (const CheckedField& entry : list["files"].as_list()) {
    const Fingerprint fingerprint{entry["sha256"].as_text(), entry["executable"].as_flag()};
    entry["path"].require(files.emplace(entry["path"].as_path(), fingerprint).second,
                          "a path that is not listed twice");
  }
  return files;
}

}  // namespace ccgs::marketplace
