#include "util/json.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include "util/unicode.h"

namespace ccgs {
namespace {

/// The parser's callback could tell this too, but with one its time grows with the square of a list's length.
bool is_too_deep(std::string_view json) {
  int depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '}' || c == ']') {
      --depth;
    } else if (depth > kMaxJsonDepth && !is_space(c)) {
      return true;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '"') {
      at = json_string_end(json, at);
    }
  }
  return false;
}

}  // namespace

std::size_t json_string_end(std::string_view json, std::size_t at) {
  for (++at; at < json.size() && json[at] != '"'; ++at) {
    at += json[at] == '\\' ? 1 : 0;
  }
  return at;
}

Json parse_json(std::string_view bytes, const std::string& file) {
  const std::string text = decode_text(bytes, file);
  const auto failure = [&](int line, std::string_view cause) {
    return Failure({.code = "bad-json",
                    .place = {file, line},
                    .message = fmt::format("this is not valid JSON: {}", cause),
                    .hint = "correct it; JSON allows no comments and no comma before a closing bracket"});
  };
  if (is_too_deep(text)) {
    throw Failure({.code = "bad-json",
                   .place = {file},
                   .message = fmt::format("this is nested more than {} levels deep", kMaxJsonDepth),
                   .hint = "flatten it"});
  }
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    // The library's text opens with its own error number and the position.
    const std::string_view what = error.what();
    throw failure(line_at(text, error.byte - 1), what.substr(what.find(": ") + 2));
  } catch (const Json::out_of_range&) {
    throw failure(0, "a number is too large");
  }
}

std::string json_text(const Json& value) { return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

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

void refuse_newer_format(const Json& stored, int newest, const Place& place, const std::string& hint) {
  if (const Json format = field(stored, {"format"}); format.is_number_integer() && format.get<double>() > newest) {
    throw Failure(
        {.code = "newer-format",
         .place = place,
         .message = fmt::format("this has format {}, and this ccgs-pack reads up to {}", format.dump(), newest),
         .hint = hint});
  }
}

}  // namespace ccgs
