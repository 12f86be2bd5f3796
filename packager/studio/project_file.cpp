#include "studio/project_file.h"

#include <fmt/core.h>

#include <utility>
#include <vector>

namespace ccgs::studio {
namespace {

std::string scalar_of(std::string_view written) {
  if (!written.starts_with('"') && !written.starts_with('\'')) {
    const std::string_view plain = written.starts_with('#') ? "" : trim(written.substr(0, written.find(" #")));
    return has_item({"~", "null", "Null", "NULL"}, plain) ? "" : std::string(plain);
  }
  const char quote = written.front();
  std::string value;
  for (std::size_t at = 1; at < written.size(); ++at) {
    const std::string_view pair = written.substr(at, 2);
    if (quote == '"' ? has_item({R"(\")", R"(\\)"}, pair) : pair == "''") {
      ++at;
    } else if (written[at] == quote) {
      break;
    }
    value += written[at];
  }
  return value;
}

std::size_t indent_of(std::string_view line) { return line.find_first_not_of(' '); }

}  // namespace

ProjectFile read_project_file(std::string_view text) {
  ProjectFile file;
  std::vector<std::pair<std::size_t, std::string>> parents;  // each with its indent
  const std::vector<std::string_view> lines = split_lines(text);
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const std::string_view line = trim(lines[number]);
    const std::size_t indent = indent_of(lines[number]);
    const std::size_t colon = line.find(':');
    if (line.starts_with('#') || colon == std::string_view::npos) {
      continue;
    }
    if (lines[number][indent] == '\t') {
      file.faults.push_back(fmt::format("line {} is indented with a tab, so it is ignored. Use spaces", number + 1));
      continue;
    }
    while (!parents.empty() && parents.back().first >= indent) {
      parents.pop_back();
    }
    const std::string key =
        fmt::format("{}{}", parents.empty() ? "" : parents.back().second + ".", trim(line.substr(0, colon)));
    const std::string_view written = trim(line.substr(colon + 1));
    std::string value = scalar_of(written);
    if (written.starts_with('|') || written.starts_with('>')) {
      Strings block;
      while (number + 1 < lines.size() && indent_of(lines[number + 1]) > indent) {
        block.emplace_back(trim(lines[++number]));
      }
      value = trim(join(block, written.starts_with('|') ? "\n" : " "));
    } else if (written.starts_with('{') && contains(written, ":")) {
      file.faults.push_back(
          fmt::format("line {} has its keys in braces, which CCGS ignores. Give each a line", number + 1));
      continue;
    }
    if (value.empty()) {
      parents.emplace_back(indent, key);
    } else {
      file.values[key] = std::move(value);
    }
  }
  return file;
}

}  // namespace ccgs::studio
