#include "runner/outcome.h"

#include <fmt/core.h>

#include <algorithm>

namespace ccgs::runner {
namespace {

constexpr int kBlocks = 2;
constexpr int kNotFound = 127;

std::string_view without_line_ends(std::string_view text) { return text.substr(0, text.find_last_not_of("\r\n") + 1); }
std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

/// The file in `python3: can't open file 'FILE'` or `sh: 0: cannot open FILE`, if that is the first line.
std::string_view unopened_file(std::string_view error) {
  const std::string_view line = rest_of_line(error, 0);
  const std::string_view after_program = line.substr(std::min(line.find(' '), line.size()));
  for (const std::string_view words : {" can't open file '", " 0: cannot open ", " 0: Can't open "}) {
    if (after_program.starts_with(words)) {
      const std::string_view rest = after_program.substr(words.size());
      return rest.substr(0, std::min(rest.find("': "), rest.find(": ")));
    }
  }
  return {};
}

/// The file in the first line of the form `FILE: line 3: ` or `FILE: 3: `.
std::string_view file_at_fault(std::string_view error) {
  for (const std::string_view line : split_lines(error)) {
    const std::size_t end = line.find(": ");
    const std::string_view rest = end == std::string_view::npos ? "" : line.substr(end + 2);
    const std::string_view place = rest.substr(0, rest.find(": "));
    if (place.size() < rest.size() && std::ranges::count(place, ' ') < 2 &&
        parse_int(place.substr(place.rfind(' ') + 1))) {
      return line.substr(0, end);
    }
  }
  return {};
}

/// A shell or Python that cannot read the hook's script exits with 2, like a hook that blocks.
void check_own_script(const HookRun& run, const os::ProcessSpec& spec, os::ProcessResult& result) {
  constexpr std::size_t kOpening = 4096;
  const std::string_view error = std::string_view(result.err).substr(0, kOpening);
  if (const std::string_view file = unopened_file(error); !name_in(file).empty()) {
    result.status = contains(run.call.command, name_in(file)) ? kNotFound : result.status;
    return;
  }
  const std::string_view file = file_at_fault(error);
  const std::string path = calls::absolute_path(file, run.project.root);
  // A hook may well report on a broken script of the user's.
  const bool is_own =
      !file.empty() && (contains(run.call.command, name_in(file)) || contains("/" + std::string(file), "/.codex/") ||
                        path.starts_with(spec.environment.at("CLAUDE_PLUGIN_ROOT").value_or("") + "/"));
  const auto script = is_own ? text_of(path) : std::nullopt;
  const char* const mend = "Install or export the pack again, or restore that file.";
  if (script && contains(*script, "\r\n")) {
    throw cannot_run(fmt::format("{} has CRLF line ends, which a shell cannot read.", file), mend);
  }
  const bool ran_in_bash = os::Path(spec.argv.front()).stem() == "bash";
  if (script && ran_in_bash &&
      os::run_process({.argv = {spec.argv.front(), "-O", "extglob", "-n", path}}).status != 0) {
    throw cannot_run(fmt::format("{} has a syntax error.", file), mend);
  }
}

/// A script that cuts a text inside a character must not lose its verdict over that.
Json parse_leniently(std::string_view printed) {
  std::string text = text_field(Json::parse(json_line(printed)));
  const auto is_half = [&](std::size_t at, std::string_view digits) {
    return text.compare(std::min(at, text.size()), 2, "\\u") == 0 && at + 5 < text.size() &&
           contains("dD", text.substr(at + 2, 1)) && contains(digits, to_lower(text.substr(at + 3, 1)));
  };
  constexpr std::size_t kEscape = 6;
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 2)) {
    if (is_half(at, "89ab") && is_half(at + kEscape, "cdef")) {
      at += kEscape;
    } else if (is_half(at, "89abcdef")) {
      text.replace(at, kEscape, "\\ufffd");
    }
  }
  return Json::parse(text, nullptr, /*allow_exceptions=*/false);
}

/// What a hook printed, if that is a JSON object.
class Answer {
 public:
  explicit Answer(std::string_view printed)
      : json_(trim(without_bom(printed)).starts_with('{') ? parse_leniently(printed) : Json()) {}

  [[nodiscard]] bool exists() const { return json_.is_object(); }

  /// The first of these that is there. A leading `.` stands for `hookSpecificOutput`.
  [[nodiscard]] Json value(std::initializer_list<std::string_view> paths) const {
    for (const std::string_view path : paths) {
      const Strings keys = list_of(
          split(path, '.'), [](std::string_view key) { return std::string(key.empty() ? "hookSpecificOutput" : key); });
      if (const Json* found = value_at(json_, keys); found != nullptr && !found->is_null()) {
        return *found;
      }
    }
    return {};
  }

  [[nodiscard]] std::string text(std::initializer_list<std::string_view> paths) const {
    const Json found = value(paths);
    return found.is_null() ? "" : found.is_string() ? text_field(found) : json_line(found);
  }

  [[nodiscard]] std::string reason() const {
    return text({".permissionDecisionReason", ".decision.message", "reason"});
  }

 private:
  Json json_;
};

/// The rewritten input in Codex's terms, or null where it has none.
Json codex_input(const std::string& tool, Json input) {
  if (tool == "apply_patch" || tool == "Bash") {
    return tool == "Bash" && field(input, {"command"}).is_string() ? Json{{"command", input["command"]}} : Json();
  }
  if (tool.ends_with("spawn_agent") && !tool.starts_with("mcp__")) {
    const std::string role = text_field(input, {"subagent_type"});
    input["message"] = text_field(input, {"prompt"});
    if (!role.empty() && role != "general-purpose") {
      input["agent_type"] = role == "Explore" ? "explorer" : role.substr(role.rfind(':') + 1);
    }
    for (const char* key : {"prompt", "subagent_type", "description"}) {
      input.erase(key);
    }
  }
  return input;
}

