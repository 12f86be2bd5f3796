#include "bundle/bundle.h"

#include <fmt/core.h>
#include <algorithm>
#include <nlohmann/json.hpp>
#include "util/toml.h"

namespace ccgs::bundle {
namespace {

/// Null for a damaged one, which the checks of a release and `diff` report by themselves.
Json manifest_of(const Bundle& bundle) {
  const File* file = find_file(bundle.plugin, RelPath(kPluginManifest));
  return file == nullptr ? Json() : Json::parse(file->bytes(), nullptr, /*allow_exceptions=*/false);
}

Json table_at(const Json& document, const std::string& key) {
  const Json table = field(document, {key});
  return table.is_object() ? table : Json::object();
}

}  // namespace

std::string Bundle::plugin_version() const { return text_field(manifest_of(*this), {"version"}); }

std::string Bundle::setup_skill() const {
  const auto file = RelPath().resolve(text_field(manifest_of(*this), {"extensions", "com.openai", "onboardingSkill"}));
  const std::string skill(file.value_or(RelPath()).parent().name());
  const bool is_ours = !skill.empty() && !has_item(descriptor.skills, skill) &&
                       plugin.contains(RelPath(kPluginSkills) / skill / kSetupPlan);
  return is_ours ? skill : "";
}

FileTree Bundle::skill_files(const std::string& skill) const {
  const RelPath skills(is_plugin() ? kPluginSkills : kLooseSkills);
  return subtree(is_plugin() ? plugin : project, skill.empty() ? skills : skills / skill);
}

const File* Bundle::hooks_file() const {
  return is_plugin() ? find_file(plugin, RelPath(kPluginHooksFile)) : find_file(project, RelPath(kHooksFile));
}

std::vector<EmittedHook> Bundle::hooks() const {
  const File* file = hooks_file();
  return file == nullptr ? std::vector<EmittedHook>() : read_hooks(parse_json(file->bytes(), "hooks.json"), layout());
}

std::size_t Bundle::source_hook_count() const {
  return static_cast<std::size_t>(
      std::ranges::count(hooks(), HookJob::source, [](const EmittedHook& hook) { return hook.call.job; }));
}

Json Bundle::project_servers() const {
  const File* file = find_file(project, RelPath(kConfigFile));
  return table_at(file == nullptr ? Json() : parse_toml(file->bytes(), std::string(kConfigFile)), "mcp_servers");
}

Json Bundle::plugin_servers() const {
  const File* file = find_file(plugin, RelPath(kPluginServers));
  return file == nullptr ? Json::object() : servers_in(*file);
}

Bundle read_bundle(const std::string& pack, Layout layout, FileTree files) {
  Bundle bundle{.descriptor = {.pack = pack, .layout = layout}};
  if (layout == Layout::plugin) {
    bundle.project = subtree(files, RelPath(kProjectFiles));
    bundle.plugin = std::move(files);
  } else {
    bundle.project = std::move(files);
  }
  const RelPath path = descriptor_path(pack, layout);
  if (const File* file = find_file(bundle.project, path)) {
    bundle.descriptor = parse_descriptor(file->bytes(), path.str());
  }
  return bundle;
}

Json servers_in(const File& file) {
  const Json document = parse_json(file.bytes(), std::string(kPluginServers));
  // Codex also takes the servers without that key around them.
  return document.contains("mcpServers") ? table_at(document, "mcpServers") : document;
}

std::string description_in(const File& file) {
  // Our writers put it on one line, in quotes that JSON shares. A line with one of YAML's own escapes stays as it is.
  const std::string_view key = file.bytes().starts_with("---") ? "\ndescription: " : "\ndescription = ";
  const std::size_t at = file.bytes().find(key);
  const std::string_view line = at == std::string::npos ? "" : rest_of_line(file.bytes(), at + key.size());
  const Json quoted = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  return one_line(quoted.is_string() ? quoted.get<std::string>() : std::string(line));
}

std::string setup_reminder(const std::string& pack, const std::string& setup_skill) {
  return fmt::format("If the project's top folder has no `{}`, stop and have the user run `{}` first.\n\n",
                     descriptor_path(pack, Layout::plugin).str(), skill_call(Layout::plugin, pack, setup_skill));
}

Json without_network(Json config) {
  if (config.contains("permissions")) {
    for (Json& profile : config["permissions"]) {
      profile.erase("network");
    }
  }
  return without_setting(std::move(config), {"features", "network_proxy"});
}

Json without_status_line(Json config) { return without_setting(std::move(config), {"tui", "status_line"}); }

std::vector<Strings> lifted_limits() {
  return {{"skills", "max_context_tokens"},
          {"agents", "max_concurrent_threads_per_session"},
          {"tools", "update_plan", "enabled"}};
}

Json without_setting(Json config, const Strings& key) {
  const std::string& name = key.front();
  if (key.size() > 1 && config.contains(name)) {
    config[name] = without_setting(config[name], Strings(key.begin() + 1, key.end()));
  }
  if (config.contains(name) && (key.size() == 1 || config[name].empty())) {
    config.erase(name);
  }
  return config;
}

}  // namespace ccgs::bundle
