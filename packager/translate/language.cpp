// Tells English from other languages, by their common words and their letters.
#include <algorithm>
#include <unordered_set>

#include "translate/rewrite_pass.h"
#include "translate/rewrite_table.h"

namespace ccgs::translate {
namespace {

/// Inline code does not count.
WordCounts count_words(std::string_view text) {
  using Words = std::unordered_set<std::string>;
  const HostSigns& signs = rewrite_table().signs;
  static const Words kEnglish(signs.english_words.begin(), signs.english_words.end());
  static const Words kForeign(signs.foreign_words.begin(), signs.foreign_words.end());
  WordCounts counts;
  bool in_code = false;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view word = leading_run(text.substr(at), is_letter);
    const auto byte = static_cast<unsigned char>(text[at]);
    in_code = text[at] != '\n' && in_code != (text[at] == '`');
    if (!in_code && !word.empty()) {
      ++counts.all;
      counts.foreign += kForeign.contains(std::string(word)) ? 1 : 0;
      counts.english += kEnglish.contains(to_lower(word)) ? 1 : 0;
    }
    // These bytes start the letters past ASCII. The rest start marks, arrows and emoji.
    counts.foreign += !in_code && byte >= 0xC3 && byte <= 0xED && byte != 0xE2 ? 1 : 0;
    at += std::max<std::size_t>(word.size(), 1);
  }
  return counts;
}

}  // namespace

bool in_other_language(RewritePass& pass, std::size_t offset, bool has_english_beside) {
  constexpr std::size_t kReach = 120;
  constexpr std::size_t kSample = 1536;
  constexpr int kShortestSentence = 5;
  const std::size_t lead = std::min(pass.lead_of(offset).size(), kReach);
  const WordCounts line =
      count_words(pass.text.substr(offset - lead, lead + std::min(pass.rest_from(offset).size(), kReach)));
  if (line.foreign > line.english + 1 || line.english > line.foreign + 1) {
    return line.foreign > line.english;
  }
  // A line with few such words is in its page's language. Sentences with no English word at all are in none that we
  // know.
  if (!pass.words_of_page) {
    pass.words_of_page = count_words(pass.text.substr(0, kSample));
  }
  const WordCounts& page = *pass.words_of_page;
  return page.foreign > page.english ||
         (page.english + line.english == 0 && line.all >= kShortestSentence && !has_english_beside);
}

}  // namespace ccgs::translate
