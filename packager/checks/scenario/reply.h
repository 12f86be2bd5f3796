#pragma once

#include <optional>
#include <string>

#include "os/process.h"

namespace ccgs::scenario {

/// What Codex makes of one run of a hook.
struct Reply {
  std::optional<std::string> block;  // the reason for a refusal or a stop
  std::string context;               // for the model
  std::string message;               // for the user
  std::string updated_input;         // JSON, or empty
  std::string rejection;             // why Codex would mark the run as failed, or empty
};

[[nodiscard]] Reply judge_reply(const std::string& event, const os::ProcessResult& run);

}  // namespace ccgs::scenario
