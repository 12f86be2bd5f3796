#include "model/settings.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include "util/toml.h"

namespace ccgs::model {
namespace {

constexpr std::string_view kOpening =
    R"(## Settings for ccgs-pack. None is required: to change one, remove the `# ` before it and edit the value.
## Each shows the value that it has without this file. A list that you give replaces that one.
## `ccgs-pack config --explain` prints the values in force, and where each comes from.
)";

constexpr std::string_view kTables = R"(
## Replaces text in one source file before it is read. Like the next two tables, it may repeat.
# [[patch]]
# file = "CLAUDE.md"
# old = "Ask before each write."
# new = "Ask before you delete a file."

## Replaces whole words in every text.
# [[rewrite]]
# old = "Acme"
# new = "Lighthouse"

## Is read as if the source held it.
# [[file]]
# path = ".claude/docs/welcome.md"
# text = "Welcome."
)";

}  // namespace

std::vector<Setting> setting_table(Settings& settings) {
  Identity& identity = settings.identity;
  return {
      {"pack.name", &identity.name, "The name in `$NAME:skill`. Default: the manifest's, else the folder's."},
      {"pack.version", &identity.version, "Default: the manifest's, else the git tag, else 0.0.0."},
      {"pack.display_name", &identity.display_name, "The title in Codex's plugin list."},
      {"pack.description", &identity.description, "A sentence or two for listings."},
      {"pack.author", &identity.author, "Who makes the pack."},
      {"pack.license", &identity.license, "An SPDX name, such as MIT."},
      {"pack.homepage", &identity.homepage, "A web page about the pack."},
      {"pack.category",
       &identity.category,
       "Where Codex lists the plugin. Default: Developer Tools.",
       {"Productivity", "Creativity", "Developer Tools", "Business & Operations", "Data & Analytics", "Communication",
        "Education & Research", "Security", "Finance", "Healthcare", "Travel", "Entertainment", "Other"}},
      {"pack.icon", &settings.icon, "A square PNG, JPEG, WebP or SVG in the source. Default: a generated one."},
      {"pack.start", &settings.start_skill, "The skill that a new user runs first."},
      {"marketplace.name", &settings.marketplace_name, "The name in `PACK@NAME`. Default: the first pack's."},
      {"marketplace.tool_url", &settings.tool_url,
       "The web page from which the catalogue tells people to get ccgs-pack."},
      {"source.layout",
       &settings.source_layout,
       "How to read a source that fits more than one layout.",
       {"auto", "project", "plugin", "marketplace"}},
      {"source.layers", &settings.layers, "More sources whose assets join the pack: folders, or builtin:studio-kit."},
      {"source.exclude", &settings.exclude, "Globs of files to leave out. A layer's files start with its name."},
      {"source.include", &settings.include,
       "Globs of files to take although git ignores them or the project filled them in."},
      {"source.verbatim", &settings.verbatim, "Globs of files that ship as they are, with no translation."},
      {"source.carry_edits", &settings.carries_edits,
       "Take in the edits of a project's own Claude Code copy of the pack."},
      {"source.remote", &settings.fetches_remote,
       "Fetch the plugins that a marketplace lists in other repositories. Only `--set` and `--config` can ask for "
       "that."},
      {"part.skills", &settings.part_skills, "Names or globs of the only skills to take, with what they need."},
      {"part.agents", &settings.part_agents, "The same for agents."},
      {"part.engine", &settings.engine, "The project's engine. The agents of the others are left out."},
      {"part.engine_agents", &settings.engine_roles, "The agents of each engine, as ENGINE=GLOB."},
      {"documents.starters", &settings.starters, "Globs of project files to install where a project lacks them."},
      {"documents.seeds", &settings.seeds, "Globs of files under .claude/ that workflows rewrite; updates spare them."},
      {"documents.untracked", &settings.untracked, "Folders of logs and session state, which git is told to ignore."},
      {"documents.filled", &settings.filled, "Globs of a project's own records, which a pack for others leaves out."},
      {"instructions.max_bytes", &settings.instruction_bytes,
       "The size of the root AGENTS.md block. What does not fit becomes files to read."},
      {"instructions.append", &settings.instruction_appendix, "Markdown to add to the root AGENTS.md block."},
      {"instructions.nested", &settings.nested_rules,
       "Also write each rule that covers one whole folder as an AGENTS.md in that folder."},
      {"skills.question_picker", &settings.question_picker,
       "Let skills ask with Codex's picker, which Codex calls unfinished."},
      {"permissions.profile", &settings.permission_profile,
       "The name of the Codex permission profile. Default: the pack's, if it needs one."},
      {"permissions.writable", &settings.writable,
       "Project folders that the sandbox may write although Codex protects them."},
      {"permissions.network_domains", &settings.network_domains, "The only hosts that sandboxed commands may reach."},
      {"permissions.allow_rules", &settings.allow_rules,
       "Carry allow rules. Codex runs an allowed command outside the sandbox."},
      {"permissions.deny_reads", &settings.deny_reads,
       "Enforce denied reads in the sandbox. A tracked match then breaks `git add -A`."},
      {"tui.status_line", &settings.status_line, "Items for Codex's status line, set unless the user has one."},
      {"hooks.scripts",
       &settings.hook_scripts,
       "Copy a project's hook scripts, or run them unchanged from .claude/hooks.",
       {"copy", "in-place"}},
      {"hooks.runner",
       &settings.hook_runner,
       "Put the program that runs hooks into the pack, or use each machine's ccgs-pack.",
       {"packed", "installed"}},
      {"hooks.enforce",
       &settings.enforce,
       "Add hooks that enforce roles, rules and skills. With auto, only a pack that has hooks anyway gets them.",
       {"auto", "true", "false"}},
      {"hooks.deny_guard", &settings.deny_guard, "Add a hook that refuses what the source's deny rules name."},
      {"hooks.json_preflight", &settings.json_preflight, "Globs of files that a patch must leave as valid JSON."},
      {"hooks.source_notice", &settings.source_notice,
       "Say at a session's start when the project's .claude/ has changed."},
      {"lint.silence", &settings.silenced, "Warnings and notes to hide, each as CODE, CODE:GLOB or CODE:GLOB#TEXT."},
      {"lint.accept", &settings.accepted, "Warnings, in the same form, that are shown but do not fail --strict."},
      {"directory.zip", &settings.directory_zip, "Also build a zip without hooks, for OpenAI's public directory."},
      {"directory.summary", &settings.directory_summary,
       "Its short description, of at most 30 characters. Default: the start of pack.description."},
  };
}

Json value_of(const Setting& setting) {
  return std::visit([](const auto* value) { return Json(*value); }, setting.value);
}

std::string commented_settings(Settings settings) {
  std::string text(kOpening);
  std::string section;
  for (const Setting& setting : setting_table(settings)) {
    const std::size_t dot = setting.key.find('.');
    if (setting.key.substr(0, dot) != section) {
      section = setting.key.substr(0, dot);
      text += fmt::format("\n[{}]\n", section);
    }
    text += fmt::format("## {}\n", setting.help);

    if (!setting.legal.empty()) {
      text += fmt::format("## One of {}.\n", code_list(setting.legal, "or"));
    }
    text += fmt::format("# {} = {}\n", setting.key.substr(dot + 1), toml_value(value_of(setting)));
  }
  return text.append(kTables);
}

}  // namespace ccgs::model
