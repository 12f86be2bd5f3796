#include "translate/text_kind.h"

#include <fmt/core.h>

#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::translate {

std::optional<TextKind> text_kind(const RelPath& path, std::string_view bytes) {
  const std::string extension = path.extension();
  const std::string_view first_line = trim(rest_of_line(without_bom(bytes), 0));
  if (contains("/" + path.str(), "/node_modules/")) {
    return std::nullopt;
  }
  if (extension == ".md" || extension == ".markdown") {
    return TextKind::markdown;
  }
  if (extension == ".yaml" || extension == ".yml") {
    return TextKind::data;
  }
  if (extension == ".sh" || extension == ".bash" || (first_line.starts_with("#!") && first_line.ends_with("sh"))) {
    return TextKind::shell;
  }
  // A script saved as UTF-16 cannot run, and must not pass for a binary.
  std::string opening(bytes.substr(0, 6));
  std::erase_if(opening, [](char c) { return c == '\0' || c == '\xFF' || c == '\xFE'; });
  const bool is_script = first_line.starts_with("#!") || opening.starts_with("#!") ||
                         has_item({".py", ".js", ".mjs", ".cjs", ".ts", ".rb"}, extension);
  return is_script ? std::optional(TextKind::script) : std::nullopt;
}

std::string with_comment(const RelPath& path, std::string_view text, const std::string& sentence) {
  const auto kind = is_utf8(text) ? text_kind(path, text) : std::nullopt;
  const bool has_frontmatter = kind == TextKind::markdown && text.starts_with("---\n");
  std::string comment;
  if (kind == TextKind::markdown && !has_frontmatter) {
    // Models copy templates into the user's own documents.
    comment = fmt::format("<!-- {} Leave this line out of a copy. -->\n", sentence);
  } else if (has_frontmatter || kind == TextKind::data || kind == TextKind::shell ||
             has_item({".toml", ".rules", ".jq", ".awk"}, path.extension()) ||
             (kind && path.extension() == ".py" && !contains(text.substr(0, 200), "coding"))) {
    comment = fmt::format("# {}\n", sentence);
  } else if (kind && has_item({".js", ".mjs", ".cjs", ".ts"}, path.extension())) {
    comment = fmt::format("// {}\n", sentence);
  }
  const std::size_t at = has_frontmatter || text.starts_with("#!") ? text.find('\n') + 1 : 0;
  if (at == 0 && text.starts_with("#!")) {
    return std::string(text);
  }
  std::string marked;
  marked.reserve(text.size() + comment.size());
  marked.append(text.substr(0, at)).append(comment).append(text.substr(at));
  return marked;
}

}  // namespace ccgs::translate
