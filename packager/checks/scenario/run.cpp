#include "scenario/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>

#include "os/interrupt.h"
#include "os/process.h"
#include "util/json.h"

namespace ccgs::scenario {
namespace {

/// What Codex makes of one run of a hook.
struct Reply {
  std::optional<std::string> block;  // the reason for a refusal or a stop
  std::string context;               // for the model
  std::string message;               // for the user
  std::string updated_input;         // JSON, or empty
  std::string rejection;             // why Codex would mark the run as failed, or empty
};

using Type = Json::value_t;
using Keys = std::map<std::string, Type>;

bool takes_text(const std::string& event) {
  return has_item({"SessionStart", "UserPromptSubmit", "SubagentStart"}, event);
}

bool can_block(const std::string& event) {
  return has_item({"UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStop", "Stop"}, event);
}

/// Also drops each null, which Codex reads as absent.
std::string wrong_key(Json& object, const Keys& keys) {
  Json kept = Json::object();
  for (const auto& [key, value] : object.items()) {
    if (!keys.contains(key)) {
      return fmt::format("this event has no key `{}`", key);
    }
    if (value.type() == keys.at(key)) {
      kept[key] = value;
    } else if (!value.is_null() || keys.at(key) == Type::boolean) {
      return fmt::format("`{}` has the wrong type", key);
    }
  }
  object = std::move(kept);
  return "";
}

/// The keys are those of the output schemas inside Codex.
std::string wrong_shape(const std::string& event, Json& answer) {
  Keys keys = {{"continue", Type::boolean},
               {"stopReason", Type::string},
               {"suppressOutput", Type::boolean},
               {"systemMessage", Type::string}};
  Keys specific = {{"hookEventName", Type::string}, {"additionalContext", Type::string}};
  if (can_block(event)) {
    keys.insert({{"decision", Type::string}, {"reason", Type::string}});
  }
  if (takes_text(event) || event.ends_with("ToolUse")) {
    keys.emplace("hookSpecificOutput", Type::object);
  }
  if (event == "PreToolUse") {
    specific.insert({{"permissionDecision", Type::string},
                     {"permissionDecisionReason", Type::string},
                     {"updatedInput", Type::object}});
  }
  std::string wrong = wrong_key(answer, keys);
  if (!wrong.empty() || !answer.contains("hookSpecificOutput")) {
    return wrong;
  }
  return answer["hookSpecificOutput"].contains("hookEventName") ? wrong_key(answer["hookSpecificOutput"], specific)
                                                                : "`hookSpecificOutput` lacks `hookEventName`";
}

std::string wrong_meaning(const std::string& event, const Json& answer, const Json& specific) {
  const bool goes_on = answer.value("continue", true);
  const std::string permission = text_field(specific, {"permissionDecision"});
  const std::vector<std::pair<bool, const char*>> faults = {
      {answer.contains("decision") && answer.at("decision") != "block", "`decision` can only be `block`"},
      {answer.contains("decision") && trim(text_field(answer, {"reason"})).empty(), "`block` needs a `reason`"},
      {event.ends_with("ToolUse") && goes_on && answer.contains("reason") && !answer.contains("decision"),
       "`reason` needs a `decision`"},
      {event.ends_with("ToolUse") && answer.value("suppressOutput", false), "this event has no `suppressOutput`"},
      {event == "PreToolUse" && (!goes_on || answer.contains("stopReason")), "this event cannot stop the turn"},
      {!has_item({"", "allow", "deny"}, permission), "`permissionDecision` can only be `allow` or `deny`"},
      {(permission == "allow") != specific.contains("updatedInput"), "`allow` and `updatedInput` need each other"},
      {permission == "deny" && trim(text_field(specific, {"permissionDecisionReason"})).empty(),
       "`deny` needs a reason"},
      {permission.empty() && specific.contains("permissionDecisionReason"), "a reason needs a `permissionDecision`"}};
  for (const auto& [applies, cause] : faults) {
    if (applies) {
      return cause;
    }
  }
  return "";
}

Reply judge_json(const std::string& event, Json answer) {
  if (std::string wrong = wrong_shape(event, answer); !wrong.empty()) {
    return {.rejection = std::move(wrong)};
  }
  const Json specific = answer.value("hookSpecificOutput", Json::object());
  Reply reply{.context = text_field(specific, {"additionalContext"}),
              .message = text_field(answer, {"systemMessage"}),
              .updated_input = specific.contains("updatedInput") ? specific.at("updatedInput").dump() : "",
              .rejection = wrong_meaning(event, answer, specific)};
  if (!answer.value("continue", true) && event.ends_with("Stop")) {
    reply.message += text_field(answer, {"stopReason"});  // stopping is what these events do unless they are blocked
  } else if (!answer.value("continue", true)) {
    reply.block = text_field(answer, {"stopReason"});
  } else if (text_field(specific, {"permissionDecision"}) == "deny") {
    reply.block = text_field(specific, {"permissionDecisionReason"});
  } else if (answer.contains("decision")) {
    reply.block = text_field(answer, {"reason"});
  }
  return reply;
}

Reply judge_reply(const std::string& event, const os::ProcessResult& run) {
  if (run.status == 2 && can_block(event) && !trim(run.err).empty()) {
    return {.block = std::string(trim(run.err))};
  }
  if (run.status != 0) {
    return {.rejection = fmt::format("it exited with {}", run.status)};
  }
  const std::string out(trim(run.out));
  if (out.empty() || event == "SessionEnd") {
    return {};
  }
  if (Json answer = Json::parse(out, nullptr, false); answer.is_object()) {
    return judge_json(event, std::move(answer));
  }
  if (out.starts_with('{') || out.starts_with('[') || event.ends_with("Stop")) {
    return {.rejection = "its output is no JSON object"};
  }
  return {.context = takes_text(event) ? out : ""};
}

constexpr int kDefaultHookSeconds = 600;
constexpr std::string_view kSessionId = "00000000-0000-7000-8000-000000000001";
constexpr std::string_view kTurnId = "00000000-0000-7000-8000-000000000002";
constexpr std::string_view kAgentId = "00000000-0000-7000-8000-000000000003";

/// A list of plain names must match whole; anything else is a pattern.
bool matches(const std::string& matcher, const std::string& subject) {
  if (matcher.empty()) {
    return true;
  }
  return std::ranges::all_of(matcher, [](char c) { return is_word(c) || c == '|'; })
             ? has_item(split_list(matcher, "|"), subject)
             : std::regex_search(subject, std::regex(matcher));
}

Json stop_fields(const std::string& last_message) {
  return {{"stop_hook_active", false}, {"last_assistant_message", last_message}};
}

/// What one step did.
struct StepResult {
  Strings reasons;  // one for each hook that blocked
  Strings context;
  Strings messages;
  int status = 0;
  std::string output;
};

/// Plays Codex's part: sends each step's events to the installed hooks.
class HookSimulator {
 public:
  HookSimulator(const Workspace& workspace, int command_seconds)
      : workspace_(workspace), command_seconds_(command_seconds), hooks_(workspace.pack().hooks()) {}

