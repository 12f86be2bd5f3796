#include "codex/exec_session.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace ccgs::codex {
namespace {

using EventKind = ThreadEvent::Kind;

std::int64_t count_at(const Json& root, const Strings& path) {
  const Json value = field(root, path);
  return value.is_number_integer() ? value.get<std::int64_t>() : 0;
}

std::string text_of_content(const Json& content) {
  return content.is_array() ? join(list_of(content, [](const Json& part) { return text_field(part, {"text"}); }), "")
                            : text_field(content);
}

/// The text between the first `opening` and the next `closing`.
std::string text_between(const std::string& text, const std::string& opening, const std::string& closing) {
  const std::size_t at = text.find(opening);
  const std::size_t from = at + opening.size();
  return at == std::string::npos ? "" : text.substr(from, text.find(closing, from) - from);
}

/// Reads the records that one turn added to one session file.
class ThreadReader {
 public:
  ThreadPart part;
  std::string answer;
  std::string error;
  bool has_ended = false;

  void add(const Json& record) {
    const Json payload = field(record, {"payload"});
    const std::string type = payload.contains("type") ? text_field(payload, {"type"}) : text_field(record, {"type"});
    if (type == "turn_context") {
      part.model = text_field(payload, {"model"});
    } else if (type == "token_usage_record") {
      part.tokens += {count_at(payload, {"usage", "input_tokens"}), count_at(payload, {"usage", "cached_input_tokens"}),
                      count_at(payload, {"usage", "output_tokens"})};
    } else if (type == "task_complete") {
      has_ended = true;
      answer = text_field(payload, {"last_agent_message"});
      error = text_field(payload, {"error", "message"});
    } else if (type == "item_completed") {
      add_item(field(payload, {"item"}));
    } else if (type == "message") {
      add_context(payload);
    } else if (type == "function_call" || type == "custom_tool_call") {
      calls_[text_field(payload, {"call_id"})] = {payload, part.events.size()};
    } else if (type.ends_with("_call_output")) {
      add_output(text_field(payload, {"call_id"}), text_of_content(field(payload, {"output"})));
      calls_.erase(text_field(payload, {"call_id"}));
    }
  }

  /// A turn that was cut short leaves calls with no output.
  void add_open_calls() {
    for (const std::string& id : keys_of(calls_)) {
      add_output(id, "It had not ended.");
    }
  }

 private:
  struct Call {
    Json request;
    std::size_t events_before = 0;
  };

  void note(EventKind kind, std::string subject, std::string text, std::optional<int> exit = std::nullopt) {
    part.events.push_back({kind, std::move(subject), std::move(text), exit});
  }

  void add_context(const Json& message) {
    const Json kinds = field(message, {"internal_chat_message_metadata_passthrough", "content_item_kinds"});
    const std::string text = text_of_content(field(message, {"content"}));
    if (contains(json_line(kinds), "\"hooks.")) {
      note(EventKind::hook, "", text);
    } else if (text_field(message, {"role"}) == "user" && text.starts_with("<skill>\n")) {
      note(EventKind::skill, text_between(text, "<name>", "</name>"), "");
    }
  }

  void add_item(const Json& item) {
    const std::string type = text_field(item, {"type"});
    const std::string id = text_field(item, {"id"});
    const std::size_t before = part.events.size();
    if (type == "AgentMessage") {
      note(field(item, {"questions"}).empty() ? EventKind::message : EventKind::question, "",
           text_of_content(field(item, {"content"})));
    } else if (const Json words = field(item, {"command"}); type == "CommandExecution" && !words.empty()) {
      const Json exit = field(item, {"exit_code"});
      note(EventKind::command, text_field(words.back()), text_field(item, {"aggregated_output"}),
           exit.is_number_integer() ? std::optional(exit.get<int>()) : std::nullopt);
    } else if (const Json changes = field(item, {"changes"}); type == "FileChange") {
      Strings paths;
      for (const auto& change : changes.items()) {
        paths.push_back(change.key());
      }
      note(EventKind::edit, join(paths, "\n"), text_field(item, {"stderr"}));
    } else if (type == "SubAgentActivity" && text_field(item, {"kind"}) == "started") {
      const Json arguments = Json::parse(text_field(calls_[id].request, {"arguments"}), nullptr, false);
      const std::string role = text_field(arguments, {"agent_type"});
      note(EventKind::spawn, fmt::format("{} as {}", role.empty() ? "default" : role, text_field(item, {"agent_path"})),
           "");
    } else if (type == "McpToolCall") {
      note(EventKind::tool,
           fmt::format("{} of {}: {}", text_field(item, {"tool"}), text_field(item, {"server"}),
                       json_line(field(item, {"arguments"}))),
           text_of_content(field(item, {"result", "content"})) + text_field(item, {"error", "message"}));
    } else if (type == "WebSearch") {
      note(EventKind::tool, "web search: " + text_field(item, {"query"}), "");
    }
    if (part.events.size() > before) {
      shown_.insert(id);
    }
  }

  /// Codex makes no item of a call that a hook or the sandbox stopped, so the call itself stands for it.
  void add_output(const std::string& id, const std::string& output) {
    if (!calls_.contains(id) || shown_.contains(id)) {
      return;
    }
    const Call& call = calls_.at(id);
    const std::string tool = text_field(call.request, {"name"});
    const std::string input = text_field(call.request, {"input"}) + text_field(call.request, {"arguments"});
    if (tool == "exec_command") {
      const std::string command = text_field(Json::parse(input, nullptr, false), {"cmd"});
      if (const auto exit = parse_int(text_between(output, "\nProcess exited with code ", "\n"))) {
        note(EventKind::command, command, output.substr(output.find("\nOutput:") + 1), exit);
      } else {
        note(EventKind::call, command, output);
      }
    } else if (tool != "exec") {
      note(EventKind::call, fmt::format("{} {}", tool, input), output);
    } else if (!has_items_since(call.events_before) ||
               contains_any(output, {"Script failed", "blocked by ", "reject", "Read-only file system",
                                     "Operation not permitted"})) {
      note(EventKind::call, input, output);
    }
  }

