#include "emit/node_packages.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/node_scripts.h"

namespace ccgs::emit {
namespace {

constexpr std::string_view kNodePackage = "package.json";

/// With no type, Node takes a script for CommonJS unless its syntax rules that out.
File node_package(bool is_module) {
  return File(fmt::format(
      "{{\n  \"description\": \"Added by ccgs-pack, so that Node loads these scripts as it did in their source.\",\n"
      "  \"private\": true{}\n}}\n",
      is_module ? ",\n  \"type\": \"module\"" : ""));
}

/// The scripts among `files`, all below `top`, that have no package.json among them in any folder up to `top`.
std::vector<RelPath> uncovered_scripts(const FileTree& files, const RelPath& top) {
  std::vector<RelPath> scripts;
  for (const auto& [path, file] : files) {
    bool is_covered = !model::depends_on_module_type(path, file.bytes());
    for (RelPath folder = path; !is_covered && folder != top && !folder.is_root();) {
      folder = folder.parent();
      is_covered = files.contains(folder / kNodePackage);
    }
    if (!is_covered) {
      scripts.push_back(path);
    }
  }
  return scripts;
}

bool are_modules(const model::Pack& pack, const std::vector<RelPath>& scripts, const RelPath& base = {}) {
  return std::ranges::all_of(scripts, [&](const RelPath& path) { return pack.es_modules.contains(base / path); });
}

/// Such a file is still below the package.json that it had. A layer's has its name before the path.
bool is_at_home(const Emission& emission, const RelPath& source, const Place& origin) {
  return emission.settings.stays_in_project && source.is_under(RelPath(".claude")) && origin.file == source.str();
}

std::vector<RelPath> uncovered_documents(const Emission& emission, model::Role role) {
  const bool hooks_stay = emission.vocabulary.placement.hook_home() == translate::HookHome::in_place;
  FileTree files;
  for (const model::Document& document : emission.pack.documents) {
    if (document.role == role && !is_at_home(emission, document.source, document.origin) &&
        !(hooks_stay && document.source.is_under(RelPath(".claude/hooks")))) {
      files.emplace(document.source, document.file);
    }
  }
  return uncovered_scripts(files, {});
}

}  // namespace

void add_node_package(Emission& emission, const model::Skill& skill) {
  const std::vector<RelPath> scripts = uncovered_scripts(skill.files, {});
  const bool is_module = are_modules(emission.pack, scripts, skill.source.parent());
  // A plugin takes even a project's own skill out of that project.
  if (!scripts.empty() && (is_module || !is_at_home(emission, skill.source, skill.origin))) {
    emission.add_skill_file(RelPath(skill.name) / kNodePackage, node_package(is_module));
  }
}

void add_node_packages(Emission& emission) {
  if (const auto scripts = uncovered_documents(emission, model::Role::plugin_support); !scripts.empty()) {
    const File package = node_package(are_modules(emission.pack, scripts));
    if (emission.is_plugin()) {
      emission.add_to_plugin(RelPath(kNodePackage), package);
    } else {
      emission.add_to_project(bundle::loose_plugin_root(emission.name()) / kNodePackage, package);
    }
  }
  // Packs share these two folders, so every pack must give them the same file.
  const auto scripts = uncovered_documents(emission, model::Role::project_support);
  if (!scripts.empty()) {
    emission.add_to_project(RelPath(".codex") / kNodePackage, node_package(false));
  }
  if (std::ranges::any_of(scripts, [&](const RelPath& script) {
        return emission.vocabulary.placement.of_document(script).value_or(script).is_under(
            RelPath(bundle::kLooseSkills));
      })) {
    emission.add_skill_file(RelPath(kNodePackage), node_package(false));
  }
}

bool leaves_node_guessing(const Emission& emission) {
  return !emission.pack.es_modules.empty() &&
         std::ranges::any_of(uncovered_documents(emission, model::Role::project_support),
                             [&](const RelPath& script) { return emission.pack.es_modules.contains(script); });
}

}  // namespace ccgs::emit
