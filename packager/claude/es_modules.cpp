// Node asks the nearest package.json what kind of module a script is, and that file may not move with the script.
#include <algorithm>
#include <map>

#include "claude/assets.h"
#include "model/node_scripts.h"

namespace ccgs::claude {
namespace {

class ModuleTypes {
 public:
  explicit ModuleTypes(Reading& reading) : reading_(reading) {}

  void judge(const RelPath& source, const File& file) {
    if (!model::depends_on_module_type(source, file.bytes())) {
      return;
    }
    const std::string type = type_in((reading_.root.folder / source).parent());
    // TypeScript has the same syntax in both kinds.
    if (type == "module" ||
        (type.empty() && source.extension() != ".ts" && model::looks_like_es_module(file.bytes()))) {
      reading_.pack.es_modules.insert(source);
    }
  }

 private:
  /// Claude Code runs a plugin from a copy of its folder, so nothing above that counts.
  std::string type_in(const RelPath& folder) {
    if (const auto known = types_.find(folder); known != types_.end()) {
      return known->second;
    }
    const RelPath package = folder / "package.json";
    std::string type;
    if (reading_.source.has_file(package)) {
      // Node refuses to run a script below a damaged file, so any type will do for it.
      succeeds([&] { type = parse_claude_json(reading_.source.read(package).bytes(), package.str())["type"].text(); });
    } else if (folder != reading_.root.folder) {
      type = type_in(folder.parent());
    }
    return types_[folder] = type;
  }

  Reading& reading_;
  std::map<RelPath, std::string> types_;
};

}  // namespace

void find_es_modules(Reading& reading) {
  ModuleTypes types(reading);
  for (const model::Skill& skill : reading.pack.skills) {
    for (const auto& [path, file] : skill.files) {
      types.judge(skill.source.parent() / path, file);
    }
  }
  for (const model::Document& document : reading.pack.documents) {
    types.judge(document.source, document.file);
  }
}

}  // namespace ccgs::claude
