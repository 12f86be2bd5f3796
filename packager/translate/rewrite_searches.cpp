// Written-out calls of Claude Code's search tools, as the commands that do the same.
#include <fmt/core.h>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

struct Call {
  Names arguments;
  std::size_t end = 0;
};

/// The run of ` key="value"` pairs at `from`.
Call read_call(const RewritePass& pass, std::size_t from) {
  Call call{.end = from};
  while (pass.at(call.end) == ' ') {
    const std::string_view rest = pass.rest_from(call.end + 1);
    const std::size_t equals = rest.find("=\"");
    if (equals == std::string_view::npos ||
        !has_item({"pattern", "glob", "path", "output_mode"}, rest.substr(0, equals))) {
      break;
    }
    std::size_t close = equals + 2;
    while (close < rest.size() && rest[close] != '"') {
      close += rest[close] == '\\' ? 2U : 1U;
    }
    if (close >= rest.size()) {
      break;
    }
    call.arguments.emplace(rest.substr(0, equals),
                           replace_all(rest.substr(equals + 2, close - equals - 2), "\\\"", "\""));
    call.end += close + 2;
  }
  return call;
}

/// `('pattern')` at `from`, in either kind of quotes.
Call read_short_call(const RewritePass& pass, std::size_t from) {
  const std::string_view rest = pass.rest_from(from);
  const bool is_quoted = rest.starts_with("('") || rest.starts_with("(\"");
  const std::size_t close = is_quoted ? rest.find(rest[1], 2) : std::string_view::npos;
  if (close == std::string_view::npos || pass.at(from + close + 1) != ')') {
    return {};
  }
  return {.arguments = {{"pattern", std::string(rest.substr(2, close - 2))}}, .end = from + close + 2};
}

std::string command_for(RewritePass& pass, const Call& call, bool finds_files) {
  const auto value = [&](std::string_view key) {
    const auto found = call.arguments.find(key);
    return found == call.arguments.end() ? std::string() : found->second;
  };
  const auto quoted = [](std::string_view text) { return fmt::format("'{}'", replace_all(text, "'", "'\\''")); };
  const auto place = [&](std::string_view key) {
    Rewritten path = rewrite(value(key), TextKind::data, pass.vocabulary);
    pass.result.notes.merge(path.notes);
    return quoted(path.text);
  };
  const std::string mode = value("output_mode");
  const char* const flag = mode == "files_with_matches" ? "-l" : mode == "count" ? "-c" : "-n";
  std::string command =
      finds_files ? "rg --files -g " + place("pattern") : fmt::format("rg {} -e {}", flag, quoted(value("pattern")));
  command += value("glob").empty() ? "" : " -g " + place("glob");
  command += contains(command, "-g '.") ? " --hidden" : "";
  return value("path").empty() ? command : command + " " + place("path");
}

void rewrite_search(RewritePass& pass, std::size_t begin, std::string_view tool) {
  const std::size_t end = begin + tool.size();
  const Call call = pass.at(end) == '(' ? read_short_call(pass, end) : read_call(pass, end);
  if (!is_word(pass.at(begin - 1)) && pass.at(begin - 1) != '.' && call.arguments.contains("pattern") &&
      !pass.in_program(begin)) {
    pass.replace(begin, call.end, command_for(pass, call, tool == "Glob"));
  }
}

}  // namespace

void rewrite_searches(RewritePass& pass) {
  for (const std::string_view tool : {"Glob", "Grep"}) {
    pass.for_each(tool, [&](std::size_t begin) { rewrite_search(pass, begin, tool); });
  }
}

}  // namespace ccgs::translate
