#include "bundle/hook_call.h"

#include <algorithm>
#include <array>

namespace ccgs::bundle {
namespace {

/// In the order of `HookJob`. The source's command follows the first.
const Strings kJobFlags = {"--",      "--replay-compaction", "--guard", "--source-notice", "--environment", "--thread",
                           "--studio"};
constexpr auto kSwitches =
    std::to_array<std::pair<const char*, bool HookCall::*>>({{"--needs-setup", &HookCall::needs_setup},
                                                             {"--native", &HookCall::is_native},
                                                             {"--transcript", &HookCall::reads_transcript},
                                                             {"--env-file", &HookCall::writes_environment},
                                                             {"--once", &HookCall::runs_once},
                                                             {"--fails-closed", &HookCall::fails_closed}});
constexpr auto kValues =
    std::to_array<std::pair<const char*, std::string HookCall::*>>({{"--pack", &HookCall::pack},
                                                                    {"--event", &HookCall::event},
                                                                    {"--matcher", &HookCall::matcher},
                                                                    {"--if", &HookCall::condition},
                                                                    {"--timeout", &HookCall::timeout},
                                                                    {"--role", &HookCall::role},
                                                                    {"--skill", &HookCall::skill},
                                                                    {"--", &HookCall::command}});

std::string problem_of(const HookCall& call, const std::string& layout) {
  return !is_bare_name(call.pack)                 ? "--pack needs the name of a pack"
         : !has_item({"loose", "plugin"}, layout) ? "--layout must be loose or plugin"
         : call.event.empty()                     ? "--event is missing"
         : call.job == HookJob::foreign || (call.job == HookJob::source && call.command.empty())
             ? "the command after -- is missing"
             : "";
}

}  // namespace

Strings arguments_of(const HookCall& call, Layout layout) {
  Strings words = {"--pack", call.pack, "--layout", name_of(layout)};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) {
      words.insert(words.end(), {option, value});
    }
  };
  for (const auto& [option, member] : kSwitches) {
    words.insert(words.end(), call.*member ? 1 : 0, option);
  }
  add("--event", call.job == HookJob::compaction_replay ? "" : call.event);
  if (call.job != HookJob::source) {
    words.push_back(kJobFlags.at(static_cast<std::size_t>(call.job)));
    return words;
  }
  add("--matcher", call.matcher);
  add("--if", call.condition);
  add("--timeout", call.timeout);
  add("--role", call.role);
  add("--skill", call.skill);
  for (const std::string& variable : call.environment) {
    add("--env", variable);
  }
  words.insert(words.end(), {"--", call.command});
  return words;
}

ReadCall read_arguments(const Strings& words) {
  ReadCall read;
  HookCall& call = read.call;
  std::string layout;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto is_named = [&](const auto& option) { return *word == option.first; };
    const auto job = std::ranges::find(kJobFlags, *word);
    call.job = job == kJobFlags.end() ? call.job : static_cast<HookJob>(job - kJobFlags.begin());
    const bool has_value = word + 1 != words.end();
    if (const auto* const flag = std::ranges::find_if(kSwitches, is_named); flag != kSwitches.end()) {
      call.*flag->second = true;
    } else if (const auto* const value = std::ranges::find_if(kValues, is_named); value != kValues.end() && has_value) {
      call.*value->second = *++word;
    } else if (*word == "--env" && has_value) {
      call.environment.push_back(*++word);
    } else if (*word == "--layout" && has_value) {
      layout = *++word;
    } else if (job == kJobFlags.end()) {
      read.problem = "unknown argument " + *word;
    }
  }
  call.event = call.job == HookJob::compaction_replay ? "SessionStart" : call.event;
  read.layout = layout == "plugin" ? Layout::plugin : Layout::loose;
  read.problem = read.problem.empty() ? problem_of(call, layout) : read.problem;
  return read;
}

bool varies_by_person(const RelPath& path, bool is_own) {
  const std::string_view name = path.name();
  return name.starts_with('.') || contains(name, ".local.") || has_item({"__pycache__", "node_modules"}, name) ||
         path.str().starts_with(is_own ? ".claude/agent-memory-" : ".claude/agent-memory") ||
         has_item({".claude/worktrees", ".claude/logs"}, path.str()) || name.ends_with(".env");
}

}  // namespace ccgs::bundle
