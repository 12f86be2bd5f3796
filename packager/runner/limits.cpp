#include "runner/limits.h"

#include <fmt/core.h>

#include <algorithm>

#include "calls/guard.h"
#include "calls/read_only.h"
#include "runner/claude_calls.h"

namespace ccgs::runner {
namespace {

/// The model fills in the placeholders of a command.
Strings with_wildcards(Strings commands) {
  for (std::string& command : commands) {
    for (const char* place : {"<arguments>", "<skill-dir>", "<plugin>", "<project>"}) {
      command = replace_all(command, place, "*");
    }
    for (std::size_t at = command.find("<argument "); at != std::string::npos; at = command.find("<argument ", at)) {
      command.replace(at, std::min(command.find('>', at), command.size()) - at + 1, "*");
    }
  }
  return commands;
}

/// Holds one call against one set of limits.
class LimitJudge {
 public:
  LimitJudge(const Thread& thread, const ToolCall& call, const calls::FileUses& files)
      : thread_(thread), run_(thread.run), call_(call), files_(files), places_(run_.places()) {}

  /// `holder` starts the refusal, and `instead` ends it. A patch may always change the folder `memory`.
  void judge(const bundle::ToolLimits& limits, const std::string& holder, const char* instead,
             const std::string& memory = "") const {
    if (const auto what = forbidden(limits, memory)) {
      run_.reply.block(fmt::format("{} may not {}. If nothing that it may do will serve, {}.", holder, *what, instead));
    }
  }

 private:
  using Verdict = std::optional<std::string>;

  [[nodiscard]] Verdict forbidden(const bundle::ToolLimits& limits, const std::string& memory) const {
    if (call_.is_spawn()) {
      return forbidden_spawn(limits);
    }
    if (call_.tool.starts_with("mcp__")) {
      return limits.grants(call_.tool) ? Verdict() : "use " + calls::shown(call_.tool);
    }
    if (call_.tool == "webrun") {
      return forbidden_web(limits);
    }
    Verdict verdict = call_.tool == "Bash" ? forbidden_command(limits, !memory.empty()) : Verdict();
    for (auto change = files_.alterations.begin(); !verdict && change != files_.alterations.end(); ++change) {
      const bool is_memory = !memory.empty() && calls::is_at_or_below(change->path, places_.root + "/" + memory);
      verdict = is_memory ? Verdict() : forbidden_change(limits, *change);
    }
    for (auto look = files_.looks.begin(); !verdict && look != files_.looks.end(); ++look) {
      verdict = forbidden_look(limits, *look);
    }
    return verdict;
  }

  [[nodiscard]] Verdict forbidden_spawn(const bundle::ToolLimits& limits) const {
    const std::string type = text_field(run_.payload, {"tool_input", "agent_type"});
    const Strings names = names_of_role(type.empty() ? "default" : type, thread_.table);
    const auto names_it = [&](const std::string& pattern) {
      return std::ranges::any_of(names,
                                 [&](const std::string& name) { return calls::wildcard_matches(pattern, name); });
    };
    const Strings roles = limits.granted_patterns("Agent");
    // Where Codex lacks the roles, a spawn names one only in its message, which no hook can read.
    const bool is_hidden = type.empty() && thread_.has_adopted_role();
    if (!limits.grants("Agent") && (roles.empty() || (!is_hidden && std::ranges::none_of(roles, names_it)))) {
      return roles.empty() ? "spawn subagents" : "spawn any role but " + code_list(roles);
    }
    return std::ranges::any_of(limits.denied_patterns("Agent"), names_it) ? "spawn " + calls::shown(names.back())
                                                                          : Verdict();
  }

  /// One tool of Codex's does the work of two of Claude Code's.
  [[nodiscard]] Verdict forbidden_web(const bundle::ToolLimits& limits) const {
    const bool searches = value_at(run_.payload, {"tool_input", "search_query"}) != nullptr ||
                          value_at(run_.payload, {"tool_input", "image_query"}) != nullptr;
    // It also opens the results of a search, which Claude Code's search shows by itself.
    const bool fetches = std::ranges::any_of(field(run_.payload, {"tool_input", "open"}), [](const Json& page) {
      return contains(text_field(page, {"ref_id"}), "://");
    });
    if (!limits.grants_any("WebFetch") && (fetches || (!searches && !limits.grants_any("WebSearch")))) {
      return "fetch from the web";
    }
    return searches && !limits.grants_any("WebSearch") ? "search the web" : Verdict();
  }

