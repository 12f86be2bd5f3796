#include "util/toml.h"

#include <fmt/core.h>
#include <toml++/toml.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include "util/diagnostic.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

[[noreturn]] void refuse_depth(const std::string& file, int line) {
  throw Failure({.code = "bad-toml",
                 .place = {file, line},
                 .message = fmt::format("this is nested more than {} levels deep", kMaxJsonDepth),
                 .hint = "flatten it"});
}

/// toml++ limits brackets but not the parts of a dotted key, and it recurses once for each part.
void check_dotted_keys(std::string_view text, const std::string& file) {
  int dots = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"' || c == '\'') {
      at = toml_string_end(text, at);
    } else if (c == '#') {
      at += rest_of_line(text, at).size() - 1;
    } else if (c == '\n' || c == '=' || c == ',') {
      dots = 0;
    } else if (c == '.' && ++dots == kMaxJsonDepth) {
      refuse_depth(file, line_at(text, at));
    }
  }
}

void check_depth(const toml::node& node, int depth, const std::string& file) {
  if (depth > kMaxJsonDepth) {
    refuse_depth(file, static_cast<int>(node.source().begin.line));
  }
  if (const toml::table* table = node.as_table()) {
    for (const auto& [key, value] : *table) {
      check_depth(value, depth + 1, file);
    }
  } else if (const toml::array* array = node.as_array()) {
    for (const toml::node& item : *array) {
      check_depth(item, depth + 1, file);
    }
  }
}

Json to_json(const toml::node& node, const std::string& path, KeyLines* lines) {
  if (lines != nullptr) {
    (*lines)[path] = static_cast<int>(node.source().begin.line);
  }
  if (const toml::table* table = node.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : *table) {
      entries.emplace_back(&key, &value);
    }
    std::ranges::stable_sort(entries, [](const auto& left, const auto& right) {
      return left.second->source().begin < right.second->source().begin;
    });
    // The keys are distinct, and `operator[]` would search all earlier ones for each.
    Json::object_t object;
    object.reserve(entries.size());
    for (const auto& [key, value] : entries) {
      const std::string name(key->str());
      object.emplace_back(name, to_json(*value, path.empty() ? name : fmt::format("{}.{}", path, name), lines));
    }
    return Json(std::move(object));
  }
  if (const toml::array* array = node.as_array()) {
    Json items = Json::array();
    for (const toml::node& item : *array) {
      items.push_back(to_json(item, fmt::format("{}[{}]", path, items.size()), lines));
    }
    return items;
  }
  return node.visit([](const auto& value) -> Json {
    if constexpr (toml::is_string<decltype(value)> || toml::is_number<decltype(value)> ||
                  toml::is_boolean<decltype(value)>) {
      return value.get();
    } else {
      std::ostringstream text;
      text << value;
      return text.str();
    }
  });
}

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

std::size_t toml_string_end(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const bool is_long = text.substr(at).starts_with(std::string(3, quote));
  const std::string delimiter(is_long ? 3 : 1, quote);
  for (at += delimiter.size(); at < text.size(); at += quote == '"' && text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(delimiter)) {
      return is_long ? std::min(text.find_first_not_of(quote, at), text.size()) - 1 : at;
    }
  }
  return text.size();
}

Json parse_toml(std::string_view bytes, const std::string& file, KeyLines* lines) {
  const std::string text = decode_text(bytes, file);
  check_dotted_keys(text, file);
  try {
    const toml::table document = toml::parse(text);
    check_depth(document, 0, file);
    return to_json(document, "", lines);
  } catch (const toml::parse_error& error) {
    throw Failure({.code = "bad-toml",
                   .place = {file, static_cast<int>(error.source().begin.line)},
                   .message = fmt::format("this is not valid TOML: {}", error.description()),
                   .hint = "correct it; text needs quotes, and a key may be set only once"});
  }
}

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

std::string toml_key(std::string_view name) { return is_bare_name(name) ? std::string(name) : toml_string(name); }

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
