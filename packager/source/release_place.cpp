#include "source/release_place.h"

#include <fmt/core.h>

#include <algorithm>

#include "marketplace/release.h"
#include "source/download.h"
#include "source/siblings.h"
#include "util/version.h"

namespace ccgs::source {
namespace {

using marketplace::IndexedArchive;
using marketplace::kIndexName;

constexpr std::size_t kLargestArchive = 256U << 20U;
constexpr std::size_t kLargestList = 16U << 20U;
constexpr std::size_t kLargestSignature = 64U << 10U;

bool is_web(std::string_view argument) { return argument.starts_with("https://") || argument.starts_with("http://"); }

/// The argument up to its query or version, and without a slash at the end.
std::string path_part(const std::string& argument) {
  const std::string path = argument.substr(0, is_web(argument) ? argument.find_first_of("?#") : argument.rfind('#'));
  return path.substr(0, path.find_last_not_of('/') + 1);
}

std::string last_name(const std::string& path) {
  return replace_all(replace_all(path.substr(path.rfind('/') + 1), "%2B", "+"), "%2b", "+");
}

bool is_channel_folder(const os::Path& folder) {
  return os::visible_kind(folder / kIndexName) == os::Kind::file &&
         os::visible_kind(folder / marketplace::kChecksumsName) == os::Kind::file;
}

std::string sibling_name(const std::string& name) {
  const std::string ending =
      fmt::format(".{}", archive::extension(archive::format_of_name(name).value_or(archive::Format::tar_gz)));
  const std::string stem = name.substr(0, name.size() - std::min(name.size(), ending.size()));
  return (stem.ends_with("-loose") ? stem.substr(0, stem.rfind('-')) : stem + "-loose") + ending;
}

}  // namespace

bool is_published(const std::string& argument) {
  const std::string path = path_part(argument);
  if (!is_web(argument)) {
    return !path.empty() && (is_channel_folder(path) || is_channel_folder(argument));
  }
  const std::string name = last_name(path);
  const bool has_path = std::ranges::count(path, '/') > 2;
  return has_path && (name == marketplace::kReleases || name == kIndexName || archive::format_of_name(name));
}

ReleasePlace::ReleasePlace(const std::string& argument) {
  if (!is_published(argument)) {
    archive_ = argument;
    return;
  }
  const std::string path = !is_web(argument) && is_channel_folder(argument) ? argument : path_part(argument);
  const std::size_t mark = argument.find('#', path.size());
  version_ = mark == std::string::npos ? "" : argument.substr(mark + 1);
  folder_ = path;
  if (!is_web(argument)) {
    return;
  }
  const std::size_t query = argument.substr(0, mark).find('?');
  query_ = query == std::string::npos ? "" : argument.substr(0, mark).substr(query);
  const std::string name = last_name(path);
  const std::string base = name == marketplace::kReleases ? path + "/" : path.substr(0, path.rfind('/') + 1);
  url_ = parse_git_url(base + query_).value_or(GitUrl());
  url_.for_git = base;
  archive_ = archive::format_of_name(name) ? name : "";
  if (!RelPath::parse(name) || (!archive_.empty() && !version_.empty())) {
    throw Failure({.code = "bad-url",
                   .place = {address()},
                   .message = "an archive's address must end in its name",
                   .hint = "drop what follows it; only the address of a releases folder takes #VERSION"});
  }
  interrupt_.emplace();
  folder_ = temporary_.emplace().path();
}

std::optional<File> ReleasePlace::fetch(const std::string& name, std::size_t limit) {
  if (!temporary_ || !os::is_missing(folder_ / name)) {
    return os::read_if_present(folder_ / name);
  }
  GitUrl url = url_;
  url.for_git += replace_all(name, "+", "%2B") + query_;
  url.shown += name;
  const auto file = download(url, limit, archive::format_of_name(name).has_value());
  if (file) {
    os::create_file(folder_ / name, *file);
  }
  return file;
}

File ReleasePlace::fetch_signed(const std::string& name, std::size_t limit) {
  const auto file = fetch(name, limit);
  if (!file) {
    throw Failure({.code = temporary_ ? DiagnosticCode("download-failed") : DiagnosticCode("missing-file"),
                   .place = {(folder_ / name).string()},
                   .message = "there is no such file",
                   .hint = name == kIndexName
                               ? "name the releases folder of a build, or one archive; for a git repository, add `.git`"
                               : "check the address; the publisher may have removed this version"});
  }
  fetch(name + std::string(signing::kSignatureSuffix), kLargestSignature);
  return *file;
}

void ReleasePlace::fetch_listed(const IndexedArchive& listed) {
  const File file = fetch_signed(listed.name, kLargestArchive);
  if (file.sha256() != listed.sha256) {
    const bool is_cut = file.bytes().size() < listed.size && archive::is_cut_short(file.bytes());
    throw Failure({.code = is_cut ? DiagnosticCode("truncated") : DiagnosticCode("checksum-mismatch"),
                   .place = {(folder_ / listed.name).string()},
                   .message = is_cut
                                  ? fmt::format("this ends after {} of its {} bytes", file.bytes().size(), listed.size)
                                  : "this is not the archive that the index lists",
                   .hint = "try again, in case an upload was under way; if it stays so, tell the publisher"});
  }
}

const marketplace::ChannelIndex* ReleasePlace::open_index(const ArchiveCheck& check) {
  if (!archive_.empty()) {
    return nullptr;
  }
  const File file = fetch_signed(std::string(kIndexName), kLargestList);
  check(folder_ / kIndexName, file.bytes());
  index_ = marketplace::parse_index(file.bytes(), (folder_ / kIndexName).string());
  return &index_;
}

std::vector<IndexedArchive> ReleasePlace::release_of(const std::string& pack, const std::string& version,
                                                     const std::string& present) const {
  const auto all = items_where(index_.archives, [&](const IndexedArchive& one) { return one.pack.pack == pack; });
  Strings versions;
  for (const IndexedArchive& one : all) {
    versions.insert(versions.end(), has_item(versions, one.pack.version) ? 0 : 1, one.pack.version);
  }
  // Below every version, and a pre-release itself, so that a pack with nothing else has a newest one.
  const std::string wanted = !version.empty() ? version : newest_of(versions, present.empty() ? "0.0.0-0" : present);
  auto release = items_where(
      all, [&](const IndexedArchive& one) { return has_item({one.pack.version, "v" + one.pack.version}, wanted); });
  if (release.empty()) {
    throw Failure({.code = "no-such-ref",
                   .place = {folder_.string()},
                   .message = fmt::format("this channel has no version {} of `{}`", wanted, pack),
                   .hint = "it has " + first_few(versions, 10)});
  }
  return release;
}

Strings ReleasePlace::archives(const ReleaseChoice& choice, Diagnostics& diagnostics) {
  if (!archive_.empty()) {
    if (temporary_) {
      fetch_signed(archive_, kLargestArchive);
      const std::string sibling = sibling_name(archive_);
      const bool is_loose = sibling.size() < archive_.size();
      if (choice.layout != (is_loose ? bundle::Layout::loose : bundle::Layout::plugin) &&
          fetch(sibling, kLargestArchive)) {
        fetch_signed(sibling, kLargestArchive);
      }
    }
    return {temporary_ ? (folder_ / archive_).string() : archive_};
  }
  std::set<std::string> offered;
  std::ranges::for_each(index_.archives, [&](const IndexedArchive& one) { offered.insert(one.pack.pack); });
  const Strings names(offered.begin(), offered.end());
  Strings packs = choice.packs.empty() && names.size() == 1 ? names : choice.packs;
  const auto unknown = std::ranges::find_if(packs, [&](const std::string& name) { return !offered.contains(name); });
  if (packs.empty() || unknown != packs.end()) {
    throw Failure({.code = "no-such-pack",
                   .place = {folder_.string()},
                   .message = packs.empty() ? "this channel has " + counted(names.size(), "pack")
                                            : fmt::format("this channel has no pack `{}`", *unknown),
                   .hint = packs.empty() ? "pick from them with `--pack`: " + first_few(names, 10)
                                         : slip_hint(*unknown, names, "see its catalogue")});
  }
  const std::size_t chosen = packs.size();
  Strings paths;
  for (std::size_t next = 0; next < packs.size(); ++next) {
    const auto release =
        next < chosen ? release_of(packs[next], version_, choice.present) : release_of(packs[next], "", "");
    for (const bundle::Layout layout : {bundle::Layout::plugin, bundle::Layout::loose}) {
      const auto listed = std::ranges::find(release, layout, &IndexedArchive::layout);
      if (listed != release.end() && choice.layout.value_or(layout) == layout) {
        fetch_listed(*listed);
        paths.insert(paths.end(), paths.size() == next ? 1 : 0, (folder_ / listed->name).string());
      }
    }
    if (paths.size() == next) {
      throw Failure({.code = "no-sibling",
                     .place = {folder_.string()},
                     .message = fmt::format("this channel has `{}` only in the other layout", packs[next]),
                     .hint = "tell the publisher"});
    }
    for (const std::string& needed : choice.takes_dependencies ? release.front().dependencies : Strings()) {
      if (has_item(choice.installed, needed)) {
        continue;
      }
      if (!offered.contains(needed)) {
        diagnostics.warning(missing_dependency(packs[next], needed));
      } else if (!has_item(packs, needed)) {
        packs.push_back(needed);
      }
    }
  }
  return paths;
}

os::Path ReleasePlace::everything() {
  if (!archive_.empty()) {
    fetch_signed(archive_, kLargestArchive);
    return folder_ / archive_;
  }
  fetch_signed(std::string(marketplace::kChecksumsName), kLargestList);
  std::ranges::for_each(index_.archives, [&](const IndexedArchive& listed) { fetch_listed(listed); });
  return folder_;
}

std::string ReleasePlace::shown(std::string path) const {
  if (temporary_ && path.starts_with(folder_.string())) {
    path.replace(0, folder_.string().size() + 1, address());
  }
  return path;
}

bool ReleasePlace::attempt(Diagnostics& diagnostics, const std::function<void(Diagnostics&)>& work) const {
  Diagnostics found;
  found.attempt([&] { work(found); });
  for (Diagnostic diagnostic : found.all()) {
    diagnostic.place.file = shown(diagnostic.place.file);
    diagnostics.add(std::move(diagnostic));
  }
  return !found.has_errors();
}

}  // namespace ccgs::source
