#include "source/release_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "archive/archive.h"
#include "bundle/manifest.h"
#include "equiv/facts.h"
#include "marketplace/marketplace_file.h"
#include "marketplace/release.h"
#include "marketplace/sign_file.h"
#include "marketplace/verify.h"
#include "signing/signature.h"
#include "source/release_place.h"
#include "util/json.h"
#include "util/unicode.h"

namespace ccgs::source {
namespace {

/// Whoever names a signature means its file.
os::Path archive_path(const std::string& argument) {
  const bool is_signature = argument.ends_with(signing::kSignatureSuffix);
  return is_signature ? argument.substr(0, argument.size() - signing::kSignatureSuffix.size()) : argument;
}

Failure not_a_release(const os::Path& path, const std::string& cause) {
  return Failure({.code = "not-a-release",
                  .place = {path.string()},
                  .message = "this archive is not a release: " + printable(cause),
                  .hint = "name an archive made by `ccgs-pack build`; if it holds a source, unpack it and name the "
                          "folder"});
}

/// Codex makes a folder of the plugin's name and version.
bool is_manifest_of(const Json& manifest, const bundle::Descriptor& pack) {
  const std::string version = text_field(manifest, {"version"});
  return field(manifest, {"name"}) == pack.pack && field(manifest, {"version"}).is_string() &&
         version.starts_with(pack.version) &&
         std::ranges::all_of(version, [](char c) { return is_word(c) || c == '.' || c == '+' || c == '-'; });
}

void check_contents(const Release& release, const RelPath& descriptor) {
  for (const auto& entry : release.project) {
    // The records there say who signed each pack of a project.
    if (entry.first != descriptor &&
        (fold_name(entry.first.str()) + "/").starts_with(std::string(bundle::kManifestFolder) + "/")) {
      throw not_a_release(release.archive, fmt::format("no build writes `{}`", entry.first.str()));
    }
  }
  if (release.descriptor.layout == bundle::Layout::plugin) {
    const RelPath path(bundle::kPluginManifest);
    if (!is_manifest_of(parse_json(release.plugin.at(path).bytes(), path.str()), release.descriptor)) {
      throw not_a_release(release.archive, "its plugin.json and its descriptor disagree");
    }
  }
}

Release release_in(const FileTree& tree, const os::Path& path) {
  const auto packs = marketplace::packs_in_release(tree);
  if (packs.size() != 1 || !RelPath::parse(packs.front().pack)) {
    throw not_a_release(path, packs.size() > 1 ? "it holds more than one pack" : "it holds no pack");
  }
  const std::string& name = packs.front().pack;
  const RelPath folder = marketplace::plugin_folder(name);
  const bool is_plugin = tree.contains(folder / bundle::kPluginManifest);
  const bundle::Layout layout = is_plugin ? bundle::Layout::plugin : bundle::Layout::loose;
  const RelPath descriptor = bundle::descriptor_path(name, layout);
  Release release{{}, path};
  try {
    release = {bundle::read_bundle(name, layout, is_plugin ? subtree(tree, folder) : tree), path};
  } catch (const Failure& failure) {
    const Place& inner = failure.diagnostic().place;
    throw failure.at({path.string() + "/" + inner.file, inner.line});
  }
  if (!release.project.contains(descriptor)) {
    throw not_a_release(path, fmt::format("it has no `{}`", descriptor.str()));
  }
  if (release.descriptor.pack != name || release.descriptor.layout != layout) {
    throw not_a_release(path, fmt::format("`{}` describes something else", descriptor.str()));
  }
  check_contents(release, descriptor);
  if (is_plugin) {
    marketplace::verify_archive_listings(tree, path.string());
    if (const File* pair = find_file(tree, RelPath(marketplace::kPairFile))) {
      release.pair = *pair;
    }
  }
  return release;
}

/// The name comes from the content, since a version may itself end in `-loose`.
os::Path path_beside(const Release& release, bundle::Layout layout, archive::Format format) {
  return release.archive.parent_path() /
         marketplace::archive_name({release.descriptor.pack, release.descriptor.version}, layout, format);
}

archive::Format format_of(const Release& release) {
  return archive::format_of_name(release.archive.filename().string()).value_or(archive::Format::tar_gz);
}

/// In the same format if there is one.
os::Path sibling_of(const Release& release, bundle::Layout layout) {
  os::Path same = path_beside(release, layout, format_of(release));
  if (os::target_status(same).kind != os::Kind::missing) {
    return same;
  }
  for (const archive::Format format : archive::kFormats) {
    if (os::target_status(path_beside(release, layout, format)).kind != os::Kind::missing) {
      return path_beside(release, layout, format);
    }
  }
  throw Failure({.code = "no-sibling",
                 .place = {release.archive.string()},
                 .message = fmt::format("this is the release's {} archive, and its {} one is not beside it",
                                        name_of(release.descriptor.layout), name_of(layout)),
                 .hint = fmt::format("put `{}` and its signature in the same folder", same.filename().string())});
}

Release open_sibling(const Release& named, const os::Path& path, bundle::Layout layout, const ArchiveCheck& check) {
  Release sibling = open_archive(path.string(), check);
  const bundle::Descriptor& found = sibling.descriptor;
  if (found.layout != layout || found.pack != named.descriptor.pack || found.version != named.descriptor.version) {
    throw Failure({.code = "renamed",
                   .place = {sibling.archive.string()},
                   .message = fmt::format("despite its name, this is the {} archive of {} {}", name_of(found.layout),
                                          found.pack, found.version),
                   .hint = "get both archives of the release from the publisher again"});
  }
  return sibling;
}

bool is_one_build(const Release& one, const Release& other) {
  using marketplace::content_hash;
  if (one.descriptor.layout == other.descriptor.layout) {
    return content_hash(one.project) == content_hash(other.project) &&
           content_hash(one.plugin) == content_hash(other.plugin);
  }
  const Release& plugin = one.plugin.empty() ? other : one;
  const Release& loose = one.plugin.empty() ? one : other;
  // A release without the hashes must still open, and its layouts may differ by right. `diff` shows both.
  if (!plugin.pair) {
    return true;
  }
  const std::string file = fmt::format("{}/{}", plugin.archive.string(), marketplace::kPairFile);
  const Json pair = parse_json(plugin.pair->bytes(), file);
  refuse_newer_format(pair, 1, {file});
  return text_field(pair, {"loose"}) == content_hash(loose.project) &&
         text_field(pair, {"plugin"}) == content_hash(plugin.plugin);
}

}  // namespace

bool is_release(const std::string& argument) {
  if (is_published(argument)) {
    return true;
  }
  const os::Kind kind = os::visible_kind(argument);
  return archive::format_of_name(archive_path(argument).filename().string()) && kind != os::Kind::directory &&
         (kind != os::Kind::missing || !contains(argument, ":"));
}

Release open_archive(const std::string& argument, const ArchiveCheck& check) {
  const os::Path path = archive_path(argument);
  const File file = os::read_file(path);
  check(path, file.bytes());
  return release_in(archive::unpack(file.bytes(), path.string()), path);
}

Release open_release(const std::string& argument, bundle::Layout layout, const ArchiveCheck& check) {
  Release named = open_archive(argument, check);
  if (named.descriptor.layout == layout) {
    return named;
  }
  Release sibling = open_sibling(named, sibling_of(named, layout), layout, check);
  if (auto mismatch = mismatch_of(named, sibling)) {
    throw Failure(std::move(*mismatch));
  }
  return sibling;
}

std::vector<Release> open_siblings(const Release& named, const ArchiveCheck& check) {
  const bundle::Layout own = named.descriptor.layout;
  // Under another name it is a copy of its own, and no format of the archives beside it.
  const bool has_built_name = named.archive.filename() == path_beside(named, own, format_of(named)).filename();
  std::vector<Release> siblings;
  for (const bundle::Layout layout : {bundle::Layout::loose, bundle::Layout::plugin}) {
    for (const archive::Format format : archive::kFormats) {
      const os::Path path = path_beside(named, layout, format);
      if ((layout != own || (has_built_name && format != format_of(named))) &&
          os::target_status(path).kind != os::Kind::missing) {
        siblings.push_back(open_sibling(named, path, layout, check));
      }
    }
  }
  return siblings;
}

bool say_the_same(const Release& one, const Release& other) {
  try {
    const equiv::Outputs outputs(one.plugin.empty() ? one.project : other.project,
                                 one.plugin.empty() ? other.plugin : one.plugin);
    return std::ranges::all_of(equiv::compare(equiv::file_facts(outputs, bundle::Layout::loose),
                                              equiv::file_facts(outputs, bundle::Layout::plugin), false),
                               [](const equiv::AreaComparison& row) { return row.differences.empty(); });
  } catch (const Failure&) {
    return false;  // no build writes a file that cannot be read
  } catch (const Json::exception&) {
    return false;
  }
}

std::optional<Diagnostic> mismatch_of(const Release& named, const Release& sibling) {
  if (is_one_build(named, sibling)) {
    return std::nullopt;
  }
  return Diagnostic{.code = "mismatched-release",
                    .place = {sibling.archive.string()},
                    .message = fmt::format("this does not hold the same pack as `{}`, despite its name and version",
                                           named.archive.filename().string()),
                    .hint =
                        "get the release's archives from the publisher again, or keep only the one that you "
                        "mean to use in the folder and name that"};
}

}  // namespace ccgs::source
