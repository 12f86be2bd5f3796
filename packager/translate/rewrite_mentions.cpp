// `@` mentions of files and agents, and the names and relative paths by which files mention each other.
#include <fmt/core.h>
#include <algorithm>
#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

std::vector<model::Mention> mentions_in(std::string_view markdown) {
  return contains(markdown, "@") ? model::find_mentions(markdown, CodeMap(markdown)) : std::vector<model::Mention>();
}

/// Whether Claude Code fills `target` in before it looks for the file.
bool names_placeholder(const model::Skill& skill, const std::string& target) {
  return target.size() > 1 && target[0] == '$' &&
         (parse_int(target.substr(1)) || is_upper(target[1]) || target[1] == '{' ||
          has_item(skill.argument_names, target.substr(1)));
}

/// `word` is how the text names `path`.
bool must_be_rooted(const RewritePass& pass, std::string_view word, const RelPath& path) {
  const Placement& placement = pass.vocabulary.placement;
  const auto target = placement.of_skill_file(path);
  if (!target) {
    return placement.is_asset(path);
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
  const bool is_run = contains(word, "/") && !word.starts_with('/') && !before.ends_with('$') &&
                      (ends_with_runner(before) || (word.starts_with("./") && word.ends_with(".sh")));
  const auto path = is_run ? RelPath().resolve(word) : std::nullopt;
  const auto target = path ? pass.vocabulary.placement.of_document(*path) : std::nullopt;
  const bool is_plugins =
      target && *target == bundle::loose_plugin_root(pass.vocabulary.pack) / without_claude_names(*path);
  return is_plugins && (pass.source.skill == nullptr || !pass.source.skill->files.contains(*path)) ? path
                                                                                                   : std::nullopt;
}

bool is_path_char(char c) { return is_word(c) || c == '-' || c == '.' || c == '/'; }

}  // namespace

void rewrite_imports(RewritePass& pass) {
  for (const model::Mention& mention : mentions_in(pass.text)) {
    const auto path =
        mention.target.starts_with('~') ? std::nullopt : pass.source.path.parent().resolve(mention.target);
    if (const auto installed = path ? pass.vocabulary.placement.of_document(*path) : std::nullopt) {
      pass.replace(mention.begin, mention.end, import_pointer(mention, installed->str(), true));
    } else if (model::looks_like_file(mention.target)) {
      pass.replace(mention.begin, mention.end, import_pointer(mention, path ? path->str() : mention.target, false));
    }
  }
}

void rewrite_skill_mentions(RewritePass& pass) {
  constexpr std::string_view kAgent = "agent-";
  const Names& agents = pass.vocabulary.agents;
  for (const model::Mention& mention : mentions_in(pass.text)) {
    const std::string& target = mention.target;
    const std::string alias = target.starts_with(kAgent) ? target.substr(kAgent.size()) : "";
    if (agents.contains(alias) || pass.vocabulary.plain_agents.contains(alias)) {
      pass.replace(mention.begin, mention.end,
                   fmt::format("the `{}` agent (via Task)", agents.contains(alias) ? agents.at(alias) : alias));
    } else if (model::looks_like_file(target) || names_placeholder(*pass.skill, target)) {
      const auto inner = RelPath().resolve(target);
      const bool is_own = inner && pass.skill->files.contains(*inner);
      pass.replace(mention.begin, mention.end,
                   import_pointer(mention, is_own ? "${CLAUDE_SKILL_DIR}/" + inner->str() : target, true));
    }
  }
}

/// Commands lie side by side and name each other's files; as skills they lie in folders of their own.
void rewrite_sibling_commands(RewritePass& pass) {
  if (!pass.skill->is_command) {
    return;
  }
  const Placement& placement = pass.vocabulary.placement;
  // Outside code and links, a name such as plan.md is as likely a file of the project.
  for (const auto& [opening, closing] : {std::pair<std::string_view, const char*>{"`", "`\n"}, {"](", ")#\n"}}) {
    pass.for_each(opening, [&, size = opening.size(), ends = closing](std::size_t at) {
      const std::size_t begin = at + size;
      const std::size_t end = std::min(pass.text.find_first_of(ends, begin), pass.text.size());
      const std::string_view word = pass.text.substr(begin, end - begin);
      if (pass.at(end) == '\n' || end == pass.text.size() || !to_lower(word).ends_with(".md")) {
        return;
      }
      const auto from_root = word.starts_with('.') ? std::nullopt : RelPath::parse(word);
      for (const auto& path : {pass.source.path.parent().resolve(word), from_root}) {
        if (const auto name = path ? placement.skill_made_of(*path) : std::nullopt) {
          pass.replace(begin, end, fmt::format("${{CLAUDE_SKILL_DIR}}/../{}/SKILL.md", *name));
        }
      }
    });
  }
}

std::string import_pointer(const model::Mention& mention, const std::string& path, bool surely_exists) {
  const char* const condition = surely_exists ? "" : ", if it exists";
  const std::string part = mention.section.empty() ? "" : ", especially " + code_span(mention.section);
  return mention.is_alone ? fmt::format("Read {} before you start work{}{}. It is part of these instructions.",
                                        code_span(path), condition, part)
                          : fmt::format("{} (read it before you start work{}{})", code_span(path), condition, part);
}

/// Skills, agents and rules land in other folders than their neighbours, so a `../` path from one of them to another
/// file of the pack would break. So would a plugin's script that a text runs by a path from the plugin's root, as in
/// `node scripts/x.js`. Each becomes a path from the root.
void rewrite_relative_paths(RewritePass& pass) {
  const std::string_view body = pass.text;
  const bool is_plugin = pass.source.pack->scope == model::Scope::everywhere;
  if (!is_plugin && !contains(body, "./")) {
    return;
  }
  for (std::size_t begin = 0, end = 0; begin < body.size(); begin = ++end) {
    while (end < body.size() && is_path_char(body[end])) {
      ++end;
    }
    std::string_view word = body.substr(begin, end - begin);
    word = word.substr(0, word.find_last_not_of('.') + 1);
    // Outside a link, `./` mostly means the folder in which a command runs.
    const bool is_relative =
        word.starts_with("../") || (word.starts_with("./") && body.substr(0, begin).ends_with("]("));
    const auto path =
        is_relative ? pass.source.path.parent().resolve(word) : script_run_by(pass, body.substr(0, begin), word);
    if (path && must_be_rooted(pass, word, *path)) {
      pass.replace(begin, begin + word.size(), (is_plugin ? "${CLAUDE_PLUGIN_ROOT}/" : "") + path->str());
    }
  }
}

}  // namespace ccgs::translate
