#include "cli/translation_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace ccgs::cli {
namespace {

using commands::FileTranslation;

struct LineCounts {
  std::size_t all = 0;
  std::map<std::string, std::size_t> by_rule;
};

LineCounts count_lines(const std::vector<FileTranslation>& files) {
  LineCounts counts;
  for (const FileTranslation& file : files) {
    for (const diff::ChangedLines& change : file.diff.changes) {
      counts.all += change.size();
      for (const std::string& rule : change.rules) {
        counts.by_rule[rule] += change.size();
      }
    }
  }
  return counts;
}

Json translation_json(const FileTranslation& file) {
  const Json changes = list_of(file.diff.changes, [](const diff::ChangedLines& change) {
    return Json{{"line", change.line}, {"rules", change.rules}, {"before", change.before}, {"after", change.after}};
  });
  return {{"path", file.path}, {"pack", file.pack}, {"script", file.is_script}, {"changes", changes}};
}

/// "kit, in the loose layout".
std::string translated_packs(const commands::TranslationResult& result) {
  std::set<std::string> layouts;
  for (const auto& pack : result.packs) {
    layouts.insert(name_of(pack.second));
  }
  return fmt::format("{}, in the {} layout",
                     result.packs.size() == 1 ? result.packs.front().first : counted(result.packs.size(), "pack"),
                     join({layouts.begin(), layouts.end()}, " or "));
}

void summarise_translation(const commands::TranslationResult& result, const LineCounts& counts, Strings& lines) {
  std::vector<std::pair<std::string, std::size_t>> rules(counts.by_rule.begin(), counts.by_rule.end());
  std::ranges::stable_sort(rules, std::greater(), [](const auto& rule) { return rule.second; });
  const Strings listed = list_of(rules, [](const auto& rule) { return fmt::format("{} {}", rule.first, rule.second); });
  const auto scripts = static_cast<std::size_t>(std::ranges::count_if(result.files, &FileTranslation::is_script));
  lines.emplace_back();
  lines.push_back(fmt::format("{}: translation changes {} in {} ({}).", translated_packs(result),
                              counted(counts.all, "line"), counted(result.files.size(), "file"),
                              scripts == 0 ? "no script" : counted(scripts, "script")));
  lines.push_back(fmt::format("Lines by rule: {}.", join(listed, ", ")));
  lines.emplace_back(
      "To stop a change, list its file in the setting `source.verbatim`, or put its passage between "
      "`<!-- ccgs-pack: off -->` and `<!-- ccgs-pack: on -->`.");
}

}  // namespace

void describe_translation(const commands::TranslationResult& result, Outcome& outcome) {
  const LineCounts counts = count_lines(result.files);
  const Json packs = list_of(
      result.packs, [](const auto& pack) { return Json{{"name", pack.first}, {"layout", name_of(pack.second)}}; });
  outcome.result = {{"packs", packs},
                    {"files", list_of(result.files, translation_json)},
                    {"lines", counts.all},
                    {"rules", counts.by_rule}};
  if (result.files.empty()) {
    outcome.lines.push_back(translated_packs(result) + ": translation changes no text.");
    return;
  }
  outcome.keeps_tabs = true;
  for (const FileTranslation& file : result.files) {
    outcome.lines.push_back("--- a/" + file.path);
    outcome.lines.push_back("+++ b/" + file.path);
    outcome.lines.insert(outcome.lines.end(), file.diff.hunks.begin(), file.diff.hunks.end());
  }
  summarise_translation(result, counts, outcome.lines);
}

}  // namespace ccgs::cli
