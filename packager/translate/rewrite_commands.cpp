// The commands of hooks and servers, with their paths leading to the installed scripts.
#include <fmt/core.h>
#include <algorithm>
#include <utility>
#include "translate/rewrite_pass.h"
#include "util/text.h"

namespace ccgs::translate {
namespace {

constexpr std::string_view kScripts = ".claude/hooks/";

/// `command` with the project's script folder as the plugin's, or empty if it builds that path in a way of its own.
std::optional<std::string> with_plugin_scripts(std::string command) {
  for (const char* root : {"\"$CLAUDE_PROJECT_DIR\"/", "\"${CLAUDE_PROJECT_DIR}\"/", "$CLAUDE_PROJECT_DIR/",
                           "${CLAUDE_PROJECT_DIR}/", "./"}) {
    const std::string prefixed = root + std::string(kScripts);
    if (contains(command, "." + prefixed)) {
      return std::nullopt;
    }
    command = replace_all(command, prefixed, kScripts);
  }
  for (std::size_t at = command.find(kScripts); at != std::string::npos; at = command.find(kScripts, at)) {
    const Quoting quoting = quoting_after(std::string_view(command).substr(0, at));
    if ((at > 0 && !contains(" \t\"'=(;&|", command.substr(at - 1, 1))) || quoting == Quoting::single_quotes) {
      return std::nullopt;
    }
    command.replace(at, kScripts.size(), quoting == Quoting::none ? "\"$PACK_HOOKS_DIR\"/" : "$PACK_HOOKS_DIR/");
  }
  return command;
}

/// `command` with each use of the folder variable `name` as one word, whatever that folder is called. Codex pastes a
/// plugin's folders unquoted over `${NAME}`, even inside our quotes, so that spelling must not stay.
std::string with_quoted_folder(std::string command, const std::string& name) {
  const std::string bare = "$" + name;
  const std::string braced = "${" + name + "}";
  const auto is_word_at = [&](std::size_t at) { return at < command.size() && is_word(command[at]); };
  for (std::size_t at = command.find('$'); at != std::string::npos; at = command.find('$', at + 1)) {
    const std::string_view before = std::string_view(command).substr(0, at);
    const bool is_braced = command.compare(at, braced.size(), braced) == 0;
    const bool is_bare = command.compare(at, bare.size(), bare) == 0 && !is_word_at(at + bare.size());
    if (!(is_braced || is_bare) || before.ends_with('\\')) {
      continue;
    }
    const std::size_t size = is_braced ? braced.size() : bare.size();
    const Quoting quoting = quoting_after(before);
    std::string word = bare;
    if (quoting == Quoting::single_quotes) {
      // Claude Code fills in a plugin's placeholders here too. Anything else is for an inner shell.
      if (!is_braced || name == "CLAUDE_PROJECT_DIR") {
        continue;
      }
      word = fmt::format(R"('"{}"')", bare);
    } else if (quoting == Quoting::none && !contains(before, "<<")) {  // a here-document would print the quotes
      word = fmt::format(R"("{}")", bare);
    } else if (is_word_at(at + size)) {
      word = fmt::format("${{{}-}}", name);
    }
    command.replace(at, size, word);
    at += word.size() - 1;
  }
  return command;
}

/// A server has no variable that leads to the plugin's copy.
bool names_hook_script(const model::McpServer& server) {
  return contains(server.command + " " + join(server.args, " "), kScripts) ||
         std::ranges::any_of(server.env, [](const auto& variable) { return contains(variable.second, kScripts); });
}

}  // namespace

bool hooks_need_project(const model::Pack& pack) {
  return scripts_need_hooks_in_project(pack) || std::ranges::any_of(pack.servers, names_hook_script) ||
         std::ranges::any_of(pack.hooks, [](const model::Hook& hook) { return !with_plugin_scripts(hook.command); });
}

/// A project's hook or server starts in the project, where the plugin layout has no skills, so it gets a copy.
void rewrite_skill_programs(RewritePass& pass) {
  if (!contains(pass.text, ".claude/")) {
    return;
  }
  for (const model::Skill& skill : pass.source.pack->skills) {
    if (skill.files.empty() || !skill.source.is_under(RelPath(".claude"))) {
      continue;
    }
    const std::string folder = skill.source.parent().str();
    pass.for_each(folder, [&](std::size_t begin) {
      const std::string_view after = pass.text.substr(begin + folder.size());
      const bool is_whole = after.empty() || contains("/ \"';:", after.substr(0, 1));
      if (is_whole && !pass.in_home(begin) && !after.starts_with("/SKILL.md") &&
          pass.replace(begin, begin + folder.size(), pass.vocabulary.placement.program_copy_of(skill).str())) {
        pass.result.run_skills.push_back(&skill);
      }
    });
  }
}

void rewrite_plugin_scripts(RewritePass& pass) {
  if (pass.vocabulary.placement.hook_home() == HookHome::plugin) {
    const std::string command(pass.text);
    pass.replace(0, command.size(), with_plugin_scripts(command).value_or(command));
  }
}

void quote_folder_variables(RewritePass& pass) {
  std::string command(pass.text);
  for (const char* name : {"CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"}) {
    command = with_quoted_folder(std::move(command), name);
  }
  pass.replace(0, pass.text.size(), std::move(command));
}

}  // namespace ccgs::translate
