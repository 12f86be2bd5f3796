#pragma once

#include <condition_variable>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "os/loopback_server.h"
#include "util/json.h"

namespace ccgs::codex {

/// One tool call of the model.
struct ModelCall {
  std::string label;                  // for people
  Json item;                          // as the Responses API has it
  std::vector<ModelCall> inner = {};  // what the subagent of a spawn calls
};

[[nodiscard]] ModelCall shell_call(const std::string& command);
[[nodiscard]] ModelCall patch_call(std::string label, const std::string& hunks);
/// An empty `role` is Codex's default agent. The script goes on when the subagent has ended.
[[nodiscard]] ModelCall spawn_call(const std::string& role, std::vector<ModelCall> inner = {});
/// The id that the call at `index` has in Codex's messages, or one that the subagent of that call makes.
[[nodiscard]] std::string call_id(std::size_t index, std::optional<std::size_t> inner = std::nullopt);

/// A Responses API on loopback. The first thread that asks gets `calls` in turn, and its subagents get theirs. Every
/// other request gets "done".
class ScriptedModel {
 public:
  struct Requests {
    std::vector<Json> main;
    std::vector<Json> subagents;
  };

  explicit ScriptedModel(std::vector<ModelCall> calls);
  ~ScriptedModel();
  ScriptedModel(const ScriptedModel&) = delete;
  ScriptedModel& operator=(const ScriptedModel&) = delete;

  [[nodiscard]] std::string url() const { return server_.url(); }
  /// The keys of config.toml that make Codex use this model.
  [[nodiscard]] Json settings() const;
  void turn_ended(const std::string& thread);
  [[nodiscard]] Requests requests();

 private:
  [[nodiscard]] Json next_item(const std::string& thread, const Json& request);

  std::vector<ModelCall> calls_;
  std::size_t made_ = 0;
  std::size_t made_by_subagent_ = 0;
  std::string main_thread_;
  Requests requests_;
  int running_subagents_ = 0;
  bool closing_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  os::LoopbackServer server_;  // last, so that it stops before the rest goes
};

}  // namespace ccgs::codex
