#include "marketplace/earlier_releases.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "marketplace/dist_writer.h"
#include "marketplace/sign_file.h"
#include "util/version.h"

namespace ccgs::marketplace {
namespace {

/// For a folder with no index, whose archives must speak for themselves.
std::vector<IndexedArchive> recorded_archives(const os::Path& out) {
  std::vector<IndexedArchive> found;
  for (const RelPath& path : recorded_files(out)) {
    const std::string name(path.name());
    const auto format = path.parent().str() == kReleases ? archive::format_of_name(name) : std::nullopt;
    if (!format) {
      continue;
    }
    // One that is lost or damaged is no release to keep.
    succeeds([&] {
      const File file = os::read_file(out / path.str());
      for (const auto& pack : packs_in_release(archive::unpack(file.bytes(), name))) {
        const bool is_loose = name == archive_name(pack, bundle::Layout::loose, *format);
        found.push_back({name,
                         pack,
                         is_loose ? bundle::Layout::loose : bundle::Layout::plugin,
                         {},
                         file.bytes().size(),
                         file.sha256()});
      }
    });
  }
  return found;
}

void follow_key(ChannelIndex& index, const os::Path& out, const ReleaseOptions& options, const Succession& succession) {
  const os::Path signature = signing::signature_path(out / kReleases / kChecksumsName);
  const bool is_builds =
      index.key || std::ranges::count(recorded_files(out), RelPath(kReleases) / signature.filename().string()) > 0;
  // The build mends a signature that cannot be read.
  const auto read =
      is_builds ? unless_it_fails([&] { return signing::read_signature(signature).key_id; }) : std::nullopt;
  const auto signer = index.key ? std::optional(index.key->id) : read;
  const auto is_signer = [&](const std::optional<signing::SecretKey>& key) {
    return key && signer == key->public_key.id;
  };
  if (signer && !is_signer(options.key) && !is_signer(succession.previous_key) && !succession.force) {
    throw Failure(
        {.code = "drops-signature",
         .place = {(out / kReleases).string()},
         .message = fmt::format("key {} signed these releases, and this build has {}", signer->str(),
                                options.key ? "another" : "no key"),
         .hint =
             options.key
                 ? "give that key as `--previous-key`, so that it announces the new one; if it is lost, add `--force`"
                 : "add its `--key`, or build into another folder; `--force` drops the signature"});
  }
  if (succession.previous_key && options.key && !is_signer(options.key)) {
    index.announcements.push_back(Announcement::of(*succession.previous_key, options.key->public_key));
  }
}

/// Whether the build has the content of `old`, if not its format.
bool is_built_again(const IndexedArchive& old, const std::optional<File>& file, const std::vector<Archive>& built) {
  if (const auto twin = std::ranges::find(built, old.name, &Archive::name); twin != built.end()) {
    return twin->file.sha256() == old.sha256;
  }
  return !file || std::ranges::any_of(built, [&](const Archive& now) {
    return now.pack == old.pack && now.layout == old.layout &&
           content_hash(archive::unpack(now.file.bytes(), now.name)) ==
               content_hash(archive::unpack(file->bytes(), old.name));
  });
}

bool is_pruned(const IndexedArchive& old, const ChannelIndex& index, const std::vector<Archive>& built,
               const Succession& succession) {
  const auto now = std::ranges::find(built, old.pack.pack, [](const Archive& archive) { return archive.pack.pack; });
  if (!succession.kept_versions || (now != built.end() && now->pack == old.pack)) {
    return false;
  }
  if (now == built.end() && succession.has_every_pack) {
    return true;
  }
  std::set<std::string> ahead;
  if (now != built.end() && std::is_gt(compare_versions(now->pack.version, old.pack.version))) {
    ahead.insert(now->pack.version);
  }
  for (const IndexedArchive& other : index.archives) {
    if (other.pack.pack == old.pack.pack && std::is_gt(compare_versions(other.pack.version, old.pack.version))) {
      ahead.insert(other.pack.version);
    }
  }
  return ahead.size() >= *succession.kept_versions;
}

/// Whether one of the build's keys signed these bytes of `path`.
bool is_ours(const os::Path& path, std::string_view bytes, const ReleaseOptions& options,
             const Succession& succession) {
  return std::ranges::any_of(std::array{&options.key, &succession.previous_key}, [&](const auto* key) {
    return key->has_value() && succeeds([&] {
             signing::verify((*key)->public_key, signing::read_signature(signing::signature_path(path)), bytes, "");
           });
  });
}

/// The folder may have come back from its host, and a signed build vouches for all that it keeps.
bool is_believed(const std::optional<File>& stored, const ChannelIndex& index, const os::Path& folder,
                 const ReleaseOptions& options, const Succession& succession) {
  const bool is_sound = !options.key || succession.force ||
                        (stored && is_ours(folder / kIndexName, stored->bytes(), options, succession));
  if (!is_sound && index.key) {
    throw Failure({.code = "tampered",
                   .place = {(folder / kIndexName).string()},
                   .message = "this index is not as your key signed it",
                   .hint = "restore the folder from a copy that you trust; `--force` signs what is there"});
  }
  return is_sound;
}

Diagnostic changed_version(const IndexedArchive& old, const os::Path& folder) {
  return {.code = "version-changed",
          .place = {folder.string()},
          .message = fmt::format("{} {} is signed here, and this build would give it other bytes", old.pack.pack,
                                 old.pack.version),
          .hint = "raise its version; if nobody has it yet, add `--force`"};
}

}  // namespace

std::map<std::string, std::vector<RelPath>> released_files(const os::Path& out) {
  std::map<std::string, std::vector<RelPath>> files;
  // `earlier_releases` reports what cannot be read.
  const auto index =
      unless_it_fails([&] { return parse_index(os::read_file(out / kReleases / kIndexName).bytes(), ""); });
  std::vector<IndexedArchive> archives = index.value_or(ChannelIndex()).archives;
  std::ranges::stable_sort(archives, [](const auto& one, const auto& other) {
    return std::is_gt(compare_versions(one.pack.version, other.pack.version));
  });
  for (const IndexedArchive& one : archives) {
    if (one.layout == bundle::Layout::loose && !files.contains(one.pack.pack)) {
      succeeds([&] {
        files[one.pack.pack] = keys_of(archive::unpack(os::read_file(out / kReleases / one.name).bytes(), one.name));
      });
    }
  }
  return files;
}

EarlierReleases earlier_releases(const os::Path& out, const std::vector<Archive>& built, const ReleaseOptions& options,
                                 const Succession& succession, Diagnostics& diagnostics) {
  const os::Path folder = out / kReleases;
  const auto stored = os::leads_to_folder(folder) ? os::read_if_present(folder / kIndexName) : std::nullopt;
  EarlierReleases earlier{stored
                              ? parse_index(stored->bytes(), (folder / kIndexName).string())
                              : ChannelIndex{.archives = os::leads_to_folder(folder) ? recorded_archives(out)
                                                                                     : std::vector<IndexedArchive>()}};
  follow_key(earlier.index, out, options, succession);
  const bool is_sound = is_believed(stored, earlier.index, folder, options, succession);
  if (!stored && options.key &&
      std::ranges::count(recorded_files(out), RelPath(kReleases) / "index.json.minisig") > 0) {
    diagnostics.warning(
        {.code = "stale-index",
         .place = {(folder / kIndexName).string()},
         .message = "the index is gone, so the new one starts at number 1, and its users will refuse it",
         .hint = "if it is published, fetch it back with its signature, and build again"});
  }
  for (const IndexedArchive& old : earlier.index.archives) {
    if (is_pruned(old, earlier.index, built, succession)) {
      continue;
    }
    const os::Path path = folder / old.name;
    const auto file = os::read_if_present(path);
    const auto signature = os::read_if_present(signing::signature_path(path));
    if (std::ranges::count(built, old.pack, &Archive::pack) > 0) {
      const bool is_signed = signature || !old.signer.empty();
      const bool is_same = is_signed && is_built_again(old, file, built);
      if (is_signed && !is_same && !succession.force) {
        diagnostics.error(changed_version(old, folder));
      }
      if (!is_same || std::ranges::count(built, old.name, &Archive::name) > 0) {
        continue;
      }
    }
    if (!file) {
      diagnostics.warning({.code = "release-dropped",
                           .place = {path.string()},
                           .message = "this archive is gone, so the index no longer offers it",
                           .hint = "a project that has this version can no longer `sync` from here"});
    } else if (file->sha256() != old.sha256 || (!signature && !old.signer.empty())) {
      diagnostics.error({.code = "checksum-mismatch",
                         .place = {path.string()},
                         .message = "this earlier release has changed, or has lost its signature",
                         .hint = "restore it, or delete it to drop that version"});
    } else if (!is_sound && !is_ours(path, file->bytes(), options, succession)) {
      diagnostics.warning({.code = "release-dropped",
                           .place = {path.string()},
                           .message = "your key did not sign this, so a signed index does not offer it",
                           .hint = "build that version with the key too"});
    } else {
      earlier.kept.push_back({old.name, old.pack, *file, signature, old.layout, old.dependencies});
    }
  }
  return earlier;
}

}  // namespace ccgs::marketplace
