// Skills, agents and rules land in other folders than their neighbours, so a path that starts at one of them can break.
// Each such path is spelt out from the root, and the main round then translates it.
#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// `word` is how the text names `path`.
bool must_be_rooted(const RewritePass& pass, std::string_view word, const RelPath& path) {
  const Placement& placement = pass.vocabulary.placement;
  const auto target = placement.of_skill_file(path);
  if (!target) {
    return is_in_source(path, *pass.source.pack, placement);
  }
  // Skills stay side by side, but one may get another name or leave a folder of its kind.
  const RelPath skills(bundle::kLooseSkills);
  const auto from = placement.of_skill_file(pass.source.path);
  return !from || from->parent().relative_to(skills).value().resolve(word) != target->relative_to(skills);
}

/// Whether `before` ends with a program that runs the script named next, and its options.
bool ends_with_runner(std::string_view before) {
  constexpr std::size_t kReach = 80;
  const std::string_view near = before.substr(before.size() - std::min(before.size(), kReach));
  Strings words = split_list(start_of_line(near, near.size()), " \t`\"'(");
  while (!words.empty() && (words.back().starts_with('-') || words.back() == "run")) {
    words.pop_back();
  }
  return !words.empty() && has_item({"node", "bun", "deno", "tsx", "ts-node", "python", "python3", "uv", "bash", "sh",
                                     "zsh", "ruby", "perl", "pwsh"},
                                    words.back());
}

/// The file of a plugin that `word` runs as if the plugin were the working folder. A skill's own file comes first.
std::optional<RelPath> script_run_by(const RewritePass& pass, std::string_view before, std::string_view word) {
  // A skill that releases the plugin, or adds to it, works in the plugin's own repository.
  const bool is_chore =
      pass.source.skill != nullptr && (pass.source.skill->name.ends_with("release") ||
                                       contains_any(pass.source.skill->name, {"authoring", "contribut"}));
  const bool is_run = contains(word, "/") && !is_chore && !word.starts_with('/') && !before.ends_with('$') &&
                      (ends_with_runner(before) || (word.starts_with("./") && word.ends_with(".sh")));
  const auto path = is_run ? RelPath().resolve(word) : std::nullopt;
  const auto target = path ? pass.vocabulary.placement.of_document(*path) : std::nullopt;
  const bool is_plugins =
      target && *target == bundle::loose_plugin_root(pass.vocabulary.pack) / without_claude_names(*path);
  return is_plugins && (pass.source.skill == nullptr || !pass.source.skill->files.contains(*path)) ? path
                                                                                                   : std::nullopt;
}

bool is_path_char(char c) { return is_word(c) || c == '-' || c == '.' || c == '/'; }

/// The variable that stands for the root of the source that the text is from.
std::string root_variable(const RewritePass& pass) {
  return pass.source.path.is_under(RelPath(".claude")) ? "${CLAUDE_PROJECT_DIR}" : "${CLAUDE_PLUGIN_ROOT}";
}

/// `path` as the text at `offset` must name it. The model works in the project's root, which so needs no name.
std::string from_root(RewritePass& pass, std::size_t offset, const RelPath& path) {
  if (path.is_root()) {
    return root_variable(pass);
  }
  const bool is_implied = pass.source.path.is_under(RelPath(".claude")) && !follows_cd(pass, offset);
  return (is_implied ? "" : root_variable(pass) + "/") + path.str();
}

/// Whether the script at `source` runs from a copy of its skill. A plugin's skill that keeps its place is that copy.
bool runs_elsewhere(const RewritePass& pass, const RelPath& source) {
  const Placement& placement = pass.vocabulary.placement;
  return placement.of_copied_script(source) &&
         (pass.vocabulary.layout == bundle::Layout::loose ||
          bundle::plugin_place(placement.of_skill_file(source).value_or(RelPath()).str()) != source.str());
}

