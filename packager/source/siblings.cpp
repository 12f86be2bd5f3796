#include "source/siblings.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "claude/reader.h"
#include "model/names.h"
#include "model/settings_reader.h"
#include "source/git_source.h"
#include "util/glob.h"

namespace ccgs::source {
namespace {

/// Makes the paths of a plugin's settings start at the source's top, and puts the marketplace's lists before them.
void move_paths(model::Settings& own, model::Settings& outer, const RelPath& folder, const std::string& file) {
  const auto is_own = [&](const std::string& key) {
    return own.origins.contains(key) && own.origins.at(key).file == file;
  };
  const std::string prefix = glob_for(folder.str()) + "/";
  const auto moved_entry = [&](const std::string& entry) {
    const std::size_t colon = entry.find(':');
    return colon == std::string::npos ? entry + ":" + prefix + "**"
                                      : entry.substr(0, colon + 1) + prefix + entry.substr(colon + 1);
  };
  for (const auto& [key, list] : {std::pair{"source.exclude", &model::Settings::exclude},
                                  {"source.include", &model::Settings::include},
                                  {"source.verbatim", &model::Settings::verbatim},
                                  {"lint.silence", &model::Settings::silenced},
                                  {"lint.accept", &model::Settings::accepted}}) {
    Strings joined = outer.*list;
    for (const std::string& item : is_own(key) ? own.*list : Strings()) {
      joined.push_back(std::string_view(key).starts_with("lint") ? moved_entry(item) : prefix + item);
    }
    own.*list = joined;
  }
  outer.silenced = own.silenced;
  own.icon = is_own("pack.icon") ? folder.str() + "/" + own.icon : own.icon;
  for (std::string& layer : own.layers) {
    layer.insert(0, is_own("source.layers") && !layer.starts_with("builtin:") ? folder.str() + "/" : "");
  }
  for (model::Patch& patch : own.patches) {
    patch.file = prefix + patch.file;
  }
  for (model::AddedFile& added : own.files) {
    added.path = folder / added.path;
  }
}

std::string repository_url(const CheckedField& location) {
  const std::string kind = location["source"].text();
  const std::string named = location[kind == "github" ? "repo" : "url"].text();
  location.require(has_item({"github", "url", "git-subdir"}, kind) && !named.empty(),
                   "a git repository, since no package is fetched");
  return contains(named, ":") ? named : fmt::format("https://github.com/{}.git", named);
}

}  // namespace

model::Settings settings_of_plugin(Source& source, const claude::PackRoot& root, model::Settings& settings,
                                   const SourceOptions& options, Diagnostics& diagnostics) {
  const os::SourceTree::Entry* entry =
      root.folder.is_root() ? nullptr : source.tree.find_any_case(root.folder / kSettingsFile);
  if (entry == nullptr) {
    return settings;
  }
  const RelPath path = entry->path;
  model::Settings own = settings;
  own.patches.clear();
  own.files.clear();
  model::apply_settings_file(own, source.tree.read(path).bytes(), path.str(), diagnostics);
  move_paths(own, settings, root.folder, path.str());
  claude::apply_patches(source.tree, own, diagnostics);
  Diagnostics repeated;  // the source's own settings have reported them
  for (const std::string& assignment : options.assignments) {
    if (!assignment.ends_with(kLockedLayers)) {
      model::apply_assignment(own, assignment, repeated);
    }
  }
  return own;
}

Diagnostic missing_dependency(const std::string& pack, const std::string& needed) {
  return {.code = "missing-dependency",
          .message = fmt::format("`{}` depends on `{}`, which is not in the same place", pack, needed),
          .hint = "install that pack too, from its own source"};
}

Strings dependencies_of(const claude::PackRoot& root, const claude::PackRoots& roots, const Strings& names) {
  return list_of(root.listed("dependencies"), [&](const CheckedField& item) {
    // An item is `NAME`, `NAME@MARKETPLACE`, or an object with a `name`.
    const std::string typed = item.is_object() ? item["name"].text() : item.text();
    const std::string name = typed.substr(0, typed.find('@'));
    const auto found = std::ranges::find(roots.all, name, &claude::PackRoot::default_name);
    return found == roots.all.end() ? model::plain_name(name)
                                    : names.at(static_cast<std::size_t>(found - roots.all.begin()));
  });
}

Strings with_dependencies(Strings picked, const claude::PackRoots& roots, const Strings& names,
                          Diagnostics& diagnostics) {
  const bool takes_all = picked.empty();
  picked = takes_all ? names : picked;
  for (std::size_t next = 0; next < picked.size(); ++next) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names, picked[next]) - names.begin());
    for (const std::string& needed :
         index < names.size() ? dependencies_of(roots.all[index], roots, names) : Strings()) {
      const auto is_it = [&](const CheckedField& entry) { return model::plain_name(entry["name"].text()) == needed; };
      if (!has_item(names, needed) && std::ranges::none_of(roots.remote, is_it)) {
        diagnostics.warning(missing_dependency(picked[next], needed));
      } else if (!has_item(picked, needed)) {
        picked.push_back(needed);
      }
    }
  }
  return takes_all ? Strings() : picked;
}

Source fetch_entry(const CheckedField& entry, const Source& marketplace, Diagnostics& diagnostics) {
  const CheckedField location = entry["source"];
  const std::string url = repository_url(location);
  // A marketplace from the network must not read this machine's repositories.
  const bool is_local = !marketplace.checkout || marketplace.address.starts_with("file://");
  location.require(parse_git_url(url) && !contains(url, "#") && (is_local || !url.starts_with("file://")),
                   "the URL of a repository");
  const std::string pin = location[location["sha"].exists() ? "sha" : "ref"].text();
  Source fetched = open_source(pin.empty() ? url : url + "#" + pin);
  if (!location["sha"].exists()) {
    diagnostics.warning(
        {.code = "remote-plugin",
         .place = entry.place(),
         .message = fmt::format("the plugin `{}` has no `sha`, so a later build may differ", entry["name"].text()),
         .hint = fmt::format("pin it to {}", fetched.checkout->commit)});
  }
  Json local = entry.json();
  local["source"] = "./" + location["path"].text();
  fetched.additions.emplace(RelPath(".claude-plugin/marketplace.json"),
                            File(json_text({{"plugins", Json::array({local})}})));
  return fetched;
}

}  // namespace ccgs::source
