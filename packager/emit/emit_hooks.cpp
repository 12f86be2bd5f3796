#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "bundle/launchers.h"
#include "bundle/programs.h"
#include "embedded/embedded.h"
#include "emit/emission.h"
#include "emit/node_packages.h"
#include "emit/own_hooks.h"
#include "model/hook_scripts.h"
#include "model/named_paths.h"
#include "model/plugin_values.h"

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
constexpr std::array<Event, 14> kEvents = {{{"SessionStart", MatcherTarget::name, true},
                                            {"UserPromptSubmit", MatcherTarget::nothing, true},
                                            {"PreToolUse", MatcherTarget::tool, true},
                                            {"PermissionRequest", MatcherTarget::tool, false},
                                            {"PostToolUse", MatcherTarget::tool, true},
                                            {"PreCompact", MatcherTarget::name, false},
                                            {"PostCompact", MatcherTarget::name, false},
                                            {"SubagentStart", MatcherTarget::name, true},
                                            {"SubagentStop", MatcherTarget::name, false},
                                            {"Stop", MatcherTarget::nothing, false},
                                            {"SessionEnd", MatcherTarget::name, false},
                                            {"PreModelRequest", MatcherTarget::nothing, false},
                                            {"PostModelRequest", MatcherTarget::nothing, false},
                                            {"Interrupt", MatcherTarget::nothing, false}}};
constexpr int kLongestSessionEnd = 3;
constexpr int kOwnTimeout = 10;
constexpr int kGuardTimeout = 60;
constexpr int kPatchTimeout = 600;  // for all the files of one patch

bool is_name_list(const std::string& matcher) {
  return std::ranges::all_of(matcher, [](char c) { return is_word(c) || contains("-, |", {&c, 1}); });
}

/// Codex's matcher for an MCP tool. Nothing marks where a plugin's name ends and its server's starts.
std::string any_spelling(const std::string& tool) {
  constexpr std::string_view kPlugin = "mcp__plugin_";
  const bool is_plugins = tool.starts_with(kPlugin) && contains(tool.substr(kPlugin.size()), "__");
  return replace_all(is_plugins ? "mcp__.*" + tool.substr(tool.rfind("__")) : tool, "-", ".");
}

/// What Codex's list of hooks shows: the script's name, or else the program's.
std::string short_name(const std::string& command) {
  constexpr std::size_t kLongest = 40;
  const Strings words = split_list(replace_all(replace_all(one_line(command), "\"", ""), "'", ""), " ;&|");
  const auto script = std::ranges::find_if(words, [](const std::string& word) {
    return ends_with_any(word, {".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1", ".cmd"});
  });
  const std::string& word = script != words.end() ? *script : words.empty() ? command : words.front();
  return shortened(word.substr(word.rfind('/') + 1), kLongest);
}

