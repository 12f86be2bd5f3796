#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "scenario/workspace.h"
#include "util/json.h"

namespace ccgs::scenario {

/// What one step did.
struct StepResult {
  Strings reasons;  // one for each hook that blocked
  Strings context;
  Strings messages;
  int status = 0;
  std::string output;
};

/// Plays Codex's part: sends each step's events to the installed hooks.
class HookSimulator {
 public:
  HookSimulator(const Workspace& workspace, int command_seconds);

  /// Throws a `Failure` if the step cannot be done, or if Codex would mark a hook's run as failed.
  [[nodiscard]] StepResult play(const ScenarioStep& step);

 private:
  [[nodiscard]] Json payload(const std::string& event, const Json& fields) const;
  /// Runs the hooks whose matcher takes `subject`, and says whether none blocked.
  bool fire(const std::string& event, const std::string& subject, const Json& fields);
  void run_hook(const bundle::EmittedHook& hook, const Json& fields);
  /// Says whether the call goes ahead. A hook may rewrite `input`.
  bool before_call(const std::string& tool, Json& input);
  void after_call(const std::string& tool, const Json& input, const std::string& response);
  void change_files(const ScenarioStep& step);
  void spawn(const ScenarioStep& step);

  const Workspace& workspace_;
  int command_seconds_;
  std::vector<bundle::EmittedHook> hooks_;
  StepResult seen_;
  std::string updated_input_;
  int calls_ = 0;
};

}  // namespace ccgs::scenario
