#pragma once

#include "diff/contents.h"
#include "util/json.h"

/// What a pack's settings allow. A key that is not known to be harmless becomes a `setting`.
namespace ccgs::diff {

void add_config(Items& items, const Json& config, const PackFiles& files);
void add_server_file(Items& items, const Json& document, const PackFiles& files);
void add_plugin_manifest(Items& items, const Json& manifest);
void add_agent_settings(Items& items, const std::string& agent, const Json& role);

}  // namespace ccgs::diff
