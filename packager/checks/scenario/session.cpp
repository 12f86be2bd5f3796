#include "scenario/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include "os/process.h"
#include "scenario/workspace.h"
#include "util/json.h"

namespace ccgs::scenario {
namespace {

// Codex's `apply_patch` format. What cannot apply throws a `Failure` (scenario-failed).

using Lines = std::vector<std::string_view>;
using Body = std::span<const std::string_view>;

constexpr std::string_view kBegin = "*** Begin Patch";
constexpr std::string_view kEnd = "*** End Patch";
constexpr std::string_view kAdd = "*** Add File: ";
constexpr std::string_view kUpdate = "*** Update File: ";
constexpr std::string_view kDelete = "*** Delete File: ";
constexpr std::string_view kMove = "*** Move to: ";
constexpr std::string_view kEndOfFile = "*** End of File";

Failure unfit(const std::string& cause) { return failed("the change does not apply: " + cause, "correct this step"); }

RelPath target(std::string_view written, const Workspace& workspace) {
  const auto path = written.starts_with('/') ? std::nullopt : workspace.start().resolve(trim(written));
  if (!path || path->is_root()) {
    throw unfit(fmt::format("`{}` is no path inside the project", written));
  }
  return *path;
}

File existing(const RelPath& path, const Workspace& workspace) {
  const auto file = os::read_if_present(workspace.project() / path.str());
  if (!file) {
    throw unfit(fmt::format("`{}` does not exist", path.str()));
  }
  return *file;
}

std::string marked(std::string_view mark, std::string_view text) {
  std::string lines;
  for (const std::string_view line : split_lines(text)) {
    lines += fmt::format("{}{}\n", mark, line);
  }
  return lines;
}

/// A patch replaces whole lines, so `old` grows to the lines that hold it.
std::string edit_hunk(const ScenarioStep& step, const Workspace& workspace) {
  const std::string text = existing(target(step.subject, workspace), workspace).bytes();
  const std::string old_text = step.detail("old");
  const std::size_t at = text.find(old_text);
  if (at == std::string::npos || at != text.rfind(old_text) || old_text.empty()) {
    throw unfit(fmt::format("`{}` must hold the text of `old` exactly once", step.subject));
  }
  const std::size_t end = at + old_text.size();
  const std::size_t from = at - start_of_line(text, at).size();
  const std::string before = text.substr(from, at - from);
  const std::string after = end == text.size() ? "" : fmt::format("{}\n", rest_of_line(text, end));
  return "@@\n" + marked("-", before + old_text + after) + marked("+", before + step.detail("new") + after);
}

/// Where `wanted` starts, at or after `from`. As in Codex, an exact match wins over one that differs in outer spaces.
std::size_t seek(const Lines& lines, const Lines& wanted, std::size_t from) {
  const Body rest = Body(lines).subspan(from);
  auto found = std::ranges::search(rest, wanted);
  for (const auto relaxed : {trim_end, trim}) {
    found = found.empty() ? std::ranges::search(rest, wanted, {}, relaxed, relaxed) : found;
  }
  if (found.empty()) {
    throw unfit(fmt::format("the file lacks the lines that start with `{}`", wanted.front()));
  }
  return from + static_cast<std::size_t>(found.begin() - rest.begin());
}

std::string updated(const std::string& text, Body body) {
  Lines lines = split_lines(text);
  Lines removed;
  Lines added;
  std::size_t next = 0;
  const auto finish_hunk = [&](bool at_end) {
    if (removed.empty()) {
      lines.insert(lines.end(), added.begin(), added.end());
    } else {
      next = seek(lines, removed, at_end && lines.size() >= removed.size() ? lines.size() - removed.size() : next);
      const auto first = lines.begin() + static_cast<std::ptrdiff_t>(next);
      lines.insert(lines.erase(first, first + std::ssize(removed)), added.begin(), added.end());
      next += added.size();
    }
    removed.clear();
    added.clear();
  };
  for (const std::string_view line : body) {
    const char mark = line.empty() ? ' ' : line.front();
    if (line.starts_with("@@") || line == kEndOfFile) {
      finish_hunk(line == kEndOfFile);
      next = line.starts_with("@@ ") ? seek(lines, {line.substr(3)}, next) + 1 : next;
      continue;
    }
    if (mark != ' ' && mark != '+' && mark != '-') {
      throw unfit(fmt::format("`{}` starts with none of a space, `+` and `-`", line));
    }
    if (mark != '+') {
      removed.push_back(line.substr(line.empty() ? 0 : 1));
    }
    if (mark != '-') {
      added.push_back(line.substr(line.empty() ? 0 : 1));
    }
  }
  finish_hunk(false);
  std::string result;
  for (const std::string_view line : lines) {
    result.append(line).push_back('\n');
  }
  return result;
}

/// Returns the file's line in the tool's answer.
std::string apply_section(std::string_view header, Body body, const Workspace& workspace) {
  std::string_view name = header.substr(header.find(": ") + 2);
  const RelPath path = target(name, workspace);
  if (header.starts_with(kAdd)) {
    if (!std::ranges::all_of(body, [](std::string_view line) { return line.starts_with('+'); })) {
      throw unfit("each line of an added file must start with `+`");
    }
    workspace.write({{path, File(updated("", body))}});
    return fmt::format("A {}\n", name);
  }
  const File before = existing(path, workspace);
  if (header.starts_with(kDelete)) {
    os::remove_file(workspace.project() / path.str());
    return fmt::format("D {}\n", name);
  }
  if (!body.empty() && body.front().starts_with(kMove)) {
    name = body.front().substr(kMove.size());
    body = body.subspan(1);
  }
  const FileTree after = {{target(name, workspace), File(updated(before.bytes(), body), before.executable())}};
  os::remove_file(workspace.project() / path.str());
  workspace.write(after);
  return fmt::format("M {}\n", name);
}

bool is_header(std::string_view line) {
  return line.starts_with(kAdd) || line.starts_with(kUpdate) || line.starts_with(kDelete);
}

/// The patch that a model would send for a `patch`, `write` or `edit` step.
std::string patch_text(const ScenarioStep& step, const Workspace& workspace) {
  if (step.action == StepAction::write) {
    return fmt::format("{}\n{}{}\n{}{}", kBegin, kAdd, step.subject, marked("+", step.detail("content")), kEnd);
  }
  if (step.action == StepAction::edit) {
    return fmt::format("{}\n{}{}\n{}{}", kBegin, kUpdate, step.subject, edit_hunk(step, workspace), kEnd);
  }
  std::string patch(trim(step.subject));
  const Lines lines = split_lines(patch);
  if (lines.size() < 3 || lines.front() != kBegin || lines.back() != kEnd || !is_header(lines[1])) {
    throw unfit(fmt::format("a patch names at least one file between `{}` and `{}`", kBegin, kEnd));
  }
  return patch;
}

/// Changes the project, and returns what the tool would answer.
std::string apply_patch(const std::string& patch, const Workspace& workspace) {
  const Lines lines = split_lines(patch);
  Strings changes;
  for (auto header = lines.begin() + 1; header != lines.end() - 1;) {
    const auto next = std::find_if(header + 1, lines.end() - 1, is_header);
    changes.push_back(apply_section(*header, Body(header + 1, next), workspace));
    header = next;
  }
  std::ranges::stable_sort(changes, {}, [](const std::string& line) { return std::string_view("AMD").find(line[0]); });
  return "Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated the following files:\n" + join(changes, "");
}

// The keys are those of the output schemas inside Codex.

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

}  // namespace

HookSimulator::HookSimulator(const Workspace& workspace, int command_seconds)
    : workspace_(workspace), command_seconds_(command_seconds), hooks_(workspace.pack().hooks()) {}

Json HookSimulator::payload(const std::string& event, const Json& fields) const {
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

void HookSimulator::run_hook(const bundle::EmittedHook& hook, const Json& fields) {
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

bool HookSimulator::fire(const std::string& event, const std::string& subject, const Json& fields) {
  const std::size_t before = seen_.reasons.size();
  for (const bundle::EmittedHook& hook : hooks_) {
    if (hook.event == event && matches(text_field(hook.matcher), subject)) {
      run_hook(hook, fields);
    }
  }
  return seen_.reasons.size() == before;
}

bool HookSimulator::before_call(const std::string& tool, Json& input) {
  updated_input_.clear();
  const bool goes_ahead =
      fire("PreToolUse", tool,
           {{"tool_name", tool}, {"tool_input", input}, {"tool_use_id", fmt::format("call_{}", ++calls_)}});
  if (!updated_input_.empty()) {
    input = Json::parse(updated_input_);
  }
  return goes_ahead;
}

void HookSimulator::after_call(const std::string& tool, const Json& input, const std::string& response) {
  fire("PostToolUse", tool,
       {{"tool_name", tool},
        {"tool_input", input},
        {"tool_response", response},
        {"tool_use_id", fmt::format("call_{}", calls_)}});
}

void HookSimulator::change_files(const ScenarioStep& step) {
  const std::string patch = patch_text(step, workspace_);
  Json input = {{"command", patch}};
  if (before_call("apply_patch", input)) {
    after_call("apply_patch", input, apply_patch(patch, workspace_));
  }
}

void HookSimulator::spawn(const ScenarioStep& step) {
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

StepResult HookSimulator::play(const ScenarioStep& step) {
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

}  // namespace ccgs::scenario
