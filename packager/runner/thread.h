#pragma once

#include "runner/hook_run.h"

namespace ccgs::runner {

/// The main thread of a session or one subagent, with what the pack's hooks have kept of it.
class Thread {
 public:
  Thread(const HookRun& present, const bundle::HookTable& shared);

  const HookRun& run;
  const bundle::HookTable& table;

  [[nodiscard]] bool is_subagent() const { return !run.field("agent_id").empty(); }
  /// The pack's role that it works in, or empty.
  [[nodiscard]] std::string role() const;
  /// Whether it got that role by reading the agent's page, as it must where Codex has not loaded the roles.
  [[nodiscard]] bool has_adopted_role() const { return !kept("role").empty(); }
  /// Notes a role or a skill that the thread takes up by reading the file at `path`.
  void note_reading(const std::string& path) const;

  /// The pack's skill whose page is at `path`, or empty.
  [[nodiscard]] std::string skill_at(const std::string& path) const;
  [[nodiscard]] std::string page_of_skill(const std::string& skill) const;
  void start_skill(const std::string& skill) const;
  /// A skill's hooks fire from the call after the one that started it, for the rest of the session.
  [[nodiscard]] bool has_started(const std::string& skill) const;
  /// The skills whose limits hold, which is until the next prompt.
  [[nodiscard]] Strings skills_of_turn() const;
  void end_skills_of_turn() const;

  /// The id of the request to the model that made the present call. Empty if no hook keeps it.
  [[nodiscard]] std::string request() const { return kept("request"); }
  void start_request() const { keep("request", run.field("request_id")); }
  /// Counts the present request, and gives the number of those that made calls in this turn.
  [[nodiscard]] int count_request() const;

  enum class Delivery { due, on_its_way, seen };
  /// Says whether the model has a text, and from now on counts it as sent.
  [[nodiscard]] Delivery claim(const std::string& text_name) const;
  void forget_deliveries() const;

  /// Whether a hook that runs only once has done so.
  [[nodiscard]] bool is_hook_spent() const;
  void spend_hook() const;

  /// Removes all that is kept of the session's threads.
  void end_session() const;

 private:
  [[nodiscard]] std::string kept(const std::string& name) const;
  void keep(const std::string& name, std::string text) const;
  /// Where a skill's start is kept. One that runs in a subagent reaches no other thread.
  [[nodiscard]] os::Path folder_for(const std::string& skill) const;
  /// What tells this call or prompt from others.
  [[nodiscard]] std::string occasion() const;

  os::Path session_;
  os::Path own_;
};

/// The skills of the pack that a prompt calls, each with the text of the call.
struct SkillCall {
  std::string_view text;
  std::string skill;
};
[[nodiscard]] std::vector<SkillCall> skill_calls_in(std::string_view prompt, const Thread& thread);

}  // namespace ccgs::runner
