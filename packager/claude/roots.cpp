#include "claude/roots.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "claude/personal_files.h"

namespace ccgs::claude {
namespace {

constexpr std::string_view kManifest = ".claude-plugin/plugin.json";
constexpr std::string_view kMarketplace = ".claude-plugin/marketplace.json";

CheckedField read_if_present(os::SourceTree& source, const RelPath& path) {
  const os::SourceTree::Entry* entry = source.find_any_case(path);
  return entry != nullptr && !entry->is_folder ? parse_claude_json(source.read(entry->path).bytes(), entry->path.str())
                                               : CheckedField();
}

bool has_any(os::SourceTree& source, const Strings& paths) {
  return std::ranges::any_of(paths, [&](const std::string& path) { return source.find_any_case(RelPath(path)); });
}

bool holds_skill_folders(os::SourceTree& source, const RelPath& folder) {
  return std::ranges::any_of(source.list(folder), [&](const os::SourceTree::Entry& entry) {
    // A folder that is closed to us is no sign of a layout.
    return entry.is_folder &&
           unless_it_fails([&] { return source.find_any_case(entry.path / "SKILL.md") != nullptr; }).value_or(false);
  });
}

bool has_project_assets(os::SourceTree& source) {
  return has_any(source, {".claude/skills", ".claude/commands", ".claude/agents"});
}

/// Claude Code leaves a `.claude/` with personal files in any folder that it is started in.
bool has_project_files(os::SourceTree& source) {
  const os::SourceTree::Entry* folder = source.find_any_case(RelPath(".claude"));
  const auto is_shared = [](const os::SourceTree::Entry& entry) {
    return !is_personal_path(entry.path) && !is_litter(entry.path.name());
  };
  return has_any(source, {"CLAUDE.md"}) ||
         (folder != nullptr && (!folder->is_folder || std::ranges::any_of(source.list(folder->path), is_shared)));
}

/// A project may have a folder of such a name for its own code, so the pages in it must tell.
bool holds_components(os::SourceTree& source, const std::string& name) {
  const os::SourceTree::Entry* folder = source.find_any_case(RelPath(name));
  return folder != nullptr && !find_bare_assets(source, folder->path, "").empty();
}

/// With no manifest, only the folders can tell.
bool looks_like_plugin(os::SourceTree& source) {
  if (has_project_assets(source)) {
    return false;
  }
  if (has_any(source, {"SKILL.md", "hooks/hooks.json"}) || holds_skill_folders(source, RelPath("skills")) ||
      holds_skill_folders(source, {})) {
    return true;
  }
  return has_project_files(source)
             ? std::ranges::any_of(Strings{"skills", "commands", "agents"},
                                   [&](const std::string& name) { return holds_components(source, name); })
             : has_any(source, {"skills", "commands", "agents"});
}

/// The source's top, where no marketplace lists it.
PackRoot top_root(os::SourceTree& source, const std::string& folder_name, const std::string& layout) {
  PackRoot root{.default_name = folder_name};
  if (layout == "project") {
    return root;
  }
  root.manifest = read_if_present(source, RelPath(kManifest));
  root.is_plugin = layout == "plugin" || root.manifest.exists() || looks_like_plugin(source);
  if (!root.manifest.exists() && !has_any(source, {"skills", "commands", "agents", "SKILL.md"}) &&
      (root.is_plugin || !has_project_files(source))) {
    root.bare = find_bare_assets(source, {}, folder_name);
    root.is_plugin = root.is_plugin || !root.bare.empty();
  }
  return root;
}

PackRoot listed_root(os::SourceTree& source, const CheckedField& marketplace, const CheckedField& entry,
                     const RelPath& folder) {
  PackRoot root{.is_plugin = true, .folder = folder, .default_name = entry["name"].text(), .entry = entry};
  const bool lists_components = std::ranges::any_of(Strings{"skills", "commands", "agents", "hooks", "mcpServers"},
                                                    [&](const std::string& key) { return entry[key].exists(); });
  // With `strict: false` the entry is the whole definition.
  if (!lists_components || parse_bool(entry["strict"].text()).value_or(true)) {
    root.manifest = read_if_present(source, folder / kManifest);
  }
  for (const CheckedField& rename : marketplace["renames"].members()) {
    if (rename.is_text() && rename.text() == root.default_name) {
      root.renames.push_back(rename);
    }
  }
  return root;
}

void add_entry(os::SourceTree& source, const CheckedField& marketplace, const CheckedField& entry, PackRoots& roots,
               Diagnostics& diagnostics) {
  const std::string name = entry["name"].text();
  const CheckedField location = entry["source"];
  if (name.empty() || !location.exists()) {
    throw entry.must_be("an object with a `name` and a `source`");
  }
  if (location.is_object()) {
    // A repository often lists itself by its address.
    if (read_if_present(source, RelPath(kManifest))["name"].text() == name) {
      roots.all.push_back(listed_root(source, marketplace, entry, {}));
    } else {
      roots.remote.push_back(entry);
    }
    return;
  }
  const bool is_bare = !has_item({".", ".."}, split(location.text() + "/", '/').front());
  const std::string prefix = !is_bare ? "" : marketplace["metadata"]["pluginRoot"].text();
  const auto folder = RelPath().resolve(prefix.empty() ? location.text() : prefix + "/" + location.text());
  if (!folder) {
    throw Failure({.code = "path-leaves-source",
                   .place = location.place(),
                   .message = fmt::format("`{}` is outside the source", location.text()),
                   .hint = "name a folder inside the marketplace"});
  }
  if (!source.has_folder(*folder)) {
    const os::SourceTree::Entry* found = source.find(*folder);
    diagnostics.add(found != nullptr && found->problem
                        ? *found->problem
                        : Diagnostic{.code = "missing-path",
                                     .place = location.place(),
                                     .message = fmt::format("the folder of the plugin `{}` does not exist", name),
                                     .hint = "correct the path, or fetch the git submodule that holds it",
                                     .severity = Severity::warning});
    return;
  }
  roots.all.push_back(listed_root(source, marketplace, entry, *folder));
}

/// The marketplace's own folder can be a plugin that it does not list.
void add_unlisted_top(os::SourceTree& source, const std::string& folder_name, PackRoots& roots) {
  const CheckedField manifest = read_if_present(source, RelPath(kManifest));
  const std::string name = manifest["name"].text();
  const auto is_listed = [&](const PackRoot& root) { return root.folder.is_root() || root.default_name == name; };
  if (manifest.exists() && std::ranges::none_of(roots.all, is_listed)) {
    roots.all.push_back({.is_plugin = true, .default_name = folder_name, .manifest = manifest});
  }
}

}  // namespace

CheckedField PackRoot::value(const std::string& key) const {
  return manifest[key].exists() ? manifest[key] : entry[key];
}

std::vector<CheckedField> PackRoot::listed(const std::string& key) const {
  std::vector<CheckedField> items = manifest[key].items();
  for (CheckedField& item : entry[key].items()) {
    if (std::ranges::none_of(items, [&](const CheckedField& other) { return other.json() == item.json(); })) {
      items.push_back(std::move(item));
    }
  }
  return items;
}

PackRoots find_roots(os::SourceTree& source, const std::string& folder_name, const std::string& layout,
                     Diagnostics& diagnostics) {
  PackRoots roots;
  if (layout == "auto" || layout == "marketplace") {
    const CheckedField marketplace = read_if_present(source, RelPath(kMarketplace));
    for (const CheckedField& entry : marketplace["plugins"].items()) {
      diagnostics.attempt([&] { add_entry(source, marketplace, entry, roots, diagnostics); });
    }
    if (!roots.all.empty() || layout == "marketplace" ||
        (!roots.remote.empty() && !looks_like_plugin(source) && !has_project_assets(source))) {
      roots.marketplace_name = marketplace["name"].text();
      diagnostics.attempt([&] { add_unlisted_top(source, folder_name, roots); });
      return roots;
    }
  }
  roots.all.push_back(top_root(source, folder_name, layout));
  return roots;
}

CheckedField parse_claude_json(std::string_view bytes, const std::string& file) {
  return CheckedField::of_json(bytes, file, [](const CheckedField& field, const std::string& form) {
    return Failure(
        {.code = "bad-value",
         .place = field.place(),
         .message = fmt::format("{} must be {}", field.path().empty() ? "this file" : code_list({field.path()}), form),
         .hint = "correct it, as Claude Code would not accept it either"});
  });
}

}  // namespace ccgs::claude