  [[nodiscard]] bool has_items_since(std::size_t count) const {
    return std::any_of(part.events.begin() + static_cast<std::ptrdiff_t>(count), part.events.end(),
                       [](const ThreadEvent& event) { return event.kind != EventKind::hook; });
  }

  std::map<std::string, Call> calls_;
  std::set<std::string> shown_;  // the calls that have an event
};

/// Codex prints `hook: EVENT` when one starts, and `hook: EVENT STATUS` when it ends.
void count_hook_runs(std::string_view printed, ExecTurn& turn) {
  std::map<std::string, int> running;
  for (const std::string_view line : split_lines(printed)) {
    if (!line.starts_with("hook: ")) {
      continue;
    }
    const auto words = split(line, ' ');
    const std::string event(words[1]);
    if (words.size() == 2) {
      ++running[event];
    } else if (words.size() == 3 && running[event] > 0) {
      --running[event];
      ++turn.hook_runs[{event, to_lower(words[2])}];
    }
  }
}

std::string last_words(std::string_view printed) {
  constexpr std::ptrdiff_t kLines = 4;
  const auto lines = split_lines(trim(printed));
  return join(Strings(lines.end() - std::min(std::ssize(lines), kLines), lines.end()), "\n");
}

bool has_heard_model(const ExecTurn& turn) {
  return !turn.threads.empty() && std::ranges::any_of(turn.threads.front().events, [](const ThreadEvent& event) {
    return event.kind != EventKind::hook && event.kind != EventKind::skill;
  });
}

}  // namespace

Tokens& Tokens::operator+=(const Tokens& more) {
  input += more.input;
  cached += more.cached;
  output += more.output;
  return *this;
}

const char* name_of(ThreadEvent::Kind kind) {
  constexpr std::array kNames = {"message", "question", "skill", "hook", "command", "edit", "spawn", "tool", "call"};
  return kNames.at(static_cast<std::size_t>(kind));
}

ExecTurn ExecSession::say(const std::string& prompt, std::chrono::seconds limit) {
  // Not `--json`, which tells nothing of hooks.
  Strings arguments = {"exec", "--color", "never", "--skip-git-repo-check"};
  arguments.insert(arguments.end(), options_.begin(), options_.end());
  if (!thread_.empty()) {
    arguments.insert(arguments.end(), {"resume", thread_});
  }
  arguments.emplace_back("-");
  os::ProcessSpec spec = home_.codex(cwd_, arguments);
  spec.input = prompt;
  spec.timeout = limit;

  ExecTurn turn{.prompt = prompt};
  std::string printed;
  const auto started = std::chrono::steady_clock::now();
  {
    os::ChildProcess process(std::move(spec));
    process.close_input();
    try {
      while (process.read_line()) {
      }
    } catch (const Failure& failure) {
      if (failure.diagnostic().code != "timed-out") {
        throw;
      }
      turn.timed_out = true;
    }
    printed = process.errors();
  }
  turn.duration = std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - started);
  count_hook_runs(printed, turn);
  const bool has_ended = read_threads(turn);
  if (turn.error.empty() && !has_ended) {
    if (!turn.timed_out) {
      turn.error = "it ended early:\n" + last_words(printed);
    } else if (!has_heard_model(turn) || contains(last_words(printed), "Reconnecting...")) {
      turn.error = fmt::format("the model did not answer in {} s", limit.count());
    }
  }
  return turn;
}

bool ExecSession::read_threads(ExecTurn& turn) {
  const os::Path folder = home_.codex_home() / "sessions";
  bool has_ended = false;
  for (const os::DirectoryEntry& entry : os::files_below(folder)) {
    const File file = os::read_file(folder / entry.name);
    const auto lines = split_lines(trim(file.bytes()));
    std::size_t& next = lines_read_[entry.name];
    if (!entry.name.ends_with(".jsonl") || next >= lines.size()) {
      continue;
    }
    const Json about = field(Json::parse(lines.front(), nullptr, false), {"payload"});
    // A subagent's file can open with a copy of its parent's history.
    const std::int64_t first_own = count_at(about, {"subagent_history_start_ordinal"});
    ThreadReader reader;
    for (; next < lines.size(); ++next) {
      if (const Json record = Json::parse(lines[next], nullptr, false); count_at(record, {"ordinal"}) >= first_own) {
        reader.add(record);
      }
    }
    reader.add_open_calls();
    if (text_field(about, {"parent_thread_id"}).empty()) {
      thread_ = text_field(about, {"id"});
      has_ended = reader.has_ended;
      turn.answer = reader.answer;
      turn.error = reader.error.empty() ? turn.error : reader.error;
      turn.threads.insert(turn.threads.begin(), std::move(reader.part));
    } else {
      const std::string role = text_field(about, {"agent_role"});
      reader.part.role = role.empty() ? "default" : role;
      reader.part.task = text_field(about, {"agent_path"});
      if (turn.error.empty() && !reader.error.empty()) {
        turn.error = fmt::format("in the subagent `{}`: {}", reader.part.role, reader.error);
      }
      turn.threads.push_back(std::move(reader.part));
    }
  }
  return has_ended;
}

}  // namespace ccgs::codex
