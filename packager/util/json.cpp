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

struct FaultFinder : Json::json_sax_t {
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool key(string_t& /*name*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t read, const std::string& /*token*/, const Json::exception& /*error*/) override {
    offset = read - 1;
    return false;
  }

  std::optional<std::size_t> offset;
};

}  // namespace

std::optional<std::size_t> find_json_fault(std::string_view text) {
  FaultFinder finder;
  // `Json::sax_parse` would also bring in the readers of five binary formats.
  using Input = decltype(nlohmann::detail::input_adapter(text));
  nlohmann::detail::parser<Json, Input>(nlohmann::detail::input_adapter(text)).sax_parse(&finder);
  return finder.offset;
}

std::string json_line(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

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
  const Json* value = value_at(root, path);
  return value != nullptr && value->is_string() ? value->get<std::string>() : "";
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