/// `${CLAUDE_SKILL_DIR}/../../hooks/x.sh`, where `name` is the offset of the variable's name.
void rewrite_path_from_skill(RewritePass& pass, std::size_t name) {
  const bool is_braced = pass.at(name - 1) == '{';
  std::size_t begin = name - (is_braced ? 2 : 1);
  std::size_t slash = name + std::string_view("CLAUDE_SKILL_DIR").size();
  slash = is_braced ? skip_default(pass, slash) + 1 : slash;
  if (pass.at(begin) != '$' || (is_braced && pass.at(slash - 1) != '}')) {
    return;
  }
  if (pass.at(begin - 1) == '"' && pass.at(slash) == '"') {
    --begin;
    ++slash;
  }
  if (pass.at(slash) != '/') {
    return;
  }
  std::size_t end = slash + 1;
  while (is_path_char(pass.at(end))) {
    ++end;
  }
  std::string_view word = pass.text.substr(slash + 1, end - slash - 1);
  word.remove_suffix(word.ends_with('.') && !word.ends_with("..") ? 1 : 0);
  const RelPath folder = pass.source.skill->source.parent();
  const auto path = folder.resolve(word);
  if (!path) {
    return;
  }
  const Placement& placement = pass.vocabulary.placement;
  const auto target = placement.of_file(*path);
  const bool is_lost = target ? !target->is_under(RelPath(bundle::kLooseSkills)) ||
                                    Placement::of(*pass.source.skill).resolve(word) != target
                              : !path->is_under(folder.parent()) && *path != folder.parent();
  if (is_lost || runs_elsewhere(pass, *path)) {
    const bool is_folder = word.ends_with('/') || *path == RelPath(".claude");
    const std::string rooted = from_root(pass, begin, *path) + (is_folder ? "/" : "");
    const bool is_quoted = pass.at(begin) == '"' && rooted.starts_with('$');
    pass.replace(begin, slash + 1 + word.size(), is_quoted ? '"' + rooted + '"' : rooted);
  }
}

/// Whether `word`, at `begin`, is a path from the skill's folder to one of its files, or to several by a placeholder.
bool names_own_file(const RewritePass& pass, std::size_t begin, std::string_view word) {
  const FileTree& files = pass.source.skill->files;
  const std::string_view whole = pass.text.substr(begin, path_end(pass, begin) - begin);
  if (whole.size() <= word.size()) {
    const auto path = RelPath().resolve(word);
    return path && pass.vocabulary.placement.of_skill_file(pass.source.skill->source.parent() / *path);
  }
  const std::string_view ending = whole.substr(std::min(whole.rfind('.'), whole.size()));
  return ending.size() > 1 && std::ranges::any_of(files, [&](const auto& file) {
           return file.first.str().starts_with(word) && file.first.str().ends_with(ending);
         });
}

/// In a project, `references/x.md` would be taken to start at the root, as its other paths do.
void rewrite_own_path(RewritePass& pass, std::size_t begin, std::string_view word) {
  const model::Skill* skill = pass.source.skill;
  const bool in_link =
      pass.text.substr(0, begin).ends_with("](") || pass.text.substr(begin + word.size()).starts_with("](");
  if (skill == nullptr || skill->files.empty() || !contains(word, "/") || word.starts_with('/') || in_link ||
      pass.at(begin - 1) == '$' || !names_own_file(pass, begin, word)) {
    return;
  }
  const RelPath path = skill->source.parent().resolve(word).value_or(RelPath());
  if (runs_elsewhere(pass, path)) {
    pass.replace(begin, begin + word.size(), from_root(pass, begin, path));
  } else if (pass.source.pack->scope == model::Scope::project) {
    pass.replace(begin, begin + (word.starts_with("./") ? 2 : 0), "${CLAUDE_SKILL_DIR}/");
  }
}

/// `$CLAUDE_PROJECT_DIR/.claude/skills/x` must lose its start where the plugin, not the project, holds the file.
void unroot_plugin_files(RewritePass& pass) {
  if (pass.vocabulary.layout != bundle::Layout::plugin) {
    return;
  }
  const Placement& placement = pass.vocabulary.placement;
  pass.for_each("/.claude/", [&](std::size_t slash) {
    const std::string_view rest =
        pass.text.substr(slash, path_end(pass, slash) - slash).substr(std::string_view("/.claude/").size());
    const std::string target = placement.of_claude_path(rest);
    if (!target.starts_with(bundle::kLooseSkills) &&
        !(target.starts_with(bundle::kLooseHooks) && placement.hook_home() == HookHome::plugin)) {
      return;
    }
    for (const std::string_view root :
         {"$CLAUDE_PROJECT_DIR", "${CLAUDE_PROJECT_DIR}", "${CLAUDE_PROJECT_DIR:-.}", "\"$CLAUDE_PROJECT_DIR\"",
          "\"${CLAUDE_PROJECT_DIR}\"", "$(git rev-parse --show-toplevel)", "."}) {
      if (pass.text.substr(0, slash).ends_with(root) && !is_path_char(pass.at(slash - root.size() - 1))) {
        pass.replace(slash - root.size(), slash + 1, "");
      }
    }
  });
}

}  // namespace

