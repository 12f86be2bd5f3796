#include "diff/contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <string_view>

#include "bundle/descriptor.h"
#include "bundle/hook_table.h"
#include "bundle/launchers.h"
#include "bundle/layout.h"
#include "edit/values.h"
#include "os/disk.h"
#include "util/diagnostic.h"
#include "util/json.h"
#include "util/toml.h"

namespace ccgs::diff {
namespace {

/// Adds `item`, and merges it with another of the same key.
void put(Items& items, ItemKind kind, const std::string& key, const Item& item) {
  Item& known = items.try_emplace({kind, key}, item).first->second;
  for (const std::string& detail : item.details) {
    if (!has_item(known.details, detail)) {
      known.details.push_back(detail);
    }
  }
}

// What a pack's settings allow. A key that is not known to be harmless becomes a `setting`.

using edit::dotted;
using edit::is_within;
using Leaves = std::map<Strings, Json>;

Leaves leaves_of(const Json& value, const Strings& path = {}) {
  if (!value.is_object()) {
    return {Leaves::value_type(path, value)};
  }
  Leaves leaves;
  for (const auto& entry : value.items()) {
    leaves.merge(leaves_of(entry.value(), edit::child_of(path, entry.key())));
  }
  return leaves;
}

void add_value(Items& items, ItemKind kind, const std::string& name, const Json& value) {
  put(items, kind, name, {name, {"value = " + value.dump()}});
}

/// Takes what it understands of the profile in force out of `leaves`.
void add_profile(Items& items, Leaves& leaves, const std::string& name) {
  const auto take = [&](const Strings& path, const Json& value) {
    return leaves.contains(path) && leaves.at(path) == value && leaves.erase(path) > 0;
  };
  if (!take({"permissions", name, "extends"}, ":workspace")) {
    return;
  }
  take({"default_permissions"}, name);
  leaves.erase({"permissions", name, "filesystem", "glob_scan_max_depth"});
  const bool has_network = take({"permissions", name, "network", "enabled"}, true);
  if (!take({"features", "network_proxy"}, true) && has_network) {
    put(items, ItemKind::network, "every host", {"every host"});
  }
  for (const auto& entry : Leaves(leaves)) {
    const Strings& path = entry.first;
    const Strings table = edit::parent_of(path);
    const bool is_path = table == Strings{"permissions", name, "filesystem", ":workspace_roots"};
    if (is_path && take(path, "write")) {
      put(items, ItemKind::writable_path, path.back(), {path.back().empty() ? "." : path.back()});
    } else if (is_path && take(path, "deny")) {
      put(items, ItemKind::denied_read, path.back(), {path.back()});
    } else if (table == Strings{"permissions", name, "network", "domains"} && take(path, "allow")) {
      put(items, ItemKind::network, path.back(), {path.back()});
    }
  }
}

void add_servers(Items& items, const Json& servers, const bundle::Bundle& files) {
  for (const auto& entry : servers.items()) {
    Item item{entry.key()};
    Json rest = entry.value();
    if (rest.contains("command")) {
      item.details.push_back("runs " + bundle::read_server_command(rest, files.name(), files.layout()));
      rest.erase("command");
      rest.erase("args");
    }
    for (const auto& [path, value] : leaves_of(rest)) {
      item.details.push_back(fmt::format("{} = {}", dotted(path), value.dump()));
    }
    put(items, ItemKind::server, entry.key(), item);
  }
}

void add_config(Items& items, const Json& config, const bundle::Bundle& files) {
  static const std::vector<Strings> kHarmless = {{"mcp_servers"},
                                                 {"project_doc_max_bytes"},
                                                 {"tui", "status_line"},
                                                 {"features", "omit_skill_descriptions"},
                                                 {"features", "default_mode_request_user_input"}};
  add_servers(items, config.value("mcp_servers", Json::object()), files);
  Leaves leaves = leaves_of(config);
  add_profile(items, leaves, config.value("default_permissions", ""));
  for (const auto& entry : leaves) {
    const Strings& path = entry.first;
    const bool is_own_switch =
        path.size() == 3 && path[0] == "plugins" && path[1].starts_with(files.name() + "@") && path[2] == "enabled";
    if (edit::parent_of(path) == Strings{"shell_environment_policy", "set"}) {
      add_value(items, ItemKind::variable, path.back(), entry.second);
    } else if (path == Strings{"web_search"} && entry.second == "disabled") {
      put(items, ItemKind::deny_rule, "web search", {"web search"});
    } else if (!is_own_switch && std::ranges::count(bundle::lifted_limits(), path) == 0 &&
               std::ranges::none_of(kHarmless, [&](const Strings& key) { return is_within(path, key); })) {
      add_value(items, ItemKind::setting, dotted(path), entry.second);
    }
  }
}

void add_plugin_manifest(Items& items, const Json& manifest) {
  static const Strings kHarmless = {"name",       "version", "description", "author",   "homepage",
                                    "repository", "license", "keywords",    "interface"};
  for (const auto& [path, value] : leaves_of(manifest)) {
    const bool is_usual = path == Strings{"extensions", "com.openai", "onboardingSkill"} ||
                          (path == Strings{"skills"} && value == "./skills/");
    if (!is_usual && (path.empty() || !has_item(kHarmless, path.front()))) {
      add_value(items, ItemKind::setting, "plugin.json: " + dotted(path), value);
    }
  }
}

void add_agent_settings(Items& items, const std::string& agent, const Json& role) {
  static const Strings kHarmless = {"name", "description", "developer_instructions", "model", "model_reasoning_effort"};
  for (const auto& [path, value] : leaves_of(role)) {
    if (!has_item(kHarmless, path.front())) {
      add_value(items, ItemKind::setting, fmt::format("{}: {}", agent, dotted(path)), value);
    }
  }
}

// Both kinds of rule file are programs. Each call adds nothing, and returns false, unless the file holds only rules.

std::vector<std::string_view> code_lines(std::string_view text) {
  std::vector<std::string_view> lines = split_lines(text);
  std::erase_if(lines, [](std::string_view line) { return line.empty() || line.starts_with('#'); });
  return lines;
}

/// Discarded unless the line is `KEY = JSON,`.
Json argument(std::string_view line, std::string_view key) {
  const std::string start = fmt::format("    {} = ", key);
  const bool fits = line.starts_with(start) && line.ends_with(',');
  return Json::parse(fits ? line.substr(start.size(), line.size() - start.size() - 1) : "", nullptr, false);
}

bool add_exec_rules(Items& items, std::string_view text) {
  constexpr std::array kKeys = {"pattern", "decision", "justification", "match", "not_match"};
  constexpr std::size_t kLines = kKeys.size() + 2;
  const auto lines = code_lines(text);
  Items found;
  for (std::size_t at = 0; at < lines.size(); at += kLines) {
    if (at + kLines > lines.size() || lines[at] != "prefix_rule(" || lines[at + kLines - 1] != ")") {
      return false;
    }
    for (std::size_t key = 0; key < kKeys.size(); ++key) {
      if (argument(lines[at + 1 + key], kKeys.at(key)).is_discarded()) {
        return false;
      }
    }
    const Json decision = argument(lines[at + 2], "decision");
    Strings words = argument(lines[at + 1], "pattern").get<Strings>();
    std::ranges::transform(words, words.begin(), shell_quote);
    const std::string name = join(words, " ");
    const ItemKind kind = decision == "forbidden" ? ItemKind::deny_rule
                          : decision == "prompt"  ? ItemKind::ask_rule
                                                  : ItemKind::allow_rule;
    put(found, kind, name, {name});
  }
  items.merge(found);
  return true;
}

bool add_guard_rules(Items& items, std::string_view text) {
  const auto lines = code_lines(text);
  if (lines.size() < 2 || lines.front() != "rules=(" || lines.back() != ")") {
    return false;
  }
  Items found;
  for (std::size_t at = 1; at + 1 < lines.size(); ++at) {
    const std::string_view line = trim(lines[at]);
    const std::string tool(line.substr(0, line.find(' ')));
    std::string pattern(trim(line.substr(tool.size())));
    if (pattern.size() >= 2 && pattern.starts_with('\'')) {
      pattern = replace_all(pattern.substr(1, pattern.size() - 2), R"('\'')", "'");
    }
    if (!std::ranges::all_of(tool, is_letter) || line != fmt::format("{} {}", tool, shell_quote(pattern))) {
      return false;
    }
    const std::string name = fmt::format("{}({})", tool, pattern);
    put(found, ItemKind::guard_rule, name, {name});
  }
  items.merge(found);
  return true;
}

void add_hook_table(Items& items, bundle::HookTable table) {
  for (const std::string& glob : table.json_globs) {
    table.denied.emplace_back("JSON", glob);
  }
  Strings names =
      list_of(table.denied, [](const auto& rule) { return fmt::format("{}({})", rule.first, rule.second); });
  names.insert(names.end(), table.denied_tools.begin(), table.denied_tools.end());
  const auto add_limits = [&](const std::string& holder, const bundle::ToolLimits& limits) {
    for (const std::string& tool : limits.denied) {
      names.push_back(fmt::format("{} may not use {}", holder, tool));
    }
    if (limits.allowed) {
      names.push_back(fmt::format("{} may use only: {}", holder, join(*limits.allowed, ", ")));
    }
  };
  for (const auto& [name, role] : table.roles) {
    add_limits("the role " + name, role.tools);
  }
  for (const auto& [name, skill] : table.skills) {
    add_limits("the skill " + name, skill.tools);
  }
  for (const std::string& name : names) {
    put(items, ItemKind::guard_rule, name, {name});
  }
}

constexpr std::string_view kPluginScripts = R"("$PACK_HOOKS_DIR"/)";

std::string hook_heading(const bundle::EmittedHook& hook) {
  constexpr std::array kOwnHooks = {"",
                                    "ccgs-pack's replay of what the compaction hooks said",
                                    "ccgs-pack's deny guard",
                                    "ccgs-pack's notice of a changed source",
                                    "ccgs-pack's loading of the variables that hooks set",
                                    "ccgs-pack's hook for instructions, skills and turns",
                                    "the studio kit's status, run cards and story gate",
                                    ""};
  const std::string server = text_field(hook.handler, {"server"});
  const std::string server_call =
      server.empty() ? "" : fmt::format("{} of the server {}", text_field(hook.handler, {"tool"}), server);
  const std::string matcher = hook.call.matcher.empty() ? text_field(hook.matcher) : hook.call.matcher;
  return fmt::format("{}{}: {}{}", hook.event, matcher.empty() ? "" : " [" + matcher + "]",
                     kOwnHooks.at(static_cast<std::size_t>(hook.call.job)), hook.call.command + server_call);
}

void add_hook(Items& items, bundle::EmittedHook hook, const bundle::Bundle& pack) {
  if (hook.call.pack != pack.name()) {
    hook.call = {.command = hook.handler.value("command", "")};
  }
  Item item{.name = hook_name(hook),
            .can_refuse = has_item({"PreToolUse", "PermissionRequest", "UserPromptSubmit"}, hook.event)};
  if (!hook.call.condition.empty()) {
    item.details.push_back("if " + hook.call.condition);
  }
  if (!(hook.call.role + hook.call.skill).empty()) {
    item.details.push_back(
        fmt::format("only for {}{}{}", hook.call.role, hook.call.skill, hook.call.runs_once ? ", once" : ""));
  }
  if (hook.call.fails_closed) {
    item.details.emplace_back("blocks when it fails");
  }
  for (const std::string& variable : hook.call.environment) {
    item.details.push_back("env " + variable);
  }
  if (!hook.call.timeout.empty()) {
    item.details.push_back("timeout for each file = " + hook.call.timeout);
  }
  for (const auto& field : hook.handler.items()) {
    const bool is_ours = hook.call.job != bundle::HookJob::foreign;
    const bool is_usual =
        (field.key() == "type" && field.value() == "command") ||
        (field.key() == "additionalContextLimit" && field.value() == 0) ||
        (field.key() == "statusMessage" && text_field(field.value()).starts_with(pack.name() + ": ")) ||
        (field.key() == "commandWindows" && is_ours &&
         field.value() == bundle::windows_command(hook.call, pack.layout()));
    if (field.key() != "command" && !is_usual) {
      item.details.push_back(fmt::format("{} = {}", field.key(), field.value().dump()));
    }
  }
  const ItemKind kind = hook.call.job == bundle::HookJob::guard ? ItemKind::guard : ItemKind::hook;
  std::string key = pack.is_plugin()
                        ? hook_heading(hook)
                        : replace_all(hook_heading(hook), std::string(bundle::kLooseHooks) + "/", kPluginScripts);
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
    put(contents_.items, ItemKind::setting, file.name, {.name = file.name, .file = file.file});
    return true;
  }

  bool take_apart(const RelPath& place, const PackFile& source) {
    const std::string& bytes = source.file.bytes();
    const RelPath root = bundle::loose_plugin_root(files_.name());
    const RelPath runner = bundle::runner_folder(files_.name(), bundle::Layout::loose);
    const RelPath guard = runner.parent() / (files_.name() + "-guard");  // of the first releases
    const bool in_plugin = place != source.path;
    Items& items = contents_.items;
    if (place.str() == bundle::kHooksFile) {
      for (const bundle::EmittedHook& hook : bundle::read_hooks(parse_json(bytes, source.name), files_.layout())) {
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
    } else if (place == runner / bundle::kHookTable) {
      add_hook_table(items, bundle::parse_table(bytes, source.name));
    } else if (place == guard / "rules.sh") {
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
      return place == bundle::source_sums_path(files_.name()) || place == guard / "source.sums" ||
             place.is_under(RelPath(bundle::kSolutions)) || place == signed_files ||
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
        put(contents_.items, ItemKind::setting, name, {.name = name});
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

std::string hook_name(const bundle::EmittedHook& hook) {
  return replace_all(hook_heading(hook), kPluginScripts, "<plugin>/hooks/");
}

}  // namespace ccgs::diff
