#pragma once

#include <string>
#include <vector>

#include "os/disk.h"
#include "util/diagnostic.h"

/// Answers "will it work?" for a project. It changes nothing, and starts no model turn.
namespace ccgs::doctor {

enum class CheckStatus { ok, warning, failed, skipped };

struct Check {
  std::string name;
  CheckStatus status = CheckStatus::ok;
  std::string summary;  // what was found, or why it was skipped; the first problem, if there is one
  Diagnostics problems;
};

struct Examination {
  os::Path project;  // the folder that has the packs
  std::vector<Check> checks;
};

/// Runs every check. With `live`, it also compares what Codex loaded with the manifest. Throws a `Failure` if there is
/// no such folder.
[[nodiscard]] Examination examine(const os::Path& folder, bool live);

[[nodiscard]] const char* name_of(CheckStatus status);

}  // namespace ccgs::doctor
