#pragma once

#include "claude/reading.h"

/// The readers of each kind of asset, in the order in which they take files.
namespace ccgs::claude {

void read_identity(Reading& reading);
void read_scenarios(Reading& reading);
void read_skills(Reading& reading);
void read_agents(Reading& reading);
void read_project_settings(Reading& reading);
void read_plugin_hooks(Reading& reading);
void read_servers(Reading& reading);
void read_rules(Reading& reading);
void read_instructions(Reading& reading);
void read_documents(Reading& reading);

/// `events` maps each event to its groups of handlers.
void read_hooks(Reading& reading, const CheckedField& events);

/// The Markdown files in the root's folder of `kind` (`commands`, `agents`), or where its manifest moves them.
/// Each comes with its path inside that folder.
[[nodiscard]] std::vector<std::pair<RelPath, RelPath>> component_pages(Reading& reading, const std::string& kind);

/// Keeps `path` as a document, unless it is one already.
void add_document(Reading& reading, const RelPath& path, model::Role role);

}  // namespace ccgs::claude
