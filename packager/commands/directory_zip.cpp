#include "commands/directory_zip.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "archive/archive.h"
#include "lint/directory_rules.h"
#include "lint/silence.h"
#include "util/json.h"
#include "util/unicode.h"

namespace ccgs::commands {
namespace {

constexpr std::size_t kLongestSummary = 30;

void note_left_out(const Place& place, const std::string& what, Diagnostics& diagnostics) {
  diagnostics.note({.code = "directory-omits",
                    .place = place,
                    .message = fmt::format("the zip for the public directory leaves out {}", what),
                    .hint = "check that the skills work without; the other outputs are whole"});
}

source::LoadedPack skills_only(source::LoadedPack loaded, Diagnostics& diagnostics) {
  model::Pack& pack = loaded.pack;
  if (!pack.hooks.empty()) {
    note_left_out(pack.hooks.front().origin, counted(pack.hooks.size(), "hook"), diagnostics);
  }
  if (!pack.servers.empty()) {
    note_left_out(pack.servers.front().origin, counted(pack.servers.size(), "MCP server"), diagnostics);
  }
  const auto denial = std::ranges::find(pack.permissions, model::Decision::deny, &model::Permission::decision);
  if (denial != pack.permissions.end() && loaded.settings.deny_guard) {
    note_left_out(denial->origin, "the hook that enforces deny rules", diagnostics);
  }
  pack.hooks.clear();
  pack.servers.clear();
  std::erase_if(pack.documents, [](const model::Document& document) {
    return document.source.is_under(RelPath(document.role == model::Role::plugin_support ? "hooks" : ".claude/hooks"));
  });
  loaded.settings.enforce = "false";
  loaded.settings.deny_guard = false;
  loaded.settings.json_preflight.clear();
  loaded.settings.source_notice = false;
  return loaded;
}

void set_summary(FileTree& plugin, const std::string& summary) {
  File& file = plugin.at(RelPath(bundle::kPluginManifest));
  Json manifest = parse_json(file.bytes(), "plugin.json");
  manifest["interface"].erase("screenshots");  // the directory takes them only from a plugin with an app
  Json& text = manifest["interface"]["shortDescription"];
  text = summary.empty() ? shortened(text.get<std::string>(), kLongestSummary) : summary;
  file = File(json_text(manifest));
}

}  // namespace

File directory_zip(const source::LoadedPack& loaded, std::int64_t mtime, Diagnostics& diagnostics) {
  Diagnostics found;
  const source::LoadedPack reduced = skills_only(loaded, found);
  Diagnostics repeated;  // the whole plugin gives the same ones
  FileTree plugin = source::emit_pack(reduced, bundle::Layout::plugin, repeated).plugin;
  set_summary(plugin, loaded.settings.directory_summary);
  File zip(archive::pack(plugin, archive::Format::zip, mtime));
  lint::check_directory_rules(plugin, zip.bytes().size(), reduced.pack, reduced.settings, found);
  source::add_with_prefix(diagnostics, lint::without_silenced(found, loaded.settings), loaded.prefix);
  return zip;
}

RelPath directory_zip_path(const model::Identity& identity) {
  return RelPath("directory") / fmt::format("{}-{}.zip", identity.name, identity.version);
}

}  // namespace ccgs::commands
