// Turns one Codex event into the runs that Claude Code would make of the hook.
#include <fmt/core.h>

#include <map>

#include "os/environment.h"
#include "runner/claude_calls.h"
#include "runner/hook_process.h"
#include "runner/outcome.h"
#include "runner/store.h"
#include "runner/thread.h"
#include "runner/tool_call.h"
#include "runner/transcript.h"
#include "util/hash.h"

namespace ccgs::runner {
namespace {

/// Claude Code takes status 1 for an answer, and not a failure, from the programs that search or compare.
bool has_succeeded(const std::string& text, int status) {
  struct LastCommand : calls::CommandSink {
    void command(const calls::Command& command) override { words = command.words; }
    Strings words;
  } last;
  int depth = 0;
  if (status != 1 ||
      !succeeds([&] { (os::kIsWindows ? calls::read_powershell : calls::read_shell)(text, last, depth); })) {
    return status == 0;
  }
  const calls::Words words = calls::without_lead(last.words);
  const std::string program = words.empty() ? "" : calls::program_of(words.front());
  return has_item({"grep", "egrep", "fgrep", "rg", "find", "diff", "test", "["}, program) ||
         (program == "git" && words.size() > 1 && has_item({"diff", "grep"}, words[1]));
}

class SourceHook {
 public:
  explicit SourceHook(HookRun& run)
      : run_(run), table_(read_table(run).value_or(bundle::HookTable())), thread_(run, table_) {}

  /// A hook in the frontmatter of an agent or a skill is not for every thread.
  [[nodiscard]] bool is_due() const {
    const bundle::HookCall& call = run_.call;
    return (call.role.empty() || thread_.role() == call.role) &&
           (call.skill.empty() || thread_.has_started(call.skill));
  }

  void run_natively() {
    if (const auto process = hook_process(run_, table_)) {
      run_once(run_, *process, run_.payload);
    }
  }

  void run_for_event() {
    const std::map<std::string, const char*> keys = {{"SessionStart", "source"},      {"SessionEnd", "reason"},
                                                     {"SubagentStart", "agent_type"}, {"SubagentStop", "agent_type"},
                                                     {"PreCompact", "trigger"},       {"PostCompact", "trigger"}};
    Json payload = run_.payload;
    if (const auto key = keys.find(run_.call.event); key != keys.end()) {
      const std::string subject = run_.field(key->second);
      const bool is_role = key->first.starts_with("Subagent");
      const auto name = accepted_name(run_.call.matcher, is_role ? names_of_role(subject, table_) : Strings{subject});
      if (!name) {
        return;
      }
      if (is_role) {
        payload[key->second] = *name;
      }
    }
    if (run_.call.event == "UserPromptSubmit" && payload.contains("prompt")) {
      payload["prompt"] = with_claudes_calls(run_.field("prompt"));
    }
    // Claude Code never runs a hook with an `if` on an event that has no tool.
    if (run_.call.condition.empty()) {
      start(std::move(payload));
    }
  }

  void run_for_call() {
    const ToolCall call(run_);
    const std::string& tool = call.tool;
    const bool is_over = run_.call.event == "PostToolUse";
    run_.reply.is_in_script = run_.field("tool_use_id").starts_with("exec-");
    run_.reply.result = is_over ? run_.field("tool_response") : "";
    if (tool == "apply_patch") {
      return run_for_patch(call.text, is_over);
    }
    run_for_looks(call, is_over);
    const auto name = accepted_name(run_.call.matcher, names_of_tool(run_, table_));
    if (!name) {
      return;
    }
    Json payload = run_.payload;
    payload["tool_name"] = *name;
    if (tool == "Bash") {
      payload["tool_input"]["command"] = without_environment_files(run_, std::string(call.text));
    } else if (has_item({"Agent", "Task"}, *name)) {
      Json& input = payload["tool_input"] = agent_input(payload["tool_input"]);
      input["subagent_type"] = names_of_role(input["subagent_type"], table_).front();
    } else if (*name == "TodoWrite") {
      payload["tool_input"] = todo_input(payload["tool_input"]);
    }
    if (meets_condition(run_, payload, table_) && (tool != "Bash" || !is_over || add_outcome(payload))) {
      run_.reply.approves = start(std::move(payload));
    }
  }

 private:
  [[nodiscard]] std::string with_claudes_calls(std::string_view prompt) const {
    std::string text;
    std::size_t copied = 0;
    for (const SkillCall& call : skill_calls_in(prompt, thread_)) {
      const std::size_t start = offset_in(prompt, call.text);
      text.append(prompt.substr(copied, start - copied)).append("/" + table_.skills.at(call.skill).call);
      copied = start + call.text.size();
    }
    return text.append(prompt.substr(copied));
  }

