#include "util/json_fields.h"

#include <nlohmann/json.hpp>

namespace ccgs {

const Json* value_at(const Json& root, const Strings& path) {
  const Json* value = &root;
  for (const std::string& key : path) {
    if (!value->contains(key)) {
      return nullptr;
    }
    value = &value->at(key);
  }
  return value;
}

Json field(const Json& root, const Strings& path) {
  const Json* value = value_at(root, path);
  return value == nullptr ? Json() : *value;
}

std::string text_field(const Json& root, const Strings& path) {
  const Json value = field(root, path);
  return value.is_string() ? value.get<std::string>() : "";
}

Json json_object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json::object_t object;
  object.reserve(members.size());
  for (const auto& [key, value] : members) {
    object.emplace_back(key, value);
  }
  return Json(std::move(object));
}

}  // namespace ccgs
