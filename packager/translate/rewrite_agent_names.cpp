// The names of agents, as those of Codex's roles.
#include <algorithm>

#include "translate/rewrite_pass.h"

namespace ccgs::translate {
namespace {

/// Whether the words next to the name from `begin` to `end` say that it is an agent's.
bool is_called_agent(const RewritePass& pass, std::size_t begin, std::size_t end) {
  constexpr std::size_t kReach = 16;
  const std::string_view lead = pass.lead_of(begin);
  const std::string near = to_lower(std::string(lead.substr(lead.size() - std::min(lead.size(), kReach)))
                                        .append(pass.rest_from(end).substr(0, kReach)));
  return contains_any(near, {"agent", "ask ", "spawn", "dispatch", "launch", "delegate"});
}

void rewrite_agent_alias(RewritePass& pass, const std::string& alias, const std::string& name) {
  // Without such a mark a name can be plain words, so it must be in backticks and be called an agent.
  const bool is_id = alias.find_first_of(":-") != std::string::npos && !contains(alias, " ");
  pass.for_each(alias, [&](std::size_t begin) {
    const std::size_t end = begin + alias.size();
    const auto joins = [](char c) { return is_word(c) || c == '-' || c == '/'; };
    const bool is_file = pass.at(end) == '.' && is_word(pass.at(end + 1));
    const bool is_quoted = pass.at(begin - 1) == '`' && pass.at(end) == '`' && is_called_agent(pass, begin, end);
    const std::string_view before = pass.lead_of(begin);
    const bool is_role = before.substr(0, before.find_last_not_of(" :=\"'`") + 1).ends_with("subagent_type");
    if (!joins(pass.at(begin - 1)) && !joins(pass.at(end)) && !is_file && (is_quoted || is_role || is_id)) {
      pass.replace(begin, end, name);
      pass.result.notes.insert("delegation");
    }
  });
}

/// A role has no prefix in Codex, whichever plugin it comes from, and Claude Code's own agents have other names.
void rewrite_agent_type(RewritePass& pass, std::size_t after_key) {
  const std::size_t begin = std::min(pass.text.find_first_not_of(" :=\"'`*", after_key), pass.text.size());
  const std::string_view value =
      leading_run(pass.rest_from(begin), [](char c) { return is_word_or_dash(c) || c == ':'; });
  const std::size_t colon = value.substr(0, value.size() - 1).rfind(':');
  if (has_item({"general-purpose", "Plan", "Explore"}, value) && !pass.vocabulary.agents.contains(value)) {
    pass.replace(begin, begin + value.size(), value == "Explore" ? "explorer" : "default");
  } else if (colon != std::string_view::npos) {
    pass.replace(begin, begin + colon + 1, "");
  }
}

/// The tool in a written-out call, such as `Task(` or `Task:`, whose argument at `key` names the agent.
void rewrite_spawning_tool(RewritePass& pass, std::size_t key) {
  constexpr std::size_t kReach = 300;
  const Code* code = pass.code_at(key);
  const std::size_t from =
      std::max(key - std::min(key, kReach), code == nullptr ? key - pass.lead_of(key).size() : code->begin);
  const std::string_view before = pass.text.substr(from, key - from);
  for (const std::string_view call : {"Task(", "Agent(", "Task:\n", "Agent:\n"}) {
    const std::size_t at = before.rfind(call);
    const std::size_t size = call.find_first_of("(:");
    if (at != std::string_view::npos && !is_word(pass.at(from + at - 1)) && pass.at(from + at - 1) != '.' &&
        (call.ends_with('(') || trim(pass.lead_of(from + at)).empty())) {
      pass.replace(from + at, from + at + size, "spawn_agent");
    }
  }
}

/// The aliases that `text` holds. Where it lacks the start of one, it lacks all others that start so.
Strings aliases_found_in(std::string_view text, const Names& names) {
  Strings found;
  for (auto next = names.begin(); next != names.end();) {
    const std::string_view alias = next->first;
    std::size_t size = 0;
    std::size_t at = 0;
    while (at != std::string_view::npos && size < alias.size()) {
      at = text.find(alias.substr(0, ++size), at);
    }
    if (at == std::string_view::npos) {
      next = names.lower_bound(std::string(alias.substr(0, size)) + "\xff");  // no UTF-8 has this byte
    } else {
      found.push_back((next++)->first);
    }
  }
  return found;
}

}  // namespace

/// An agent is named as `plugin:agent` or `plugin::agent`, or by a name that Codex would refuse.
void rewrite_agent_names(RewritePass& pass) {
  if (pass.subject == Subject::portable) {
    return;
  }
  const Names& agents = pass.vocabulary.agents;
  Strings aliases = aliases_found_in(replace_all(pass.text, "::", ":"), agents);
  // An alias with a prefix goes first, because the same without it may be another.
  std::ranges::stable_partition(aliases, [](const std::string& alias) { return contains(alias, ":"); });
  for (const std::string& alias : aliases) {
    rewrite_agent_alias(pass, alias, agents.at(alias));
    if (contains(alias, ":")) {
      rewrite_agent_alias(pass, replace_all(alias, ":", "::"), agents.at(alias));
    }
  }
  constexpr std::string_view kKey = "subagent_type";
  pass.for_each(kKey, [&](std::size_t begin) {
    if (pass.held.at(begin) == Hold::tools) {
      pass.result.notes.insert({"kept-task", "delegation"});
    } else if (!pass.held.holds(begin) && pass.at(begin - 1) != '.') {
      rewrite_agent_type(pass, begin + kKey.size());
      rewrite_spawning_tool(pass, begin);
    }
  });
}

}  // namespace ccgs::translate
