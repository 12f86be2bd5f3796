#include "model/node_scripts.h"

#include <algorithm>

#include "util/text.h"

namespace ccgs::model {
namespace {

bool has_module_statement(std::string_view script) {
  return std::ranges::any_of(split_lines(script), [](std::string_view line) {
    return (line.starts_with("import") || line.starts_with("export")) && line.find_first_of(" {*") == 6;
  });
}

bool uses_common_js(std::string_view script) {
  return contains_any(script, {"require(", "exports.", "module.exports", "__dirname", "__filename"});
}

}  // namespace

bool depends_on_module_type(const RelPath& path, std::string_view bytes) {
  const bool runs_node = bytes.starts_with("#!") && contains(rest_of_line(bytes, 0), "node");
  const std::string extension = path.extension();
  if (contains("/" + path.str(), "/node_modules/") ||
      !(has_item({".js", ".ts"}, extension) || (extension.empty() && runs_node))) {
    return false;
  }
  return runs_node || uses_common_js(bytes) || contains_any(bytes, {"process.", "import.meta", "import{"}) ||
         has_module_statement(without_bom(bytes));
}

bool looks_like_es_module(std::string_view script) {
  return has_module_statement(without_bom(script)) && (contains(script, "import.meta") || !uses_common_js(script));
}

}  // namespace ccgs::model