/// Codex's matcher for the calls that the runner must see: empty for all, absent for none. The runner then applies
/// the hook's own matcher, so a pattern that Codex would refuse never reaches it.
std::optional<std::string> tool_matcher(const std::string& matcher, Strings& unmatched) {
  static const translate::Names kTools = {
      {"Bash", "Bash"},          {"Write", "apply_patch"},   {"Edit", "apply_patch"},     {"MultiEdit", "apply_patch"},
      {"Task", ".*spawn_agent"}, {"Agent", ".*spawn_agent"}, {"Read", "Bash|view_image"}, {"Grep", "Bash"},
      {"Glob", "Bash"},          {"Skill", "Bash"},          {"TodoWrite", "update_plan"}};
  if (trim(matcher).empty() || !is_name_list(matcher)) {
    return "";
  }
  Strings names;
  for (const std::string& tool : split_list(matcher, ",|")) {
    const std::string name = kTools.contains(tool)       ? kTools.at(tool)
                             : tool.starts_with("mcp__") ? any_spelling(tool)
                                                         : "";
    if (name.empty()) {
      unmatched.push_back(tool);
    }
    std::ranges::copy_if(split_list(name, "|"), std::back_inserter(names),
                         [&](const std::string& one) { return !has_item(names, one); });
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

/// Codex gives these two variables only to a plugin's hooks, and the runner sets Claude Code's in both layouts.
std::string with_codex_variables(std::string command) {
  // Codex would paste a path over the plain form, with no regard for the quotes around it.
  for (const char* name : {"PLUGIN_ROOT", "PLUGIN_DATA", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}) {
    command = replace_all(command, fmt::format("${{{}}}", name), fmt::format("${{{}-}}", name));
  }
  return R"(export PLUGIN_ROOT="$CLAUDE_PLUGIN_ROOT" PLUGIN_DATA="$CLAUDE_PLUGIN_DATA"; )" + command;
}

/// Codex drops a hook that has `onFailure` on any other event.
bool can_block(std::string_view event) {
  return has_item({"PreToolUse", "PermissionRequest", "UserPromptSubmit"}, event);
}

/// The name of the agent, or the skill, in whose frontmatter the hook stands. Empty if it is none of `assets`.
template <typename Asset>
std::string owner_among(const std::vector<Asset>& assets, const model::Hook& hook) {
  const auto owner = hook.owner ? std::ranges::find(assets, *hook.owner, &Asset::source) : assets.end();
  return owner == assets.end() ? "" : owner->name;
}

class HooksFile {
 public:
  explicit HooksFile(Emission& emission)
      : emission_(emission), scripts_(emission.pack), quiets_node_(leaves_node_guessing(emission)) {}

  void add(const model::Hook& hook) {
    // The report has a line for the key in the frontmatter.
    if (hook.owner && !emission_.enforces) {
      return;
    }
    const bool ends_role = to_lower(hook.event) == "stop" && !owner_among(emission_.pack.agents, hook).empty();
    const auto* const event = std::ranges::find(kEvents, ends_role ? "subagentstop" : to_lower(hook.event),
                                                [](const Event& e) { return to_lower(e.name); });
    if (event == kEvents.end()) {
      leave_out(hook, fmt::format("Codex has no `{}` event", hook.event),
                hook.event == "Notification"
                    ? "Codex's own alternative is `notify`, or `[tui] notifications`, in ~/.codex/config.toml"
                    : "move its work to another event, if one fits");
      return;
    }
    if (hook.command == fmt::format("{} hook", model::kStudioCommand)) {
      add_studio_hook(hook, *event);
      return;
    }
    Strings unmatched;
    const auto matcher = hook.is_native                          ? hook.matcher
                         : event->subject == MatcherTarget::tool ? tool_matcher(hook.matcher, unmatched)
                                                                 : "";
    if (!matcher) {
      leave_out(hook, fmt::format("no hook of Codex's sees a tool like {}", code_list(unmatched, "or")),
                "move its work to another tool or event, if one fits");
      return;
    }
    if (hook.server_call) {
      add_server_call(hook, *event, event->subject == MatcherTarget::name ? hook.matcher : *matcher);
      return;
    }
    std::string installed = hook.is_native
                                ? hook.command
                                : emission_.translate_command(hook.command, translate::Speaker::hook, hook.origin);
    if (hook.is_native ||
        (!emission_.pack.codex_listing.empty() && contains_any(installed, {"$PLUGIN_", "${PLUGIN_"}))) {
      installed = with_codex_variables(installed);
    }
    const bundle::HookCall call = call_for(hook, *event, installed, *matcher);
    append(*event, *matcher, handler_for(hook, call));
    loads_environment_ |= call.writes_environment;
    warn_of_limits(hook, call);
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
    complete_table(emission_);
    add_own_hooks();
    for (auto& [event, groups] : from_source) {
      std::ranges::move(groups, std::back_inserter(groups_[event]));
    }
    Json events = Json::object();
    for (const Event& event : kEvents) {
      if (groups_.contains(event.name)) {
        events[std::string(event.name)] = groups_.at(event.name);
      }
    }
    emission_.uses_studio = emission_.uses_studio || std::ranges::any_of(emission_.pack.servers, is_studio_server);
    if (has_commands_ || emission_.uses_studio) {
      add_runner_folder(emission_.table);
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
  }

 private:
  /// The runner does this work itself, on Codex's own payload.
  void add_studio_hook(const model::Hook& hook, const Event& event) {
    bundle::HookCall call = call_of_pack(emission_);
    call.job = HookJob::studio;
    call.event = event.name;
    Json handler = handler_for(call, hook.status_message.empty() ? "studio kit" : hook.status_message, hook.timeout);
    if (event.name == "PreToolUse") {
      handler["onFailure"] = "block";
    }
    append(event, event.subject == MatcherTarget::tool ? "^(Bash|apply_patch|mcp__.*)$" : "", std::move(handler));
    emission_.uses_studio = true;
    emission_.record(hook.origin, hook.item, Fate::rewritten, bundle::kHooksFile, "The pack's runner does its work.");
  }

  /// Codex makes this call itself, so the runner can neither pick the calls nor translate them.
  void add_server_call(const model::Hook& hook, const Event& event, std::string matcher) {
    const model::ServerCall& call = hook.server_call.value();
    const auto is_look = [&](const std::string& tool) { return std::ranges::count(bundle::kLookingTools, tool) > 0; };
    if (hook.owner || !hook.condition.empty() || std::ranges::any_of(split_list(hook.matcher, ",|"), is_look)) {
      leave_out(hook, "Codex cannot limit a hook of type `mcp_tool` to some calls of a tool",
                "rewrite it as a `command` hook");
      return;
    }
    const auto& servers = emission_.pack.servers;
    const auto own = std::ranges::find_if(servers, [&](const model::McpServer& server) {
      return server.claude_name == replace_all(call.server, ":", "_") ||
             server.claude_name.ends_with("_" + call.server);
    });
    const auto exact = std::ranges::find(servers, call.server, &model::McpServer::claude_name);
    Json handler = {{"type", "mcp_tool"},
                    {"statusMessage", hook.status_message.empty() ? fmt::format("{}: {}", emission_.name(), call.tool)
                                                                  : hook.status_message},
                    {"server", exact != servers.end() ? exact->name
                               : own != servers.end() ? own->name
                                                      : call.server.substr(call.server.rfind(':') + 1)},
                    {"tool", call.tool},
                    {"input", call.input.empty() ? Json::object() : Json::parse(call.input)}};
    if (hook.timeout) {
      handler["timeout"] = *hook.timeout;
    }
    if (hook.fails_closed && can_block(event.name)) {
      handler["onFailure"] = "block";
    }
    matcher = matcher.empty() && event.subject == MatcherTarget::tool && hook.matcher != "*" ? hook.matcher : matcher;
    append(event, matcher, std::move(handler));
    emission_.record(hook.origin, hook.item, Fate::approximated, bundle::kHooksFile,
                     "Codex calls the server's tool itself, with its own payload.",
                     contains(matcher, "apply_patch")
                         ? "A patch has `${tool_input.command}`, and no `file_path` or `content`."
                         : "The tool gets Codex's names of tools and roles.");
  }

  void add_own_hooks() {
    const auto add = [&](HookJob job, std::string_view event, const char* matcher, const char* name, int timeout) {
      bundle::HookCall call = call_of_pack(emission_);
      call.job = job;
      call.event = event;
      Json handler = handler_for(call, name, timeout);
      if (job == HookJob::guard) {
        handler["onFailure"] = "block";
      }
      append(*std::ranges::find(kEvents, event, &Event::name), matcher, std::move(handler));
    };
    if (replays_compaction_) {
      add(HookJob::compaction_replay, "SessionStart", "compact", "text from before the compaction", kOwnTimeout);
    }
    // All tools whatever the rules, since another matcher would switch the guard off until approved again.
    if (needs_guard(emission_)) {
      add(HookJob::guard, "PreToolUse", "", "guard", kGuardTimeout);
    }
    // The hook that brings imports gives that notice too.
    const std::vector<ThreadHook> following = thread_hooks(emission_);
    if (!emission_.pack.source_sums.empty() && (emission_.settings.source_notice || emission_.enforces) &&
        std::ranges::count(following, std::string_view("SessionStart"), &ThreadHook::event) == 0) {
      add(HookJob::source_notice, "SessionStart", "startup|resume", "changes in .claude", kGuardTimeout);
    }
    if (loads_environment_) {
      add(HookJob::environment, "PreToolUse", "Bash", "variables from hooks", kOwnTimeout);
    }
    for (const auto [event, name] : following) {
      add(HookJob::thread, event, "", name, std::string_view(event) == "SessionEnd" ? kLongestSessionEnd : kOwnTimeout);
    }
  }

  void add_runner_folder(const bundle::HookTable& table) {
    const RelPath folder = bundle::runner_folder(emission_.name(), emission_.vocabulary.layout);
    FileTree files = embedded::tree("runtime/adapter");
    files.emplace("run.sh", File(bundle::launcher_script(call_of_pack(emission_), "--run-hook", "."), true));
    if (emission_.uses_studio) {
      files.emplace(bundle::kStudioLauncher,
                    File(bundle::launcher_script(call_of_pack(emission_), "--run-studio", "."), true));
    }
    files.emplace(bundle::kHookTable, File(bundle::table_text(table)));
    for (const auto& [path, file] : files) {
      emission_.is_plugin() ? emission_.add_to_plugin(folder / path, emission_.marked(path, file))
                            : emission_.add_to_project(folder / path, emission_.marked(path, file));
    }
    add_runners(emission_, folder);
  }

  [[nodiscard]] Json handler_for(const bundle::HookCall& call, const std::string& name,
                                 std::optional<int> timeout) const {
    Json handler = {{"type", "command"},
                    {"statusMessage", fmt::format("{}: {}", call.pack, name)},
                    {"command", bundle::hook_command(call, emission_.vocabulary.layout)},
                    {"commandWindows", bundle::windows_command(call, emission_.vocabulary.layout)}};
    if (timeout) {
      handler["timeout"] = *timeout;
    }
    return handler;
  }

  /// `matcher` is Codex's.
  [[nodiscard]] bundle::HookCall call_for(const model::Hook& hook, const Event& event, const std::string& installed,
                                          const std::string& matcher) const {
    bundle::HookCall call = call_of_pack(emission_);
    call.job = HookJob::source;
    call.command = installed;
    call.event = event.name;
    call.condition = hook.condition;
    call.is_native = hook.is_native;
    call.role = owner_among(emission_.pack.agents, hook);
    call.skill = owner_among(emission_.pack.skills, hook);
    call.runs_once = hook.runs_once;
    call.fails_closed = hook.fails_closed && !hook.async;
    for (const auto& [name, value] : emission_.pack.environment) {
      call.environment.push_back(fmt::format("{}={}", name, value));
    }
    // The runner would pass Node's warning on to the model at every run.
    if (quiets_node_) {
      call.environment.emplace_back("NODE_NO_WARNINGS=1");
    }
    if (hook.is_native) {
      return call;
    }
    call.matcher = event.subject != MatcherTarget::nothing && hook.matcher != "*" && to_lower(hook.event) != "stop"
                       ? hook.matcher
                       : "";
    call.reads_transcript = mentions(hook, "transcript_path") || mentions(hook, "transcriptPath");
    call.writes_environment = event.name == "SessionStart" && mentions(hook, "CLAUDE_ENV_FILE");
    // Claude Code would give each file of a patch or a command the whole timeout.
    const bool sees_patches = event.subject == MatcherTarget::tool &&
                              (matcher.empty() || contains_any(matcher, {"apply_patch", "view_image"}));
    call.timeout = sees_patches && hook.timeout ? std::to_string(*hook.timeout) : "";
    return call;
  }

  [[nodiscard]] Json handler_for(const model::Hook& hook, const bundle::HookCall& call) const {
    const bool is_last = call.event == "SessionEnd";
    const std::optional<int> timeout = is_last ? std::min(hook.timeout.value_or(kLongestSessionEnd), kLongestSessionEnd)
                                       : call.timeout.empty() ? hook.timeout
                                                              : std::max(kPatchTimeout, 2 * hook.timeout.value_or(0));
    Json handler = handler_for(call, short_name(hook.command), timeout);
    if (hook.async && !is_last) {
      handler["async"] = true;
    } else if ((!call.timeout.empty() && call.event == "PreToolUse") || (call.fails_closed && can_block(call.event))) {
      handler["onFailure"] = "block";  // no patch gets through by being too large to check
    }
    if (!hook.status_message.empty()) {
      handler["statusMessage"] = hook.status_message;
    }
    return handler;
  }

  [[nodiscard]] bool mentions(const model::Hook& hook, std::string_view word) const {
    return scripts_.mentions({hook.command}, word);
  }

  /// Where Codex keeps the runner from doing as Claude Code does.
  void warn_of_limits(const model::Hook& hook, const bundle::HookCall& call) {
    const auto warn = [&](const std::string& cause, const std::string& risk, const char* hint) {
      emission_.record(hook.origin, hook.item, Fate::approximated, bundle::kHooksFile, cause + ".", risk);
      emission_.diagnostics.warning(
          {.code = "hook-limit", .place = hook.origin, .message = cause + ". " + risk, .hint = hint});
    };
    if (call.event == "PostToolUse" && !call.is_native && mentions(hook, "updatedToolOutput")) {
      warn("Codex shows the first output of a slow command before any hook sees it",
           "This hook replaces only the last part, and a replacement ends the model's script.",
           "to keep a secret from the model, refuse the command on PreToolUse");
    }
    if (call.event == "SubagentStop" && call.reads_transcript && mentions(hook, "agent_transcript_path")) {
      warn("Codex encrypts the brief that a real model gives a subagent",
           "This hook finds the subagent's calls and answers in its transcript, but not its brief.",
           "if it needs the brief, have the subagent repeat it in its answer");
    }
  }

  /// One group for each handler, so that packs and users can add and remove theirs independently.
  void append(const Event& event, const std::string& matcher, Json handler) {
    has_commands_ |= handler.contains("command");
    if (event.takes_context && handler.contains("command")) {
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
      put(Fate::approximated, fmt::format("No hook of Codex's sees a tool like {}.", code_list(unmatched, "or")),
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
  model::PackScripts scripts_;
  std::map<std::string_view, std::vector<Json>> groups_;
  bool has_commands_ = false;
  bool loads_environment_ = false;
  bool replays_compaction_ = false;
  bool quiets_node_;
};

}  // namespace

void emit_hooks(Emission& emission) {
  HooksFile table(emission);
  for (const model::Hook& hook : emission.pack.hooks) {
    table.add(hook);
  }
  table.write();
  report_hook_network(emission);
}

}  // namespace ccgs::emit
