#pragma once

#include "diff/contents.h"
#include "util/json.h"

/// What a pack's settings allow. A key that is not known to be harmless becomes a `setting`.
namespace ccgs::diff {

void add_config(Items& items, const Json& config, const bundle::Bundle& files);
void add_servers(Items& items, const Json& servers, const bundle::Bundle& files);
void add_plugin_manifest(Items& items, const Json& manifest);
void add_agent_settings(Items& items, const std::string& agent, const Json& role);

}  // namespace ccgs::diff
