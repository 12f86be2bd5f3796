#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "os/process.h"
#include "util/json.h"

namespace ccgs::codex {

/// A client of `codex app-server`, which speaks JSON-RPC with one object a line. It declines each question for the
/// user. Every call throws a `Failure` (codex-failed, timed-out).
class AppServer {
 public:
  /// `codex` is the program with its settings, folder and environment. Its timeout covers the whole conversation.
  explicit AppServer(os::ProcessSpec codex);

  /// Returns the `result` of the reply.
  Json call(const std::string& method, const Json& params);
  /// Calls a method that starts a turn in the thread `params["threadId"]`, and waits for the end of that turn.
  void run_turn(const std::string& method, const Json& params);
  /// Lets Codex end by itself, which runs the SessionEnd hooks.
  void shut_down();

  /// The `params` of each such notification so far.
  [[nodiscard]] std::vector<Json> notified(const std::string& method) const;
  /// `listener` gets the thread of each turn that ends, a subagent's too.
  void on_turn_end(std::function<void(const std::string&)> listener) { on_turn_end_ = std::move(listener); }

 private:
  void send(const Json& message);
  /// Deals with one message. Returns it if it is a reply, and otherwise null.
  Json receive();

  os::ChildProcess process_;
  int last_id_ = 0;
  std::vector<Json> notifications_;
  std::function<void(const std::string&)> on_turn_end_;
};

}  // namespace ccgs::codex
