#include <fmt/core.h>

#include "claude/assets.h"
#include "model/names.h"

namespace ccgs::claude {
namespace {

/// Reads `author` and `repository`, which are text or an object.
std::string text_or_member(const CheckedField& node, const std::string& key) {
  return node.is_object() ? node[key].text() : node.text();
}

void fill(std::string& value, const std::string& fallback) { value = value.empty() ? fallback : value; }

void read_manifest(Reading& reading) {
  const CheckedField& own = reading.codex_manifest;
  const auto value = [&](const std::string& key) { return own[key].exists() ? own[key] : reading.root.value(key); };
  model::Identity& identity = reading.pack.identity;
  fill(identity.display_name, own["interface"]["displayName"].text());
  fill(identity.category, own["interface"]["category"].text());
  const std::string version = value("version").text();
  if (identity.version.empty() && !version.empty() && !model::is_version(version)) {
    throw Failure({.code = "bad-value",
                   .place = value("version").place(),
                   .message = fmt::format("`{}` cannot be a version in Codex or in a file's name", version),
                   .hint = "use letters, digits, `.`, `+`, `_` and `-`, or pass `--set pack.version=1.0.0`"});
  }
  fill(identity.version, version);
  fill(identity.display_name, reading.root.value("displayName").text());
  fill(identity.description, value("description").text());
  fill(identity.author, text_or_member(value("author"), "name"));
  fill(identity.author, own["interface"]["developerName"].text());
  fill(identity.license, text_or_member(value("license"), "type"));
  fill(identity.homepage, value("homepage").text());
  fill(identity.repository, text_or_member(value("repository"), "url"));
  identity.keywords = split_list(join(value(value("keywords").exists() ? "keywords" : "tags").texts(), ","), ",");
}

void drop_other_keys(Reading& reading, const CheckedField& definition, Strings known) {
  known.insert(known.end(), {"$schema", "name", "version", "displayName", "description", "author", "license",
                             "homepage", "repository", "keywords", "skills", "commands", "agents", "hooks",
                             "mcpServers", "userConfig", "dependencies"});
  reading.drop_other_keys(definition, known, "A pack carries only a plugin's identity, its components and its options.",
                          "What it configures is missing.");
}

void report_manifest(Reading& reading) {
  const PackRoot& root = reading.root;
  if (root.manifest.exists()) {
    reading.pack.report.record({.place = {root.manifest.place().file},
                                .fate = model::Fate::rewritten,
                                .reason = "It becomes the plugin's .codex-plugin/plugin.json."});
  } else if (const auto unread = root.entry.exists() ? reading.find(".claude-plugin/plugin.json") : std::nullopt) {
    reading.drop(*unread, "With `strict: false` the marketplace's entry is the whole definition.",
                 "What only this file says is missing.");
  }
  drop_other_keys(reading, root.manifest, {});
  drop_other_keys(reading, root.entry, {"source", "strict", "tags", "category"});
  for (const CheckedField& rename : root.renames) {
    reading.drop(rename, "A Codex marketplace cannot rename a plugin.",
                 "A pack installed under the earlier name stays until it is removed.");
  }
}

void read_name(Reading& reading) {
  const PackRoot& root = reading.root;
  const CheckedField in_claude = root.entry.exists() ? root.entry["name"] : root.manifest["name"];
  reading.source_name = in_claude.text().empty() ? root.default_name : in_claude.text();
  if (!reading.pack.identity.name.empty()) {
    return;
  }
  // Codex too goes by a marketplace's name for a plugin.
  const CheckedField in_codex = reading.codex_manifest["name"];
  const CheckedField declared = root.entry.exists() || in_codex.text().empty() ? in_claude : in_codex;
  const std::string name = declared.text().empty() ? root.default_name : declared.text();
  if (!declared.text().empty() && (name.starts_with('/') || contains(name, "..") || contains(name, "\\"))) {
    reading.diagnostics.error({.code = "path-leaves-source",
                               .place = declared.place(),
                               .message = fmt::format("the name `{}` is a path", name),
                               .hint = "use letters, digits and `-`, or pass `--set pack.name=NAME`"});
  }
  reading.pack.identity.name = model::plain_name(name);
  if (declared.text().empty()) {
    reading.diagnostics.note(
        {.code = "named-after-folder",
         .place = {"."},
         .message = fmt::format("the pack is named `{}`, after its folder", reading.pack.identity.name),
         .hint = "set `pack.name` in ccgs-pack.toml to keep the name wherever the folder goes"});
  }
}

void read_license(Reading& reading) {
  for (const RelPath& folder : {reading.root.folder, RelPath()}) {
    for (const char* name : {"LICENSE", "LICENSE.md", "LICENSE.txt", "LICENCE", "COPYING"}) {
      const os::SourceTree::Entry* entry = reading.source.find_any_case(folder / name);
      const auto text = entry != nullptr && !entry->is_folder ? reading.take_text(entry->path) : std::nullopt;
      if (text) {
        reading.pack.license = {*text, reading.place(entry->path)};
        return;
      }
    }
  }
}

void read_icon(Reading& reading) {
  const std::string& typed = reading.settings.icon;
  if (typed.empty()) {
    return;
  }
  const auto path = RelPath().resolve(typed);
  if (!path || !reading.source.has_file(*path) ||
      !has_item({".png", ".jpg", ".jpeg", ".webp", ".svg"}, path->extension())) {
    throw Failure({.code = "bad-setting",
                   .place = reading.settings.origins.at("pack.icon"),
                   .message = fmt::format("`pack.icon` is `{}`, which is no image in the source", typed),
                   .hint = "name a PNG, JPEG, WebP or SVG file by its path from the source's top"});
  }
  reading.pack.icon = {.source = *path, .file = reading.source.read(*path), .origin = reading.place(*path)};
}

}  // namespace

void read_identity(Reading& reading) {
  reading.pack.identity = reading.settings.identity;
  reading.pack.scope = reading.root.is_plugin ? model::Scope::everywhere : model::Scope::project;
  for (const auto part : {read_name, read_manifest, report_manifest, read_license, read_icon}) {
    reading.diagnostics.attempt([&] { part(reading); });
  }
}

}  // namespace ccgs::claude