  /// Throws a `Failure` if the step cannot be done, or if Codex would mark a hook's run as failed.
  [[nodiscard]] StepResult play(const ScenarioStep& step) {
    seen_ = {};
    workspace_.write(step.files);
    switch (step.action) {
      case StepAction::session_start:
        fire("SessionStart", step.subject, {{"source", step.subject}});
        break;
      case StepAction::prompt:
        fire("UserPromptSubmit", "", {{"prompt", step.subject}});
        break;
      case StepAction::shell:
        // Never run: a scenario for a guard names the very commands that must not run.
        if (Json input = {{"command", step.subject}}; before_call("Bash", input)) {
          after_call("Bash", input, step.detail("response"));
        }
        break;
      case StepAction::patch:
      case StepAction::write:
      case StepAction::edit:
        change_files(step);
        break;
      case StepAction::subagent:
        spawn(step);
        break;
      case StepAction::compact:
        if (const Json fields = {{"trigger", step.subject}};
            fire("PreCompact", step.subject, fields) && fire("PostCompact", step.subject, fields)) {
          fire("SessionStart", "compact", {{"source", "compact"}});
        }
        break;
      case StepAction::stop:
        fire("Stop", "", stop_fields(step.subject));
        break;
      case StepAction::session_end:
        fire("SessionEnd", step.subject, {{"reason", step.subject}});
        break;
      case StepAction::run: {
        const os::ProcessResult result = workspace_.run_command(step.subject, step.detail("stdin"), command_seconds_);
        return {.status = result.status, .output = result.out};
      }
    }
    return seen_;
  }

 private:
  [[nodiscard]] Json payload(const std::string& event, const Json& fields) const {
    Json sent = {{"session_id", kSessionId},
                 {"transcript_path", workspace_.transcript().string()},
                 {"cwd", workspace_.cwd().string()},
                 {"hook_event_name", event}};
    if (!event.starts_with("Session")) {
      sent["turn_id"] = kTurnId;
    }
    if (event != "SessionEnd") {
      sent["model"] = "scenario";
    }
    if (event != "SessionEnd" && !event.ends_with("Compact")) {
      sent["permission_mode"] = "default";
    }
    sent.update(fields);
    if (fields.value("tool_name", "") == "apply_patch") {
      sent["tool_target_is_remote"] = false;
    }
    return sent;
  }

