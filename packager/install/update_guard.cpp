#include "install/update_guard.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include "util/version.h"

namespace ccgs::install {
namespace {

std::string value_in(const bundle::Origin& origin, const char* key) {
  const auto found = origin.find(key);
  return found == origin.end() ? "" : found->second;
}

std::string signer_phrase(const bundle::Origin& next, const bundle::Origin& before) {
  if (!next.contains(kPublicKeyKey)) {
    return next.contains(kReleaseKey) ? "this release is unsigned" : "a source has no signature";
  }
  const std::string id = value_in(next, kSignerKey);
  return id == value_in(before, kSignerKey) ? "a different key with the same id signed this release"
                                            : fmt::format("key {} signed this release", id);
}

/// HOST/PATH, which is the same however one repository is reached.
std::string repository_of(const bundle::Origin& origin) {
  std::string url = value_in(origin, "url");
  const std::size_t scheme = url.find("://");
  url.erase(0, scheme == std::string::npos ? 0 : scheme + 3);
  const std::size_t host_end = scheme == std::string::npos ? url.find(':', url.find(']') + 1) : url.find('/');
  std::string host = to_lower(url.substr(0, host_end));
  host.erase(0, host.rfind('@') + 1);
  for (const std::string_view port : {":22", ":80", ":443", ":9418"}) {
    host.resize(host.size() - (host.ends_with(port) ? port.size() : 0));
  }
  std::string_view path = host_end == std::string::npos ? "" : std::string_view(url).substr(host_end + 1);
  path.remove_prefix(std::min(path.size(), path.find_first_not_of('/')));
  for (const std::string_view ending : {"/", ".git", "/"}) {
    while (path.ends_with(ending)) {
      path.remove_suffix(ending.size());
    }
  }
  const bool is_on_disk = value_in(origin, "url").starts_with("file://");
  return fmt::format("{}/{}", is_on_disk ? "" : host, path);
}

bool is_same_origin(const bundle::Origin& one, const bundle::Origin& other) {
  return one.contains(kReleaseKey) == other.contains(kReleaseKey) && repository_of(one) == repository_of(other);
}

/// The version that the ref names, or "" for a branch or a commit.
std::string version_in_ref(const bundle::Origin& origin) {
  std::string ref = value_in(origin, "ref");
  ref.erase(0, ref.starts_with("refs/tags/") ? ref.find("s/", 5) + 2 : 0);
  const std::string version = ref.substr(ref.starts_with('v') ? 1 : 0);
  const bool is_version = !version.empty() && is_digit(version.front()) && !contains(version, "/") &&
                          !value_in(origin, "commit").starts_with(to_lower(ref));
  return is_version ? version : "";
}

bool is_older(const bundle::InstalledPack& before, const bundle::Bundle& next) {
  const std::string& version = next.descriptor.version;
  const bool is_same_repository = next.origin.contains("url") && is_same_origin(before.origin, next.origin);
  // A source has 0.0.0 when nothing gives it a version, as in a clone without tags.
  if (version == "0.0.0" && !next.origin.contains(kReleaseKey) && !is_same_repository) {
    return false;
  }
  const std::strong_ordering order = compare_versions(version, before.version);
  // Two tags may hold a manifest with one version.
  const std::string tag = version_in_ref(next.origin);
  const std::string old_tag = version_in_ref(before.origin);
  if (std::is_eq(order) && is_same_repository && !tag.empty() && !old_tag.empty() &&
      value_in(next.origin, "commit") != value_in(before.origin, "commit")) {
    return std::is_lt(compare_versions(tag, old_tag));
  }
  return std::is_lt(order);
}

}  // namespace

const char* name_of(UpdateKind kind) {
  constexpr std::array kNames = {"update", "downgrade", "replacement"};
  return kNames.at(static_cast<std::size_t>(kind));
}

UpdateKind update_kind(const bundle::InstalledPack& before, const bundle::Bundle& next) {
  if (is_older(before, next)) {
    return UpdateKind::downgrade;
  }
  const std::strong_ordering order = compare_versions(next.descriptor.version, before.version);
  const auto changes = [&](const char* key) { return value_in(before.origin, key) != value_in(next.origin, key); };
  const bool is_other_ref = std::is_eq(order) && changes("ref") && changes("commit") &&
                            (version_in_ref(before.origin).empty() || version_in_ref(next.origin).empty());
  const bool loses_signer = before.origin.contains(kPublicKeyKey) && changes(kPublicKeyKey);
  return std::is_lt(order) || is_other_ref || loses_signer || !is_same_origin(before.origin, next.origin)
             ? UpdateKind::replacement
             : UpdateKind::update;
}

std::string origin_phrase(const bundle::Origin& origin) {
  if (origin.contains("url")) {
    const std::string ref = value_in(origin, "ref");
    return origin.at("url") + (ref.empty() ? "" : "#" + ref);
  }
  if (origin.contains(kReleaseKey)) {
    return origin.contains(kSignerKey) ? "a release signed by key " + origin.at(kSignerKey) : "an unsigned release";
  }
  return "a local source";
}

void check_update(const bundle::InstalledPack& before, const bundle::Bundle& next, const TrustOptions& trust,
                  const os::Path& place, Diagnostics& diagnostics) {
  const bundle::Descriptor& pack = next.descriptor;
  const std::string signer = value_in(before.origin, kPublicKeyKey);
  if (!trust.allow_new_signer && !signer.empty() && signer != value_in(next.origin, kPublicKeyKey)) {
    diagnostics.error(
        {.code = "new-signer",
         .place = {place.string()},
         .message = fmt::format("key {} signed the `{}` installed here, but {}", value_in(before.origin, kSignerKey),
                                pack.pack, signer_phrase(next.origin, before.origin)),
         .hint = "if you expect that change of signer, pass `--allow-new-signer`"});
  }
  if (!trust.allow_new_origin && before.origin.contains("url") && next.origin.contains("url") &&
      !is_same_origin(before.origin, next.origin)) {
    diagnostics.error({.code = "new-origin",
                       .place = {place.string()},
                       .message = fmt::format("the `{}` installed here came from {}, and this one is from {}",
                                              pack.pack, before.origin.at("url"), next.origin.at("url")),
                       .hint = "if the repository has moved, or you mean to switch to this one, pass "
                               "`--allow-new-origin`"});
  }
  if (!trust.allow_downgrade && is_older(before, next)) {
    const bool by_tag = std::is_eq(compare_versions(pack.version, before.version));
    diagnostics.error(
        {.code = "downgrade",
         .place = {place.string()},
         .message = fmt::format("`{}` {} is installed here, and this {} is the older {}", pack.pack,
                                by_tag ? before.origin.at("ref") : before.version,
                                next.origin.contains(kReleaseKey) ? "release" : "source",
                                by_tag ? next.origin.at("ref") : pack.version),
         .hint = "an old version may have faults that were mended since; to go back, pass `--allow-downgrade`"});
  }
}

void check_update(const ProjectPlan& project, const std::vector<bundle::Bundle>& packs, const TrustOptions& trust,
                  Diagnostics& diagnostics) {
  for (const bundle::Bundle& pack : packs) {
    if (const auto known = project.before.packs.find(pack.descriptor.pack); known != project.before.packs.end()) {
      check_update(known->second, pack, trust, project.project, diagnostics);
    }
  }
}

}  // namespace ccgs::install
