#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "bundle/programs.h"
#include "embedded/embedded.h"
#include "emit/emission.h"
#include "emit/node_packages.h"

namespace ccgs::emit {
namespace {

using bundle::HookJob;
using model::Fate;

enum class MatcherTarget { nothing, name, tool };

struct Event {
  std::string_view name;
  MatcherTarget subject;  // what a matcher tests
  bool takes_context;
};

// Codex keys a hook's approval by its position, so this order must never change.
constexpr std::array<Event, 11> kEvents = {{{"SessionStart", MatcherTarget::name, true},
                                            {"UserPromptSubmit", MatcherTarget::nothing, true},
                                            {"PreToolUse", MatcherTarget::tool, true},
                                            {"PermissionRequest", MatcherTarget::tool, false},
                                            {"PostToolUse", MatcherTarget::tool, true},
                                            {"PreCompact", MatcherTarget::name, false},
                                            {"PostCompact", MatcherTarget::name, false},
                                            {"SubagentStart", MatcherTarget::name, true},
                                            {"SubagentStop", MatcherTarget::name, false},
                                            {"Stop", MatcherTarget::nothing, false},
                                            {"SessionEnd", MatcherTarget::name, false}}};
constexpr int kLongestSessionEnd = 3;
constexpr int kOwnTimeout = 10;
constexpr int kGuardTimeout = 60;

bool is_name_list(const std::string& matcher) {
  return std::ranges::all_of(matcher, [](char c) { return is_word(c) || contains("-, |", {&c, 1}); });
}

/// The hook's matcher, in which an agent that got another name has that name.
std::string with_role_names(const model::Hook& hook, const translate::Vocabulary& vocabulary) {
  Strings names = hook.event.starts_with("Subagent") ? split_list(hook.matcher, ",|") : Strings();
  bool is_changed = false;
  for (std::string& name : names) {
    if (const auto agent = vocabulary.agents.find(name); agent != vocabulary.agents.end() && agent->second != name) {
      name = agent->second;
      is_changed = true;
    }
  }
  return is_changed ? join(names, "|") : hook.matcher;
}

/// Codex's matcher for the calls that the adapter must see: empty for all, absent for none. The adapter then applies
/// the hook's own matcher, so a pattern that Codex would refuse never reaches it.
std::optional<std::string> tool_matcher(const std::string& matcher, Strings& unmatched) {
  static const translate::Names kTools = {{"Bash", "Bash"},          {"Write", "apply_patch"},
                                          {"Edit", "apply_patch"},   {"MultiEdit", "apply_patch"},
                                          {"Task", ".*spawn_agent"}, {"Agent", ".*spawn_agent"}};
  if (trim(matcher).empty() || !is_name_list(matcher)) {
    return "";
  }
  Strings names;
  for (const std::string& tool : split_list(matcher, ",|")) {
    const std::string name = kTools.contains(tool)       ? kTools.at(tool)
                             : tool.starts_with("mcp__") ? replace_all(tool, "-", ".")
                                                         : "";
    if (name.empty()) {
      unmatched.push_back(tool);
    } else if (!has_item(names, name)) {
      names.push_back(name);
    }
  }
  return names.empty() ? std::nullopt : std::optional(join(names, "|"));
}

/// A script that `command` names in the part of the project that the sandbox writes, if any.
std::optional<std::string> writable_script(const std::string& command) {
  for (const std::string& word : split_list(replace_all(replace_all(command, "\"", ""), "'", ""), " \t\n;&|()")) {
    const std::string path = word.starts_with("$CLAUDE_PROJECT_DIR/") ? word.substr(word.find('/') + 1) : word;
    const std::optional<RelPath> file = contains("/~$-*", path.substr(0, 1)) ? std::nullopt : RelPath().resolve(path);
    if (file && has_item({".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1"}, file->extension()) &&
        !file->is_under(RelPath(".codex")) && !file->is_under(RelPath(".agents"))) {
      return file->str();
    }
  }
  return std::nullopt;
}

/// Codex gives these two variables only to a plugin's hooks, and the adapter sets Claude Code's in both layouts.
std::string with_codex_variables(std::string command) {
  // Codex would paste a path over the plain form, with no regard for the quotes around it.
  for (const char* name : {"PLUGIN_ROOT", "PLUGIN_DATA", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}) {
    command = replace_all(command, fmt::format("${{{}}}", name), fmt::format("${{{}-}}", name));
  }
  return R"(export PLUGIN_ROOT="$CLAUDE_PLUGIN_ROOT" PLUGIN_DATA="$CLAUDE_PLUGIN_DATA"; )" + command;
}

class HookTable {
 public:
  explicit HookTable(Emission& emission) : emission_(emission), quiets_node_(leaves_node_guessing(emission)) {}

