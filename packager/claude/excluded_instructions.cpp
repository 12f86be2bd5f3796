#include "claude/excluded_instructions.h"

#include <fmt/core.h>

#include <algorithm>

#include "util/glob.h"

namespace ccgs::claude {
namespace {

// Our globs match all below a folder that they name, and Claude Code's do not. A last name that no file has stops that.
constexpr std::string_view kEndOfPath = "<end>";

RelPath project_name(const Reading& reading) {
  return RelPath::parse(reading.root.default_name).value_or(RelPath("project"));
}

/// Claude Code matches the absolute path. A pack must not depend on where its source lies, so only the name of the
/// project's folder stands for that place. Empty for a pattern that can match nothing in it.
std::optional<std::string> from_project_name(const Reading& reading, const std::string& pattern) {
  const std::string name = project_name(reading).str();
  if (pattern.starts_with("**") || pattern.starts_with("/**") || pattern.starts_with("{**")) {
    return pattern;
  }
  const bool is_absolute = pattern.starts_with('/') || pattern.find(":/") == 1;
  const std::size_t at = is_absolute ? pattern.rfind("/" + name + "/") : std::string::npos;
  return at == std::string::npos ? std::nullopt : std::optional("*" + pattern.substr(at + 1 + name.size()));
}

}  // namespace

void read_instruction_excludes(Reading& reading, const CheckedField& setting) {
  for (const CheckedField& item : setting.items()) {
    for (const std::string& typed : setting.is_text() ? split_list(item.text(), ",") : Strings{item.text()}) {
      if (const auto pattern = from_project_name(reading, replace_all(typed, "\\", "/"))) {
        reading.instruction_excludes.push_back(fmt::format("{}/{}", *pattern, kEndOfPath));
        check_glob(reading.instruction_excludes.back(), item.place());
      } else {
        reading.diagnostics.warning(
            {.code = "bad-value",
             .place = item.place(),
             .message = fmt::format("`{}` excludes nothing here, because Claude Code matches absolute paths", typed),
             .hint = "if it means a file of this project, write `**/` and the path from the project's top"});
      }
    }
  }
  reading.pack.report.record({.place = setting.place(),
                              .item = setting.path(),
                              .fate = model::Fate::rewritten,
                              .reason = "The instructions that it names are left out of the pack."});
}

bool is_excluded_instruction(Reading& reading, const RelPath& file) {
  const auto matches = [&](const RelPath& path) {
    return any_glob_matches(reading.instruction_excludes, project_name(reading) / path / kEndOfPath);
  };
  return !reading.instruction_excludes.empty() && (matches(file) || matches(reading.source.resolved(file)));
}

}  // namespace ccgs::claude
