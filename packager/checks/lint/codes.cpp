#include "lint/codes.h"

#include <algorithm>

#include "util/text.h"

namespace ccgs::lint {
namespace {

/// `[text](target)` as `text`.
std::string without_links(std::string text) {
  for (std::size_t middle = text.find("]("); middle != std::string::npos; middle = text.find("](")) {
    text.erase(middle, text.find(')', middle) - middle + 1);
    text.erase(text.rfind('[', middle), 1);
  }
  return text;
}

std::vector<CodeMeaning> read_table() {
  std::vector<CodeMeaning> rows;
  for (const std::string_view line : split_lines(diagnostics_page())) {
    if (const auto cells = split(line, '|'); line.starts_with("| `") && cells.size() > 3) {
      rows.push_back({replace_all(trim(cells[1]), "`", ""), without_links(std::string(trim(cells[3]))),
                      trim(cells[2]) == "error"});
    }
  }
  return rows;
}

}  // namespace

const std::vector<CodeMeaning>& all_codes() {
  static const std::vector<CodeMeaning> kRows = read_table();
  return kRows;
}

const CodeMeaning* find_code(std::string_view name) {
  const auto row = std::ranges::find(all_codes(), name, &CodeMeaning::code);
  return row == all_codes().end() ? nullptr : &*row;
}

}  // namespace ccgs::lint
