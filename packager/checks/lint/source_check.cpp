#include "lint/source_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "claude/frontmatter.h"
#include "lint/silence.h"
#include "lint/text_checks.h"
#include "lint/tool_names.h"
#include "translate/script_reach.h"
#include "util/glob.h"
#include "util/unicode.h"

namespace ccgs::lint {
namespace {

std::optional<RelPath> path_in(const CheckedTrees& source, const std::string& file) {
  const auto path = file.starts_with(source.label) ? RelPath::parse(file.substr(source.label.size())) : std::nullopt;
  return path && source.saved.has_file(*path) ? path : std::nullopt;
}

/// Reading has already reported a file that cannot be read.
std::optional<File> read_quietly(os::SourceTree& tree, const RelPath& path) {
  return unless_it_fails([&] { return tree.read(path); });
}

/// The folder from which the pack's `source` paths start.
RelPath root_of(const CheckedTrees& source, const model::Pack& pack) {
  std::optional<RelPath> root;
  const auto learn_from = [&](const auto& assets) {
    for (const auto& asset : assets) {
      const auto path = root ? std::nullopt : path_in(source, asset.origin.file);
      if (path && path->str().ends_with(asset.source.str())) {
        root = RelPath().resolve(path->str().substr(0, path->str().size() - asset.source.str().size()));
      }
    }
  };
  learn_from(pack.skills);
  learn_from(pack.agents);
  learn_from(pack.documents);
  return root.value_or(RelPath());
}

/// Each Markdown file that a model is led to, with the folder of its skill. A plugin's other pages are for people,
/// as are a changelog and the pages of a skill's tests.
std::map<RelPath, std::optional<RelPath>> pages_of(const CheckedTrees& source, const model::Pack& pack) {
  std::map<RelPath, std::optional<RelPath>> pages;
  const auto add = [&](const Place& origin) {
    if (const auto path = path_in(source, origin.file)) {
      pages.emplace(*path, std::nullopt);
    }
  };
  for (const model::Skill& skill : pack.skills) {
    if (const auto path = path_in(source, skill.origin.file); path && !skill.is_command) {
      pages[*path] = path->parent();
      for (const auto& [inner, file] : skill.files) {
        pages[path->parent() / inner] = path->parent();
      }
    }
    add(skill.origin);
  }
  std::ranges::for_each(pack.agents, add, &model::Agent::origin);
  std::ranges::for_each(pack.rules, [&](const model::Rule& rule) { add(rule.text.origin); });
  std::ranges::for_each(pack.instructions, [&](const model::Instructions& one) { add(one.text.origin); });
  for (const model::Document& document : pack.documents) {
    if (document.role == model::Role::project_support || document.role == model::Role::imported) {
      add(document.origin);
    }
  }
  std::erase_if(pages, [](const auto& page) {
    return page.first.extension() != ".md" || to_lower(page.first.name()) == "changelog.md" ||
           (page.second && translate::is_test(page.first.relative_to(*page.second).value_or(RelPath())));
  });
  return pages;
}

void add_dangling(std::vector<Dangling> found, const std::string& patched_text, Diagnostics& diagnostics) {
  for (Dangling& dangling : found) {
    if (!contains(patched_text, dangling.target)) {
      dangling.diagnostic.severity = Severity::note;
      dangling.diagnostic.hint = "the settings replace this text, so the pack does not have the fault";
    }
    diagnostics.add(std::move(dangling.diagnostic));
  }
}

constexpr std::size_t kLongestDescription = 1024;
constexpr std::size_t kMostListed = 3;

Place description_place(const model::Skill& skill, os::SourceTree& source) {
  const std::string& file = skill.origin.file;
  // A skill from a layer has no file in the source, and keeps the place that it has.
  return unless_it_fails(
             [&] { return claude::Page(clean_text(source.read(RelPath(file)).bytes()), file).place("description"); })
      .value_or(skill.origin);
}

}  // namespace

void check_files(const CheckedTrees& source, const model::Pack& pack, const model::Report& report,
                 const Callables& known, Diagnostics& diagnostics) {
  std::set<RelPath> taken;
  std::set<RelPath> left_out;
  for (const model::Disposition& disposition : report.all()) {
    if (const auto path = path_in(source, disposition.place.file)) {
      (disposition.item.empty() && disposition.fate == model::Fate::dropped ? left_out : taken).insert(*path);
    }
  }
  const auto pages = pages_of(source, pack);
  const RelPath root = root_of(source, pack);
  for (const RelPath& path : taken) {
    const auto file = read_quietly(source.saved, path);
    if (!file) {
      continue;
    }
    const std::string name = source.label + path.str();
    check_text(*file, name, diagnostics);
    if (const auto skill = pages.find(path); skill != pages.end() && is_utf8(file->bytes())) {
      const std::string text = clean_text(file->bytes());
      const bool in_plugin = !path.is_under(root / ".claude") && pack.scope == model::Scope::everywhere;
      const MarkdownFile page{text, name, path, root, skill->second, in_plugin};
      const File patched = read_quietly(source.patched, path).value_or(*file);
      diagnostics.attempt([&] {
        add_dangling(dangling_paths(page, source.saved, left_out, known), patched.bytes(), diagnostics);
        add_dangling(dangling_calls(page, known), patched.bytes(), diagnostics);
      });
    }
  }
}

void check_tools(const CheckedTrees& source, const model::Pack& pack, const emit::Emitted& emitted,
                 Diagnostics& diagnostics) {
  std::multimap<std::string, const translate::Trace*> traces;
  for (const emit::ChangedText& text : emitted.changed_texts) {
    traces.emplace(text.origin.file, &text.trace);
  }
  const RelPath root = root_of(source, pack);
  for (const RelPath& path : keys_of(pages_of(source, pack))) {
    const auto file = read_quietly(source.patched, path);
    if (!file || !is_utf8(file->bytes()) || pack.verbatim.contains(path.relative_to(root).value_or(path))) {
      continue;
    }
    const std::string text = clean_text(file->bytes());
    TranslatedPage page{text, source.label + path.str()};
    // Reading has reported frontmatter that passes a limit.
    succeeds([&] { page.body = text.size() - claude::Page(text, page.name).body().body.size(); });
    for (auto [trace, end] = traces.equal_range(page.name); trace != end; ++trace) {
      page.trace = text.ends_with(trace->second->before) ? trace->second : page.trace;
    }
    for (Diagnostic& found : left_over_tools(page)) {
      diagnostics.add(std::move(found));
    }
  }
}

Place saved_place(const CheckedTrees& source, Place place) {
  const auto path = place.line > 0 ? path_in(source, place.file) : std::nullopt;
  const auto saved = path ? read_quietly(source.saved, *path) : std::nullopt;
  const auto patched = saved ? read_quietly(source.patched, *path) : std::nullopt;
  if (!patched || *patched == *saved) {
    return place;
  }
  // Count from the nearest line at or above it that is in the saved file exactly once.
  const auto before = split_lines(saved->bytes());
  const auto after = split_lines(patched->bytes());
  for (int line = std::min(place.line, static_cast<int>(after.size())); line > 0; --line) {
    if (const std::string_view text = after[static_cast<std::size_t>(line - 1)];
        std::ranges::count(before, text) == 1) {
      place.line += static_cast<int>(std::ranges::find(before, text) - before.begin()) + 1 - line;
      break;
    }
  }
  place.line = std::min(place.line, static_cast<int>(before.size()));
  return place;
}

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
    const RelPath target = RelPath::parse(disposition.target).value_or(RelPath());
    const RelPath rest = bundle::continuation_file(loose.name(), target.parent());
    if (target.name() == "AGENTS.md" && loose.project.contains(rest)) {
      diagnostics.warning({.code = "long-instructions",
                           .place = disposition.place,
                           .message = fmt::format("these instructions pass their budget, so the model must open `{}` "
                                                  "for their end",
                                                  rest.str()),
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
