// Skills, agents and rules land in other folders than their neighbours, so a `../` path from one of them to another
// file of the pack would break. So would a plugin's script that a text runs by a path from the plugin's root, as in
// `node scripts/x.js`. Each becomes a path from the root.
#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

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