  [[nodiscard]] Verdict forbidden_command(const bundle::ToolLimits& limits, bool has_memory) const {
    const calls::CallKind kind = call_.kind.value_or(calls::CallKind::shell);
    for (const std::string& pattern : with_wildcards(limits.denied_patterns("Bash"))) {
      if (!refusals_of({.rules = {{"Bash", pattern}}, .places = places_}, kind, call_.text, run_.session_folder)
               .empty()) {
        return "run " + calls::shown(pattern);
      }
    }
    const calls::Grants grants{with_wildcards(limits.granted_patterns("Bash")), with_wildcards(limits.commands)};
    const auto command = limits.grants("Bash") ? std::nullopt : first_beyond_looking(kind, call_.text, grants);
    if (!command) {
      return std::nullopt;
    }
    const bool may_patch = has_memory || limits.grants_any("Write") || limits.grants_any("Edit");
    return fmt::format("run {}: it has the shell to read and search, as with `cat`, `sed -n`, `ls` and `rg`{}",
                       calls::shown(*command),
                       may_patch ? ", and `apply_patch` to write, which makes folders too" : "");
  }

  [[nodiscard]] bool any_matches(const Strings& patterns, const std::string& path, calls::PathRule::Reach reach) const {
    return std::ranges::any_of(
        patterns, [&](const std::string& pattern) { return calls::PathRule(pattern, places_, reach).matches(path); });
  }

  /// As in Claude Code, a shell that may run a command may also write with it.
  [[nodiscard]] Verdict forbidden_change(const bundle::ToolLimits& limits, const calls::Alteration& change) const {
    using enum calls::PathRule::Reach;
    const auto may = [&](std::string_view tool) {
      return limits.grants(tool) || any_matches(limits.granted_patterns(tool), change.path, gitignore);
    };
    const bool is_denied = any_matches(limits.denied_patterns("Edit"), change.path, deny) ||
                           any_matches(limits.denied_patterns("Write"), change.path, deny);
    if (!is_denied && (change.tool == "Bash" || may(change.tool))) {
      return std::nullopt;
    }
    const std::string file = calls::shown(places_.from_root(change.path));
    return !is_denied && may("Write")
               ? fmt::format("edit {}: it can only write a whole file, with `*** Add File:`", file)
           : !is_denied && may("Edit")
               ? fmt::format("make {}: it can only change a file, with `*** Update File:`", file)
               : "change " + file;
  }

  [[nodiscard]] Verdict forbidden_look(const bundle::ToolLimits& limits, const calls::Look& look) const {
    if (look.tool != "Glob" && any_matches(limits.denied_patterns("Read"), look.path, calls::PathRule::Reach::deny)) {
      return "read " + calls::shown(places_.from_root(look.path));
    }
    const Strings denied = look.tool == "Read" ? limits.denied_patterns("Skill") : Strings();
    const std::string skill = denied.empty() ? "" : thread_.skill_at(look.path);
    const auto names_it = [&](const std::string& pattern) {
      const calls::CommandRule rule(pattern);
      return rule.fits(skill) || rule.fits(thread_.table.skills.at(skill).call);
    };
    return !skill.empty() && std::ranges::any_of(denied, names_it) ? "use the skill " + calls::shown(skill) : Verdict();
  }

  const Thread& thread_;
  const HookRun& run_;
  const ToolCall& call_;
  const calls::FileUses& files_;
  calls::Places places_;
};

}  // namespace

void hold_to_tools(const Thread& thread, const ToolCall& call, const calls::FileUses& files) {
  const LimitJudge judge(thread, call, files);
  const bundle::HookTable& table = thread.table;
  for (const std::string& rule : table.denied_tools) {
    judge.judge({.denied = {rule}}, fmt::format("By the deny rule {} of {}, this thread", rule, thread.run.call.pack),
                "tell the user");
  }
  const auto role = table.roles.find(thread.role());
  const std::string memory = role == table.roles.end() ? "" : role->second.memory;
  if (role != table.roles.end()) {
    judge.judge(role->second.tools, fmt::format("The role `{}`", role->first),
                "say in your answer what is needed, so that the agent that spawned you can see to it", memory);
  }
  for (const std::string& skill : thread.skills_of_turn()) {
    judge.judge(table.skills.at(skill).tools, fmt::format("While the skill `{}` is in use, this thread", skill),
                "say what is needed, and end your turn", memory);
  }
}

void hold_to_turns(const Thread& thread, const ToolCall& call) {
  const auto role = thread.table.roles.find(thread.role());
  // Claude Code's Agent tool waits by itself, within the turn that calls it.
  if (role == thread.table.roles.end() || role->second.max_turns == 0 || thread.request().empty() ||
      (call.tool.ends_with("wait_agent") && !call.tool.starts_with("mcp__"))) {
    return;
  }
  const int most = role->second.max_turns;
  const std::string limit = fmt::format("The role `{}` has {} with calls for each task", role->first,
                                        counted(static_cast<std::size_t>(most), "turn"));
  constexpr const char* kHandBack = "Answer now with what you have found and done, and what is left to do.";
  if (const int used = thread.count_request(); used > most) {
    thread.run.reply.block(fmt::format("{}, and has used them. Every further call is refused. {}", limit, kHandBack));
  } else if (used == most) {
    thread.run.reply.advise(fmt::format("{}, and this was the last. {}", limit, kHandBack));
  }
}

}  // namespace ccgs::runner
