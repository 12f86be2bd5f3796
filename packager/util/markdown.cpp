#include "util/markdown.h"

#include <fmt/core.h>
#include <md4c.h>

#include <algorithm>

#include "util/text.h"

namespace ccgs {
namespace {

struct Scan {
  std::string_view markdown;
  std::vector<Code> found;
  Code open;  // `end` is 0 until its first text arrives
};

int enter_block(MD_BLOCKTYPE type, void* detail, void* state) {
  if (type == MD_BLOCK_CODE) {
    const MD_ATTRIBUTE& language = static_cast<MD_BLOCK_CODE_DETAIL*>(detail)->lang;
    static_cast<Scan*>(state)->open = {.is_block = true, .language = to_lower({language.text, language.size})};
  }
  return 0;
}

int close_code(void* state) {
  Scan& scan = *static_cast<Scan*>(state);
  if (scan.open.end > 0) {
    scan.found.push_back(scan.open);
  }
  scan.open = {};
  return 0;
}

int take_text(MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* state) {
  Scan& scan = *static_cast<Scan*>(state);
  const char* const start = scan.markdown.data();
  // md4c passes line breaks and indentation from static strings.
  if (type == MD_TEXT_CODE && std::less_equal()(start, text) && std::less()(text, start + scan.markdown.size())) {
    const auto offset = static_cast<std::size_t>(text - start);
    scan.open.begin = scan.open.end == 0 ? offset : scan.open.begin;
    scan.open.end = offset + size;
  }
  return 0;
}

std::size_t longest_backtick_run(std::string_view text) {
  std::size_t longest = 0;
  std::size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

}  // namespace

CodeMap::CodeMap(std::string_view markdown) {
  // Prompts use XML-like tags and indentation freely, with Markdown inside both.
  const MD_PARSER parser{
      .flags = MD_FLAG_NOHTML | MD_FLAG_NOINDENTEDCODEBLOCKS,
      .enter_block = enter_block,
      .leave_block = [](MD_BLOCKTYPE type, void*, void* scan) { return type == MD_BLOCK_CODE ? close_code(scan) : 0; },
      .enter_span = [](MD_SPANTYPE, void*, void*) { return 0; },
      .leave_span = [](MD_SPANTYPE type, void*, void* scan) { return type == MD_SPAN_CODE ? close_code(scan) : 0; },
      .text = take_text};
  Scan scan{.markdown = markdown};
  md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, &scan);
  code_ = std::move(scan.found);
}

const Code* CodeMap::at(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(code_, offset, {}, &Code::end);
  return next != code_.end() && next->begin <= offset ? &*next : nullptr;
}

std::string code_span(std::string_view text) {
  const std::string ticks(longest_backtick_run(text) + 1, '`');
  return fmt::format("{0}{1}{2}{1}{0}", ticks, ticks.size() > 1 ? " " : "", replace_all(text, "\n", " "));
}

std::string text_of_span(std::string_view span) {
  const std::size_t ticks = std::min(span.find_first_not_of('`'), span.size() / 2);
  return std::string(trim(span.substr(ticks, span.size() - 2 * ticks)));
}

std::string code_block(std::string_view text, std::string_view language) {
  const std::string fence(std::max<std::size_t>(longest_backtick_run(text) + 1, 3), '`');
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence, language, trim_end(text));
}

std::vector<std::string_view> html_comments(std::string_view markdown, const CodeMap& code) {
  std::vector<std::string_view> comments;
  for (std::size_t at = markdown.find("<!--"); at != std::string_view::npos; at = markdown.find("<!--", at + 1)) {
    if (code.at(at) != nullptr) {
      continue;
    }
    const std::size_t close = markdown.find("-->", at);
    if (close == std::string_view::npos) {
      break;
    }
    comments.push_back(markdown.substr(at, close + 3 - at));
    at = close;
  }
  return comments;
}

std::string without_block_comments(std::string_view markdown, const std::function<bool(std::string_view)>& keeps) {
  if (!contains(markdown, "<!--")) {
    return std::string(markdown);
  }
  std::string kept;
  std::size_t copied = 0;
  for (const std::string_view comment : html_comments(markdown, CodeMap(markdown))) {
    const std::size_t at = offset_in(markdown, comment);
    if ((at == 0 || markdown[at - 1] == '\n') && !(keeps && keeps(comment))) {
      kept += markdown.substr(copied, at - copied);
      copied = at + comment.size() + (markdown.substr(at + comment.size()).starts_with('\n') ? 1 : 0);
    }
  }
  return kept += markdown.substr(copied);
}

}  // namespace ccgs
