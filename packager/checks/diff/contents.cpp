#include "diff/contents.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "diff/config_items.h"
#include "diff/rule_items.h"
#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/toml.h"

namespace ccgs::diff {
namespace {

constexpr std::string_view kPluginScripts = R"("$PACK_HOOKS_DIR"/)";

std::string hook_heading(const bundle::Hook& hook) {
  constexpr std::array kOwnHooks = {"", "ccgs-pack's replay of what the compaction hooks said",
                                    "ccgs-pack's deny guard", "ccgs-pack's notice of a changed source", ""};
  const std::string matcher = hook.call.matcher.empty() ? text_field(hook.matcher) : hook.call.matcher;
  return fmt::format("{}{}: {}{}", hook.event, matcher.empty() ? "" : " [" + matcher + "]",
                     kOwnHooks.at(static_cast<std::size_t>(hook.call.job)), hook.call.command);
}

void add_hook(Items& items, bundle::Hook hook, const bundle::Bundle& pack) {
  if (hook.call.pack != pack.name()) {
    hook.call = {.command = hook.handler.value("command", "")};
  }
  Item item{.name = hook_name(hook),
            .can_refuse = has_item({"PreToolUse", "PermissionRequest", "UserPromptSubmit"}, hook.event)};
  if (!hook.call.condition.empty()) {
    item.details.push_back("if " + hook.call.condition);
  }
  for (const std::string& variable : hook.call.environment) {
    item.details.push_back("env " + variable);
  }
  for (const auto& field : hook.handler.items()) {
    const bool is_usual = (field.key() == "type" && field.value() == "command") ||
                          (field.key() == "additionalContextLimit" && field.value() == 0);
    if (field.key() != "command" && !is_usual) {
      item.details.push_back(fmt::format("{} = {}", field.key(), field.value().dump()));
    }
  }
  const Kind kind = hook.call.job == bundle::HookJob::guard ? Kind::guard : Kind::hook;
  std::string key =
      pack.is_plugin() ? hook_heading(hook) : replace_all(hook_heading(hook), ".codex/hooks/", kPluginScripts);
  while (items.contains({kind, key})) {
    key += '\n';
  }
  put(items, kind, key, item);
}

class Reader {
 public:
  explicit Reader(const bundle::Bundle& files) : files_(files), setup_skill_(files.setup_skill()) {}

  Contents read() && {
    for (const auto& [path, file] : files_.project) {
      add(path, {path.str(), path, file});
    }
    for (const auto& [path, file] : files_.plugin) {
      if (!path.is_under(RelPath(bundle::kProjectFiles))) {
        add(bundle::loose_place(files_.name(), path), {"<plugin>/" + path.str(), path, file});
      }
    }
    return std::move(contents_);
  }

 private:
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
      const auto kept = place.relative_to(bundle::loose_plugin_root(files_.name()) / bundle::kPluginHooks);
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
    const RelPath root = bundle::loose_plugin_root(files_.name());
    const RelPath guard = RelPath(bundle::kLooseHooks) / bundle::hook_folder(files_.name(), bundle::HookJob::guard);
    const bool in_plugin = place != source.path;
    Items& items = contents_.items;
    if (place.str() == bundle::kHooksFile) {
      for (const bundle::Hook& hook : bundle::read_hooks(parse_json(bytes, source.name), files_.layout())) {
        add_hook(items, hook, files_);
      }
    } else if (place.str() == bundle::kConfigFile) {
      add_config(items, parse_toml(bytes, source.name), files_);
    } else if (in_plugin && place == root / bundle::kPluginServers) {
      add_servers(items, bundle::servers_in(source.file), files_);
    } else if (in_plugin && place == root / bundle::kPluginManifest) {
      add_plugin_manifest(items, parse_json(bytes, source.name));
    } else if (place.parent() == RelPath(bundle::kExecRulesFile).parent() && place.extension() == ".rules") {
      return add_exec_rules(items, bytes) || keep_whole(source);
    } else if (place == guard / bundle::kGuardRules) {
      return add_guard_rules(items, bytes);
    } else if (place.is_under(RelPath(bundle::kAgents)) && place.extension() == ".toml") {
      add_agent_settings(items, std::string(place.stem()), parse_toml(bytes, source.name));
      return false;
    } else if (!setup_skill_.empty() && in_plugin &&
               place == RelPath(bundle::kLooseSkills) / setup_skill_ / bundle::kSetupPlan) {
      return add_setup_plan(parse_json(bytes, source.name));
    } else if (place == bundle::descriptor_path(files_.name(), files_.layout())) {
      add_descriptor(bundle::parse_descriptor(bytes, source.name));
    } else {
      // These only restate the other files.
      const RelPath signed_files = root / bundle::kSignedFiles;
      return place == guard / bundle::kSourceSums || place == signed_files ||
             place.str() == signed_files.str() + ".minisig";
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

  const bundle::Bundle& files_;
  std::string setup_skill_;
  Contents contents_;
};

}  // namespace

Contents contents_of(const bundle::Bundle& files) { return Reader(files).read(); }

std::string hook_name(const bundle::Hook& hook) {
  return replace_all(hook_heading(hook), kPluginScripts, "<plugin>/hooks/");
}

void put(Items& items, Kind kind, const std::string& key, const Item& item) {
  Item& known = items.try_emplace({kind, key}, item).first->second;
  for (const std::string& detail : item.details) {
    if (!has_item(known.details, detail)) {
      known.details.push_back(detail);
    }
  }
}

}  // namespace ccgs::diff
