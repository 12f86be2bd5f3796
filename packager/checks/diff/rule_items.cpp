#include "diff/rule_items.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "util/json.h"

namespace ccgs::diff {
namespace {

std::vector<std::string_view> code_lines(std::string_view text) {
  std::vector<std::string_view> lines = split_lines(text);
  std::erase_if(lines, [](std::string_view line) { return line.empty() || line.starts_with('#'); });
  return lines;
}

/// Discarded unless the line is `KEY = JSON,`.
Json argument(std::string_view line, std::string_view key) {
  const std::string start = fmt::format("    {} = ", key);
  const bool fits = line.starts_with(start) && line.ends_with(',');
  return Json::parse(fits ? line.substr(start.size(), line.size() - start.size() - 1) : "", nullptr, false);
}

}  // namespace

bool add_exec_rules(Items& items, std::string_view text) {
  constexpr std::array kKeys = {"pattern", "decision", "justification", "match", "not_match"};
  constexpr std::size_t kLines = kKeys.size() + 2;
  const auto lines = code_lines(text);
  Items found;
  for (std::size_t at = 0; at < lines.size(); at += kLines) {
    if (at + kLines > lines.size() || lines[at] != "prefix_rule(" || lines[at + kLines - 1] != ")") {
      return false;
    }
    for (std::size_t key = 0; key < kKeys.size(); ++key) {
      if (argument(lines[at + 1 + key], kKeys.at(key)).is_discarded()) {
        return false;
      }
    }
    const Json decision = argument(lines[at + 2], "decision");
    Strings words = argument(lines[at + 1], "pattern").get<Strings>();
    std::ranges::transform(words, words.begin(), shell_quote);
    const std::string name = join(words, " ");
    const Kind kind = decision == "forbidden" ? Kind::deny_rule
                      : decision == "prompt"  ? Kind::ask_rule
                                              : Kind::allow_rule;
    put(found, kind, name, {name});
  }
  items.merge(found);
  return true;
}

bool add_guard_rules(Items& items, std::string_view text) {
  const auto lines = code_lines(text);
  if (lines.size() < 2 || lines.front() != "rules=(" || lines.back() != ")") {
    return false;
  }
  Items found;
  for (std::size_t at = 1; at + 1 < lines.size(); ++at) {
    const std::string_view line = trim(lines[at]);
    const std::string tool(line.substr(0, line.find(' ')));
    std::string pattern(trim(line.substr(tool.size())));
    if (pattern.size() >= 2 && pattern.starts_with('\'')) {
      pattern = replace_all(pattern.substr(1, pattern.size() - 2), R"('\'')", "'");
    }
    if (!std::ranges::all_of(tool, is_letter) || line != fmt::format("{} {}", tool, shell_quote(pattern))) {
      return false;
    }
    const std::string name = fmt::format("{}({})", tool, pattern);
    put(found, Kind::guard_rule, name, {name});
  }
  items.merge(found);
  return true;
}

}  // namespace ccgs::diff
