#include "model/imports.h"

#include <algorithm>

#include "util/text.h"

namespace ccgs::model {
namespace {

/// Tells `guide.md#setup` from `C#/guide.md` and `C#.md`.
std::size_t section_start(std::string_view word) {
  const std::size_t mark = word.rfind('#');
  const bool has_section = mark != std::string_view::npos && mark > 0 && !contains(word.substr(mark), "/") &&
                           !word.substr(mark).starts_with("#.");
  return has_section ? mark : word.size();
}

}  // namespace

std::vector<Mention> find_mentions(std::string_view markdown, const CodeMap& code) {
  std::vector<Mention> mentions;
  const std::vector<std::string_view> comments = html_comments(markdown, code);
  auto comment = comments.begin();
  for (std::size_t at = markdown.find('@'); at != std::string_view::npos; at = markdown.find('@', at + 1)) {
    while (comment != comments.end() && offset_in(markdown, *comment) + comment->size() <= at) {
      ++comment;
    }
    const bool in_comment = comment != comments.end() && offset_in(markdown, *comment) < at;
    if ((at > 0 && !is_space(markdown[at - 1])) || code.at(at) != nullptr || in_comment) {
      continue;
    }
    std::size_t end = at + 1;
    while (end < markdown.size() && (!is_space(markdown[end]) || (markdown[end] == ' ' && markdown[end - 1] == '\\'))) {
      ++end;
    }
    const bool is_alone = (at == 0 || markdown[at - 1] == '\n') && trim(rest_of_line(markdown, end)).empty();
    while (end > at + 1 && contains(".,;:!?)*\"'", markdown.substr(end - 1, 1))) {
      --end;
    }
    if (end > at + 1) {
      const std::string word = replace_all(markdown.substr(at + 1, end - at - 1), "\\ ", " ");
      const std::size_t section = section_start(word);
      mentions.push_back({at, end, word.substr(0, section), is_alone, word.substr(section)});
    }
  }
  return mentions;
}

bool looks_like_file(std::string_view target) {
  constexpr std::size_t kLongestExtension = 4;
  // These end a domain, or a decorator such as `@app.get`.
  static const Strings kOthers = {"com", "org", "net", "io", "dev", "ai", "tool", "get", "post", "put", "task", "step"};
  const std::size_t dot = target.rfind('.');
  const std::string_view extension = dot == std::string_view::npos ? "" : target.substr(dot + 1);
  return target.starts_with("./") || target.starts_with("../") || target.starts_with("~/") || target.starts_with('/') ||
         (!extension.empty() && extension.size() <= kLongestExtension && std::ranges::all_of(extension, is_lower) &&
          (contains(target, "/") || !has_item(kOthers, extension)));
}

}  // namespace ccgs::model
