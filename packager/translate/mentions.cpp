#include "translate/mentions.h"

#include <fmt/core.h>

#include "util/text.h"

namespace ccgs::translate {

std::string replace_mentions(std::string_view markdown,
                             const std::function<std::optional<std::string>(const model::Mention&)>& replacement) {
  if (model::find_mentions(markdown, CodeMap()).empty()) {
    return std::string(markdown);
  }
  std::string text;
  std::size_t copied = 0;
  for (const model::Mention& mention : model::find_mentions(markdown, CodeMap(markdown))) {
    if (const auto replaced = replacement(mention)) {
      text.append(markdown.substr(copied, mention.begin - copied)).append(*replaced);
      copied = mention.end;
    }
  }
  return text.append(markdown.substr(copied));
}

std::string import_pointer(const model::Mention& mention, const std::string& path, bool surely_exists) {
  const char* const condition = surely_exists ? "" : ", if it exists";
  const std::string part = mention.section.empty() ? "" : ", especially " + code_span(mention.section);
  return mention.is_alone ? fmt::format("Read {} before you start work{}{}. It is part of these instructions.",
                                        code_span(path), condition, part)
                          : fmt::format("{} (read it before you start work{}{})", code_span(path), condition, part);
}

}  // namespace ccgs::translate
