#include "scenario/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "scenario/patch.h"
#include "scenario/reply.h"

namespace ccgs::scenario {
namespace {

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

Session::Session(const Workspace& workspace, int command_seconds)
    : workspace_(workspace), command_seconds_(command_seconds) {
  const InstalledPack& pack = workspace.pack();
  const File* file = pack.layout == bundle::Layout::plugin ? find_file(pack.plugin, RelPath("hooks/hooks.json"))
                                                           : find_file(pack.project, RelPath(bundle::kHooksFile));
  if (file != nullptr) {
    hooks_ = parse_json(file->bytes(), "hooks.json").at("hooks");
  }
}

Json Session::payload(const std::string& event, const Json& fields) const {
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

void Session::run_handler(const std::string& event, const Json& handler, const Json& fields) {
  const std::string command = handler.at("command");
  const std::size_t own = command.find(" -- ");  // the hook's own command follows the adapter's arguments
  Strings notes = {"hook: " + (own == std::string::npos ? command : command.substr(own + 4))};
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

bool Session::fire(const std::string& event, const std::string& subject, const Json& fields) {
  const std::size_t before = seen_.reasons.size();
  for (const Json& group : hooks_.value(event, Json::array())) {
    if (matches(group.value("matcher", ""), subject)) {
      for (const Json& handler : group.at("hooks")) {
        run_handler(event, handler, fields);
      }
    }
  }
  return seen_.reasons.size() == before;
}

bool Session::before_call(const std::string& tool, Json& input) {
  updated_input_.clear();
  const bool goes_ahead =
      fire("PreToolUse", tool,
           {{"tool_name", tool}, {"tool_input", input}, {"tool_use_id", fmt::format("call_{}", ++calls_)}});
  if (!updated_input_.empty()) {
    input = Json::parse(updated_input_);
  }
  return goes_ahead;
}

void Session::after_call(const std::string& tool, const Json& input, const std::string& response) {
  fire("PostToolUse", tool,
       {{"tool_name", tool},
        {"tool_input", input},
        {"tool_response", response},
        {"tool_use_id", fmt::format("call_{}", calls_)}});
}

void Session::change_files(const Step& step) {
  const std::string patch = patch_text(step, workspace_);
  Json input = {{"command", patch}};
  if (before_call("apply_patch", input)) {
    after_call("apply_patch", input, apply_patch(patch, workspace_));
  }
}

void Session::spawn(const Step& step) {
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

Observed Session::play(const Step& step) {
  seen_ = {};
  workspace_.write(step.files);
  switch (step.action) {
    case Action::session_start:
      fire("SessionStart", step.subject, {{"source", step.subject}});
      break;
    case Action::prompt:
      fire("UserPromptSubmit", "", {{"prompt", step.subject}});
      break;
    case Action::shell:
      // Never run: a scenario for a guard names the very commands that must not run.
      if (Json input = {{"command", step.subject}}; before_call("Bash", input)) {
        after_call("Bash", input, step.detail("response"));
      }
      break;
    case Action::patch:
    case Action::write:
    case Action::edit:
      change_files(step);
      break;
    case Action::subagent:
      spawn(step);
      break;
    case Action::compact:
      if (const Json fields = {{"trigger", step.subject}};
          fire("PreCompact", step.subject, fields) && fire("PostCompact", step.subject, fields)) {
        fire("SessionStart", "compact", {{"source", "compact"}});
      }
      break;
    case Action::stop:
      fire("Stop", "", stop_fields(step.subject));
      break;
    case Action::session_end:
      fire("SessionEnd", step.subject, {{"reason", step.subject}});
      break;
    case Action::run: {
      const os::ProcessResult result = workspace_.run_command(step.subject, step.detail("stdin"), command_seconds_);
      return {.status = result.status, .output = result.out};
    }
  }
  return seen_;
}

}  // namespace ccgs::scenario
