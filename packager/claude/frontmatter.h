#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pack.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::claude {

inline constexpr std::size_t kMaxFrontmatterBytes = 65'536;

/// A Markdown file split into its keys and its body. Keys match in any letter case, with or without `-` and `_`.
class Page {
 public:
  /// `text` is clean text. A value that is not YAML is taken as typed. Throws a `Failure` only past a limit.
  Page(std::string_view text, const std::string& file);

  /// Fills the body's `as_saved` from the `bytes` that the text was made of.
  void keep_saved_body(std::string_view bytes);

  [[nodiscard]] const model::Text& body() const { return body_; }
  /// What had to be guessed or left out, such as the end of a block that is not closed.
  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return warnings_; }
  [[nodiscard]] bool has_frontmatter() const { return !entries_.empty(); }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  /// The place of `key`, or else of the file.
  [[nodiscard]] Place place(std::string_view key) const;

  /// The value of `key`; empty when the key is absent.
  [[nodiscard]] std::string text(std::string_view key) const;
  /// The items of a YAML list, or of text split at `separators`.
  [[nodiscard]] Strings list(std::string_view key, std::string_view separators = ",") const;
  /// The items of a list of tools, in which a space may stand before a pattern: `Bash (git *)`.
  [[nodiscard]] Strings tools(std::string_view key) const;
  /// Warns of a value that is neither true nor false.
  [[nodiscard]] std::optional<bool> flag(std::string_view key, Diagnostics& diagnostics) const;

  /// Every key but the name and the description, in one spelling however it was typed.
  [[nodiscard]] std::vector<model::Field> other_fields() const;
  /// The first paragraph of the body, which is Claude Code's default description.
  [[nodiscard]] std::string first_paragraph() const;
  /// The value of `description`, or else the start of that paragraph.
  [[nodiscard]] std::string description() const;

 private:
  struct KeyValue {
    std::string key;
    std::string folded;
    std::shared_ptr<const Json> value;
    int line = 0;
  };

  void read(std::string_view text);
  /// Returns where the body starts, if the text from offset `from` on is frontmatter.
  std::optional<std::size_t> read_frontmatter(std::string_view text, std::size_t from);
  void read_block(std::string_view block, int first_line);
  void warn(int line, std::string message, std::string hint);
  [[nodiscard]] std::string usual_value(const KeyValue& entry) const;
  [[nodiscard]] const KeyValue* find(std::string_view key) const;

  std::vector<KeyValue> entries_;
  std::vector<Diagnostic> warnings_;
  model::Text body_;
  int head_lines_ = 0;  // those of the frontmatter
};

}  // namespace ccgs::claude
