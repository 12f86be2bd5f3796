#include "model/plugin_values.h"

#include <algorithm>
#include <iterator>

#include "model/hook_scripts.h"

namespace ccgs::model {
namespace {

constexpr std::string_view kDataVariable = "CLAUDE_PLUGIN_DATA";

bool has_text_with_data(const Pack& pack) {
  const auto uses = [](std::string_view text) {
    return contains(text, "${CLAUDE_PLUGIN_DATA") || contains(text, "$CLAUDE_PLUGIN_DATA");
  };
  const auto is_using_page = [&](const RelPath& path, const File& file) {
    return path.extension() == ".md" && uses(file.bytes());
  };
  const auto is_using_skill = [&](const Skill& skill) {
    return uses(skill.text.body) || std::ranges::any_of(skill.context_commands, uses) ||
           std::ranges::any_of(skill.files, [&](const auto& file) { return is_using_page(file.first, file.second); });
  };
  return std::ranges::any_of(pack.skills, is_using_skill) ||
         std::ranges::any_of(pack.agents, [&](const Agent& agent) { return uses(agent.text.body); }) ||
         std::ranges::any_of(pack.documents, [&](const Document& page) {
           return !page.is_for_people && is_using_page(page.source, page.file);
         });
}

}  // namespace

std::optional<OptionUse> option_at(std::string_view text, std::size_t offset) {
  if (!text.substr(offset).starts_with(kOptionOpening)) {
    return std::nullopt;
  }
  const std::string_view rest = text.substr(offset + kOptionOpening.size());
  const std::string_view key = leading_run(rest, [](char c) { return is_word_or_dash(c) || c == '.'; });
  if (key.empty() || !rest.substr(key.size()).starts_with('}')) {
    return std::nullopt;
  }
  return OptionUse{std::string(key), offset + kOptionOpening.size() + key.size() + 1};
}

std::string option_variable(std::string_view key) {
  std::string name = to_upper(key);
  std::ranges::replace_if(name, [](char c) { return !is_word(c); }, '_');
  return std::string(kOptionPrefix) + name;
}

bool needs_shared_data(const Pack& pack) {
  Strings commands;
  for (const McpServer& server : pack.servers) {
    std::ranges::move(start_of(server), std::back_inserter(commands));
  }
  if (!pack.hooks.empty() && has_text_with_data(pack)) {
    std::ranges::transform(pack.hooks, std::back_inserter(commands), &Hook::command);
  }
  return !commands.empty() && PackScripts(pack).mentions(commands, kDataVariable);
}

std::string shared_data_folder(std::string_view pack) {
  return std::string("${XDG_DATA_HOME:-$HOME/.local/share}/ccgs-pack/plugin-data/").append(pack);
}

std::string codex_tool_name(std::string_view name, const std::vector<McpServer>& servers) {
  constexpr std::string_view kPrefix = "mcp__";
  if (!name.starts_with(kPrefix)) {
    return std::string(name);
  }
  const std::string_view rest = name.substr(kPrefix.size());
  for (const McpServer& server : servers) {
    const std::string_view tool = rest.substr(std::min(server.claude_name.size(), rest.size()));
    if (rest.starts_with(server.claude_name) && (tool.empty() || tool.starts_with("__"))) {
      return replace_all(std::string(kPrefix).append(server.name).append(tool), "-", "_");
    }
  }
  return rest.starts_with("plugin_") ? std::string(name) : replace_all(name, "-", "_");
}

}  // namespace ccgs::model
