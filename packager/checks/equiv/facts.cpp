#include "equiv/facts.h"
#include "bundle/hook_table.h"
#include "bundle/page_imports.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "bundle/manifest.h"
#include "edit/marker_block.h"
#include "equiv/wording.h"
#include "plan/merge_base.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/toml.h"
#include "util/unicode.h"

namespace ccgs::equiv {
namespace {

constexpr std::size_t kBefore = 60;
constexpr std::size_t kAfter = 100;

/// The part of a line around byte `offset`.
std::string excerpt(std::string_view text, std::size_t offset) {
  if (offset == text.size()) {
    return "(ends here)";
  }
  const auto inside_character = [&](std::size_t at) {
    return at < text.size() && (static_cast<unsigned char>(text[at]) & 0xC0U) == 0x80U;
  };
  std::size_t begin = offset - std::min(start_of_line(text, offset).size(), kBefore);
  std::size_t end = offset + std::min(rest_of_line(text, offset).size(), kAfter);
  while (begin > 0 && inside_character(begin)) {
    --begin;
  }
  while (inside_character(end)) {
    ++end;
  }
  return begin == end ? "(an empty line)" : printable(text.substr(begin, end - begin));
}

Strings first_difference(const std::string& loose, const std::string& plugin) {
  const auto offset = static_cast<std::size_t>(std::ranges::mismatch(loose, plugin).in1 - loose.begin());
  return {"loose:  " + excerpt(loose, offset), "plugin: " + excerpt(plugin, offset)};
}

std::vector<Difference> differences(const Items& loose, const Items& plugin) {
  std::vector<Difference> found;
  for (const auto& [name, text] : loose) {
    if (const auto other = plugin.find(name); other == plugin.end()) {
      found.push_back({name, "is only in the loose layout"});
    } else if (other->second != text) {
      found.push_back({name, "differs", first_difference(text, other->second)});
    }
  }
  for (const auto& [name, text] : plugin) {
    if (!loose.contains(name)) {
      found.push_back({name, "is only in the plugin"});
    }
  }
  return found;
}

const File& required(const FileTree& tree, const RelPath& path, const char* what) {
  const File* file = find_file(tree, path);
  if (file == nullptr) {
    throw Failure({.code = "not-an-output",
                   .message = fmt::format("{} has no `{}`", what, path.str()),
                   .hint = "give --plugin-dir a folder in dist/plugins, and --loose-dir an export of the same pack"});
  }
  return *file;
}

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
    // A loose install gets these rules for git when it is installed.
    if (path.name().starts_with(".git") &&
        path.parent() == bundle::runner_folder(outputs_.plugin.name(), Layout::loose)) {
      return;
    }
    Items& items = path.is_under(RelPath(bundle::kLooseSkills))  ? skills_
                   : path.is_under(RelPath(bundle::kLooseHooks)) ? scripts_
                   : path.name() == "AGENTS.md"                  ? instructions_
                                                                 : files_;
    const bool is_table = path == bundle::runner_folder(outputs_.loose.name(), Layout::loose) / bundle::kHookTable;
    const std::string text = is_table ? without_hashes(path, file) : file.bytes();
    put(items, path.str(),
        (file.executable() ? "(executable)\n" : "") +
            (contains(text, {"\0", 1}) ? file.sha256() : wording_.text(text)));
  }

  /// A page names skills as its layout does, so only whether its hash is right can be compared.
  [[nodiscard]] std::string without_hashes(const RelPath& path, const File& file) const {
    std::string text = file.bytes();
    const auto table = unless_it_fails([&] { return bundle::parse_table(file.bytes(), path.str()); });
    for (const bundle::InstructionsEntry& entry : table.value_or(bundle::HookTable()).instructions) {
      for (const auto& [name, hash] : entry.inlined) {
        const File* page = find_file(outputs_.in(layout_).project, RelPath().resolve(name).value_or(RelPath()));
        text = page != nullptr && bundle::page_hash(page->bytes()) == hash ? replace_all(text, hash, "its hash") : text;
      }
    }
    return text;
  }

  /// Whether the file only lists what an install wrote, which differs by layout.
  [[nodiscard]] bool is_bookkeeping(const RelPath& path, const File& file) const {
    return path.str() == bundle::kManifestFile || path == bundle::merge_base_path(outputs_.loose.name()) ||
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

std::vector<AreaComparison> compare(const Facts& loose, const Facts& plugin, bool live) {
  std::vector<AreaComparison> rows;
  for (std::size_t index = 0; index < loose.size(); ++index) {
    const Items& left = loose[index].items;
    const Items& right = plugin.at(index).items;
    rows.push_back({loose[index].name, live, left.size(), right.size(), differences(left, right)});
  }
  return rows;
}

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

Facts file_facts(const Outputs& outputs, Layout layout) { return FileFactReader(outputs, layout).facts(); }

}  // namespace ccgs::equiv
