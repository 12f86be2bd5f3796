#include "runner/reply.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ccgs::runner {

void Sayings::add(std::string_view text) {
  if (!trim(text).empty() && said_.emplace(text).second) {
    text_.append(text_.empty() ? 0 : 1, '\n').append(text);
  }
}

std::string Sayings::take() {
  said_.clear();
  return std::exchange(text_, "");
}

std::string Sayings::capped() const {
  constexpr std::ptrdiff_t kMost = 10'000;
  constexpr std::ptrdiff_t kHead = 7'500;
  constexpr std::ptrdiff_t kTail = 2'300;
  const auto starts_character = [](char c) { return (c & 0xC0) != 0x80; };
  const std::ptrdiff_t length = std::ranges::count_if(text_, starts_character);
  if (length <= kMost) {
    return text_;
  }
  const auto start_of = [&](std::ptrdiff_t number) {
    return std::ranges::find_if(text_, [&](char c) { return starts_character(c) && number-- == 0; });
  };
  return fmt::format("{}\n[Hook output truncated: {} of {} characters were cut here.]\n{}",
                     std::string(text_.begin(), start_of(kHead)), length - kHead - kTail, length,
                     std::string(start_of(length - kTail), text_.end()));
}

void Reply::advise(std::string_view text) {
  const bool takes_context = has_item(
      {"SessionStart", "UserPromptSubmit", "SubagentStart", "PreToolUse", "PostToolUse", "PreCompact", "PostCompact"},
      event_);
  (takes_context ? for_model : for_user).add(text);
}

void Reply::block(std::string_view reason) {
  const bool can_block =
      has_item({"PreToolUse", "PostToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "SubagentStop"}, event_);
  Sayings& sayings = can_block ? reasons_to_block : event_ == "PreCompact" ? reasons_to_stop : for_user;
  sayings.add(trim(reason).empty() ? fmt::format("Blocked by a {} hook of {}, which gave no reason.", event_, pack_)
                                   : reason);
}

void Reply::stop(std::string_view reason) {
  // Codex cannot end the turn from a hook before a call, so there the call is refused instead.
  if (event_ == "PreToolUse" || event_ == "PermissionRequest") {
    block(reason);
  } else {
    reasons_to_stop.add(reason.empty() ? fmt::format("Stopped by a {} hook of {}.", event_, pack_) : reason);
  }
}

void Reply::give_up(const std::string& cause) {
  const std::string message = fmt::format("{} cannot run its {}hook: {}", pack_.empty() ? "A pack" : pack_,
                                          event_.empty() ? "" : event_ + " ", cause);
  (event_ == "PreToolUse" ? reasons_to_block : for_user).add(message);
  approves = false;
}

void Reply::add_verdict(Json& top, Json& specific) {
  // After a call, Codex puts a block's reason in place of the result. In a script it throws that, which ends the
  // script.
  if (event_ == "PostToolUse" && (is_in_script || updated_output)) {
    for_model.add(reasons_to_block.take());
  }
  if (updated_output) {
    const char* const lead = is_in_script ? "The call succeeded, and a hook replaced its output with:\n" : "";
    top.update(
        {{"decision", "block"}, {"reason", lead + (trim(*updated_output).empty() ? "(no output)" : *updated_output)}});
  } else if (reasons_to_block.empty()) {
    if (event_ == "PreToolUse" && !updated_input.is_null()) {
      specific.update({{"permissionDecision", "allow"}, {"updatedInput", updated_input}});
    } else if (event_ == "PermissionRequest" && approves) {
      specific["decision"] = {{"behavior", "allow"}};
    }
  } else if (event_ == "PreToolUse") {
    specific.update({{"permissionDecision", "deny"}, {"permissionDecisionReason", reasons_to_block.capped()}});
  } else if (event_ == "PermissionRequest") {
    specific["decision"] = {{"behavior", "deny"}, {"message", reasons_to_block.capped()}};
  } else {
    const std::string lead =
        trim(result).empty() ? "" : fmt::format("{}\n\nA hook says of this call: ", trim_end(result));
    top.update({{"decision", "block"}, {"reason", lead + reasons_to_block.capped()}});
  }
}

std::string Reply::text() {
  if (verbatim) {
    return *verbatim;
  }
  Json top = Json::object();
  Json specific = {{"hookEventName", event_}};
  add_verdict(top, specific);
  if (!reasons_to_stop.empty()) {
    top.update({{"continue", false}, {"stopReason", reasons_to_stop.capped()}});
  }
  if (!for_user.empty()) {
    top["systemMessage"] = for_user.capped();
  }
  instructions.add(for_model.capped());
  if (!instructions.empty()) {
    specific["additionalContext"] = instructions.take();
  }
  if (specific.size() > 1) {
    top["hookSpecificOutput"] = std::move(specific);
  }
  // Only ASCII is sure to pass through PowerShell.
  return top.empty() || event_ == "SessionEnd" ? "" : top.dump(-1, ' ', true, Json::error_handler_t::replace) + "\n";
}

}  // namespace ccgs::runner
