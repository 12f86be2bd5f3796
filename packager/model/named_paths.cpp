#include "model/named_paths.h"

#include "util/text.h"

namespace ccgs::model {

std::set<std::string_view> paths_in(std::string_view text) {
  std::set<std::string_view> paths;
  if (contains(text, std::string_view("\0", 1))) {
    return paths;
  }
  const auto is_part = [](char c) { return is_word(c) || c == '-' || c == '.' || c == '/' || c == '$'; };
  for (std::size_t end = text.find('/'); end != std::string_view::npos; end = text.find('/', end)) {
    std::size_t begin = end;
    while (begin > 0 && is_part(text[begin - 1])) {
      --begin;
    }
    while (end < text.size() && is_part(text[end])) {
      ++end;
    }
    std::string_view word = text.substr(begin, end - begin);
    if (word.starts_with("//")) {
      continue;
    }
    while (contains(word, "/") &&
           (word.starts_with('$') || word.starts_with('/') || word.starts_with("./") || word.starts_with("../"))) {
      word.remove_prefix(word.find('/') + 1);
    }
    paths.insert(word.substr(0, word.find_last_not_of('.') + 1));
  }
  return paths;
}

}  // namespace ccgs::model
