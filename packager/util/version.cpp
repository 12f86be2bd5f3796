#include "util/version.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "util/text.h"

namespace ccgs {
namespace {

bool is_number(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit) && (text.size() == 1 || text.front() != '0');
}

bool is_label(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return is_alnum(c) || c == '-'; });
}

/// Numbers of any length come first, by value, and then words.
using VersionPart = std::tuple<bool, std::size_t, std::string>;

/// Splits between digits and letters too, so that `rc10` follows `rc9`.
std::vector<VersionPart> parts_of(std::string_view text) {
  std::vector<VersionPart> parts;
  while (!text.empty()) {
    const bool is_number = is_digit(text.front());
    std::string_view run = leading_run(text, is_number ? is_digit : is_letter);
    const std::size_t length = run.size();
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

}  // namespace

bool is_semver(std::string_view version) {
  const auto halves = split(version, '+');
  const std::size_t dash = halves[0].find('-');
  const auto core = split(halves[0].substr(0, dash), '.');
  const auto is_release_label = [](std::string_view label) {
    return is_number(label) || (is_label(label) && !std::ranges::all_of(label, is_digit));
  };
  return halves.size() <= 2 && core.size() == 3 && std::ranges::all_of(core, is_number) &&
         (dash == std::string_view::npos ||
          std::ranges::all_of(split(halves[0].substr(dash + 1), '.'), is_release_label)) &&
         (halves.size() == 1 || std::ranges::all_of(split(halves[1], '.'), is_label));
}

std::strong_ordering compare_versions(std::string_view left, std::string_view right) {
  return rank_of(left) <=> rank_of(right);
}

bool is_prerelease(std::string_view version) { return contains(version.substr(0, version.find('+')), "-"); }

std::string newest_of(const Strings& versions, const std::string& present) {
  std::string newest = present;
  for (const bool takes_early : {false, is_prerelease(present)}) {
    for (const std::string& version : newest == present ? versions : Strings()) {
      newest =
          (takes_early || !is_prerelease(version)) && std::is_lt(compare_versions(newest, version)) ? version : newest;
    }
  }
  return newest;
}

}  // namespace ccgs