  void add(const model::Hook& hook) {
    const auto* const event =
        std::ranges::find(kEvents, to_lower(hook.event), [](const Event& e) { return to_lower(e.name); });
    if (event == kEvents.end()) {
      leave_out(hook, fmt::format("Codex has no `{}` event", hook.event),
                hook.event == "Notification"
                    ? "Codex's own alternative is `notify`, or `[tui] notifications`, in ~/.codex/config.toml"
                    : "move its work to another event, if one fits");
      return;
    }
    Strings unmatched;
    const auto matcher = hook.is_native                          ? hook.matcher
                         : event->subject == MatcherTarget::tool ? tool_matcher(hook.matcher, unmatched)
                                                                 : "";
    if (!matcher) {
      leave_out(hook, fmt::format("Codex has no {} tool", code_list(unmatched, "or")),
                "Codex reads and searches through the shell, so match `Bash` and look at the command");
      return;
    }
    std::string installed = hook.is_native
                                ? hook.command
                                : emission_.translate_command(hook.command, translate::Speaker::hook, hook.origin);
    if (hook.is_native ||
        (!emission_.pack.codex_listing.empty() && contains_any(installed, {"$PLUGIN_", "${PLUGIN_"}))) {
      installed = with_codex_variables(installed);
    }
    append(*event, *matcher, handler_for(hook, *event, installed));
    if (const auto script = writable_script(installed)) {
      emission_.diagnostics.warning(
          {.code = "writable-hook-script",
           .place = hook.origin,
           .message = fmt::format("this hook runs `{}` outside the sandbox, and the sandbox can change it", *script),
           .hint = "keep the script in `.claude/hooks/` and leave `hooks.scripts` unset; its copy is then read-only"});
    }
    replays_compaction_ |= !hook.is_native && event->name.ends_with("Compact");
    record(hook, *event, unmatched);
  }

  void write() {
    // Our own hooks come first, so that no change to the source's moves them and so costs their approval.
    auto from_source = std::exchange(groups_, {});
    if (replays_compaction_) {
      append(kEvents.front(), "compact", handler_for({.job = HookJob::compaction_replay}, kOwnTimeout));
    }
    add_guard();
    for (auto& [event, groups] : from_source) {
      std::ranges::move(groups, std::back_inserter(groups_[event]));
    }
    Json events = Json::object();
    for (const Event& event : kEvents) {
      if (groups_.contains(event.name)) {
        events[std::string(event.name)] = groups_.at(event.name);
      }
    }
    if (events.empty()) {
      return;
    }
    const std::string text = json_text({{"hooks", events}});
    if (emission_.is_plugin()) {
      emission_.add_to_plugin(RelPath(bundle::kPluginHooksFile), File(text));
    } else {
      emission_.add_entries(RelPath(bundle::kHooksFile), text);
    }
    add_scripts(HookJob::source, embedded::tree("runtime/adapter"));
  }

 private:
  /// The pack's own hooks: the deny guard, which also makes the JSON preflight, and the source notice.
  void add_guard() {
    std::string rules;
    for (const model::Permission& permission : emission_.pack.permissions) {
      if (is_guarded(permission, emission_.settings)) {
        rules += fmt::format("  {} {}\n", permission.tool, shell_quote(permission.pattern));
      }
    }
    for (const std::string& glob : emission_.settings.json_preflight) {
      rules += fmt::format("  JSON {}\n", shell_quote(glob));
    }
    // Rules and sums are files, not arguments, so that changing them costs a loose hook no approval.
    FileTree files;
    if (!rules.empty()) {
      files.emplace(bundle::kGuardRules,
                    File(fmt::format("# shellcheck shell=bash disable=SC2034\nrules=(\n{})\n", rules)));
      Json check = handler_for({.job = HookJob::guard, .event = "PreToolUse"}, kGuardTimeout);
      check["onFailure"] = "block";
      // Both tools whatever the rules, since another matcher would switch the guard off until approved again.
      append(*std::ranges::find(kEvents, "PreToolUse", &Event::name), "Bash|apply_patch", std::move(check));
    }
    if (!emission_.pack.source_sums.empty()) {
      files.emplace(bundle::kSourceSums, File(emission_.pack.source_sums));
      append(kEvents.front(), "startup|resume",
             handler_for({.job = HookJob::source_notice, .event = "SessionStart"}, kGuardTimeout));
    }
    if (!files.empty()) {
      files.merge(embedded::tree("runtime/guard"));
      add_scripts(HookJob::guard, files);
    }
  }

