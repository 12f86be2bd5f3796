// A plugin's own .codex-plugin/plugin.json. What its author chose for Codex wins over what we would make.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "claude/assets.h"

namespace ccgs::claude {
namespace {

constexpr std::string_view kCodexManifest = ".codex-plugin/plugin.json";

/// Takes the image that `node` names into the pack, and says whether it is there.
bool take_image(Reading& reading, const CheckedField& node, Json& path_text) {
  const auto path = node.text().empty() ? std::nullopt : reading.listed_path(node);
  if (!path) {
    return false;
  }
  // Any other kind of file could be one that Codex runs.
  node.require(has_item({".png", ".jpg", ".jpeg", ".webp", ".svg", ".gif", ".ico", ".avif"}, path->extension()) &&
                   path->is_under(reading.root.folder) && reading.source.has_file(*path),
               "an image in the plugin");
  if (!reading.is_wanted(*path)) {
    return false;
  }
  reading.pack.codex_images.insert(reading.from_root(*path));
  path_text = "./" + reading.from_root(*path).str();
  return true;
}

void read_interface_key(Reading& reading, const CheckedField& node, Json& interface) {
  // Codex takes both spellings of a link's key, but not the two together.
  const std::string key = node.key().ends_with("Url") ? replace_all(node.key(), "Url", "URL") : node.key();
  Json image;
  if (has_item({"logo", "logoDark", "composerIcon"}, key)) {
    if (take_image(reading, node, image)) {
      interface[key] = image;
    }
  } else if (key == "screenshots") {
    interface[key] = Json::array();
    for (const CheckedField& item : node.items()) {
      if (take_image(reading, item, image)) {
        interface[key].push_back(image);
      }
    }
  } else if (key == "capabilities" || key == "defaultPrompt") {
    interface[key] = node.texts();
  } else if (ends_with_any(key, {"Name", "Description", "URL", "Color", "category"})) {
    interface[key] = node.text();
  } else {
    interface[key] = node.json();
  }
}

/// The keys of `interface` that the user's settings decide.
Strings keys_set_by_user(const model::Settings& settings) {
  const model::Identity& identity = settings.identity;
  Strings keys = {"displayName", "category"};  // these reach the manifest through the pack's identity
  for (const auto& [value, decided] : {std::pair{identity.description, Strings{"shortDescription", "longDescription"}},
                                       {identity.author, {"developerName"}},
                                       {identity.homepage, {"websiteURL", "websiteUrl"}},
                                       {settings.icon, {"logo", "logoDark", "composerIcon"}},
                                       {settings.start_skill, {"defaultPrompt"}}}) {
    if (!value.empty()) {
      keys.insert(keys.end(), decided.begin(), decided.end());
    }
  }
  return keys;
}

void read_extensions(Reading& reading, const CheckedField& extensions, Json& kept) {
  for (const CheckedField& vendor : extensions.members()) {
    if (vendor.key() != "com.openai") {
      kept["extensions"][vendor.key()] = vendor.json();
      continue;
    }
    // Its other keys can name hooks and apps.
    reading.drop_other_keys(vendor, {"onboardingSkill"}, "A pack holds only what its checks can see.",
                            "What it configures is missing.");
    if (const CheckedField skill = vendor["onboardingSkill"]; skill.exists()) {
      if (const auto path = reading.listed_path(skill)) {
        reading.pack.onboarding_skill = reading.from_root(*path);
      }
    }
  }
}

void report_codex_keys(Reading& reading) {
  const CheckedField& manifest = reading.codex_manifest;
  reading.drop_other_keys(manifest,
                          {"$schema", "name", "version", "description", "author", "homepage", "repository", "license",
                           "keywords", "skills", "hooks", "mcpServers", "interface", "extensions"},
                          "A pack holds only what its checks can see.", "What it configures is missing.");
  if (manifest["apps"].exists()) {
    reading.diagnostics.warning({.code = "unsupported-key",
                                 .place = manifest["apps"].place(),
                                 .message = "`apps` is left out: loose files cannot hold an app connector",
                                 .hint = "have users connect the app in Codex, or list its server in `mcpServers`"});
  }
}

}  // namespace

void open_codex_manifest(Reading& reading) {
  const PackRoot& root = reading.root;
  const auto path = root.is_plugin ? reading.find(kCodexManifest) : std::nullopt;
  const auto file = path && reading.source.has_file(*path) ? reading.take(*path) : std::nullopt;
  if (!file) {
    return;
  }
  const std::string hint = "correct it, or list this file in `source.exclude` to convert the plugin without it";
  CheckedField manifest;
  try {
    manifest = CheckedField::of_json(
        file->bytes(), reading.place(*path).file, [hint](const CheckedField& field, const std::string& form) {
          const std::string subject = field.path().empty() ? "this file" : code_list({field.path()});
          return Failure({.code = "bad-value",
                          .place = field.place(),
                          .message = fmt::format("{} must be {}", subject, form),
                          .hint = hint});
        });
  } catch (const Failure& failure) {
    Diagnostic problem = failure.diagnostic();
    problem.hint = hint;
    throw Failure(std::move(problem));
  }
  // Where several entries of a marketplace share the top folder, the manifest is that of one at most.
  if (root.entry.exists() && !root.manifest.exists() && root.folder.is_root() &&
      manifest["name"].text() != root.default_name) {
    return;
  }
  reading.codex_manifest = manifest;
  reading.pack.report.record({.place = reading.place(*path),
                              .fate = model::Fate::rewritten,
                              .reason = "Its fields and choices are kept, and what it lacks is added."});
}

void read_codex_listing(Reading& reading) {
  const CheckedField& manifest = reading.codex_manifest;
  if (!manifest.exists()) {
    return;
  }
  Json kept = Json::object();
  if (manifest["author"].is_object() && reading.settings.identity.author.empty()) {
    kept["author"] = manifest["author"].json();
    kept["author"].erase("name");
  }
  const Strings decided = keys_set_by_user(reading.settings);
  Json interface = Json::object();
  for (const CheckedField& node : manifest["interface"].members()) {
    if (node.exists() && !has_item(decided, node.key())) {
      reading.diagnostics.attempt([&] { read_interface_key(reading, node, interface); });
    }
  }
  kept["interface"] = interface;
  read_extensions(reading, manifest["extensions"], kept);
  reading.pack.codex_listing = json_text(kept);
  report_codex_keys(reading);
}

bool read_codex_parts(Reading& reading, std::string_view name, const std::string& key,
                      void (*read)(Reading&, const CheckedField&)) {
  const CheckedField choice = reading.codex_manifest[key];
  if (!choice.exists()) {
    return false;
  }
  for (const CheckedField& part : choice.items()) {
    reading.diagnostics.attempt([&] {
      if (!part.is_text()) {
        read(reading, part);
      } else if (const auto path = reading.listed_path(part); path && !reading.is_taken(*path)) {
        read(reading, reading.take_json(*path));
      }
    });
  }
  const std::string reason = fmt::format("`{}` in the plugin's own {} replaces it.", key, kCodexManifest);
  if (const auto usual = reading.find(name); usual && !reading.is_taken(*usual)) {
    reading.drop(*usual, reason, std::nullopt);
  }
  for (const CheckedField& listed : reading.root.listed(key)) {
    reading.drop(listed, reason, std::nullopt);
  }
  return true;
}

}  // namespace ccgs::claude
