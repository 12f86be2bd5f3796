#include <fmt/core.h>

#include <algorithm>

#include "claude/assets.h"
#include "claude/unique_names.h"

namespace ccgs::claude {
namespace {

std::string memory_scope(Reading& reading, const Page& page) {
  std::string scope = to_lower(page.text("memory"));
  if (scope.empty() || has_item({"project", "local", "user"}, scope)) {
    return scope;
  }
  reading.diagnostics.warning({.code = "bad-value",
                               .place = page.place("memory"),
                               .message = fmt::format("`memory` is `{}`, so the agent gets none", page.text("memory")),
                               .hint = "use `project`, `local` or `user`"});
  return "";
}

int most_turns(Reading& reading, const Page& page) {
  const std::string typed = page.text("maxTurns");
  const int turns = std::max(parse_int(typed).value_or(0), 0);
  if (turns == 0 && !typed.empty()) {
    reading.diagnostics.warning({.code = "bad-value",
                                 .place = page.place("maxTurns"),
                                 .message = fmt::format("`maxTurns` is `{}`, so the agent gets no limit", typed),
                                 .hint = "use a whole number from 1"});
  }
  return turns;
}

/// An empty list grants no tool, where an empty value grants all.
std::optional<Strings> granted_tools(Reading& reading, const Page& page) {
  Strings tools = page.tools("tools");
  const std::string typed = page.text("tools");
  if (typed.empty() || has_item(tools, "*") || has_item({"all", "all tools", "inherit"}, to_lower(typed))) {
    return std::nullopt;
  }
  const auto is_claudes = [](const std::string& tool) {
    return tool.starts_with("mcp__") || (is_upper(tool.front()) && is_bare_name(tool.substr(0, tool.find('(')))) ||
           has_item({"read", "write", "edit", "bash", "grep", "glob"}, tool);
  };
  if (!tools.empty() && std::ranges::none_of(tools, is_claudes)) {
    reading.diagnostics.warning({.code = "bad-value",
                                 .place = page.place("tools"),
                                 .message = "`tools` names none of Claude Code's tools, so the agent can only read",
                                 .hint = "list tools such as `Read, Write, Bash`, or remove the key to grant all"});
  }
  return tools;
}

model::Agent agent_from(Reading& reading, const Page& page, const RelPath& file, const RelPath& inner) {
  const std::string typed = page.text("name").empty() ? std::string(inner.stem()) : page.text("name");
  const std::string name = accepted_name(reading, typed, page.place("name"));
  const std::string description = page.description();
  model::Agent agent{.name = name,
                     .aliases = {typed, fmt::format("{}:{}", reading.source_name, typed)},
                     .description = description.empty() ? model::title_of(name) : description,
                     .text = page.body(),
                     .source = reading.from_root(file),
                     .origin = page.place("name"),
                     .disallowed_tools = page.tools("disallowedTools"),
                     .skills = page.list("skills", ", "),
                     .model = to_lower(page.text("model")),
                     .effort = to_lower(page.text("effort")),
                     .memory = memory_scope(reading, page),
                     .in_worktree = to_lower(page.text("isolation")) == "worktree",
                     .plans_only = to_lower(page.text("permissionMode")) == "plan",
                     .max_turns = most_turns(reading, page),
                     .fields = page.other_fields(),
                     .description_line = page.place("description").line};
  agent.tools = granted_tools(reading, page);
  if (!inner.parent().is_root()) {
    agent.aliases.push_back(
        fmt::format("{}:{}:{}", reading.source_name, replace_all(inner.parent().str(), "/", ":"), typed));
  }
  return agent;
}

/// Under a built-in role's name, an agent would replace that role for everything else in the project.
void avoid_builtin_role(Reading& reading, model::Agent& agent) {
  if (!model::is_builtin_role(agent.name)) {
    return;
  }
  const std::string name = model::plain_name(reading.pack.identity.name + "-" + agent.name);
  reading.diagnostics.warning(
      {.code = "name-changed",
       .place = agent.origin,
       .message = fmt::format("`{}` is one of Codex's built-in roles, so this agent is named `{}`", agent.name, name),
       .hint = "rename it to choose the name yourself"});
  reading.approximate(agent.origin.file,
                      fmt::format("It is named `{}`, because `{}` is a role built into Codex.", name, agent.name),
                      "Prose that uses the bare word can lead to the built-in role.");
  agent.name = name;
}

/// Claude Code takes a project's page with no name for documentation. A plugin's is an agent named after its file.
void leave_as_document(Reading& reading, const Page& page, const RelPath& file) {
  const bool seems_meant = page.has("description") || page.has("tools");
  reading.diagnostics.add({.code = "not-an-agent",
                           .place = reading.place(file),
                           .message = "this has no `name`, so it is a document and no agent, as in Claude Code",
                           .hint = "to make it an agent, give it a `name` and a `description`",
                           .severity = seems_meant ? Severity::warning : Severity::note});
  reading.put_back(file);
}

}  // namespace

void read_agents(Reading& reading) {
  for (const auto& [file, inner] : component_pages(reading, "agents")) {
    const auto page = reading.take_page(file);
    if (page && !reading.root.is_plugin && page->text("name").empty()) {
      leave_as_document(reading, *page, file);
    } else if (page) {
      model::Agent agent = agent_from(reading, *page, file, inner);
      avoid_builtin_role(reading, agent);
      const std::string by_path = model::plain_name((inner.parent() / inner.stem()).str());
      const std::string fallback = model::is_builtin_role(by_path) ? agent.name : by_path;
      add_unique(reading, reading.pack.agents, reading.agent_names, std::move(agent), fallback);
    }
  }
}

}  // namespace ccgs::claude
