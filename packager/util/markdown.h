#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ccgs {

/// The content of a code span or a code block, without its backticks or fences.
struct Code {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool is_block = false;
  std::string language;  // of a fenced block, in lower case
};

/// Where a Markdown text holds code.
class CodeMap {
 public:
  CodeMap() = default;
  explicit CodeMap(std::string_view markdown);

  /// The code that holds byte `offset`, or null in prose.
  [[nodiscard]] const Code* at(std::size_t offset) const;
  [[nodiscard]] const std::vector<Code>& all() const { return code_; }

 private:
  std::vector<Code> code_;
};

/// A code span that shows exactly `text`, on one line.
[[nodiscard]] std::string code_span(std::string_view text);
/// The text that such a span shows.
[[nodiscard]] std::string text_of_span(std::string_view span);
/// A fenced block that shows exactly `text`, ending in a line break.
[[nodiscard]] std::string code_block(std::string_view text, std::string_view language);
/// The HTML comments outside code, each with its `<!--` and `-->`, as views of `markdown`.
[[nodiscard]] std::vector<std::string_view> html_comments(std::string_view markdown, const CodeMap& code);
/// The text without the HTML comments that start a line outside code, apart from those that `keeps` picks.
[[nodiscard]] std::string without_block_comments(std::string_view markdown,
                                                 const std::function<bool(std::string_view)>& keeps = {});

}  // namespace ccgs
