#include "embedded/embedded.h"

#include <kainjow/mustache.hpp>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace ccgs::embedded {
namespace {

using Data = kainjow::mustache::data;

Data data_of(const Json& value) {
  if (value.is_structured()) {
    Data data(value.is_array() ? Data::type::list : Data::type::object);
    for (const auto& item : value.items()) {
      value.is_array() ? data.push_back(data_of(item.value())) : data.set(item.key(), data_of(item.value()));
    }
    return data;
  }
  if (value.is_boolean() || value.is_null() || value == "") {
    return {value == true};
  }
  return {value.is_string() ? value.get<std::string>() : value.dump()};
}

}  // namespace

std::string filled(std::string_view path, const Json& data, std::string (*escape)(const std::string&)) {
  kainjow::mustache::mustache page{std::string(text(path))};
  page.set_custom_escape([&](const std::string& value) { return escape == nullptr ? value : escape(value); });
  std::string result = page.render(data_of(data));
  if (!page.is_valid()) {
    throw std::logic_error(page.error_message());
  }
  return result;
}

std::string_view text(std::string_view path) {
  for (const Entry& entry : entries()) {
    if (entry.path == path) {
      return entry.bytes;
    }
  }
  throw std::logic_error("no embedded file " + std::string(path));
}

FileTree tree(std::string_view folder) {
  const RelPath root(folder);
  FileTree files;
  for (const Entry& entry : entries()) {
    if (const auto inner = RelPath(entry.path).relative_to(root)) {
      files.emplace(*inner, File(std::string(entry.bytes), is_program(entry.path, entry.bytes)));
    }
  }
  return files;
}

}  // namespace ccgs::embedded
