// The half of toml.h that writes. toml++ would sort keys and damage multi-line strings.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "util/text.h"
#include "util/toml.h"

namespace ccgs {
namespace {

void append_section(std::string& text, const Json& table, const std::string& header) {
  const bool has_values = std::ranges::any_of(table, [](const Json& value) { return !value.is_object(); });
  if (!header.empty() && (has_values || table.empty())) {
    text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", header);
  }
  for (const auto& [key, value] : table.items()) {
    if (!value.is_object()) {
      text += fmt::format("{} = {}\n", toml_key(key), toml_value(value));
    }
  }
  for (const auto& [key, value] : table.items()) {
    if (value.is_object()) {
      append_section(text, value, header.empty() ? toml_key(key) : fmt::format("{}.{}", header, toml_key(key)));
    }
  }
}

}  // namespace

std::string toml_string(std::string_view text) {
  // A JSON string is a TOML string, except that TOML forbids a bare DEL.
  return replace_all(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace), "\x7f", "\\u007f");
}

std::string toml_lines(std::string_view text) {
  std::string quoted = "\"\"\"\n";
  const auto is_special = [](char c) { return c == '"' || c == '\\' || (is_control(c) && c != '\n' && c != '\t'); };
  while (!text.empty()) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if(text, is_special) - text.begin());
    if (plain > 0) {
      quoted += text.substr(0, plain);
    } else if (is_control(text.front())) {
      quoted += fmt::format("\\u{:04x}", static_cast<int>(text.front()));
    } else {
      const bool could_close = text.size() == 1 || text.starts_with(R"(""")");
      quoted.append(text.front() == '\\' || could_close ? "\\" : "") += text.front();
    }
    text.remove_prefix(std::max<std::size_t>(plain, 1));
  }
  quoted += R"(""")";
  return quoted;
}

std::string toml_key(std::string_view name) {
  const bool bare = !name.empty() && std::ranges::all_of(name, [](char c) { return is_word(c) || c == '-'; });
  return bare ? std::string(name) : toml_string(name);
}

std::string toml_value(const Json& value) {
  if (value.is_string()) {
    return toml_string(value.get_ref<const std::string&>());
  }
  if (!value.is_structured()) {
    return value.dump();
  }
  Strings parts;
  for (const auto& [key, item] : value.items()) {
    parts.push_back(value.is_array() ? toml_value(item) : fmt::format("{} = {}", toml_key(key), toml_value(item)));
  }
  return value.is_array() ? fmt::format("[{}]", join(parts, ", ")) : fmt::format("{{ {} }}", join(parts, ", "));
}

std::string toml_text(const Json& table) {
  std::string text;
  append_section(text, table, "");
  return text;
}

}  // namespace ccgs
