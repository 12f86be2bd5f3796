// Paths that only a pack's new names and places break: those to a renamed file, and those through a home folder.
#include <fmt/core.h>

#include <algorithm>

#include "translate/rewrite_pass.h"
#include "util/glob.h"

namespace ccgs::translate {
namespace {

/// The path that ends at `end`, without the variable that it starts from, and with `*` for each placeholder.
std::string pattern_before(const RewritePass& pass, std::size_t end) {
  const std::string_view lead = pass.lead_of(end);
  std::string pattern;
  for (const std::string_view part : split(lead.substr(lead.find_last_of(" \t`\"'(=@") + 1), '/')) {
    if (contains(part, "CLAUDE_") || (pattern.empty() && (part.empty() || part.starts_with('$')))) {
      pattern.clear();
    } else {
      const std::string_view name = pattern.empty() && !contains(part, "]") ? part.substr(part.rfind('[') + 1) : part;
      pattern +=
          (pattern.empty() ? "" : "/") + std::string(name.find_first_of("<{[$") == std::string::npos ? name : "*");
    }
  }
  return pattern;
}

/// The new name of the files that the path ending at `end` leads to, if they get one.
const std::string* new_name_at(const RewritePass& pass, std::size_t end) {
  const Placement& placement = pass.vocabulary.placement;
  const std::string pattern = pattern_before(pass, end);
  const RelPath skill = pass.source.skill == nullptr ? RelPath() : pass.source.skill->source.parent();
  // Outside a link, a bare name is the project's own CLAUDE.md, or the skill's own page.
  if (!contains(pattern, "/") && !pass.text.substr(0, end - pattern.size()).ends_with("](")) {
    return nullptr;
  }
  for (const RelPath& base : {pass.source.path.parent(), skill, RelPath()}) {
    const auto path = base.resolve(pattern);
    if (path && placement.is_asset(*path) && !placement.renamed().contains(*path)) {
      return nullptr;
    }
    const RelPath start = path ? glob_base(path->str()) : RelPath();
    // A wildcard among the skills means their own pages.
    const auto next = start == skill || start.is_under(skill) ? placement.renamed().lower_bound(start)
                                                              : placement.renamed().find(path.value_or(RelPath()));
    if (path && next != placement.renamed().end() && glob_matches(path->str(), next->first)) {
      return &next->second;
    }
  }
  return nullptr;
}

/// The file or the skill's folder of the source that Claude Code would have installed as `~/.claude/REST`.
std::optional<RelPath> own_file_in_home(const RewritePass& pass, std::string_view rest) {
  const Placement& placement = pass.vocabulary.placement;
  const std::vector<std::string_view> parts = split(rest, '/');
  const std::string* name = parts.size() > 1 && parts[0] == "skills" ? pass.vocabulary.find_skill(parts[1]) : nullptr;
  if (const auto folder = name == nullptr ? std::nullopt : placement.source_folder_of(*name)) {
    const auto path = folder->resolve("." + std::string(rest.substr(offset_in(rest, parts[1]) + parts[1].size())));
    return path && (placement.has_source(path->str()) || *path == *folder) ? path : std::nullopt;
  }
  // A marketplace's copy lies some folders down, under names that the pack cannot know.
  const bool is_in_store = parts[0] == "plugins" && contains(rest, pass.vocabulary.pack);
  for (std::size_t skipped = 0; skipped + 1 < parts.size() && (skipped == 0 || is_in_store); ++skipped) {
    const std::string inner(rest.substr(offset_in(rest, parts[skipped])));
    for (const auto& path : {RelPath::parse(".claude/" + inner), RelPath::parse(inner)}) {
      if (path && placement.of_file(*path) && (path->is_under(RelPath(".claude")) || !placement.moves_claude_files())) {
        return path;
      }
    }
  }
  return std::nullopt;
}

/// Such a line puts the files there or takes them away, or says where they may be.
bool is_about_installing(const RewritePass& pass, std::size_t offset) {
  const std::string line = " " + to_lower(pass.lead_of(offset));
  return contains_any(line, {" cp ", "`cp ", " mv ", " ln ", " rm ", "`rm ", "mkdir", "clone", "install", "copy",
                             " -o ", "global", "personal", "user-level", " > "});
}

/// Where the plugin holds what a loose install has at `path`. Empty if the project has it.
std::optional<RelPath> place_in_plugin(const RewritePass& pass, const RelPath& path) {
  const Placement& placement = pass.vocabulary.placement;
  if (pass.vocabulary.layout == bundle::Layout::loose) {
    return std::nullopt;
  }
  if (path.is_under(RelPath(bundle::kLooseSkills)) ||
      (path.is_under(RelPath(bundle::kLooseHooks)) && placement.hook_home() == HookHome::plugin)) {
    return RelPath(bundle::plugin_place(path.str()));
  }
  // A project's pack has its roles and its other files in the project alone.
  if (placement.moves_claude_files()) {
    return std::nullopt;
  }
  return path.parent() == RelPath(bundle::kAgents) ? RelPath("agents") / fmt::format("{}.md", path.stem())
                                                   : path.relative_to(bundle::loose_plugin_root(pass.vocabulary.pack));
}

/// `target` as a link from `folder`, both from one root.
std::string link_between(RelPath folder, const RelPath& target) {
  std::string climb;
  for (; !folder.is_root() && !target.is_under(folder); folder = folder.parent()) {
    climb += "../";
  }
  return climb + target.relative_to(folder).value_or(target).str();
}

}  // namespace

std::optional<HomePath> own_path_in_home(const RewritePass& pass, std::size_t folder) {
  constexpr std::string_view kFolder = ".claude/";
  const std::size_t end = path_end(pass, folder + kFolder.size());
  for (const std::string_view home : {"~/", "$HOME/", "${HOME}/", "\"$HOME\"/"}) {
    if (pass.text.substr(0, folder).ends_with(home) && !is_about_installing(pass, folder)) {
      const auto path = own_file_in_home(pass, pass.text.substr(folder, end - folder).substr(kFolder.size()));
      return path ? std::optional(HomePath{{folder - home.size(), end}, *path}) : std::nullopt;
    }
  }
  return std::nullopt;
}

void rewrite_home_paths(RewritePass& pass) {
  pass.for_each("/.claude/", [&](std::size_t slash) {
    const auto own = own_path_in_home(pass, slash + 1);
    // A line with both forms lists the places where a copy may be.
    if (own && !contains(pass.lead_of(slash), "CLAUDE_PLUGIN_ROOT") && !pass.held.names_other_host()) {
      const bool in_project = own->source.is_under(RelPath(".claude"));
      const std::string* name = pass.vocabulary.placement.skill_at(own->source);
      const std::string path = name != nullptr && !in_project ? "skills/" + *name : own->source.str();
      pass.replace(own->span.begin, own->span.end,
                   fmt::format("{}{}{}", in_project ? "" : "${CLAUDE_PLUGIN_ROOT}/", path,
                               pass.at(own->span.end - 1) == '/' ? "/" : ""));
    }
  });
}

void rewrite_renamed_files(RewritePass& pass) {
  for (const std::string& name : pass.vocabulary.placement.renamed_names()) {
    pass.for_each(name, [&](std::size_t begin) {
      const std::size_t end = begin + name.size();
      const bool is_whole = !is_word_or_dash(pass.at(begin - 1)) && path_end(pass, end) == end;
      if (const std::string* renamed = is_whole && !pass.in_url(begin) ? new_name_at(pass, end) : nullptr) {
        pass.replace(begin, end, *renamed);
      }
    });
  }
}

bool follow_link(RewritePass& pass, std::size_t begin, std::string_view word) {
  const Placement& placement = pass.vocabulary.placement;
  const auto path = pass.source.path.parent().resolve(word);
  const auto from = pass.source.target ? pass.source.target : placement.of_file(pass.source.path);
  auto to = path ? placement.of_file(*path) : std::nullopt;
  // A project's own file stays where it is.
  if (!to && path && placement.moves_claude_files() && !path->is_root() && !path->is_under(RelPath(".claude")) &&
      pass.source.pack != nullptr && pass.source.pack->left_out.contains(*path)) {
    to = path;
  }
  if (!from || !to || pass.source.speaker == Speaker::agent) {
    return false;
  }
  const auto start = place_in_plugin(pass, *from);
  const auto goal = place_in_plugin(pass, *to);
  if (start.has_value() != goal.has_value()) {
    return false;
  }
  const RelPath folder = start.value_or(*from).parent();
  // The main round would move a path through `.claude`, so one that stays is written anew too.
  if (folder.resolve(word) != goal.value_or(*to) || contains(word, ".claude/")) {
    pass.replace(begin, begin + word.size(), link_between(folder, goal.value_or(*to)));
  }
  return true;
}

void rewrite_links_for_people(RewritePass& pass) {
  pass.for_each("](", [&](std::size_t bracket) {
    const std::size_t begin = bracket + 2;
    if (pass.code_at(begin) == nullptr) {
      follow_link(pass, begin, pass.text.substr(begin, path_end(pass, begin) - begin));
    }
  });
}

}  // namespace ccgs::translate
