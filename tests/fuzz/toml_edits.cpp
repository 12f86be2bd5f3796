// The first line is a dotted key and the second its value, as JSON. The rest is the user's config.toml.
#include <nlohmann/json.hpp>
#include <string>

#include "edit/toml_edit.h"
#include "fuzz.h"
#include "util/json.h"
#include "util/text.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

const Json* find_key(const Json& document, const Strings& path) {
  const Json* value = &document;
  for (const std::string& key : path) {
    if (!value->contains(key)) {
      return nullptr;
    }
    value = &value->at(key);
  }
  return value;
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string file = "config.toml";
  const std::string key = decode_text(take_line(input), file);
  const auto parts = split(key, '.');
  const Strings path(parts.begin(), parts.end());
  const Json value = parse_json(take_line(input), file);
  const bool had_key = find_key(parse_toml(input, file), path) != nullptr;
  require(edit::line_of_toml_key(input, path) <= line_at(input, input.size()), "a key's line is in the file");

  const std::string edited = edit::with_toml_key(input, path, value, file);
  unrefused("edited TOML parses, and the edit can be undone", [&] {
    const Json document = parse_toml(edited, file);
    const Json* stored = find_key(document, path);
    require(stored != nullptr && nlohmann::json(*stored) == nlohmann::json(value), "the key has its value");
    static_cast<void>(parse_toml(edit::without_toml_marks(edited, path, file), file));
    if (!had_key && !contains(input, "managed by ccgs-pack")) {
      require(edit::without_toml_key(edited, path, file) == input, "removing a new key restores the bytes");
    }
  });
}

}  // namespace ccgs
