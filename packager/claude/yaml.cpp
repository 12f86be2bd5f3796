#include "claude/yaml.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "util/diagnostic.h"

namespace ccgs::claude {
namespace {

struct NotYaml : std::exception {};

std::string text_of(const yaml_char_t* text) { return text == nullptr ? "" : reinterpret_cast<const char*>(text); }

Failure too_large(std::string message) {
  return Failure({.code = "yaml-too-large", .message = std::move(message), .hint = "simplify the frontmatter"});
}

/// Builds values from libyaml's events, which lets a limit stop the parser early.
class Loader {
 public:
  explicit Loader(std::string_view text) : most_copied_(kMaxYamlGrowth * text.size()) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  ~Loader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;

  Json document() {
    advance();
    if (advance() == YAML_STREAM_END_EVENT) {
      return Json::object();
    }
    advance();
    Json value = node(1);
    advance();
    if (advance() != YAML_STREAM_END_EVENT) {
      throw NotYaml();
    }
    return value;
  }

 private:
  struct Anchored {
    Json value;
    std::size_t size = 0;
    int height = 0;
  };

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) {
      throw NotYaml();
    }
    return event_.type;
  }

  void spend(std::size_t size, int depth) {
    deepest_ = std::max(deepest_, depth);
    if (depth > kMaxYamlDepth) {
      throw too_large(fmt::format("the frontmatter is nested more than {} levels deep", kMaxYamlDepth));
    }
    size_ += size;
  }

  void count_copy(std::size_t size) {
    if ((copied_ += size) > most_copied_) {
      throw too_large(fmt::format("aliases repeat more than {} times the size of the frontmatter", kMaxYamlGrowth));
    }
  }

  Json node(int depth) {
    if (event_.type == YAML_ALIAS_EVENT) {
      const auto anchored = anchors_.find(text_of(event_.data.alias.anchor));
      if (anchored == anchors_.end()) {
        throw NotYaml();
      }
      spend(anchored->second.size, depth + anchored->second.height);
      count_copy(anchored->second.size);
      return anchored->second.value;
    }
    const std::size_t size_before = size_;
    const int deepest_before = std::exchange(deepest_, depth);
    spend(1, depth);
    std::string anchor;
    Json value;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = text_of(event_.data.scalar.anchor);
      spend(event_.data.scalar.length, depth);
      value = text_of(event_.data.scalar.value);
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = text_of(event_.data.sequence_start.anchor);
      value = Json::array();
      while (advance() != YAML_SEQUENCE_END_EVENT) {
        value.push_back(node(depth + 1));
      }
    } else {
      anchor = text_of(event_.data.mapping_start.anchor);
      value = mapping(depth);
    }
    if (!anchor.empty()) {
      count_copy(size_ - size_before);
      anchors_[anchor] = {value, size_ - size_before, deepest_ - depth};
    }
    deepest_ = std::max(deepest_, deepest_before);
    return value;
  }

  Json mapping(int depth) {
    Json map = Json::object();
    while (advance() != YAML_MAPPING_END_EVENT) {
      const Json key = node(depth + 1);
      if (!key.is_string() || map.contains(key.get<std::string>())) {
        throw NotYaml();
      }
      advance();
      map[key.get<std::string>()] = node(depth + 1);
    }
    return map;
  }

  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchored> anchors_;
  std::size_t size_ = 0;  // values and their bytes
  std::size_t copied_ = 0;
  std::size_t most_copied_;
  int deepest_ = 0;
};

}  // namespace

std::optional<Json> parse_yaml(std::string_view text) {
  try {
    return Loader(text.empty() ? "\n" : text).document();
  } catch (const NotYaml&) {
    return std::nullopt;
  }
}

}  // namespace ccgs::claude
