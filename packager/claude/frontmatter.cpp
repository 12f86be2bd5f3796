#include "claude/frontmatter.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "claude/yaml.h"
#include "util/unicode.h"

namespace ccgs::claude {
namespace {

// Finds the keys of a frontmatter block by its lines, so that a block that is not YAML still gives each key its text.

/// One key with the lines of its value. Text before the first key is a chunk with no key.
struct Chunk {
  std::string key;
  std::string text;
  int line = 0;
};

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

/// `key` in lower case, without `-` and `_`.
std::string folded_key(std::string_view key) {
  std::string name = to_lower(key);
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  return name;
}

/// `key` as Claude Code's manual spells it, or as typed if the manual lacks it.
std::string usual_spelling(std::string_view key) {
  const Strings& known = known_keys();
  const auto same_letters = std::ranges::find(known, to_lower(key), to_lower);
  const auto found = same_letters != known.end() ? same_letters : std::ranges::find(known, folded_key(key), folded_key);
  return found == known.end() ? std::string(key) : *found;
}

bool is_known_key(std::string_view key) { return has_item(known_keys(), usual_spelling(key)); }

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

bool is_prose_key(std::string_view key) {
  return has_item({"description", "whentouse", "argumenthint"}, folded_key(key));
}

/// `whole` is the block's value where all of it is YAML.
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

/// The offset at which the keys of a block with no closing line end.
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

/// Such as `--` or `...`.
bool is_mistyped_closing(std::string_view line) { return line.size() > 1 && line.find_first_not_of("-. ") == kNone; }

/// Whether `block` runs on into the body, so that the `---` after it is a rule in that body.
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

/// Without the `|` or `>-` of a block whose lines are not indented as YAML wants.
std::string_view without_block_sign(std::string_view typed) {
  const std::string_view sign = rest_of_line(typed, 0);
  return has_item({"|", "|-", "|+", ">", ">-", ">+"}, trim(sign)) ? trim(typed.substr(sign.size())) : typed;
}

/// `whole` is the block's value where all of it is YAML; an alias can only be read there.
Json value_of(const Chunk& chunk, const std::optional<Json>& whole) {
  const std::string_view typed = trim(std::string_view(chunk.text).substr(chunk.text.find(':') + 1));
  std::optional<Json> parsed = parse_yaml(chunk.text);
  if (!parsed && whole && whole->contains(chunk.key) && !is_prose_key(chunk.key)) {
    parsed = Json::object({{chunk.key, (*whole)[chunk.key]}});
  }
  if (!parsed || !parsed->is_object() || parsed->size() != 1) {
    return without_block_sign(typed);
  }
  if (has_item({"~", "null"}, to_lower(typed)) && folded_key(chunk.key) != "name") {
    return "";
  }
  const Json& value = parsed->front();
  const bool is_plain = !typed.empty() && !contains("\"'|>", typed.substr(0, 1));
  // As YAML, `[file]` would be a list and `Fix bug #12` would lose its end.
  const bool misread = is_plain && (!value.is_string() || contains(typed, " #") || contains("#&!", typed.substr(0, 1)));
  return is_prose_key(chunk.key) && misread ? Json(typed) : value;
}

std::string as_text(const Json& value) {
  if (value.is_string()) {
    return std::string(trim(value.get_ref<const std::string&>()));
  }
  if (value.is_array() && !value.empty() &&
      std::ranges::all_of(value, [](const Json& item) { return item.is_string(); })) {
    return join(value.get<Strings>(), ", ");
  }
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Whether one pair of brackets holds all of `text`, unlike the glob `[ab]/*.[ch]`.
bool is_bracketed(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; text.starts_with('[') && at < text.size(); ++at) {
    depth += text[at] == '[' ? 1 : text[at] == ']' ? -1 : 0;
    if (depth == 0) {
      return at + 1 == text.size();
    }
  }
  return false;
}

bool is_yaml_map(std::string_view block) {
  return block.size() <= kMaxFrontmatterBytes && parse_yaml(block).value_or(Json()).is_object();
}

/// The offset of the line that closes the block whose first line starts at `from`.
std::size_t find_closing_line(std::string_view text, std::size_t from) {
  for (std::size_t at = text.find("\n---", from - 1); at != kNone; at = text.find("\n---", at + 1)) {
    if (trim(rest_of_line(text, at + 1)) == "---") {
      return at + 1;
    }
  }
  return kNone;
}

}  // namespace

Page::Page(std::string_view text, const std::string& file) : body_{.origin = {file, 1}} {
  if (contains(text, "\r")) {
    read(clean_page(text));
  } else {
    read(text);
  }
}

void Page::keep_saved_body(std::string_view bytes) {
  for (int line = 0; line < head_lines_ && !bytes.empty(); ++line) {
    bytes.remove_prefix(std::min(bytes.find_first_of("\r\n"), bytes.size()));
    const std::size_t end = bytes.starts_with("\r\r\n") ? 3 : bytes.starts_with("\r\n") ? 2 : 1;
    bytes.remove_prefix(std::min(end, bytes.size()));
  }
  body_.as_saved = without_bom(bytes);
}

void Page::read(std::string_view text) {
  std::size_t start = std::min(text.find_first_not_of(" \t\n"), text.size());
  const std::string_view opening = rest_of_line(text, start);
  const std::size_t block_start = start + opening.size() + 1;
  if (trim(opening) == "---" && block_start < text.size()) {
    try {
      start = read_frontmatter(text, block_start).value_or(start);
    } catch (const Failure& failure) {
      Diagnostic diagnostic = failure.diagnostic();
      diagnostic.place = body_.origin;
      throw Failure(std::move(diagnostic));
    }
  }
  start -= start_of_line(text, start).ends_with("---") ? 0 : start_of_line(text, start).size();
  body_.body = text.substr(start);
  body_.origin.line = line_at(text, start);
}

std::optional<std::size_t> Page::read_frontmatter(std::string_view text, std::size_t from) {
  const std::size_t closing = find_closing_line(text, from);
  std::string_view block = text.substr(from, closing - from);
  std::size_t end = closing + 3;
  const bool has_keys = is_known_key(key_of(trim(first_content_line(block))));
  if (has_keys && (closing == kNone || (holds_body(block) && !is_yaml_map(block)))) {
    block = block.substr(0, end_of_keys(block));
    end = from + block.size();
    const std::string_view next = rest_of_line(text, end);
    end += is_mistyped_closing(next) ? next.size() : 0;
    warn(line_at(text, from) - 1,
         fmt::format("the frontmatter has no closing `---`, so it is taken to end after line {}",
                     line_at(text, from + block.size() - 1)),
         "add a line with `---` after the last key");
  } else if (closing == kNone) {
    return std::nullopt;
  }
  read_block(block, line_at(text, from));
  // Two rules with prose between them are no frontmatter.
  if (!has_frontmatter() && !trim(block).empty()) {
    return std::nullopt;
  }
  head_lines_ = line_at(text, end - 1);
  return std::min(text.find_first_not_of(" \t\n", end), text.size());
}

void Page::warn(int line, std::string message, std::string hint) {
  warnings_.push_back({.code = "bad-frontmatter",
                       .place = {body_.origin.file, line},
                       .message = std::move(message),
                       .hint = std::move(hint),
                       .severity = Severity::warning});
}

void Page::read_block(std::string_view block, int first_line) {
  if (block.size() > kMaxFrontmatterBytes) {
    throw Failure({.code = "yaml-too-large",
                   .message = fmt::format("the frontmatter passes the limit of {} bytes", kMaxFrontmatterBytes),
                   .hint = "move the long part into the body"});
  }
  std::optional<Json> whole = parse_yaml(block);
  whole = whole && whole->is_object() ? whole : std::nullopt;
  const std::vector<Chunk> chunks = chunks_of(block, first_line, whole);
  const bool opens_with_text = !chunks.empty() && chunks.front().key.empty();
  // Valid YAML whose keys are in braces, or have names that no line shows.
  if (whole && opens_with_text) {
    for (const auto& [key, value] : whole->items()) {
      entries_.push_back({key, folded_key(key), std::make_shared<const Json>(value), first_line});
    }
    return;
  }
  if (opens_with_text && std::ranges::none_of(chunks, is_known_key, &Chunk::key)) {
    return;
  }
  for (const Chunk& chunk : chunks) {
    if (chunk.key.empty()) {
      warn(chunk.line, "this text of the frontmatter belongs to no key, so it is left out",
           "write it as `key: value`, or move it into the body");
    } else {
      entries_.push_back(
          {chunk.key, folded_key(chunk.key), std::make_shared<const Json>(value_of(chunk, whole)), chunk.line});
    }
  }
}

const Page::KeyValue* Page::find(std::string_view key) const {
  const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(), folded_key(key), &KeyValue::folded);
  return found == entries_.rend() ? nullptr : &*found;
}

