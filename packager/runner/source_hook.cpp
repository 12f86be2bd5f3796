// Turns one Codex event into the runs that Claude Code would make of the hook.
#include <fmt/core.h>

#include <map>

#include "os/environment.h"
#include "runner/claude_calls.h"
#include "runner/hook_process.h"
#include "runner/outcome.h"
#include "runner/store.h"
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
  explicit SourceHook(HookRun& run) : run_(run), table_(read_table(run).value_or(bundle::HookTable())) {}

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
    // Claude Code never runs a hook with an `if` on an event that has no tool.
    if (run_.call.condition.empty()) {
      start(std::move(payload));
    }
  }

  void run_for_call() {
    const std::string tool = run_.field("tool_name");
    const bool is_text = tool == "Bash" || tool == "apply_patch";
    const Json* command = value_at(run_.payload, {"tool_input", "command"});
    if (tool.empty() || (is_text && (command == nullptr || !command->is_string()))) {
      throw unreadable_payload();
    }
    const bool is_over = run_.call.event == "PostToolUse";
    run_.reply.is_in_script = run_.field("tool_use_id").starts_with("exec-");
    run_.reply.result = is_over ? run_.field("tool_response") : "";
    if (tool == "apply_patch") {
      return run_for_patch(command->get_ref<const std::string&>(), is_over);
    }
    const auto name = accepted_name(run_.call.matcher, names_of_tool(tool, table_));
    if (!name) {
      return;
    }
    Json payload = run_.payload;
    payload["tool_name"] = *name;
    if (tool == "Bash") {
      payload["tool_input"]["command"] = without_environment_files(run_, text_field(*command));
    } else if (has_item({"Agent", "Task"}, *name)) {
      Json& input = payload["tool_input"] = agent_input(payload["tool_input"]);
      input["subagent_type"] = names_of_role(input["subagent_type"], table_).front();
    }
    if (meets_condition(run_, payload, table_) && (tool != "Bash" || !is_over || add_outcome(payload))) {
      run_.reply.approves = start(std::move(payload));
    }
  }

 private:
  /// Says whether the command succeeded, since Claude Code runs PostToolUse only then.
  bool add_outcome(Json& payload) const {
    const auto outcome = find_outcome(run_.field("transcript_path"), run_.field("tool_use_id"));
    if (Json& response = payload["tool_response"]; response.is_string()) {
      response = {{"stdout", outcome ? Json(outcome->output) : response}, {"stderr", ""}, {"interrupted", false}};
    }
    return !outcome || has_succeeded(text_field(payload, {"tool_input", "command"}), outcome->status);
  }

  void run_for_patch(const std::string& patch, bool is_over) {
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
    if (!process_) {
      process_ = hook_process(run_, table_);
      if (!process_) {
        return false;
      }
      transcripts_ = run_.call.reads_transcript ? translated_transcripts() : Json::object();
    }
    payload.update(transcripts_);
    return run_once(run_, *process_, payload);
  }

  HookRun& run_;
  bundle::HookTable table_;
  std::optional<os::ProcessSpec> process_;  // these two wait for the first run, since most calls cause none
  Json transcripts_;
};

}  // namespace

void run_source_hook(HookRun& run) {
  const std::string& event = run.call.event;
  SourceHook hook(run);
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
