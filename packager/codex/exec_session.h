#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "codex/codex_program.h"

namespace ccgs::codex {

struct Tokens {
  std::int64_t input = 0;
  std::int64_t cached = 0;  // a part of `input`
  std::int64_t output = 0;

  [[nodiscard]] std::int64_t total() const { return input + output; }
  Tokens& operator+=(const Tokens& more);
};

struct ThreadEvent {
  /// A `call` is one that Codex refused, or of which it keeps no other record.
  enum class Kind { message, question, skill, hook, command, edit, spawn, tool, call };
  Kind kind = Kind::message;
  std::string subject;  // such as the command, the files or the tool
  std::string text;     // what was said, or what came back
  std::optional<int> exit;
};

[[nodiscard]] const char* name_of(ThreadEvent::Kind kind);

/// What one agent did in one turn.
struct ThreadPart {
  std::string role;  // empty for the main agent
  std::string task;
  std::string model;
  Tokens tokens;
  std::vector<ThreadEvent> events;
};

struct ExecTurn {
  std::string prompt;
  std::vector<ThreadPart> threads;  // the main agent's first
  /// How often each event's hooks ended in each way. Codex tells this of the main agent only.
  std::map<std::pair<std::string, std::string>, int> hook_runs;
  std::string answer;  // the main agent's last message
  std::string error;   // why Codex could not finish, such as a lack of login or network
  bool timed_out = false;
  std::chrono::milliseconds duration{};
};

/// One conversation with a model through `codex exec`. Its output leaves out subagents, so what happened is read from
/// the session files in the home, which must hold no other session.
class ExecSession {
 public:
  ExecSession(const ScratchHome& home, os::Path cwd, Strings options)
      : home_(home), cwd_(std::move(cwd)), options_(std::move(options)) {}

  /// Throws a `Failure` if Codex cannot be started, or on Ctrl-C.
  [[nodiscard]] ExecTurn say(const std::string& prompt, std::chrono::seconds limit);

 private:
  /// Says whether the main agent came to the end of its turn.
  bool read_threads(ExecTurn& turn);

  const ScratchHome& home_;
  os::Path cwd_;
  Strings options_;
  std::string thread_;
  std::map<std::string, std::size_t> lines_read_;  // by session file
};

}  // namespace ccgs::codex
