#include "commands/locked_packs.h"

#include <fmt/core.h>

#include <algorithm>

#include "archive/archive.h"
#include "install/locations.h"
#include "install/project_change.h"
#include "install/update_review.h"
#include "source/release_place.h"

namespace ccgs::commands {
namespace {

/// The version in the name of one of the pack's archives, or empty for any other name.
std::string version_in_name(std::string_view name, const LockedPack& pack) {
  const std::string lead = pack.name + "-";
  const auto format = archive::format_of_name(name);
  if (!format || !name.starts_with(lead)) {
    return "";
  }
  std::string_view version = name.substr(0, name.size() - archive::extension(*format).size() - 1);
  version.remove_suffix(version.ends_with("-loose") ? version.size() - version.rfind('-') : 0);
  version.remove_prefix(std::min(lead.size(), version.size()));
  const bool is_version = !version.empty() && is_digit(version.front()) && !version.ends_with("-directory");
  return version == pack.record.version || is_version ? std::string(version) : "";
}

/// What makes two orders one, apart from the projects and the packs.
auto source_key(const install::Order& order) {
  return std::tie(order.source, order.ref, order.options.layout, order.options.version);
}

}  // namespace

std::optional<os::Path> game_around(const os::Path& folder) {
  const auto has_pack = [](const os::Path& it) { return os::leads_to_folder(it / bundle::kManifestFolder); };
  const auto top =
      os::nearest_folder(folder, [&](const os::Path& it) { return has_pack(it) || !os::is_missing(it / ".git"); });
  return top && has_pack(*top) ? top : std::nullopt;
}

std::vector<LockedPack> locked_packs(std::vector<os::Path> projects, const std::optional<std::string>& only,
                                     Diagnostics& diagnostics) {
  if (projects.empty()) {
    const os::Path here = os::real_path(".");
    projects = {game_around(here).value_or(here).lexically_relative(here)};
  }
  std::vector<LockedPack> packs;
  std::set<os::Path> seen;
  Strings names;
  for (const os::Path& project : projects) {
    diagnostics.attempt([&] {
      if (os::target_status(project).kind != os::Kind::directory) {
        throw install::not_a_project(project, "there is no such folder");
      }
      const bundle::InstallManifest manifest = install::read_manifest(project);
      if (const Strings unlisted = install::unlisted_packs(project, manifest); !unlisted.empty()) {
        throw install::manifest_missing(project, unlisted.front());
      }
      if (manifest.packs.empty()) {
        throw Failure({.code = "not-installed",
                       .place = {project.string()},
                       .message = "this project has no pack",
                       .hint = "add one with `ccgs-pack install SOURCE`, or name another project"});
      }
      for (const auto& [name, record] :
           seen.insert(os::real_path(project / ".") / "").second ? manifest.packs : bundle::InstallManifest().packs) {
        names.insert(names.end(), has_item(names, name) ? 0 : 1, name);
        if (only.value_or(name) == name) {
          packs.push_back({project, name, record});
        }
      }
    });
  }
  if (only && packs.empty() && !names.empty()) {
    diagnostics.error({.code = "not-installed",
                       .message = fmt::format("no project here has the pack `{}`", *only),
                       .hint = os::visible_kind(*only) == os::Kind::directory ? "name a project after `--in`"
                                                                              : slip_hint(*only, names)});
  }
  return packs;
}

std::string folder_of(const LockedPack& pack, const std::optional<std::string>& from) {
  if (pack.record.lock.source.starts_with("builtin:")) {
    return pack.record.lock.source;
  }
  if (from && !pack.record.lock.is_own()) {
    return *from;
  }
  for (const os::Path& place : install::known_locations(pack.project, pack.name, pack.record)) {
    if (os::visible_kind(place) == os::Kind::directory || place.string().starts_with("builtin:")) {
      return place.string();
    }
  }
  throw Failure(
      {.code = "unknown-source",
       .place = pack.place(),
       .message = fmt::format("`{}` came from a folder or a marketplace that this machine does not know", pack.name),
       .hint = "name its source with `--source`, which is `.` for a project that was converted in place"});
}

std::map<std::string, std::string> archives_of(const LockedPack& pack, const std::optional<std::string>& from) {
  std::vector<os::Path> folders;
  for (const os::Path& archive : install::known_locations(pack.project, pack.name, pack.record)) {
    folders.push_back(archive.parent_path());
  }
  folders.insert(folders.end(), {pack.project, pack.project / "..", "."});
  folders = from ? std::vector<os::Path>{*from, os::Path(*from) / "releases"} : folders;
  std::map<std::string, std::string> archives;
  if (from && source::is_release(*from)) {
    const std::string version = version_in_name(os::Path(*from).filename().string(), pack);
    archives.emplace(version.empty() ? pack.record.version : version, *from);
  }
  for (const os::Path& folder : folders) {
    std::vector<os::DirectoryEntry> entries = os::visible_entries(folder);
    // Any archive of a release leads to the one for the layout, but only in its own format.
    std::ranges::stable_partition(entries, [&](const os::DirectoryEntry& entry) {
      return entry.name.ends_with(".zip") == pack.record.lock.source.ends_with(".zip") &&
             contains(entry.name, "-loose.") == (pack.layout() == bundle::Layout::loose);
    });
    for (const os::DirectoryEntry& entry : entries) {
      if (const std::string version = version_in_name(entry.name, pack); !version.empty()) {
        archives.emplace(version, (folder / entry.name).lexically_normal().string());
      }
    }
  }
  if (archives.empty()) {
    throw Failure(
        {.code = "unknown-source",
         .place = pack.place(),
         .message = fmt::format("`{}` came from the release `{}`, and no archive of it is in or beside the project",
                                pack.name, pack.origin(install::kReleaseKey)),
         .hint = "download it with its signature, and name it or its folder with `--source`"});
  }
  return archives;
}

void check_signer(const LockedPack& pack, const install::TrustOptions& trust) {
  const std::string key = pack.origin(install::kPublicKeyKey);
  const auto is_it = [&](const signing::TrustedKey& known) { return install::follows_key(known.key.base64(), key); };
  if (!key.empty() && !trust.pubkey && std::ranges::none_of(signing::read_trusted_keys(), is_it)) {
    throw Failure({.code = "unknown-signer",
                   .place = pack.place(),
                   .message = fmt::format("this names key {} as the signer of `{}`, and you do not trust that key",
                                          pack.origin(install::kSignerKey), pack.name),
                   .hint = fmt::format("compare it with the publisher's, by another way than this project; if it is "
                                       "theirs, run `ccgs-pack trust add {} --pack {}`",
                                       os::typed_word(key), pack.name)});
  }
}

std::string channel_of(const LockedPack& pack, const std::optional<std::string>& from) {
  if (from) {
    return contains(*from, "://") && source::is_published(*from) ? *from : "";
  }
  const std::string address = pack.origin(install::kAddressKey);
  return address.empty() ? "" : address.substr(0, address.rfind('/') + 1) + std::string(marketplace::kIndexName);
}

const bundle::Bundle* bundle_for(const LockedPack& pack, const std::vector<install::Delivery>& deliveries) {
  for (const install::Delivery& delivery : deliveries) {
    const auto found = std::ranges::find(delivery.packs, pack.name, &bundle::Bundle::name);
    if (found != delivery.packs.end() && std::ranges::count(delivery.projects, pack.project) > 0) {
      return &*found;
    }
  }
  return nullptr;
}

void Orders::add(const LockedPack& pack, install::Order order) {
  if (pack.record.lock.build.empty() && pack.origin(install::kReleaseKey).empty() && !order.options.config &&
      order.options.assignments.empty()) {
    unlocked_.push_back(pack);
  }
  order.options.packs = {pack.name};
  order.options.purpose = source::Purpose::install;
  order.options.projects = {pack.project};
  order.options.layout = pack.layout();
  const auto same = std::ranges::find_if(orders_, [&](const install::Order& other) {
    return source_key(other) == source_key(order) && other.options.projects == order.options.projects;
  });
  if (same == orders_.end()) {
    orders_.push_back(std::move(order));
  } else {
    same->options.packs.push_back(pack.name);
  }
}

std::vector<install::Delivery> Orders::open(const install::TrustOptions& trust, Diagnostics& diagnostics) const {
  for (const LockedPack& pack : unlocked_) {
    diagnostics.warning(
        {.code = "settings-unrecorded",
         .place = pack.place(),
         .message = fmt::format("an earlier ccgs-pack installed `{}`, and kept none of its settings", pack.name),
         .hint = "if it had `--set` or `--config`, give them once to `ccgs-pack update`"});
  }
  std::vector<install::Order> joined;
  for (const install::Order& order : orders_) {
    const auto same = std::ranges::find_if(joined, [&](const install::Order& other) {
      return source_key(other) == source_key(order) && other.options.packs == order.options.packs;
    });
    if (same == joined.end()) {
      joined.push_back(order);
    } else {
      same->options.projects.push_back(order.options.projects.front());
    }
  }
  std::vector<install::Delivery> deliveries;
  for (const install::Order& order : joined) {
    install::TrustOptions own = trust;
    own.pubkey = source::is_release(order.source) ? own.pubkey : std::nullopt;
    Diagnostics found;  // an error of another order does not stop this one
    std::vector<install::Delivery> opened = install::open_deliveries(order, own, found);
    diagnostics.append(found);
    for (install::Delivery& delivery : opened) {
      bundle::Origin origin = delivery.packs.front().origin;
      const std::string& place = delivery.packs.front().lock.source;
      delivery.typed = {!origin["url"].empty() ? install::origin_phrase(origin)
                        : origin.contains(install::kAddressKey)
                            ? source::without_credentials(order.source, {order.source})
                        : place == "." ? os::real_path(order.source).string()
                                       : place};
      for (const std::string& name : order.options.packs) {
        delivery.typed.insert(delivery.typed.end(), {"--pack", name});
      }
      deliveries.push_back(std::move(delivery));
    }
  }
  return deliveries;
}

}  // namespace ccgs::commands
