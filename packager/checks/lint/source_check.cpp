#include "lint/source_check.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "lint/text_checks.h"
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

bool is_text(std::string_view bytes) { return bytes.find('\0') == std::string_view::npos; }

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

/// Each Markdown file that a model is led to, with the folder of its skill. A plugin's other pages are for people.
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
  std::erase_if(pages, [](const auto& page) { return page.first.extension() != ".md"; });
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

}  // namespace

void check_text(const File& file, const std::string& name, Diagnostics& diagnostics) {
  const std::string_view text = without_bom(file.bytes());
  int last_line = 0;
  for (FoundSecret& secret : find_secrets(text, name)) {
    if (std::exchange(last_line, secret.warning.place.line) != secret.warning.place.line) {
      diagnostics.add(std::move(secret.warning));
    }
  }
  if (is_text(text)) {
    check_machine_paths(text, name, diagnostics);
    if (is_utf8(text)) {
      check_hidden_unicode(text, name, diagnostics);
    }
  }
}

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
        add_dangling(dangling_paths(page, source.saved, left_out), patched.bytes(), diagnostics);
        add_dangling(dangling_calls(page, known), patched.bytes(), diagnostics);
      });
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

}  // namespace ccgs::lint
