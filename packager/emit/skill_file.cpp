#include "emit/skill_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/names.h"
#include "util/text.h"
#include "util/unicode.h"

namespace ccgs::emit {
namespace {

/// A JSON string is a YAML string, once the characters that YAML forbids or takes for line breaks are escaped.
std::string yaml_string(const std::string& text) {
  std::string quoted = nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (std::ranges::all_of(quoted, [](char c) { return c >= ' ' && c <= '~'; })) {
    return quoted;
  }
  for (int control = 0x80; control < 0xa0; ++control) {
    quoted = replace_all(quoted, std::string{'\xc2', static_cast<char>(control)}, fmt::format("\\x{:02x}", control));
  }
  for (const auto& [character, escape] : {std::pair{"\x7f", "\\x7f"},
                                          {"\u2028", "\\L"},
                                          {"\u2029", "\\P"},
                                          {"\xef\xbf\xbe", "\\ufffe"},
                                          {"\xef\xbf\xbf", "\\uffff"}}) {
    quoted = replace_all(quoted, character, escape);
  }
  return quoted;
}

std::string yaml_name(const std::string& name) {
  const bool is_plain = is_letter(name.front()) && !parse_bool(name) && !has_item({"null", "y", "n"}, name);
  return is_plain ? name : yaml_string(name);
}

}  // namespace

std::string skill_frontmatter(const std::string& name, const std::string& description, const std::string& comment) {
  return fmt::format("---\n# {}\nname: {}\ndescription: {}\n---\n\n", comment, yaml_name(name),
                     yaml_string(description));
}

std::string manual_only_policy(const std::string& name, const std::string& description, const std::string& comment) {
  constexpr std::size_t kLongestSkillSummary = 120;
  return fmt::format(
      "# {}\ninterface:\n  display_name: {}\n  short_description: {}\npolicy:\n  allow_implicit_invocation: false\n",
      comment, yaml_string(model::title_of(name)), yaml_string(shortened(one_line(description), kLongestSkillSummary)));
}

}  // namespace ccgs::emit