bool follows_cd(RewritePass& pass, std::size_t offset) {
  constexpr std::size_t kReach = 2048;
  const Code* code = pass.code_at(offset);
  const std::size_t size = code == nullptr ? 0 : std::min(offset - code->begin, kReach);
  const std::string_view before = pass.text.substr(offset - size, size);
  const std::size_t cd = before.find("cd ");
  return cd != std::string_view::npos && before.find_first_of("\n;&", cd) != std::string_view::npos;
}

void rewrite_document_links(RewritePass& pass) {
  // A starter keeps its place and is the same in both layouts.
  if (!pass.source.target || pass.source.target == pass.source.path) {
    return;
  }
  unroot_plugin_files(pass);
  const auto follow = [&](std::size_t begin) {
    if (is_path_char(pass.at(begin - 1))) {
      return;
    }
    const std::string_view word = pass.text.substr(begin, path_end(pass, begin) - begin);
    const auto path = pass.source.path.parent().resolve(word);
    const auto target = path ? pass.vocabulary.placement.of_file(*path) : std::nullopt;
    if (!target || (pass.text.substr(0, begin).ends_with("](") && follow_link(pass, begin, word))) {
      return;
    }
    // The main round moves what lies in `.claude`. The plugin layout holds skills in another tree than the pages.
    const auto reached = pass.source.target->parent().resolve(word);
    if (!target->is_under(RelPath(bundle::kLooseSkills)) && reached == (contains(word, ".claude/") ? path : target)) {
      return;
    }
    const std::string rooted = pass.source.speaker == Speaker::plugin_document ? "${CLAUDE_PLUGIN_ROOT}/" + path->str()
                               : path->is_under(RelPath(".claude"))            ? path->str()
                                                                               : target->str();
    pass.replace(begin, begin + word.size(), rooted);
  };
  pass.for_each("../", follow);
  pass.for_each("](", [&](std::size_t bracket) {
    if (pass.code_at(bracket) == nullptr) {
      follow(bracket + 2);
    }
  });
}

void rewrite_relative_paths(RewritePass& pass) {
  const std::string_view body = pass.text;
  const model::Skill* skill = pass.source.skill;
  const bool is_plugin = pass.source.pack->scope == model::Scope::everywhere;
  unroot_plugin_files(pass);
  if (!is_plugin && !contains(body, "./") && !contains(body, "](") && (skill == nullptr || skill->files.empty())) {
    return;
  }
  if (skill != nullptr && !skill->is_command) {
    pass.for_each("CLAUDE_SKILL_DIR", [&](std::size_t name) { rewrite_path_from_skill(pass, name); });
  }
  for (std::size_t begin = 0, end = 0; begin < body.size(); begin = ++end) {
    while (end < body.size() && is_path_char(body[end])) {
      ++end;
    }
    std::string_view word = body.substr(begin, end - begin);
    word = word.substr(0, word.find_last_not_of('.') + 1);
    // Outside a link, `./` mostly means the folder in which a command runs.
    const bool is_link =
        body.substr(0, begin).ends_with("](") && !word.starts_with('/') && pass.code_at(begin) == nullptr;
    const bool is_relative = word.starts_with("../") || is_link;
    const bool is_sample =
        is_relative && ends_with_any(word, {"/AGENTS.md", "/CLAUDE.md", "/README.md"}) && pass.in_fence(begin);
    // An author who ships to Codex has seen such a path work.
    if (is_sample ||
        (is_relative && (is_link || pass.subject == Subject::portable) && follow_link(pass, begin, word))) {
      continue;
    }
    const auto path =
        is_relative ? pass.source.path.parent().resolve(word) : script_run_by(pass, body.substr(0, begin), word);
    if (path && must_be_rooted(pass, word, *path)) {
      pass.replace(begin, begin + word.size(), from_root(pass, begin, *path));
    } else if (!is_relative) {
      rewrite_own_path(pass, begin, word);
    }
  }
}

}  // namespace ccgs::translate
