#include "model/scripts.h"

#include <string>

#include "util/text.h"

namespace ccgs::model {

bool is_script(const RelPath& path, std::string_view bytes) {
  const std::string extension = path.extension();
  if (contains("/" + path.str(), "/node_modules/") || has_item({".md", ".markdown", ".yaml", ".yml"}, extension)) {
    return false;
  }
  // A script saved as UTF-16 cannot run, and must not pass for a binary.
  std::string opening(bytes.substr(0, 6));
  std::erase_if(opening, [](char c) { return c == '\0' || c == '\xFF' || c == '\xFE'; });
  return has_item({".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".awk", ".jq", ".gd"}, extension) ||
         opening.starts_with("#!") || trim(rest_of_line(without_bom(bytes), 0)).starts_with("#!");
}

bool is_for_shell(const RelPath& path, std::string_view bytes) {
  const std::string_view first_line = trim(rest_of_line(without_bom(bytes), 0));
  return has_item({".sh", ".bash"}, path.extension()) || (first_line.starts_with("#!") && first_line.ends_with("sh"));
}

std::vector<std::string_view> code_lines(std::string_view script) {
  std::vector<std::string_view> lines = split_lines(script);
  std::erase_if(lines, [](std::string_view line) {
    line = trim(line);
    return line.empty() || line.starts_with('#') || line.starts_with("//");
  });
  return lines;
}

}  // namespace ccgs::model
