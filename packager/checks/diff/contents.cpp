#include "diff/contents.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bundle/descriptor.h"
#include "diff/config_items.h"
#include "diff/hook_items.h"
#include "diff/rule_items.h"
#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/toml.h"

namespace ccgs::diff {
namespace {

class Reader {
 public:
  explicit Reader(const PackFiles& files) : files_(files) {}

  Contents read() && {
    for (const auto& [path, file] : files_.project) {
      add(path, {path.str(), path, file});
    }
    for (const auto& [path, file] : files_.plugin) {
      if (!path.is_under(RelPath(bundle::kProjectFiles))) {
        add(loose_place(path), {"<plugin>/" + path.str(), path, file});
      }
    }
    return std::move(contents_);
  }

 private:
  [[nodiscard]] RelPath loose_place(const RelPath& path) const {
    if (path.str() == "hooks/hooks.json") {
      return RelPath(bundle::kHooksFile);
    }
    return path.is_under(RelPath("skills"))  ? RelPath(".agents") / path
           : path.is_under(RelPath("hooks")) ? RelPath(".codex") / path
                                             : bundle::loose_plugin_root(files_.pack) / path;
  }

  void add(const RelPath& place, const PackFile& file) {
    bool is_taken_apart = false;
    try {
      is_taken_apart = take_apart(place, file);
    } catch (const Failure&) {
      is_taken_apart = keep_whole(file);
    } catch (const Json::exception&) {
      is_taken_apart = keep_whole(file);
    }
    if (!is_taken_apart) {
      const auto kept = place.relative_to(bundle::loose_plugin_root(files_.pack) / "hooks");
      std::string key = (kept ? RelPath(bundle::kLooseHooks) / *kept : place).str();
      while (!contents_.files.emplace(key, file).second) {
        key += '/';
      }
    }
  }

  bool keep_whole(const PackFile& file) {
    put(contents_.items, Kind::setting, file.name, {.name = file.name, .file = file.file});
    return true;
  }

  bool take_apart(const RelPath& place, const PackFile& source) {
    const std::string& bytes = source.file.bytes();
    const RelPath root = bundle::loose_plugin_root(files_.pack);
    const RelPath guard = RelPath(bundle::kLooseHooks) / (files_.pack + "-guard");
    const bool in_plugin = place != source.path;
    Items& items = contents_.items;
    if (place.str() == bundle::kHooksFile) {
      add_hooks(items, parse_json(bytes, source.name), files_.pack, files_.layout);
    } else if (place.str() == bundle::kConfigFile) {
      add_config(items, parse_toml(bytes, source.name), files_);
    } else if (in_plugin && place == root / ".mcp.json") {
      add_server_file(items, parse_json(bytes, source.name), files_);
    } else if (in_plugin && place == root / bundle::kPluginManifest) {
      add_plugin_manifest(items, parse_json(bytes, source.name));
    } else if (place.parent() == RelPath(bundle::kExecRulesFile).parent() && place.extension() == ".rules") {
      return add_exec_rules(items, bytes) || keep_whole(source);
    } else if (place == guard / "rules.sh") {
      return add_guard_rules(items, bytes);
    } else if (place.is_under(RelPath(bundle::kAgents)) && place.extension() == ".toml") {
      add_agent_settings(items, std::string(place.stem()), parse_toml(bytes, source.name));
      return false;
    } else if (in_plugin && source.path.str().starts_with("skills/setup") &&
               place.str().ends_with("/scripts/plan.json")) {
      return add_setup_plan(parse_json(bytes, source.name));
    } else if (place == bundle::descriptor_path(files_.pack, files_.layout)) {
      add_descriptor(bundle::parse_descriptor(bytes, source.name));
    } else {
      // These only restate the other files.
      const RelPath signed_files = root / ".codex-plugin/signed-files.json";
      return place == guard / "source.sums" || place == signed_files || place.str() == signed_files.str() + ".minisig";
    }
    return true;
  }

  /// Most of it restates the other files, but this much changes what an install does with them.
  void add_descriptor(const bundle::Descriptor& descriptor) {
    contents_.is_everywhere = descriptor.scope == model::Scope::everywhere;
    for (const auto& [path, copy] : descriptor.seeds) {
      if (!copy.path.empty() && os::Path(copy.path).filename() != os::Path(path).filename()) {
        const std::string name = fmt::format("{} starts as a copy of the project's {}", path, copy.path);
        put(contents_.items, Kind::setting, name, {.name = name});
      }
    }
  }

  /// The set-up skill writes these texts into a project, whatever the project files beside it say.
  bool add_setup_plan(const Json& plan) {
    for (const auto& forms : plan.at("forms").items()) {
      if (forms.key() != bundle::kConfigFile) {
        return false;
      }
      for (const Json& form : forms.value()) {
        for (const char* key : {"wanted", "text"}) {
          add_config(contents_.items, parse_toml(form.at(key).get<std::string>(), forms.key()), files_);
        }
      }
    }
    return true;
  }

  const PackFiles& files_;
  Contents contents_;
};

}  // namespace

Contents contents_of(const PackFiles& files) { return Reader(files).read(); }

void put(Items& items, Kind kind, const std::string& key, const Item& item) {
  Item& known = items.try_emplace({kind, key}, item).first->second;
  for (const std::string& detail : item.details) {
    if (!has_item(known.details, detail)) {
      known.details.push_back(detail);
    }
  }
}

}  // namespace ccgs::diff