Place Page::place(std::string_view key) const {
  const KeyValue* entry = find(key);
  return {body_.origin.file, entry == nullptr ? 1 : entry->line};
}

std::string Page::text(std::string_view key) const {
  const KeyValue* entry = find(key);
  return entry == nullptr ? "" : as_text(*entry->value);
}

Strings Page::list(std::string_view key, std::string_view separators) const {
  const KeyValue* entry = find(key);
  Strings items;
  if (entry != nullptr && entry->value->is_array()) {
    // A comma is part of a path, but never of a name.
    for (const Json& item : *entry->value) {
      std::ranges::move(split_list(as_text(item), contains(separators, " ") ? "," : ""), std::back_inserter(items));
    }
    return items;
  }
  // A list that is not YAML, such as `[*.c, "*.h"]` or `- **/*.ts`, arrives as typed.
  std::string typed = text(key);
  if (is_bracketed(typed)) {
    typed = typed.substr(1, typed.size() - 2);
  }
  for (const std::string_view line : split_lines(typed)) {
    const std::string_view rest = trim(line).substr(trim(line).starts_with("- ") ? 2 : 0);
    for (const std::string& item :
         split_list(rest.substr(0, rest.starts_with("# ") ? 0 : rest.find(" #")), separators)) {
      const bool is_quoted = item.size() > 1 && item.front() == item.back() && contains("\"'", item.substr(0, 1));
      items.push_back(is_quoted ? item.substr(1, item.size() - 2) : item);
    }
  }
  return items;
}

