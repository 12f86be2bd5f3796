#include "equiv/file_facts.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bundle/manifest.h"
#include "edit/marker_block.h"
#include "equiv/wording.h"
#include "plan/merge_base.h"
#include "util/toml.h"

namespace ccgs::equiv {
namespace {

using bundle::Layout;

// It keeps the folder in a project whose skills are all in the plugin.
constexpr const char* kPlaceholder = ".agents/skills/.gitkeep";

class FileFactReader {
 public:
  FileFactReader(const Outputs& outputs, Layout layout)
      : outputs_(outputs), layout_(layout), wording_(outputs, layout), setup_skill_(outputs.plugin.setup_skill()) {}

  Facts facts() {
    for (const auto& [path, file] : outputs_.in(layout_).project) {
      add_project_file(path, file);
    }
    add_servers(outputs_.in(layout_).project_servers());
    if (layout_ == Layout::plugin) {
      for (const auto& [path, file] : outputs_.plugin.plugin) {
        add_plugin_file(path, file);
      }
      add_servers(outputs_.plugin.plugin_servers());
    }
    if (outputs_.loose.descriptor.scope == model::Scope::project &&
        (layout_ == Layout::loose || !setup_skill_.empty())) {
      files_["a way to set a project up"] = "";
    }
    return {{"skill files", skills_}, {"agents", agents_},   {"instructions", instructions_}, {"hooks", hooks_},
            {"hook files", scripts_}, {"servers", servers_}, {"project files", files_}};
  }

 private:
  /// An item that a layout has twice, such as a skill in the plugin and in its project, then differs.
  static void put(Items& items, const std::string& name, const std::string& text) {
    if (const auto [item, is_new] = items.emplace(name, text); !is_new) {
      item->second.insert(0, "(present twice)\n");
    }
  }

  void add_file(const RelPath& path, const File& file) {
    Items& items = path.is_under(RelPath(bundle::kLooseSkills))  ? skills_
                   : path.is_under(RelPath(bundle::kLooseHooks)) ? scripts_
                   : path.name() == "AGENTS.md"                  ? instructions_
                                                                 : files_;
    put(items, path.str(), (file.executable() ? "(executable)\n" : "") + wording_.text(file.bytes()));
  }

  /// Whether the file only lists what an install wrote, which differs by layout.
  [[nodiscard]] bool is_bookkeeping(const RelPath& path, const File& file) const {
    return path.str() == bundle::kManifestFile || path == plan::merge_base_path(outputs_.loose.name()) ||
           (has_item({".gitignore", ".gitattributes"}, path.name()) &&
            contains(file.bytes(), edit::begin_marker(outputs_.loose.name())));
  }

  void add_project_file(const RelPath& path, const File& file) {
    if (path == bundle::descriptor_path(outputs_.loose.name(), layout_)) {
      bundle::Descriptor descriptor = bundle::parse_descriptor(file.bytes(), path.str());
      descriptor.layout = descriptor.layout == layout_ ? Layout::loose : Layout::plugin;
      std::erase(descriptor.entries, bundle::kHooksFile);
      descriptor.seeds.erase(kPlaceholder);
      if (descriptor.translation) {
        descriptor.translation->hooks_in_project = true;
      }
      put(files_, "the pack's descriptor", bundle::descriptor_text(descriptor));
    } else if (path.str() == bundle::kHooksFile) {
      add_hooks(path, file);
    } else if (path.str() == bundle::kConfigFile) {
      Json config = parse_toml(file.bytes(), path.str());
      config.erase("mcp_servers");
      put(files_, path.str(), wording_.data(config));
    } else if (path.parent().str() == bundle::kAgents && path.extension() == ".toml") {
      add_agent(path, file);
    } else if (path.str() != kPlaceholder && !is_bookkeeping(path, file)) {
      add_file(path, file);
    }
  }

  void add_plugin_file(const RelPath& path, const File& file) {
    const RelPath skills(bundle::kPluginSkills);
    if (path.is_under(RelPath(bundle::kProjectFiles)) || path.str() == bundle::kPluginServers ||
        (!setup_skill_.empty() && path.is_under(skills / setup_skill_))) {
      return;
    }
    // A loose export keeps a Claude plugin's other files here, and a copy of the skills that its programs use.
    const RelPath kept = bundle::loose_plugin_root(outputs_.loose.name()) / path;
    const bool is_kept = outputs_.loose.project.contains(kept);
    if (is_kept) {
      add_file(kept, file);
    }
    if (const auto inside = path.relative_to(skills)) {
      const RelPath skill_file = RelPath(bundle::kLooseSkills) / *inside;
      if (!is_kept || outputs_.loose.project.contains(skill_file)) {
        add_file(skill_file, file);
      }
    } else if (path.str() == bundle::kPluginHooksFile) {
      add_hooks(path, file);
    } else if (!is_kept) {
      add_plugin_extra(path, file);
    }
  }

  void add_plugin_extra(const RelPath& path, const File& file) {
    if (path.is_under(RelPath(bundle::kPluginHooks))) {
      add_file(bundle::loose_place(outputs_.loose.name(), path), file);
    } else if (path.parent().str() == "agents" && path.extension() == ".md") {
      put(files_, role_file(path), std::string(trim(wording_.text(file.bytes()))));
    } else if (path.parent() != RelPath(bundle::kPluginManifest).parent() && path.str() != "LICENSE" &&
               !path.str().starts_with("assets/plugin-icon.")) {
      add_file(path, file);
    }
  }

  static std::string role_file(const RelPath& path) { return fmt::format("the bundled role {}", path.stem()); }

  void add_agent(const RelPath& path, const File& file) {
    const Json role = parse_toml(file.bytes(), path.str());
    put(agents_, path.str(), wording_.data(role));
    // Such a plugin works without project files, so it must carry what the role says.
    if (layout_ == Layout::loose && outputs_.loose.descriptor.scope == model::Scope::everywhere) {
      put(files_, role_file(path), std::string(trim(wording_.text(role.value("developer_instructions", "")))));
    }
  }

  void add_hooks(const RelPath& path, const File& file) {
    Json document = parse_json(file.bytes(), path.str());
    for (const auto& event : document["hooks"].items()) {
      for (int number = 0; const Json& group : event.value()) {
        put(hooks_, fmt::format("{} hook {}", event.key(), ++number), wording_.launcher(group));
      }
    }
    document.erase("hooks");
    if (!document.empty()) {
      put(hooks_, "the rest of hooks.json", wording_.data(document));
    }
  }

  void add_servers(const Json& servers) {
    for (const auto& server : servers.items()) {
      put(servers_, server.key(), wording_.launcher(server.value()));
    }
  }

  const Outputs& outputs_;
  Layout layout_;
  Wording wording_;
  std::string setup_skill_;
  Items skills_;
  Items agents_;
  Items instructions_;
  Items hooks_;
  Items scripts_;
  Items servers_;
  Items files_;
};

}  // namespace

Facts file_facts(const Outputs& outputs, Layout layout) { return FileFactReader(outputs, layout).facts(); }

}  // namespace ccgs::equiv
