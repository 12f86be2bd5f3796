#include "emit/loss_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "util/glob.h"
#include "util/markdown.h"

namespace ccgs::emit {
namespace {

std::string first_few(const Strings& names) {
  constexpr std::size_t kNamed = 3;
  Strings shown(names.begin(), names.begin() + static_cast<std::ptrdiff_t>(std::min(names.size(), kNamed)));
  return join(shown, ", ") + (names.size() > kNamed ? fmt::format(" and {} more", names.size() - kNamed) : "");
}

/// A permission by its rule, which says more than its place in a list.
std::string item_name(const model::Pack& pack, const model::Disposition& entry) {
  const auto rule = std::ranges::find_if(pack.permissions, [&](const model::Permission& permission) {
    return permission.item == entry.item && permission.origin.file == entry.place.file;
  });
  if (rule == pack.permissions.end()) {
    return entry.item;
  }
  return rule->pattern.empty() ? rule->tool : fmt::format("{}({})", rule->tool, rule->pattern);
}

/// Personal, excluded and unrelated files stay out, so that a stray file in the source changes no page.
bool is_noticeable(const model::Settings& settings, const model::Disposition& entry) {
  const std::string& file = entry.place.file;
  const auto path = RelPath::parse(file);
  const bool is_personal = contains(file, ".local.") || contains(file, "-local/");
  const bool is_stray = entry.fate == model::Fate::dropped && entry.item.empty() &&
                        (!path || !contains(file, ".claude/") || any_glob_matches(settings.exclude, *path));
  return !entry.risk.empty() && entry.risk != "None." && !is_personal && !is_stray;
}

}  // namespace

std::string loss_list(const Emission& emission, model::Fate fate) {
  std::map<std::string, std::map<std::string, Strings>> files;  // by reason, then by item
  for (const model::Disposition& entry : emission.out.report.with_fate(fate)) {
    if (is_noticeable(emission.settings, entry)) {
      files[one_line(entry.reason + " " + entry.risk)][item_name(emission.pack, entry)].push_back(
          code_span(entry.place.file));
    }
  }
  Strings entries;
  for (const auto& [reason, by_item] : files) {
    Strings subjects;
    std::map<std::string, Strings> items;  // by the files that hold them
    for (const auto& [item, places] : by_item) {
      if (item.empty()) {
        subjects.push_back(first_few(places));
      } else {
        items[first_few(places)].push_back(code_span(item));
      }
    }
    for (const auto& [places, names] : items) {
      subjects.push_back(join(names, ", ") + " in " + places);
    }
    entries.push_back(fmt::format("- {}:\n  {}\n", join(subjects, "; "), reason));
  }
  std::ranges::sort(entries);
  return entries.empty() ? "Nothing.\n" : join(entries, "");
}

}  // namespace ccgs::emit
