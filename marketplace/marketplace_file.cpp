#include "marketplace/marketplace_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "codex/codex_home.h"
#include "model/names.h"
#include "util/unicode.h"

namespace ccgs::marketplace {
namespace {

using Fault = std::optional<std::string>;

const Strings kProducts = {"CODEX", "CHATGPT", "ATLAS", "codex", "chatgpt", "atlas"};

bool is_optional_text(const Json& value) { return value.is_null() || value.is_string(); }

bool is_one_of(const Json& value, const Strings& choices) {
  return value.is_string() && has_item(choices, value.get<std::string>());
}

bool climbs(const std::string& path) { return contains("/" + path + "/", "/../"); }

bool is_git_url(const std::string& url) {
  const Strings starts = {"https://", "http://", "ssh://", "file://", "/", "./"};
  if (std::ranges::any_of(starts, [&](const std::string& start) { return url.starts_with(start); })) {
    return !url.starts_with("./") || !climbs(url);
  }
  const auto is_github_name = [](std::string_view part) { return is_bare_name(replace_all(part, ".", "-")); };
  const auto parts = split(url, '/');
  return (url.starts_with("git@") && contains(url, ":")) ||
         (parts.size() == 2 && !climbs(url) && std::ranges::all_of(parts, is_github_name));
}

bool is_full_sha(const std::string& sha) {
  return (sha.size() == 40 || sha.size() == 64) && to_lower(sha).find_first_not_of("0123456789abcdef") == sha.npos;
}

/// Whether `path` stays under its root and, after one `./`, starts with a name.
bool is_inner_path(const std::string& path) {
  const std::string rest = (path.starts_with("./") ? path.substr(2) : path) + "/";
  return !climbs(path) && !rest.starts_with('/') && !rest.starts_with("./");
}

Fault policy_fault(const Json& policy) {
  if (!policy.is_object()) {
    return "`policy` is not an object";
  }
  for (const auto& [key, choices] :
       {std::pair("installation", kInstallationPolicies), std::pair("authentication", kAuthenticationPolicies)}) {
    if (policy.contains(key) && !is_one_of(policy[key], choices)) {
      return fmt::format("`policy.{}` is {}, not {}", key, policy[key].dump(), code_list(choices, "or"));
    }
  }
  const Json products = field(policy, {"products"});
  const auto is_product = [](const Json& product) { return is_one_of(product, kProducts); };
  if (!products.is_null() && !(products.is_array() && std::ranges::all_of(products, is_product))) {
    return "`policy.products` is not a list of `CODEX`, `CHATGPT` or `ATLAS`";
  }
  return std::nullopt;
}

Fault shape_fault(const Json& entry) {
  if (!entry.contains("source")) {
    return "`source` is missing";
  }
  if (!is_optional_text(field(entry, {"category"}))) {
    return "`category` is not text";
  }
  return entry.contains("policy") ? policy_fault(entry["policy"]) : std::nullopt;
}

Fault git_fault(const EntrySource& source) {
  if (!is_git_url(source.url)) {
    return "Codex takes only git URLs that start with https://, http://, ssh://, file:// or git@HOST:";
  }
  if ((source.kind == "git-subdir" || !source.path.empty()) && !is_inner_path(source.path)) {
    return fmt::format("`{}` is not a folder inside the repository", source.path);
  }
  if (source.ref.starts_with('-')) {
    return fmt::format("`{}` is not the name of a branch or tag", source.ref);
  }
  if (!source.sha.empty() && !is_full_sha(source.sha)) {
    return fmt::format("`{}` is not a commit's full hash", source.sha);
  }
  return std::nullopt;
}

Fault folder_fault(const Json& entry, const os::Path& folder) {
  if (os::visible_kind(folder) != os::Kind::directory) {
    return fmt::format("there is no folder {}", folder.string());
  }
  const auto name = plugin_name_in(folder);
  if (name && *name != text_field(entry, {"name"})) {
    return fmt::format("the plugin's manifest names it `{}`", *name);
  }
  // Codex makes a manifest from such an entry.
  const bool describes_itself =
      entry.contains("version") || entry.contains("description") || entry.contains("category");
  if (!name && !describes_itself) {
    return fmt::format("{} has no readable .codex-plugin/plugin.json", folder.string());
  }
  return std::nullopt;
}

}  // namespace

std::optional<os::Path> find_marketplace_file(const os::Path& root) {
  for (const std::string& name : kListingFiles) {
    if (os::Path file = root / name; os::visible_kind(file) == os::Kind::file) {
      return file;
    }
  }
  return std::nullopt;
}

Json marketplace_of(const std::string& name, const std::vector<model::Identity>& packs) {
  Json plugins = Json::array();
  for (const model::Identity& pack : packs) {
    plugins.push_back({{"name", pack.name},
                       {"source", {{"source", "local"}, {"path", "./" + plugin_folder(pack.name).str()}}},
                       {"policy", {{"installation", "AVAILABLE"}, {"authentication", "ON_INSTALL"}}},
                       {"category", pack.category}});
  }
  const bool is_one_packs = packs.size() == 1 && packs.front().name == name;
  return {{"name", name},
          {"interface", {{"displayName", is_one_packs ? packs.front().display_name : model::title_of(name)}}},
          {"plugins", plugins}};
}

Json parse_marketplace(std::string_view bytes, const std::string& file) {
  Json marketplace = parse_json(bytes, file);
  const auto is_named = [](const Json& value) { return field(value, {"name"}).is_string(); };
  if (!is_named(marketplace) || !marketplace.contains("plugins") || !marketplace["plugins"].is_array() ||
      !std::ranges::all_of(marketplace["plugins"], is_named)) {
    throw Failure({.code = "bad-marketplace",
                   .place = {file},
                   .message = "a marketplace needs a `name` and a list of `plugins`, each with a `name`",
                   .hint = "correct the file, or delete it to start again"});
  }
  return marketplace;
}

Json with_foreign_entries(const Json& built, const Json& existing, const std::set<std::string>& earlier) {
  Json plugins = built["plugins"];
  for (const Json& entry : existing["plugins"]) {
    const auto same_name = [&](const Json& ours) { return ours["name"] == entry["name"]; };
    if (!earlier.contains(entry["name"]) && std::ranges::none_of(built["plugins"], same_name)) {
      plugins.push_back(entry);
    }
  }
  const bool is_shared = earlier.empty() || plugins.size() > built["plugins"].size();
  Json merged = existing;
  if (!is_shared) {
    merged.update(built);
  }
  merged["plugins"] = std::move(plugins);
  return merged;
}

EntrySource source_of(const Json& entry) {
  const Json source = field(entry, {"source"});
  if (source.is_string()) {
    return {.kind = "local", .path = source.get<std::string>()};
  }
  const std::string kind = text_field(source, {"source"});
  return {kind, text_field(source, {"path"}), text_field(source, {kind == "npm" ? "package" : "url"}),
          text_field(source, {"ref"}), text_field(source, {"sha"})};
}

std::string describe(const EntrySource& source) {
  if (source.url.empty()) {
    return source.path;
  }
  const std::string& pin = source.sha.empty() ? source.ref : source.sha;
  return source.url + (pin.empty() ? "" : "#" + pin) + (source.path.empty() ? "" : ", folder " + source.path);
}

Strings voiding_faults(const Json& listing) {
  Strings faults;
  const std::string name = text_field(listing, {"name"});
  if (!is_bare_name(name)) {
    faults.push_back(fmt::format("its name `{}` is not made of letters, digits, `_` and `-`", name));
  } else if (name.starts_with("openai-curated")) {
    faults.push_back(fmt::format("its name `{}` is reserved", name));
  }
  const Json labels = field(listing, {"interface"});
  if (!(labels.is_null() || labels.is_object()) || !is_optional_text(field(labels, {"displayName"}))) {
    faults.emplace_back("`interface` is not an object with text as its `displayName`");
  }
  for (const Json& entry : listing["plugins"]) {
    if (const Fault fault = shape_fault(entry)) {
      faults.push_back(fmt::format("in the entry `{}`, {}", text_field(entry, {"name"}), *fault));
    }
  }
  return faults;
}

Strings repeated_keys(std::string_view bytes) {
  Strings faults;
  std::vector<std::set<std::string>> open;
  std::ignore = Json::parse(decode_text(bytes, ""), [&](int, Json::parse_event_t event, Json& parsed) {
    if (event == Json::parse_event_t::object_start) {
      open.emplace_back();
    } else if (event == Json::parse_event_t::object_end) {
      open.pop_back();
    } else if (event == Json::parse_event_t::key && !open.back().insert(parsed.get<std::string>()).second) {
      faults.push_back(fmt::format("the key `{}` is there twice in one object", parsed.get<std::string>()));
    }
    return true;
  });
  return faults;
}

Fault source_fault(const EntrySource& source) {
  if (source.kind == "local") {
    if (source.path == "." || source.path == "./" || (source.path.starts_with("./") && is_inner_path(source.path))) {
      return std::nullopt;
    }
    return fmt::format("the path `{}` must start with `./` and stay under the marketplace's root", source.path);
  }
  if (source.kind == "url" || source.kind == "git-subdir") {
    return git_fault(source);
  }
  if (source.kind == "npm") {
    return source.url.empty() ? Fault("its source names no `package`") : std::nullopt;
  }
  return "its source is not of the kind `local`, `url`, `git-subdir` or `npm`";
}

Fault entry_fault(const Json& entry, const os::Path& root) {
  const std::string name = text_field(entry, {"name"});
  if (name.empty() || !std::ranges::all_of(split(name, '.'), is_bare_name)) {
    return "a plugin's name is made of letters, digits, `_`, `-` and single inner dots";
  }
  const Json products = field(entry, {"policy", "products"});
  const auto is_codex = [](const Json& product) { return is_one_of(product, {"CODEX", "codex"}); };
  if (products.is_array() && !shape_fault(entry) && std::ranges::none_of(products, is_codex)) {
    return "`policy.products` leaves out `CODEX`";
  }
  const EntrySource source = source_of(entry);
  for (const char* key : {"path", "ref", "sha"}) {
    if (!source.url.empty() && !is_optional_text(field(entry["source"], {key}))) {
      return fmt::format("`source.{}` is not text", key);
    }
  }
  if (Fault fault = source_fault(source)) {
    return fault;
  }
  return source.kind == "local" ? folder_fault(entry, (root / source.path).lexically_normal()) : std::nullopt;
}

std::optional<std::string> plugin_name_in(const os::Path& folder) {
  const os::Path real = os::real_path(folder / ".codex-plugin").parent_path();
  const auto manifest = codex::enclosing_plugin(real);
  return manifest && manifest->file.parent_path().parent_path() == real ? std::optional(manifest->name) : std::nullopt;
}

}  // namespace ccgs::marketplace