  /// Runs the hooks whose matcher takes `subject`, and says whether none blocked.
  bool fire(const std::string& event, const std::string& subject, const Json& fields) {
    const std::size_t before = seen_.reasons.size();
    for (const bundle::EmittedHook& hook : hooks_) {
      // No server runs in a scenario.
      if (hook.event == event && hook.handler.contains("command") && matches(text_field(hook.matcher), subject)) {
        run_hook(hook, fields);
      }
    }
    return seen_.reasons.size() == before;
  }

  void run_hook(const bundle::EmittedHook& hook, const Json& fields) {
    const std::string& event = hook.event;
    const Json& handler = hook.handler;
    const std::string command = handler.at("command");
    Strings notes = {"hook: " + (hook.call.job == bundle::HookJob::source ? shell_quote(hook.call.command) : command)};
    os::ProcessResult run;
    Reply reply;
    const int seconds = handler.value("timeout", kDefaultHookSeconds);
    try {
      run = workspace_.run_hook(command, payload(event, fields).dump(-1, ' ', false, Json::error_handler_t::replace),
                                seconds);
      reply = judge_reply(event, run);
      if (!hook.call.timeout.empty() &&
          contains(run.out, fmt::format("{} {} s", bundle::kTimedOut, hook.call.timeout))) {
        reply.rejection = fmt::format("it passed its timeout of {} s", hook.call.timeout);
      }
    } catch (const Failure& failure) {
      if (failure.diagnostic().code != "timed-out") {
        throw;
      }
      reply.rejection = fmt::format("it passed its timeout of {} s", seconds);
    }
    if (!reply.rejection.empty()) {
      if (!trim(run.out + run.err).empty()) {
        notes.push_back("it printed: " + one_line(run.out + run.err));
      }
      throw failed(fmt::format("Codex would mark a {} hook as failed: {}", event, reply.rejection),
                   "correct the hook; Codex goes on without its answer", notes);
    }
    if (!reply.context.empty()) {
      seen_.context.push_back(reply.context);
    }
    if (!reply.message.empty()) {
      seen_.messages.push_back(reply.message);
    }
    if (!handler.value("async", false)) {
      if (reply.block) {
        seen_.reasons.push_back(*reply.block);
      }
      updated_input_ = reply.updated_input.empty() ? updated_input_ : reply.updated_input;
    }
  }

  /// Says whether the call goes ahead. A hook may rewrite `input`.
  bool before_call(const std::string& tool, Json& input) {
    updated_input_.clear();
    const bool goes_ahead =
        fire("PreToolUse", tool,
             {{"tool_name", tool}, {"tool_input", input}, {"tool_use_id", fmt::format("call_{}", ++calls_)}});
    if (!updated_input_.empty()) {
      input = Json::parse(updated_input_);
    }
    return goes_ahead;
  }

  void after_call(const std::string& tool, const Json& input, const std::string& response) {
    fire("PostToolUse", tool,
         {{"tool_name", tool},
          {"tool_input", input},
          {"tool_response", response},
          {"tool_use_id", fmt::format("call_{}", calls_)}});
  }

  void change_files(const ScenarioStep& step) {
    const std::string patch = patch_text(step, workspace_);
    Json input = {{"command", patch}};
    if (before_call("apply_patch", input)) {
      after_call("apply_patch", input, apply_patch(patch, workspace_));
    }
  }

  void spawn(const ScenarioStep& step) {
    const std::string tool = "collaborationspawn_agent";
    Json input = {{"task_name", "task"}, {"message", step.detail("task")}, {"agent_type", step.subject}};
    if (!before_call(tool, input)) {
      return;
    }
    after_call(tool, input, R"({"task_name":"/root/task"})");
    Json agent = {{"agent_id", kAgentId}, {"agent_type", step.subject}};
    fire("SubagentStart", step.subject, agent);
    agent["agent_transcript_path"] = workspace_.transcript().string();
    agent.update(stop_fields(step.detail("response")));
    fire("SubagentStop", step.subject, agent);
  }

