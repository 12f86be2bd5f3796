#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "util/diagnostic.h"
#include "util/json.h"
#include "util/text.h"

namespace ccgs::claude {

/// A value in a JSON file, which can say where it is and refuse a wrong type by name.
class JsonNode {
 public:
  /// An absent value.
  JsonNode() = default;
  /// Throws a `Failure` unless `bytes` hold a JSON object.
  JsonNode(std::string_view bytes, const std::string& file);

  [[nodiscard]] bool exists() const;
  [[nodiscard]] bool is_object() const;
  [[nodiscard]] bool is_array() const;
  [[nodiscard]] bool is_text() const;
  [[nodiscard]] const Json& json() const { return *value_; }

  [[nodiscard]] const std::string& key() const { return key_; }
  /// Such as `hooks.Stop[0].matcher`.
  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] Place place() const;

  /// Each of these gives nothing for an absent value, and throws a `Failure` (bad-value) for another type.
  [[nodiscard]] JsonNode operator[](const std::string& key) const;
  [[nodiscard]] std::vector<JsonNode> members() const;
  /// The items of a list; any other value counts as a list of one.
  [[nodiscard]] std::vector<JsonNode> items() const;
  /// A number or a boolean counts as its text.
  [[nodiscard]] std::string text() const;
  [[nodiscard]] Strings texts() const;
  [[nodiscard]] std::map<std::string, std::string> text_map() const;

  [[nodiscard]] Failure must_be(std::string_view form) const;

 private:
  struct Document;

  [[nodiscard]] JsonNode child(const Json& value, std::string key, std::string path, std::size_t from) const;

  std::shared_ptr<const Document> document_;
  const Json* value_ = nullptr;
  std::string key_;
  std::string path_;
  std::size_t offset_ = 0;
};

}  // namespace ccgs::claude