std::optional<bool> Page::flag(std::string_view key, Diagnostics& diagnostics) const {
  const std::optional<bool> value = parse_bool(text(key));
  if (!value && !text(key).empty()) {
    diagnostics.warning({.code = "bad-value",
                         .place = place(key),
                         .message = fmt::format("`{}` is `{}`, which is neither true nor false", key, text(key)),
                         .hint = "write `true` or `false`; until then the key counts as absent"});
  }
  return value;
}

Strings Page::tools(std::string_view key) const {
  Strings tools;
  for (const std::string& item : list(key, ", ")) {
    if (item.starts_with('(') && !tools.empty()) {
      tools.back() += item;
    } else {
      tools.push_back(item);
    }
  }
  return tools;
}

std::string Page::usual_value(const KeyValue& entry) const {
  const std::string& key = entry.folded;
  std::string value = as_text(*entry.value);
  const auto truth = parse_bool(value);
  if (truth &&
      has_item({"disablemodelinvocation", "userinvocable", "userinvokable", "background", "alwaysapply"}, key)) {
    return *truth ? "true" : "false";
  }
  const bool has_names = has_item({"allowedtools", "disallowedtools", "tools", "skills", "arguments"}, key);
  if ((has_names || has_item({"paths", "globs", "tags", "keywords"}, key)) && find(key) == &entry) {
    const Strings items = entry.value->is_object() ? Strings() : list(key, has_names ? ", " : ",");
    return items.empty() ? value : join(items, ", ");
  }
  return has_item({"model", "effort", "memory", "isolation"}, key) ? to_lower(value) : value;
}

std::vector<model::Field> Page::other_fields() const {
  std::vector<model::Field> fields;
  for (const KeyValue& entry : entries_) {
    if (!has_item({"name", "description", "whentouse"}, entry.folded)) {
      fields.push_back({usual_spelling(entry.key), usual_value(entry), entry.line});
    }
  }
  return fields;
}

std::string Page::first_paragraph() const {
  std::string heading;
  std::string paragraph;
  for (const std::string_view line : split_lines(body_.body)) {
    const std::string_view words = trim(line);
    const bool is_prose = !words.empty() && !words.starts_with('#') && !words.starts_with("<!--") && words != "---";
    if (words.starts_with("```") || (!is_prose && !paragraph.empty())) {
      break;
    }
    if (is_prose) {
      paragraph += fmt::format("{} ", words);
    } else if (heading.empty() && words.starts_with('#')) {
      heading = words.substr(std::min(words.find_first_not_of("# "), words.size()));
    }
  }
  return paragraph.empty() ? heading : std::string(trim(paragraph));
}

std::string Page::description() const {
  constexpr std::size_t kLongestDefault = 1024;
  return text("description").empty() ? shortened(first_paragraph(), kLongestDefault) : text("description");
}

}  // namespace ccgs::claude