  const Workspace& workspace_;
  int command_seconds_;
  std::vector<bundle::EmittedHook> hooks_;
  StepResult seen_;
  std::string updated_input_;
  int calls_ = 0;
};

using Aspect = Expectation::Aspect;

constexpr std::size_t kLinesShown = 30;

/// All of it, since text that is missing in one place has often gone to another.
Strings evidence(const StepResult& seen) {
  Strings notes;
  quote(notes, "reason", join(seen.reasons, "\n"));
  quote(notes, "context", join(seen.context, "\n"));
  quote(notes, "message", join(seen.messages, "\n"));
  quote(notes, "output", seen.output);
  return notes.empty() ? Strings{"the step printed nothing"} : notes;
}

std::string text_fault(const Expectation& wanted, const std::string& what, const std::string& text) {
  return contains(text, wanted.text) == wanted.holds
             ? ""
             : fmt::format("{} {} {}", what, wanted.holds ? "lacks" : "must not hold", code_list({wanted.text}));
}

/// Empty if the expectation is met.
std::string fault(const Expectation& wanted, const StepResult& seen, const Workspace& workspace, Strings& notes) {
  switch (wanted.subject) {
    case Aspect::blocked:
      if (seen.reasons.empty() != wanted.holds) {
        return "";
      }
      return wanted.holds ? "no hook blocked this step" : "a hook blocked this step";
    case Aspect::exit:
      return seen.status == wanted.status ? ""
                                          : fmt::format("the exit status is {}, not {}", seen.status, wanted.status);
    case Aspect::reason:
      return text_fault(wanted, "the reason for the block", join(seen.reasons, "\n"));
    case Aspect::context:
      return text_fault(wanted, "the model's context", join(seen.context, "\n"));
    case Aspect::message:
      return text_fault(wanted, "the message for the user", join(seen.messages, "\n"));
    case Aspect::output:
      return text_fault(wanted, "the output", seen.output);
    default:
      return file_fault(wanted, workspace, notes);
  }
}

void stop_if_interrupted() {
  if (os::DeferredInterrupt::is_pending()) {
    throw failed("it was interrupted", "run it again");
  }
}

}  // namespace

void quote(Strings& notes, const std::string& label, const std::string& text) {
  const auto lines = split_lines(trim(text));
  for (std::size_t index = 0; index < std::min(lines.size(), kLinesShown); ++index) {
    notes.push_back(fmt::format("{}: {}", label, lines[index]));
  }
  if (lines.size() > kLinesShown) {
    notes.push_back(fmt::format("{}: (and {})", label, counted(lines.size() - kLinesShown, "more line")));
  }
}

std::string file_fault(const Expectation& wanted, const Workspace& workspace, Strings& notes) {
  const std::vector<RelPath> paths = workspace.find(wanted.glob);
  if (wanted.subject == Aspect::path && !wanted.holds) {
    return paths.empty() ? "" : fmt::format("`{}` exists", paths.front().str());
  }
  if (paths.empty()) {
    return fmt::format("no file matches `{}`", wanted.glob);
  }
  if (wanted.subject == Aspect::path) {
    return "";
  }
  std::string text;
  for (const RelPath& path : paths) {
    text += os::read_file(workspace.project() / path.str()).bytes();
  }
  quote(notes, "file", text);
  return text_fault(wanted, code_list({wanted.glob}), text);
}

void play_steps(const Scenario& scenario, const Workspace& workspace, int& line) {
  HookSimulator session(workspace, scenario.timeout);
  for (const ScenarioStep& step : scenario.steps) {
    stop_if_interrupted();
    line = step.line;
    const StepResult seen = session.play(step);
    for (const Expectation& wanted : step.expectations) {
      line = wanted.line;
      Strings notes = evidence(seen);
      if (const std::string found = fault(wanted, seen, workspace, notes); !found.empty()) {
        throw failed(found, "correct the pack, or the scenario if the pack is right", notes);
      }
    }
  }
}

void check_plugin_unchanged(const Workspace& workspace) {
  if (const Strings changed = workspace.plugin_changes(); !changed.empty()) {
    throw failed("the plugin's folder was changed, so Codex would stop running its hooks",
                 "write in the project, or in CLAUDE_PLUGIN_DATA", changed);
  }
}

Diagnostic failure_at(const Failure& failure, const Scenario& scenario, int line) {
  Diagnostic found = failure.diagnostic();
  if (!found.place.file.empty()) {
    found.notes.push_back("at " + found.place.str());
  }
  found.code = "scenario-failed";
  found.place = {scenario.file, line};
  return found;
}

std::optional<Diagnostic> run_scenario(const Scenario& scenario, const bundle::Bundle& pack) {
  int line = 0;
  try {
    stop_if_interrupted();
    const Workspace workspace(pack, scenario);
    play_steps(scenario, workspace, line);
    line = 0;
    check_plugin_unchanged(workspace);
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure_at(failure, scenario, line);
  }
}

}  // namespace ccgs::scenario
