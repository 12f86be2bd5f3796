#include "model/settings_text.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "util/toml.h"

namespace ccgs::model {
namespace {

constexpr std::string_view kOpening =
    R"(## Settings for ccgs-pack. None is required: to change one, remove the `# ` before it and edit the value.
## Each shows the value that it has without this file. A list that you give replaces that one.
## `ccgs-pack config --explain` prints the values in force, and where each comes from.
)";

constexpr std::string_view kTables = R"(
## Replaces text in one source file before it is read. Like the next two tables, it may repeat.
# [[patch]]
# file = "CLAUDE.md"
# old = "Ask before each write."
# new = "Ask before you delete a file."

## Replaces whole words in every text.
# [[rewrite]]
# old = "Acme"
# new = "Lighthouse"

## Is read as if the source held it.
# [[file]]
# path = ".claude/docs/welcome.md"
# text = "Welcome."
)";

}  // namespace

Json value_of(const Setting& setting) {
  return std::visit([](const auto* value) { return Json(*value); }, setting.value);
}

std::string commented_settings(Settings settings) {
  std::string text(kOpening);
  std::string section;
  for (const Setting& setting : setting_table(settings)) {
    const std::size_t dot = setting.key.find('.');
    if (setting.key.substr(0, dot) != section) {
      section = setting.key.substr(0, dot);
      text += fmt::format("\n[{}]\n", section);
    }
    text += fmt::format("## {}\n", setting.help);

    if (!setting.legal.empty()) {
      text += fmt::format("## One of {}.\n", code_list(setting.legal, "or"));
    }
    text += fmt::format("# {} = {}\n", setting.key.substr(dot + 1), toml_value(value_of(setting)));
  }
  return text.append(kTables);
}

}  // namespace ccgs::model