  /// Codex reads, searches and opens skills through the shell.
  void run_for_looks(const ToolCall& call, bool is_over) {
    const std::string& matcher = run_.call.matcher;
    const auto takes = [&](std::string_view tool) { return accepted_name(matcher, {std::string(tool)}).has_value(); };
    // A hook for every tool gets each call once, unless its `if` picks a tool.
    if (run_.call.event == "PermissionRequest" || (takes("AnyOther") && run_.call.condition.empty()) ||
        std::ranges::none_of(bundle::kLookingTools, takes)) {
      return;
    }
    const calls::FileUses files = unless_it_fails([&] { return files_of(run_, call); }).value_or(calls::FileUses());
    Json shared = run_.payload;
    if (files.looks.empty() || (is_over && call.kind && !add_outcome(shared))) {
      return;
    }
    const std::string output = text_field(shared, {"tool_response", "stdout"});
    const auto run_as = [&](std::string_view tool, Json input) {
      Json payload = shared;
      payload.update({{"tool_name", tool}, {"tool_input", std::move(input)}});
      if (is_over) {
        payload["tool_response"] = look_response(tool, payload["tool_input"], output);
      }
      if (meets_condition(run_, payload, table_)) {
        start(std::move(payload));
      }
    };
    for (const calls::Look& look : files.looks) {
      if (takes(look.tool)) {
        run_as(look.tool, look_input(look));
      }
      if (const std::string skill = look.tool == "Read" && takes("Skill") ? thread_.skill_at(look.path) : "";
          !skill.empty()) {
        run_as("Skill", {{"skill", table_.skills.at(skill).call}});
      }
    }
  }

  /// Says whether the command succeeded, since Claude Code runs PostToolUse only then.
  bool add_outcome(Json& payload) const {
    const auto outcome = find_outcome(run_.field("transcript_path"), run_.field("tool_use_id"));
    if (Json& response = payload["tool_response"]; response.is_string()) {
      response = {{"stdout", outcome ? Json(outcome->output) : response}, {"stderr", ""}, {"interrupted", false}};
    }
    return !outcome || has_succeeded(text_field(payload, {"tool_input", "command"}), outcome->status);
  }

  void run_for_patch(std::string_view patch, bool is_over) {
    const bool takes_writes = accepted_name(run_.call.matcher, {"Write"}).has_value();
    const bool takes_edits = accepted_name(run_.call.matcher, {"Edit"}).has_value();
    Json shared = run_.payload;
    shared["tool_input"] = nullptr;
    shared.erase("tool_response");
    int files = 0;
    int approved = 0;
    for_each_edit(run_, patch, [&](std::string_view tool, const std::function<Json()>& fields) {
      ++files;
      if (tool == "Write" ? takes_writes : takes_edits) {
        Json payload = shared;
        payload["tool_name"] = tool;
        payload.update(fields());
        if (is_over) {
          payload["tool_response"] = {{"filePath", field(payload, {"tool_input", "file_path"})}, {"success", true}};
        }
        approved += meets_condition(run_, payload, table_) && start(std::move(payload)) ? 1 : 0;
      }
    });
    // Approving one file must not approve the rest of the patch.
    run_.reply.approves = files > 0 && approved == files;
  }

  /// Paths to transcripts in Claude Code's form, in place of Codex's.
  [[nodiscard]] Json translated_transcripts() const {
    Json paths = Json::object();
    const os::Path folder = store_folder(run_, "transcripts", Owner::session);
    for (const char* key : {"transcript_path", "agent_transcript_path"}) {
      if (const auto text = text_of(run_.field(key))) {
        const os::Path file = folder / os::Path(run_.field(key)).filename();
        const std::string agent = run_.field("agent_id");
        store_file(file,
                   in_claudes_form(*text, run_.field("session_id"), !agent.empty() && contains(run_.field(key), agent)),
                   fmt::format("{}.{}", hook_key(run_), sha256_hex(run_.input)));
        paths[key] = file.generic_string();
      }
    }
    drop_stale_folders(folder);
    return paths;
  }

  bool start(Json payload) {
    if (run_.call.runs_once && thread_.is_hook_spent()) {
      return false;
    }
    if (!process_) {
      process_ = hook_process(run_, table_);
      if (!process_) {
        return false;
      }
      transcripts_ = run_.call.reads_transcript ? translated_transcripts() : Json::object();
    }
    payload.update(transcripts_);
    const RunVerdict verdict = run_once(run_, *process_, payload);
    if (run_.call.runs_once && verdict != RunVerdict::failed && run_.reply.reasons_to_block.empty()) {
      thread_.spend_hook();
    }
    return verdict == RunVerdict::approves;
  }

  HookRun& run_;
  bundle::HookTable table_;
  Thread thread_;
  std::optional<os::ProcessSpec> process_;  // these two wait for the first run, since most calls cause none
  Json transcripts_;
};

}  // namespace

void run_source_hook(HookRun& run) {
  const std::string& event = run.call.event;
  SourceHook hook(run);
  if (!hook.is_due()) {
    return;
  }
  if (run.call.is_native) {
    return hook.run_natively();
  }
  has_item({"PreToolUse", "PostToolUse", "PermissionRequest"}, event) ? hook.run_for_call() : hook.run_for_event();
  if (event.ends_with("Compact")) {
    keep_for_after_compaction(run);
  } else if (event.ends_with("Stop")) {
    limit_stop_blocks(run);
  }
}

}  // namespace ccgs::runner
