// The keys are those of the output schemas inside Codex.
#include "scenario/reply.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "util/json.h"
#include "util/json_fields.h"

namespace ccgs::scenario {
namespace {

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

}  // namespace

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

}  // namespace ccgs::scenario
