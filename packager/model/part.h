#pragma once

#include "model/pack.h"
#include "model/settings.h"

namespace ccgs::model {

/// Takes out the skills and agents that the settings `part.*` neither name nor need.
void choose_part(Pack& pack, const Settings& settings, Diagnostics& diagnostics);

/// Takes a skill or an agent out, with its hooks, and gives each of its files `reason` in the report.
void leave_out(Pack& pack, const std::set<RelPath>& sources, const std::string& reason);

}  // namespace ccgs::model
