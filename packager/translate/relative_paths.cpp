#include "translate/relative_paths.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "util/text.h"

namespace ccgs::translate {
namespace {

struct Author {
  RelPath source;
  bool is_skill_file = false;
};

template <typename Asset>
std::optional<Author> author_among(const std::vector<Asset>& assets, const std::string& file) {
  const auto found = std::ranges::find_if(assets, [&](const Asset& asset) { return asset.text.origin.file == file; });
  return found == assets.end() ? std::nullopt : std::optional(Author{found->source});
}

std::optional<Author> author_of(const model::Pack& pack, const std::string& file) {
  for (const model::Skill& skill : pack.skills) {
    const std::string& main = skill.text.origin.file;
    const std::string_view folder = std::string_view(main).substr(0, main.rfind('/') + 1);
    if (main == file) {
      return Author{skill.source, !skill.is_command};
    }
    const auto inner = file.starts_with(folder) ? RelPath::parse(file.substr(folder.size())) : std::nullopt;
    if (inner && skill.files.contains(*inner)) {
      return Author{skill.source.parent() / *inner, true};
    }
  }
  const auto agent = author_among(pack.agents, file);
  return agent ? agent : author_among(pack.rules, file);
}

/// Where a skill's file lands, from the folder of all skills.
std::optional<RelPath> among_skills(const model::Pack& pack, const RelPath& path) {
  for (const model::Skill& skill : pack.skills) {
    const auto inner = path.relative_to(skill.source.parent());
    if (!skill.is_command && inner && (path == skill.source || skill.files.contains(*inner))) {
      return RelPath(skill.name) / *inner;
    }
  }
  return std::nullopt;
}

/// `word` is how the author names `path`.
bool must_be_rooted(const model::Pack& pack, const Author& author, std::string_view word, const RelPath& path) {
  if (const auto target = among_skills(pack, path)) {
    // Skills stay side by side, but one may get another name or leave a folder of its kind.
    const auto from = author.is_skill_file ? among_skills(pack, author.source) : std::nullopt;
    return !from || from->parent().resolve(word) != target;
  }
  const auto is_it = [&](const auto& asset) { return asset.source == path; };
  return std::ranges::any_of(pack.skills, is_it) || std::ranges::any_of(pack.agents, is_it) ||
         std::ranges::any_of(pack.rules, is_it) || std::ranges::any_of(pack.documents, is_it);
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
std::optional<RelPath> script_run_by(const model::Pack& pack, const Author& author, std::string_view before,
                                     std::string_view word) {
  const bool is_run = contains(word, "/") && !word.starts_with('/') && !before.ends_with('$') &&
                      (ends_with_runner(before) || (word.starts_with("./") && word.ends_with(".sh")));
  const auto path = is_run ? RelPath().resolve(word) : std::nullopt;
  if (!path || std::ranges::none_of(pack.documents, [&](const model::Document& document) {
        return document.role == model::Role::plugin_support && document.source == *path;
      })) {
    return std::nullopt;
  }
  const bool is_skills_own = std::ranges::any_of(pack.skills, [&](const model::Skill& skill) {
    return author.source.is_under(skill.source.parent()) && skill.files.contains(*path);
  });
  return is_skills_own ? std::nullopt : path;
}

bool is_path_char(char c) { return is_word(c) || c == '-' || c == '.' || c == '/'; }

}  // namespace

std::optional<std::string> with_rooted_paths(const model::Pack& pack, const model::Text& text) {
  const std::string_view body = text.body;
  const bool is_plugin = pack.scope == model::Scope::everywhere;
  const bool may_hold_path = is_plugin ? contains(body, "/") : contains(body, "../") || contains(body, "](./");
  const auto author = may_hold_path ? author_of(pack, text.origin.file) : std::nullopt;
  if (!author) {
    return std::nullopt;
  }
  const std::string root = is_plugin ? "${CLAUDE_PLUGIN_ROOT}/" : "";
  std::string result;
  std::size_t copied = 0;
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
        is_relative ? author->source.parent().resolve(word) : script_run_by(pack, *author, body.substr(0, begin), word);
    if (path && must_be_rooted(pack, *author, word, *path)) {
      result.append(body.substr(copied, begin - copied)).append(root).append(path->str());
      copied = begin + word.size();
    }
  }
  return copied == 0 ? std::nullopt : std::optional(std::move(result.append(body.substr(copied))));
}

}  // namespace ccgs::translate
