#include "lint/losses.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "claude/frontmatter.h"
#include "lint/silence.h"
#include "util/glob.h"
#include "util/unicode.h"

namespace ccgs::lint {
namespace {

constexpr std::size_t kLongestDescription = 1024;
constexpr std::size_t kMostListed = 3;

/// The file that holds what did not fit into an AGENTS.md block, if `disposition` names one.
const RelPath* continuation_of(const model::Disposition& disposition, const FileTree& project) {
  const RelPath folder = RelPath(bundle::kDocs) / "instructions";
  for (auto file = project.lower_bound(folder); file != project.end() && file->first.is_under(folder); ++file) {
    if (contains(disposition.reason, file->first.str())) {
      return &file->first;
    }
  }
  return nullptr;
}

Place description_place(const model::Skill& skill, os::SourceTree& source) {
  const std::string& file = skill.origin.file;
  // A skill from a layer has no file in the source, and keeps the place that it has.
  return unless_it_fails(
             [&] { return claude::Page(clean_text(source.read(RelPath(file)).bytes()), file).place("description"); })
      .value_or(skill.origin);
}

}  // namespace

void check_lengths(const model::Pack& pack, const emit::Emitted& loose, os::SourceTree& source,
                   Diagnostics& diagnostics) {
  for (const model::Skill& skill : pack.skills) {
    if (const std::size_t length = code_points(skill.description).size(); length > kLongestDescription) {
      diagnostics.warning({.code = "long-description",
                           .place = description_place(skill, source),
                           .message = fmt::format("the description has {} characters, and Codex shows the model {}",
                                                  length, kLongestDescription),
                           .hint = "shorten it, or say first when to use the skill"});
    }
  }
  for (const model::Disposition& disposition : loose.report.all()) {
    if (const RelPath* rest = continuation_of(disposition, loose.project)) {
      diagnostics.warning({.code = "long-instructions",
                           .place = disposition.place,
                           .message = fmt::format("these instructions pass their budget, so the model must open `{}` "
                                                  "for their end",
                                                  rest->str()),
                           .hint = "move detail into skills or imported files, or raise `instructions.max_bytes`"});
    }
  }
}

void note_dropped(const model::Report& report, const model::Settings& settings, Diagnostics& diagnostics) {
  std::set<std::string> reported;
  for (const Diagnostic& diagnostic : diagnostics.all()) {
    reported.insert(diagnostic.place.str());
  }
  std::map<std::string, std::vector<Diagnostic>> by_cause;
  for (const model::Disposition& lost : report.all()) {
    const auto path = RelPath::parse(lost.place.file);
    if (lost.fate != model::Fate::dropped || reported.contains(lost.place.str()) ||
        lost.place.file.starts_with("builtin:") || (path && any_glob_matches(settings.exclude, *path))) {
      continue;
    }
    const Diagnostic note{
        .code = "dropped",
        .place = lost.place,
        .message = fmt::format("{} is left out. {}", lost.item.empty() ? "this" : "`" + lost.item + "`", lost.reason),
        .hint = lost.risk_text(),
        .severity = Severity::note};
    if (!is_listed(settings.silenced, note)) {
      // The items of one list share a note.
      by_cause[lost.item.substr(0, lost.item.find('[')) + lost.reason].push_back(note);
    }
  }
  for (auto& [cause, notes] : by_cause) {
    Diagnostic& first = notes.front();
    for (std::size_t i = 1; i < std::min(notes.size(), kMostListed + 1); ++i) {
      first.notes.push_back("also " + notes[i].place.str());
    }
    if (notes.size() > kMostListed + 1) {
      first.notes.push_back(fmt::format("and {} more, which a build's report lists", notes.size() - kMostListed - 1));
    }
    diagnostics.add(first);
  }
}

}  // namespace ccgs::lint
