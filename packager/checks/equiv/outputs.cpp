#include "equiv/outputs.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "util/diagnostic.h"
#include "util/json.h"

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

}  // namespace

Outputs::Outputs(FileTree loose_files, FileTree plugin_files) {
  const RelPath manifest(bundle::kPluginManifest);
  const Json identity = parse_json(required(plugin_files, manifest, "the plugin").bytes(), manifest.str());
  // Codex would load other files than those that are compared.
  for (const std::string key : {"skills", "hooks", "mcpServers", "commands", "apps"}) {
    if (const Json value = field(identity, {key}); !value.is_null() && (key != "skills" || value != "./skills/")) {
      throw Failure({.code = "not-an-output",
                     .message = fmt::format("the plugin's `{}` has a `{}` that no build writes", manifest.str(), key),
                     .hint = "build the plugin again, and do not edit it"});
    }
  }
  const std::string name = text_field(identity, {"name"});
  const std::string pack = name.empty() ? "PACK" : name;
  required(loose_files, bundle::descriptor_path(pack, bundle::Layout::loose), "the loose layout");
  loose = bundle::read_bundle(pack, bundle::Layout::loose, std::move(loose_files));
  plugin = bundle::read_bundle(pack, bundle::Layout::plugin, std::move(plugin_files));
}

}  // namespace ccgs::equiv
