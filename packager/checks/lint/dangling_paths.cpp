// Only a path whose starting point is certain is judged: `src/main.c` may well be in the user's project.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "lint/references.h"
#include "util/markdown.h"
#include "util/text.h"

namespace ccgs::lint {
namespace {

bool is_path_char(char c) { return is_word(c) || contains("-./*[]<>{}$", {&c, 1}); }

bool names_one_file(const RelPath& path) {
  static const Strings kStandIns = {"/my-",  "/some-", "/your-", "example", "/foo", "/path/to", "...",
                                    "-name", "/name.", "/name/", "xxx",     "yyyy", "nnn"};
  const std::string extension = path.extension();
  return path.str().find_first_of("*[]<>{}$") == std::string::npos && extension.size() > 1 && is_letter(extension[1]) &&
         !contains_any("/" + to_lower(path.str()), kStandIns);
}

/// Whether the line expects that the file is made later, or may be absent.
bool allows_absence(std::string_view line) {
  static const Strings kWords = {"creat",  "writ",     "save",    "generat", "append", "output",  "exist", "present",
                                 "option", "glob for", "missing", "store",   "e.g.",   "example", "if ",   "add "};
  return contains_any(to_lower(line), kWords);
}

std::string percent_decoded(std::string_view link) {
  std::string text;
  for (std::size_t i = 0; i < link.size(); ++i) {
    unsigned char byte = 0;
    const bool is_escape = link[i] == '%' && i + 2 < link.size() &&
                           std::from_chars(&link[i + 1], &link[i + 2] + 1, byte, 16).ptr == &link[i + 2] + 1;
    text += is_escape ? static_cast<char>(byte) : link[i];
    i += is_escape ? 2 : 0;
  }
  return text;
}

class PathFinder {
 public:
  PathFinder(const MarkdownFile& page, os::SourceTree& source, const std::set<RelPath>& left_out)
      : page_(page), text_(page.text), code_(page.text), source_(source), left_out_(left_out) {}

  std::vector<Dangling> run() {
    // A plugin's `.claude/` paths are in the projects of its users.
    if (!page_.in_plugin) {
      follow(".claude/", page_.root / ".claude", false);
    } else {
      follow("${CLAUDE_PLUGIN_ROOT}/", page_.root, true);
      follow("$CLAUDE_PLUGIN_ROOT/", page_.root, true);
    }
    if (page_.skill) {
      follow("${CLAUDE_SKILL_DIR}/", *page_.skill, true);
      follow_skill_folders();
    }
    follow_links();
    return std::move(found_);
  }

 private:
  [[nodiscard]] std::string_view path_at(std::size_t offset) const {
    const std::string_view rest = text_.substr(offset);
    const std::string_view path(rest.begin(), std::ranges::find_if_not(rest, is_path_char));
    return path.substr(0, std::min(path.find_last_not_of(".*]>") + 1, path.find("](")));
  }

  [[nodiscard]] bool in_block(std::size_t offset) const {
    const Code* code = code_.at(offset);
    return code != nullptr && code->is_block;
  }

  void follow(std::string_view prefix, const RelPath& folder, bool is_shipped) {
    for (std::size_t at = text_.find(prefix); at != std::string_view::npos; at = text_.find(prefix, at + 1)) {
      const std::string_view before = text_.substr(0, at);
      const bool is_inside_path = at > 0 && (is_word(before.back()) || before.back() == '/') &&
                                  !before.ends_with(" ./") && !before.ends_with("`./") &&
                                  !before.ends_with("PROJECT_DIR/") && !before.ends_with("PROJECT_DIR}/");
      const std::string_view inner = path_at(at + prefix.size());
      if (const auto path = folder.resolve(inner); path && !is_inside_path) {
        // Users keep their own settings at the top, and workflows fill a folder that the source lacks.
        const bool is_sure =
            !in_block(at) && (is_shipped || (path->parent() != folder && source_.has_folder(path->parent())));
        judge(at, fmt::format("{}{}", prefix, inner), *path, is_sure);
      }
    }
  }

  /// `references/api.md`, in a skill that has such a folder or by convention would.
  void follow_skill_folders() {
    for (const Code& code : code_.all()) {
      const std::string_view inner = text_.substr(code.begin, code.end - code.begin);
      if (code.is_block || !contains(inner, "/") || inner != path_at(code.begin)) {
        continue;
      }
      const auto path = RelPath().resolve(inner);
      const std::string_view top = path ? split(path->str(), '/').front() : "";
      if (!top.empty() && (top == "references" || source_.has_folder(*page_.skill / top)) &&
          source_.find(page_.root / *path) == nullptr && source_.find(page_.path.parent() / *path) == nullptr) {
        judge(code.begin, std::string(inner), *page_.skill / *path, true);
      }
    }
  }

  void follow_links() {
    for (std::size_t at = text_.find("]("); at != std::string_view::npos; at = text_.find("](", at + 1)) {
      const std::string_view rest = rest_of_line(text_, at + 2);
      const std::string_view link = rest.substr(0, rest.find_first_of(") #?"));
      if (code_.at(at) != nullptr || link.empty() || contains(link, ":") || contains("/~$", link.substr(0, 1))) {
        continue;
      }
      const std::string target = percent_decoded(link);
      const auto exists_in = [&](const RelPath& folder) {
        const auto path = folder.resolve(target);
        return path && source_.has_file(*path) && !left_out_.contains(*path);
      };
      const auto path = page_.path.parent().resolve(target);
      if (path && !exists_in(page_.root) && !(page_.skill && exists_in(*page_.skill))) {
        // A template's links start from wherever its copy will lie.
        judge(at, std::string(link), *path, !contains(to_lower(page_.path.str()), "template"));
      }
    }
  }

  void judge(std::size_t offset, const std::string& target, const RelPath& path, bool is_sure) {
    const bool is_left_out = left_out_.contains(path);
    if (!names_one_file(path.relative_to(page_.skill.value_or(page_.root)).value_or(path)) ||
        (!is_left_out && source_.find(path) != nullptr) || !seen_.insert(path).second) {
      return;
    }
    const os::SourceTree::Entry* other_case = is_left_out ? nullptr : source_.find_any_case(path);
    const bool may_be_absent =
        !is_sure || contains(path.name(), ".local.") ||
        allows_absence(
            replace_all(fmt::format("{}{}", start_of_line(text_, offset), rest_of_line(text_, offset)), target, ""));
    found_.push_back(
        {target,
         {.code = "dangling-reference",
          .place = {page_.name, line_at(text_, offset)},
          .message = fmt::format("`{}` is {}", target, is_left_out ? "left out of the pack" : "not in the source"),
          .hint = other_case != nullptr ? fmt::format("letter case counts: the file is `{}`", other_case->path.str())
                  : may_be_absent       ? "that is fine if the user or a workflow makes it"
                                        : "add the file, or correct the text",
          .severity = may_be_absent && other_case == nullptr ? Severity::note : Severity::warning}});
  }

  const MarkdownFile& page_;
  std::string_view text_;
  CodeMap code_;
  os::SourceTree& source_;
  const std::set<RelPath>& left_out_;
  std::set<RelPath> seen_;
  std::vector<Dangling> found_;
};

}  // namespace

std::vector<Dangling> dangling_paths(const MarkdownFile& page, os::SourceTree& source,
                                     const std::set<RelPath>& left_out) {
  return PathFinder(page, source, left_out).run();
}

}  // namespace ccgs::lint