  void add_scripts(HookJob job, const FileTree& files) {
    const std::string folder = bundle::hook_folder(emission_.name(), job);
    for (const auto& [path, file] : files) {
      if (emission_.is_plugin()) {
        emission_.add_to_plugin(RelPath(bundle::kPluginHooks) / folder / path, emission_.marked(path, file));
      } else {
        emission_.add_to_project(RelPath(bundle::kLooseHooks) / folder / path, emission_.marked(path, file));
      }
    }
  }

  [[nodiscard]] Json handler_for(bundle::HookCall call, std::optional<int> timeout) const {
    call.pack = emission_.name();
    call.needs_setup = emission_.is_plugin() && emission_.pack.scope == model::Scope::project;
    Json handler = {{"type", "command"}, {"command", bundle::hook_command(call, emission_.vocabulary.layout)}};
    if (timeout) {
      handler["timeout"] = *timeout;
    }
    return handler;
  }

  [[nodiscard]] Json handler_for(const model::Hook& hook, const Event& event, const std::string& installed) const {
    bundle::HookCall call{.job = HookJob::source,
                          .command = installed,
                          .event = std::string(event.name),
                          .condition = hook.condition,
                          .is_native = hook.is_native};
    if (event.subject != MatcherTarget::nothing && hook.matcher != "*" && !hook.is_native) {
      call.matcher = with_role_names(hook, emission_.vocabulary);
    }
    for (const auto& [name, value] : emission_.pack.environment) {
      call.environment.push_back(fmt::format("{}={}", name, value));
    }
    // The adapter would pass Node's warning on to the model at every run.
    if (quiets_node_) {
      call.environment.emplace_back("NODE_NO_WARNINGS=1");
    }
    const int capped = std::min(hook.timeout.value_or(kLongestSessionEnd), kLongestSessionEnd);
    Json handler = handler_for(std::move(call), event.name == "SessionEnd" ? capped : hook.timeout);
    if (hook.async && event.name != "SessionEnd") {
      handler["async"] = true;
    }
    if (!hook.status_message.empty()) {
      handler["statusMessage"] = hook.status_message;
    }
    return handler;
  }

  /// One group for each handler, so that packs and users can add and remove theirs independently.
  void append(const Event& event, const std::string& matcher, Json handler) {
    if (event.takes_context) {
      handler["additionalContextLimit"] = 0;
    }
    Json group = Json::object();
    if (!matcher.empty()) {
      group["matcher"] = matcher;
    }
    group["hooks"] = Json::array({std::move(handler)});
    groups_[event.name].push_back(std::move(group));
  }

  void record(const model::Hook& hook, const Event& event, const Strings& unmatched) {
    const auto put = [&](Fate fate, const std::string& reason, const std::string& risk) {
      emission_.record(hook.origin, hook.item, fate, bundle::kHooksFile, reason, risk);
    };
    put(Fate::rewritten, "It runs through the hook adapter.", "");
    if (!unmatched.empty()) {
      put(Fate::approximated, fmt::format("Codex has no {} tool.", code_list(unmatched, "or")),
          "It fires for the other tools only.");
    }
    if (event.name == "SessionEnd") {
      put(Fate::approximated, "Codex gives this event 3 seconds.", "A slower script is stopped.");
    }
  }

  void leave_out(const model::Hook& hook, const std::string& cause, const std::string& alternative) {
    emission_.record(hook.origin, hook.item, Fate::dropped, "", fmt::format("{}; {}.", cause, alternative),
                     "It never runs.");
    for (const model::Document& script : emission_.pack.documents) {
      const auto runs_it = [&](const model::Hook& any) { return contains(any.command, script.source.str()); };
      if (runs_it(hook) && std::ranges::count_if(emission_.pack.hooks, runs_it) == 1) {
        emission_.record(script.origin, "", Fate::approximated, "",
                         fmt::format("Its hook is left out: {}; {}.", cause, alternative), "No hook runs it.");
      }
    }
    emission_.diagnostics.warning({.code = "unsupported-hook",
                                   .place = hook.origin,
                                   .message = "this hook is left out, because " + cause,
                                   .hint = alternative});
  }

  Emission& emission_;
  std::map<std::string_view, std::vector<Json>> groups_;
  bool replays_compaction_ = false;
  bool quiets_node_;
};

}  // namespace

void emit_hooks(Emission& emission) {
  HookTable table(emission);
  for (const model::Hook& hook : emission.pack.hooks) {
    table.add(hook);
  }
  table.write();
  report_hook_network(emission);
}

}  // namespace ccgs::emit