/// A tool's result in any of Claude Code's shapes, as text.
std::string output_text(const Json& output) {
  if (output.contains("stdout")) {
    const std::string error = text_field(output, {"stderr"});
    return text_field(output, {"stdout"}) + (error.empty() ? "" : "\n" + error);
  }
  return output.is_string() ? text_field(output) : json_line(output);
}

/// Says whether the answer approves a permission request.
bool take_verdict(HookRun& run, const Answer& answer, const Json& payload) {
  const bool is_before_call = run.call.event == "PreToolUse";
  const Strings verdicts = {to_lower(text_field(answer.value({"decision"}))),
                            to_lower(answer.text({".decision.behavior"})),
                            is_before_call ? to_lower(answer.text({".permissionDecision"})) : ""};
  const std::string reason = answer.reason();
  if (has_item(verdicts, "deny") || has_item(verdicts, "block")) {
    run.reply.block(reason);
    return false;
  }
  if (is_before_call &&
      std::ranges::any_of(verdicts, [](const std::string& one) { return !has_item({"", "allow", "approve"}, one); })) {
    run.reply.block(reason + (reason.empty() ? "" : "\n") +
                    "A hook wants the user to confirm this call, and Codex hooks cannot ask. Do not work around it: "
                    "tell the user, who can do it themselves.");
    return false;
  }
  const Json changes = answer.value({".updatedInput", ".decision.updatedInput"});
  Json input = changes.is_object() ? field(payload, {"tool_input"}) : Json();
  if (input.is_object()) {
    input.update(changes);
  }
  const bool is_rewritten = input.is_object() && input != payload.at("tool_input");
  if (is_rewritten && is_before_call) {
    // A Read, an Edit and the like are only a part of Codex's call.
    const std::string tool = text_field(payload, {"tool_name"});
    run.reply.updated_input =
        tool != run.field("tool_name") && !has_item({"Agent", "Task"}, tool) && !tool.starts_with("mcp__")
            ? Json()
            : codex_input(run.field("tool_name"), input);
    if (run.reply.updated_input.is_null()) {
      run.reply.block("A hook wants this call made with other input. Make it again with: " + json_line(input));
    } else if (run.field("tool_name") == "Bash") {
      run.reply.updated_input["command"] = with_environment_files(run, text_field(input, {"command"}));
    }
  }
  // An approval that rests on a rewrite is left to the user, as Codex cannot rewrite a permission request.
  return verdicts[1] == "allow" && !is_rewritten;
}

void take_words(HookRun& run, const Answer& answer, const Json& payload) {
  const std::string& event = run.call.event;
  const std::string context = answer.text({".additionalContext", "additionalContext"});
  // Context at the end of a turn is there for the model to act on, so the turn goes on.
  if (event.ends_with("Stop") && !trim(context).empty() && answer.text({".hookEventName"}) == event) {
    run.reply.block(context);
  } else {
    run.reply.advise(context);
  }
  if (const Json output = answer.value({".updatedToolOutput", ".updatedMCPToolOutput"});
      event == "PostToolUse" && !output.is_null() &&
      output_text(output) != output_text(field(payload, {"tool_response"}))) {
    run.reply.updated_output = output_text(output);
  }
}

std::optional<os::ProcessResult> run_in_time(const os::ProcessSpec& spec) {
  try {
    return os::run_process(spec);
  } catch (const Failure& failure) {
    if (failure.diagnostic().code != "timed-out") {
      throw;
    }
    return std::nullopt;
  }
}

}  // namespace

RunVerdict run_once(HookRun& run, os::ProcessSpec spec, const Json& payload) {
  const std::string& event = run.call.event;
  Reply& reply = run.reply;
  const auto tell = [&](const std::string& what) {
    const std::string text = fmt::format("A {} hook of {} {}: {}", event, run.call.pack, what, run.call.command);
    run.call.fails_closed ? reply.block(text) : reply.for_user.add(text);
  };
  spec.input = json_line(payload) + "\n";
  auto result = run_in_time(spec);
  if (!result) {
    tell(fmt::format("{} {} s", bundle::kTimedOut, run.call.timeout));
    return RunVerdict::failed;
  }
  if (result->status == 0 && run.call.is_native) {
    reply.verbatim = std::move(result->out);
    return RunVerdict::none;
  }
  if (result->status != 0) {
    check_own_script(run, spec, *result);
  }
  const Answer answer(result->out);
  const std::string_view printed = answer.exists() ? "" : without_line_ends(result->out);
  const std::string_view error = without_line_ends(result->err);
  if (result->status == kBlocks && (event != "PermissionRequest" || run.call.is_native)) {
    const std::string reason = answer.reason();
    reply.block(!error.empty() ? error : !reason.empty() ? reason : printed);
    return RunVerdict::none;
  }
  if (result->status != 0) {
    tell(fmt::format("ended with status {}", result->status));
  }
  event.ends_with("ToolUse") ? reply.for_user.add(printed) : reply.advise(printed);
  take_words(run, answer, payload);
  reply.advise(error);
  reply.for_user.add(answer.text({"systemMessage"}));
  if (answer.value({"continue"}) == false) {
    reply.stop(answer.text({"stopReason"}));
  }
  return take_verdict(run, answer, payload) ? RunVerdict::approves
         : result->status == 0              ? RunVerdict::none
                                            : RunVerdict::failed;
}

}  // namespace ccgs::runner
