#include "claude/json_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

namespace ccgs::claude {
namespace {

// The parser's time grows with the square of the entries in one object or list.
constexpr std::size_t kMaxEntriesInContainer = 5'000;
constexpr std::size_t kMaxEntriesInFile = 100'000;

/// The offset of the quote that closes the string which opens at `at`.
std::size_t string_end(std::string_view json, std::size_t at) {
  for (++at; at < json.size() && json[at] != '"'; ++at) {
    at += json[at] == '\\' ? 1 : 0;
  }
  return at;
}

Json parse_within_limits(std::string_view json, const std::string& file) {
  std::vector<std::size_t> open;  // the entries so far of each object or list
  std::size_t total = 0;
  for (std::size_t at = 0; at < json.size() && std::cmp_less_equal(open.size(), kMaxJsonDepth + 1); ++at) {
    const char c = json[at];
    if (c == '"') {
      at = string_end(json, at);
    } else if (c == '{' || c == '[') {
      open.push_back(1);
      ++total;
    } else if (!open.empty() && (c == '}' || c == ']')) {
      open.pop_back();
    } else if (!open.empty() && c == ',') {
      ++open.back();
      ++total;
    }
    if (total > kMaxEntriesInFile || (!open.empty() && open.back() > kMaxEntriesInContainer)) {
      throw Failure(
          {.code = "bad-json",
           .place = {file, line_at(json, at)},
           .message = total > kMaxEntriesInFile
                          ? fmt::format("this file has more than {} entries", kMaxEntriesInFile)
                          : fmt::format("an object or a list here has more than {} entries", kMaxEntriesInContainer),
           .hint = "shorten it, or list the file in `source.exclude`"});
    }
  }
  return parse_json(json, file);
}

std::vector<std::size_t> line_breaks_of(std::string_view text) {
  std::vector<std::size_t> breaks;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    breaks.push_back(at);
  }
  return breaks;
}

/// Where each member or item starts in the first object or list from offset `at` on. The parser keeps no positions.
std::vector<std::size_t> child_offsets(std::string_view json, std::size_t at) {
  std::vector<std::size_t> offsets;
  int depth = 0;
  for (bool is_due = false; at < json.size(); ++at) {
    const char c = json[at];
    if (is_space(c)) {
      continue;
    }
    if (is_due) {
      offsets.push_back(at);
    }
    if (c == '"') {
      at = string_end(json, at);
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      break;
    }
    is_due = depth == 1 && (c == ',' || c == '{' || c == '[');
  }
  return offsets;
}

}  // namespace

struct JsonNode::Document {
  std::string file;
  std::string text;
  Json value;
  std::vector<std::size_t> line_breaks;
};

JsonNode::JsonNode(std::string_view bytes, const std::string& file)
    : document_(std::make_shared<const Document>(
          Document{file, std::string(bytes), parse_within_limits(bytes, file), line_breaks_of(bytes)})),
      value_(&document_->value) {
  if (!is_object()) {
    throw must_be("an object in braces");
  }
}

bool JsonNode::exists() const { return value_ != nullptr && !value_->is_null(); }
bool JsonNode::is_object() const { return exists() && value_->is_object(); }
bool JsonNode::is_array() const { return exists() && value_->is_array(); }
bool JsonNode::is_text() const { return exists() && value_->is_string(); }

Place JsonNode::place() const {
  if (!document_) {
    return {};
  }
  const std::vector<std::size_t>& breaks = document_->line_breaks;
  return {document_->file, 1 + static_cast<int>(std::ranges::lower_bound(breaks, offset_) - breaks.begin())};
}

JsonNode JsonNode::child(const Json& value, std::string key, std::string path, std::size_t from) const {
  JsonNode node = *this;
  node.value_ = &value;
  node.key_ = std::move(key);
  node.path_ = std::move(path);
  node.offset_ = from;
  return node;
}

JsonNode JsonNode::operator[](const std::string& key) const {
  if (exists() && !is_object()) {
    throw must_be("an object in braces");
  }
  if (!exists() || !value_->contains(key)) {
    return {};
  }
  const std::string_view text = document_->text;
  const std::string quoted = Json(key).dump();
  std::size_t from = offset_;
  for (const std::size_t offset : child_offsets(text, offset_)) {
    from = text.substr(offset).starts_with(quoted) ? offset : from;
  }
  return child((*value_)[key], key, path_.empty() ? key : fmt::format("{}.{}", path_, key), from);
}

std::vector<JsonNode> JsonNode::members() const {
  if (exists() && !is_object()) {
    throw must_be("an object in braces");
  }
  std::vector<JsonNode> nodes;
  if (!exists()) {
    return nodes;
  }
  const std::string_view text = document_->text;
  std::map<std::string_view, std::size_t> offsets;  // by the key in its quotes
  for (const std::size_t offset : child_offsets(text, offset_)) {
    offsets[text.substr(offset, text[offset] == '"' ? string_end(text, offset) + 1 - offset : 0)] = offset;
  }
  for (const auto& member : value_->items()) {
    const std::string& key = member.key();
    const auto found = offsets.find(Json(key).dump());
    nodes.push_back(child(member.value(), key, path_.empty() ? key : fmt::format("{}.{}", path_, key),
                          found == offsets.end() ? offset_ : found->second));
  }
  return nodes;
}

std::vector<JsonNode> JsonNode::items() const {
  if (!is_array()) {
    return exists() ? std::vector{*this} : std::vector<JsonNode>();
  }
  std::vector<JsonNode> nodes;
  const std::vector<std::size_t> offsets = child_offsets(document_->text, offset_);
  for (const Json& item : *value_) {
    const std::size_t from = nodes.size() < offsets.size() ? offsets[nodes.size()] : offset_;
    nodes.push_back(child(item, "", fmt::format("{}[{}]", path_, nodes.size()), from));
  }
  return nodes;
}

std::string JsonNode::text() const {
  if (is_object() || is_array()) {
    throw must_be("text in quotes");
  }
  return is_text() ? value_->get<std::string>() : exists() ? value_->dump() : "";
}

Strings JsonNode::texts() const {
  Strings texts;
  for (const JsonNode& item : items()) {
    texts.push_back(item.text());
  }
  return texts;
}

std::map<std::string, std::string> JsonNode::text_map() const {
  std::map<std::string, std::string> map;
  for (const JsonNode& member : members()) {
    map[member.key()] = member.text();
  }
  return map;
}

Failure JsonNode::must_be(std::string_view form) const {
  return Failure({.code = "bad-value",
                  .place = place(),
                  .message = fmt::format("{} must be {}", path_.empty() ? "this file" : "`" + path_ + "`", form),
                  .hint = "correct it, as Claude Code would not accept it either"});
}

}  // namespace ccgs::claude
