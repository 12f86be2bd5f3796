#include "claude/frontmatter_lines.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "util/text.h"

namespace ccgs::claude {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

const Strings& known_keys() {
  static const Strings kKnown = split_list(
      "name description when_to_use argument-hint arguments allowed-tools disallowed-tools disallowedTools "
      "disable-model-invocation user-invocable user-invokable model effort context agent background paths hooks shell "
      "license compatibility metadata version tools isolation globs alwaysApply tags keywords maxTurns skills memory "
      "permissionMode mcpServers color initialPrompt",
      " ");
  return kKnown;
}

/// A name or a short value, unlike a sentence.
bool is_label(std::string_view text) {
  constexpr int kMostSpaces = 2;
  return !text.empty() && std::ranges::count(text, ' ') <= kMostSpaces &&
         !contains(".!?,", text.substr(text.size() - 1));
}

/// The key that `line` opens, if it looks like `key: ...` at column 0.
std::string_view key_of(std::string_view line) {
  const std::size_t colon = line.find(':');
  std::string_view key = trim_end(line.substr(0, colon));
  if (key.size() > 2 && key.front() == key.back() && contains("\"'", key.substr(0, 1))) {
    key = key.substr(1, key.size() - 2);
  }
  const auto is_name_part = [](char c) {
    return is_word(c) || static_cast<unsigned char>(c) >= 0x80 || contains("-.$/ ", {&c, 1});
  };
  if (colon == kNone || !is_label(key) || key.starts_with(' ') || key.starts_with("- ") ||
      !std::ranges::all_of(key, is_name_part)) {
    return "";
  }
  return colon + 1 == line.size() || is_space(line[colon + 1]) || is_known_key(key) ? key : "";
}

/// What the lines of a description have shown so far.
struct Prose {
  bool in_example = false;   // between `<example>` and its end
  bool in_dialogue = false;  // after a line such as `user: ...`
};

bool is_speaker(std::string_view key, std::string_view line) {
  return has_item({"user", "assistant", "commentary", "example", "examples"}, to_lower(key)) ||
         (key == "Context" && !to_lower(trim(line)).ends_with(": fork"));
}

/// `Context:` and `user:` under a description belong to its examples, and `Note: see below.` to its sentences.
bool continues_prose(std::string_view key, std::string_view line, const Prose& prose, bool is_yaml) {
  if (prose.in_example || is_speaker(key, line)) {
    return true;
  }
  if (is_known_key(key) || (is_yaml && !prose.in_dialogue)) {
    return false;
  }
  const bool reads_as_words = is_upper(key.front()) || contains(key, " ");
  return reads_as_words && !is_label(trim(line.substr(line.find(':') + 1)));
}

std::string_view first_content_line(std::string_view block) {
  while (!block.empty()) {
    const std::string_view line = rest_of_line(block, 0);
    if (!trim(line).empty() && !trim(line).starts_with('#')) {
      return line;
    }
    block.remove_prefix(std::min(line.size() + 1, block.size()));
  }
  return "";
}

}  // namespace

std::string folded_key(std::string_view key) {
  std::string name = to_lower(key);
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  return name;
}

std::string usual_spelling(std::string_view key) {
  const Strings& known = known_keys();
  const auto same_letters = std::ranges::find(known, to_lower(key), to_lower);
  const auto found = same_letters != known.end() ? same_letters : std::ranges::find(known, folded_key(key), folded_key);
  return found == known.end() ? std::string(key) : *found;
}

bool is_known_key(std::string_view key) { return has_item(known_keys(), usual_spelling(key)); }

bool is_prose_key(std::string_view key) {
  return has_item({"description", "whentouse", "argumenthint"}, folded_key(key));
}

bool opens_with_known_key(std::string_view block) { return is_known_key(key_of(trim(first_content_line(block)))); }

std::string_view Chunk::typed_value() const { return trim(std::string_view(text).substr(text.find(':') + 1)); }

std::vector<Chunk> chunks_of(std::string_view block, int first_line, const std::optional<Json>& whole) {
  const std::string_view first = first_content_line(block);
  const std::string_view margin = first.substr(0, first.find_first_not_of(" \t"));
  const std::size_t last_example_end = block.rfind("</example>");
  std::vector<Chunk> chunks;
  Prose prose;
  int number = first_line;
  for (std::string_view line : split_lines(block)) {
    const bool can_close = last_example_end != kNone && line.data() <= block.data() + last_example_end;
    line.remove_prefix(line.starts_with(margin) ? margin.size() : 0);
    const std::string_view key = key_of(line);
    const bool is_key = !key.empty() && (!whole || whole->contains(key));
    const bool in_prose = !chunks.empty() && is_prose_key(chunks.back().key);
    if (is_key && !(in_prose && continues_prose(key, line, prose, whole.has_value()))) {
      chunks.push_back({std::string(key), std::string(line) + "\n", number});
      prose = {};
    } else if (chunks.empty() && !trim(line).empty() && !trim(line).starts_with('#')) {
      chunks.push_back({"", std::string(line) + "\n", number});
    } else if (!chunks.empty() && (!line.starts_with('#') || (in_prose && prose.in_example))) {
      chunks.back().text += std::string(line) + "\n";
      prose.in_dialogue = prose.in_dialogue || is_speaker(key, line);
    }
    if (const std::size_t tag = line.rfind("example>"); tag != kNone) {
      prose.in_example = can_close && line.substr(0, tag).ends_with('<');
    }
    ++number;
  }
  return chunks;
}

std::size_t end_of_keys(std::string_view text) {
  std::size_t at = 0;
  while (at < text.size()) {
    const std::string_view line = rest_of_line(text, at);
    const bool continues = !trim(line).empty() && (is_space(line.front()) || line.starts_with("- "));
    if (!continues && key_of(line).empty()) {
      break;
    }
    at += line.size() + 1;
  }
  return std::min(at, text.size());
}

bool is_mistyped_closing(std::string_view line) { return line.size() > 1 && line.find_first_not_of("-. ") == kNone; }

bool holds_body(std::string_view block) {
  const std::size_t end = end_of_keys(block);
  const std::string_view rest = block.substr(end);
  const std::vector<Chunk> keys = chunks_of(block.substr(0, end), 1, std::nullopt);
  if (keys.empty() || first_content_line(rest).empty() || contains(block, "<example>")) {
    return false;
  }
  // A description may have paragraphs, but no heading.
  const bool starts_body = trim(rest).starts_with('#') || is_mistyped_closing(rest_of_line(rest, 0)) ||
                           (rest.starts_with('\n') && !is_prose_key(keys.back().key));
  const auto later = split_lines(rest.substr(0, rest.find("```")));
  return starts_body && !is_space(first_content_line(rest).front()) &&
         std::ranges::none_of(later, [](std::string_view line) { return is_known_key(key_of(line)); });
}

}  // namespace ccgs::claude
