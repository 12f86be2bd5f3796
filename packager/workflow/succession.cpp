#include "workflow/succession.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace ccgs::workflow {
namespace {

/// Numbers of any length come first, by value, and then words.
using VersionPart = std::tuple<bool, std::size_t, std::string>;

/// Splits between digits and letters too, so that `rc10` follows `rc9`.
std::vector<VersionPart> parts_of(std::string_view text) {
  std::vector<VersionPart> parts;
  while (!text.empty()) {
    const bool is_number = is_digit(text.front());
    const auto length =
        static_cast<std::size_t>(std::ranges::find_if_not(text, is_number ? is_digit : is_letter) - text.begin());
    std::string_view run = text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
    if (is_number) {
      run.remove_prefix(std::min(run.size(), run.find_first_not_of('0')));
    }
    if (length > 0) {
      parts.emplace_back(!is_number, is_number ? run.size() : 0, run);
    }
  }
  return parts;
}

std::tuple<std::vector<VersionPart>, bool, std::vector<VersionPart>> rank_of(std::string_view version) {
  version = version.substr(0, version.find('+'));
  if (version.size() > 1 && (version[0] == 'v' || version[0] == 'V') && is_digit(version[1])) {
    version.remove_prefix(1);
  }
  // A date such as 2026-03-01 has dashes too, so only one that follows a dot or leads a word starts a pre-release.
  std::size_t dash = version.find('-');
  while (dash != std::string_view::npos && dash < version.find('.') && dash + 1 < version.size() &&
         is_digit(version[dash + 1])) {
    dash = version.find('-', dash + 1);
  }
  const bool is_final = dash == std::string_view::npos;
  std::vector<VersionPart> numbers = parts_of(version.substr(0, dash));
  while (!numbers.empty() && numbers.back() == VersionPart()) {
    numbers.pop_back();
  }
  return {numbers, is_final, parts_of(is_final ? "" : version.substr(dash))};
}

std::string value_in(const install::Origin& origin, const char* key) {
  const auto found = origin.find(key);
  return found == origin.end() ? "" : found->second;
}

std::string signer_phrase(const install::Origin& next, const install::Origin& before) {
  if (!next.contains(kPublicKeyKey)) {
    return next.contains(kReleaseKey) ? "this release is unsigned" : "a source has no signature";
  }
  const std::string id = value_in(next, kSignerKey);
  return id == value_in(before, kSignerKey) ? "a different key with the same id signed this release"
                                            : fmt::format("key {} signed this release", id);
}

}  // namespace

std::strong_ordering compare_versions(std::string_view left, std::string_view right) {
  return rank_of(left) <=> rank_of(right);
}

void check_succession(const install::InstalledPack& before, const Installable& next, const TrustOptions& trust,
                      const os::Path& place, Diagnostics& diagnostics) {
  const codex::Descriptor& pack = next.descriptor;
  const std::string signer = value_in(before.origin, kPublicKeyKey);
  if (!trust.allow_new_signer && !signer.empty() && signer != value_in(next.origin, kPublicKeyKey)) {
    diagnostics.error(
        {.code = "new-signer",
         .place = {place.string()},
         .message = fmt::format("key {} signed the `{}` installed here, but {}", value_in(before.origin, kSignerKey),
                                pack.pack, signer_phrase(next.origin, before.origin)),
         .hint = "if you expect that change of signer, pass `--allow-new-signer`"});
  }
  // Whoever names a source has chosen its content, and its version is often just 0.0.0.
  if (!trust.allow_downgrade && next.origin.contains(kReleaseKey) &&
      std::is_lt(compare_versions(pack.version, before.version))) {
    diagnostics.error({.code = "downgrade",
                       .place = {place.string()},
                       .message = fmt::format("`{}` {} is installed here, and this release is the older {}", pack.pack,
                                              before.version, pack.version),
                       .hint = "an old release may have faults that were mended since; to go back, pass "
                               "`--allow-downgrade`"});
  }
}

void check_succession(const ProjectPlan& project, const std::vector<Installable>& packs, const TrustOptions& trust,
                      Diagnostics& diagnostics) {
  for (const Installable& pack : packs) {
    if (const auto known = project.before.packs.find(pack.descriptor.pack); known != project.before.packs.end()) {
      check_succession(known->second, pack, trust, project.project, diagnostics);
    }
  }
}

}  // namespace ccgs::workflow
