#include "util/semver.h"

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

/// Numbers sort by value, and before words.
auto ranks_of(std::string_view labels) {
  std::vector<std::tuple<bool, std::size_t, std::string_view>> ranks;
  for (const std::string_view label : split(labels, '.')) {
    const bool is_digits = std::ranges::all_of(label, is_digit);
    ranks.emplace_back(!is_digits, is_digits ? label.size() : 0, label);
  }
  return ranks;
}

auto rank_of(std::string_view version) {
  const std::size_t plus = std::min(version.find('+'), version.size());
  const std::size_t dash = std::min(version.find('-'), plus);
  const bool is_release = dash == plus;
  const std::string_view prerelease = is_release ? "" : version.substr(dash + 1, plus - dash - 1);
  const std::string_view build = version.substr(std::min(plus + 1, version.size()));
  return std::tuple(ranks_of(version.substr(0, dash)), is_release, ranks_of(prerelease), ranks_of(build));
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

bool semver_precedes(std::string_view left, std::string_view right) { return rank_of(left) < rank_of(right); }

}  // namespace ccgs
