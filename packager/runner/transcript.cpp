#include "runner/transcript.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "os/disk.h"
#include "runner/claude_calls.h"
#include "util/json.h"

namespace ccgs::runner {
namespace {

Json record_in(std::string_view line) { return Json::parse(line, nullptr, /*allow_exceptions=*/false); }

std::optional<CommandOutcome> outcome_in(std::string_view tail, const std::string& id) {
  const std::size_t at = tail.rfind(fmt::format(R"("type":"CommandExecution","id":{})", json_line(id)));
  if (at == std::string_view::npos) {
    return std::nullopt;
  }
  const Json item = field(record_in(rest_of_line(tail, at - start_of_line(tail, at).size())), {"payload", "item"});
  const Json status = field(item, {"exit_code"});
  return status.is_number_integer()
             ? std::optional(CommandOutcome{status.get<int>(), text_field(item, {"aggregated_output"})})
             : std::nullopt;
}

/// With a real model, Codex keeps a subagent's brief as a token that only its server can read.
std::string text_of_parts(const Json& parts) {
  std::string text;
  for (const Json& part : parts) {
    const std::string hidden = text_field(part, {"encrypted_content"});
    text += text_field(part, {"text"}) + (hidden.starts_with("gAAAA") ? "" : hidden);
  }
  return text;
}

class ClaudeTranscript {
 public:
  ClaudeTranscript(const std::string& session, bool is_subagent)
      : shared_({{"sessionId", session}, {"isSidechain", is_subagent}}) {}

  void add(const Json& record) {
    const Json* payload = value_at(record, {"payload"});
    if (payload == nullptr) {
      return;
    }
    shared_["timestamp"] = text_field(record, {"timestamp"});
    const std::string type = text_field(*payload, {"type"});
    if (type == "item_completed") {
      add_item(field(*payload, {"item"}));
    } else if (type == "agent_message" && payload->contains("recipient")) {
      add_message("user", text_of_parts(field(*payload, {"content"})));
    } else if (type == "function_call" && text_field(*payload, {"name"}) == "spawn_agent") {
      add_call(text_field(*payload, {"call_id"}), "Agent", agent_input(record_in(text_field(*payload, {"arguments"}))),
               "", false);
    } else if (const Json used = field(*payload, {"info", "last_token_usage"}); used.is_object()) {
      add_usage(used);
    }
  }

  [[nodiscard]] std::string text() const {
    return join(list_of(records_, [](const Json& record) { return json_line(record) + "\n"; }), "");
  }

 private:
  void add_message(const char* role, Json content) {
    const auto id = [](std::size_t number) { return fmt::format("00000000-0000-4000-8000-{:012}", number); };
    Json record = {{"type", role},
                   {"uuid", id(records_.size() + 1)},
                   {"parentUuid", records_.empty() ? Json() : Json(id(records_.size()))},
                   {"message", {{"role", role}, {"content", std::move(content)}}}};
    record.update(shared_);
    records_.push_back(std::move(record));
  }

  void add_call(const std::string& id, const std::string& tool, Json input, const std::string& output, bool failed) {
    add_message("assistant",
                Json::array({{{"type", "tool_use"}, {"id", id}, {"name", tool}, {"input", std::move(input)}}}));
    add_message(
        "user",
        Json::array({{{"type", "tool_result"}, {"tool_use_id", id}, {"content", output}, {"is_error", failed}}}));
  }

  void add_item(const Json& item) {
    const std::string type = text_field(item, {"type"});
    const std::string id = text_field(item, {"id"});
    const bool failed = text_field(item, {"status"}) == "failed";
    if (type == "UserMessage") {
      add_message("user", text_of_parts(field(item, {"content"})));
    } else if (type == "AgentMessage") {
      add_message("assistant", Json::array({{{"type", "text"}, {"text", text_of_parts(field(item, {"content"}))}}}));
    } else if (const Json words = field(item, {"command"}); type == "CommandExecution" && !words.empty()) {
      add_call(id, "Bash", {{"command", words.back()}}, text_field(item, {"aggregated_output"}), failed);
    } else if (type == "McpToolCall") {
      add_call(id, fmt::format("mcp__{}__{}", text_field(item, {"server"}), text_field(item, {"tool"})),
               field(item, {"arguments"}), text_of_parts(field(item, {"result", "content"})), failed);
    } else if (const Json changes = field(item, {"changes"}); type == "FileChange") {
      for (const auto& change : changes.items()) {
        const bool is_new = text_field(change.value(), {"type"}) == "add";
        Json input = {{"file_path", change.key()}};
        if (is_new) {
          input["content"] = text_field(change.value(), {"content"});
        }
        add_call(fmt::format("{}-{}", id, records_.size()), is_new ? "Write" : "Edit", std::move(input), "", failed);
      }
    }
  }

  /// Claude Code counts cached tokens apart from the others.
  void add_usage(const Json& used) {
    const auto answer =
        std::find_if(records_.rbegin(), records_.rend(), [](const Json& one) { return one.at("type") == "assistant"; });
    if (answer != records_.rend()) {
      const int cached = used.value("cached_input_tokens", 0);
      (*answer)["message"]["usage"] = {{"input_tokens", used.value("input_tokens", 0) - cached},
                                       {"cache_read_input_tokens", cached},
                                       {"cache_creation_input_tokens", 0},
                                       {"output_tokens", used.value("output_tokens", 0)}};
    }
  }

  Json shared_;
  std::vector<Json> records_;
};

}  // namespace

std::optional<CommandOutcome> find_outcome(const std::string& path, const std::string& id) {
  constexpr std::size_t kNear = 1U << 15U;
  constexpr std::size_t kFar = 1U << 25U;
  constexpr int kLooks = 100;
  std::uint64_t searched = 0;
  // Codex writes the record on another thread, so it can come a moment after the hook has started.
  for (int look = 0; look < kLooks && !id.empty(); ++look) {
    const std::uint64_t size = os::target_status(path).size;
    if (size == 0) {
      break;
    }
    for (const std::size_t reach : {kNear, kFar}) {
      if (auto outcome = size == searched ? std::nullopt : outcome_in(os::read_tail(path, reach), id)) {
        return outcome;
      }
    }
    searched = size;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return std::nullopt;
}

bool has_call_after(const std::string& path, std::uint64_t offset) {
  const std::uint64_t size = os::target_status(path).size;
  return contains_any(os::read_tail(path, size - std::min(size, offset)),
                      {R"("type":"function_call")", R"("type":"custom_tool_call")"});
}

std::string records_in_context(const std::string& path) {
  constexpr std::size_t kFarthest = 1U << 25U;
  std::string tail = os::read_tail(path, kFarthest);
  const std::size_t last = tail.rfind(R"("type":"compacted")");
  return tail.erase(0, last == std::string::npos ? 0 : tail.find('\n', last));
}

std::string in_claudes_form(std::string_view transcript, const std::string& session, bool is_subagent) {
  constexpr std::size_t kOpening = 200;
  const Strings wanted = {"\"item_completed\"", "\"agent_message\"", "\"function_call\"", "\"token_count\""};
  ClaudeTranscript result(session, is_subagent);
  for (const std::string_view line : split_lines(transcript)) {
    if (contains_any(line.substr(0, kOpening), wanted)) {
      result.add(record_in(line));
    }
  }
  return result.text();
}

}  // namespace ccgs::runner
