#include "edit/values.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <string_view>

#include "util/toml.h"

namespace ccgs::edit {

bool same_value(const Json& left, const Json& right) {
  if (left.is_array() && right.is_array()) {
    return std::equal(left.begin(), left.end(), right.begin(), right.end(), same_value);
  }
  if (!left.is_object() || !right.is_object()) {
    // TOML's `nan` is unequal to itself.
    return left == right || (left.is_number_float() && right.is_number_float() && left.dump() == right.dump());
  }
  std::map<std::string_view, const Json*> others;  // a `Json` searches its keys one by one
  for (const auto& [key, value] : right.get_ref<const Json::object_t&>()) {
    others.emplace(key, &value);
  }
  for (const auto& [key, value] : left.items()) {
    if (const auto other = others.find(key); other == others.end() || !same_value(value, *other->second)) {
      return false;
    }
  }
  return left.size() == right.size();
}

bool is_within(const Strings& path, const Strings& prefix) {
  return path.size() >= prefix.size() && std::equal(prefix.begin(), prefix.end(), path.begin());
}

Strings child_of(Strings path, const std::string& key) {
  path.push_back(key);
  return path;
}

Strings parent_of(Strings path) {
  path.pop_back();
  return path;
}

std::string dotted(const Strings& path, std::size_t skipped) {
  return join(list_of(std::span(path).subspan(skipped), toml_key), ".");
}

}  // namespace ccgs::edit
