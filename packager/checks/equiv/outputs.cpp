#include "equiv/outputs.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "util/diagnostic.h"
#include "util/json.h"
#include "util/toml.h"

namespace ccgs::equiv {
namespace {

const File& required(const FileTree& tree, const RelPath& path, const char* what) {
  const File* file = find_file(tree, path);
  if (file == nullptr) {
    throw Failure({.code = "not-an-output",
                   .message = fmt::format("{} has no `{}`", what, path.str()),
                   .hint = "give --plugin-dir a folder in dist/plugins, and --loose-dir an export of the same pack"});
  }
  return *file;
}

Json object_at(const Json& document, const char* key) {
  return document.contains(key) && document.at(key).is_object() ? document.at(key) : Json::object();
}

}  // namespace

Outputs::Outputs(FileTree loose_files, FileTree plugin_files)
    : loose(std::move(loose_files)), plugin(std::move(plugin_files)) {
  const RelPath manifest(bundle::kPluginManifest);
  const Json identity = parse_json(required(plugin, manifest, "the plugin").bytes(), manifest.str());
  // Codex would load other files than those that are compared.
  for (const std::string key : {"skills", "hooks", "mcpServers", "commands", "apps"}) {
    if (const Json value = field(identity, {key}); !value.is_null() && (key != "skills" || value != "./skills/")) {
      throw Failure({.code = "not-an-output",
                     .message = fmt::format("the plugin's `{}` has a `{}` that no build writes", manifest.str(), key),
                     .hint = "build the plugin again, and do not edit it"});
    }
  }
  const std::string name = text_field(identity, {"name"});
  const RelPath path = bundle::descriptor_path(name.empty() ? "PACK" : name, bundle::Layout::loose);
  descriptor = bundle::parse_descriptor(required(loose, path, "the loose layout").bytes(), path.str());
  for (const auto& [file, content] : subtree(plugin, RelPath("skills"))) {
    const std::string skill = file.parent().parent().str();
    if (skill.starts_with("setup") && file.str() == skill + "/scripts/plan.json" &&
        !has_item(descriptor.skills, skill)) {
      setup_skill = skill;
    }
  }
}

FileTree Outputs::project(bundle::Layout layout) const {
  return layout == bundle::Layout::loose ? loose : subtree(plugin, RelPath(bundle::kProjectFiles));
}

Json Outputs::project_servers(bundle::Layout layout) const {
  const FileTree files = project(layout);
  const RelPath path(bundle::kConfigFile);
  const File* file = find_file(files, path);
  return file == nullptr ? Json::object() : object_at(parse_toml(file->bytes(), path.str()), "mcp_servers");
}

Json Outputs::plugin_servers() const {
  const RelPath path(".mcp.json");
  const File* file = find_file(plugin, path);
  const Json document = file == nullptr ? Json::object() : parse_json(file->bytes(), path.str());
  // Codex also takes the servers without that key around them.
  return document.contains("mcpServers") ? object_at(document, "mcpServers") : document;
}

}  // namespace ccgs::equiv
