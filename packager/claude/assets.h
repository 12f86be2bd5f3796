#pragma once

#include "claude/reading.h"

/// The readers of each kind of asset, in the order in which they take files.
namespace ccgs::claude {

void open_codex_manifest(Reading& reading);
void read_identity(Reading& reading);
void read_codex_listing(Reading& reading);
void read_scenarios(Reading& reading);
void read_skills(Reading& reading);
void read_agents(Reading& reading);
void read_project_settings(Reading& reading);
void read_plugin_hooks(Reading& reading);
/// The hooks in the frontmatter of skills and agents.
void read_page_hooks(Reading& reading);
void read_servers(Reading& reading);
void read_options(Reading& reading);
void read_rules(Reading& reading);
void read_instructions(Reading& reading);
void read_documents(Reading& reading);
void drop_development_files(Reading& reading);
void find_es_modules(Reading& reading);

/// If the plugin's Codex manifest has `key`, gives `read` each file or object there, drops the file `name` and what
/// the Claude manifest lists, and returns true.
bool read_codex_parts(Reading& reading, std::string_view name, const std::string& key,
                      void (*read)(Reading&, const CheckedField&));

/// Adds to the skill's own agents/openai.yaml that only the user may start it, if that is so and the file is silent.
void complete_skill_policy(Reading& reading, model::Skill& skill);

/// `events` maps each event to its groups of handlers.
void read_hooks(Reading& reading, const CheckedField& events);

/// The Markdown files in the root's folder of `kind` (`commands`, `agents`), or where its manifest moves them.
/// Each comes with its path inside that folder.
[[nodiscard]] std::vector<std::pair<RelPath, RelPath>> component_pages(Reading& reading, const std::string& kind);

/// Keeps `path` as a document, unless it is one already.
void add_document(Reading& reading, const RelPath& path, model::Role role);

}  // namespace ccgs::claude
