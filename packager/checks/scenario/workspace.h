#pragma once

#include <string>
#include <vector>

#include "bundle/bundle.h"
#include "os/disk.h"
#include "os/process.h"
#include "scenario/scenario.h"

namespace ccgs::scenario {

/// A scratch home and project, with the pack and a scenario's fixture. Removed with this object.
class Workspace {
 public:
  Workspace(const bundle::Bundle& pack, const Scenario& scenario);

  [[nodiscard]] const bundle::Bundle& pack() const { return pack_; }
  /// It holds the project, `home` and `tmp`, as a `codex::ScratchHome` expects.
  [[nodiscard]] const os::Path& root() const { return root_; }
  [[nodiscard]] const os::Path& project() const { return project_; }
  [[nodiscard]] const RelPath& start() const { return start_; }
  [[nodiscard]] os::Path cwd() const { return start_.is_root() ? project_ : project_ / start_.str(); }
  [[nodiscard]] os::Path transcript() const { return codex_home_ / "sessions/rollout.jsonl"; }

  void write(const FileTree& files) const;
  /// The project's files that match.
  [[nodiscard]] std::vector<RelPath> find(const std::string& glob) const;
  [[nodiscard]] os::ProcessResult run_hook(const std::string& command, std::string input, int seconds) const;
  /// Runs a shell command. The result's `out` holds stderr too, as the model would see it.
  [[nodiscard]] os::ProcessResult run_command(const std::string& command, std::string input, int seconds) const;
  /// The plugin's files that were added, changed or removed since the install.
  [[nodiscard]] Strings plugin_changes() const;

 private:
  [[nodiscard]] os::ProcessSpec process(Strings argv, std::string input, int seconds) const;
  void git(Strings arguments) const;

  const bundle::Bundle& pack_;
  os::TempDirectory scratch_;
  os::Path root_;
  os::Path project_;
  os::Path codex_home_;
  os::Path plugin_;
  RelPath start_;
};

/// The patch that a model would send for a `patch`, `write` or `edit` step.
[[nodiscard]] std::string patch_text(const ScenarioStep& step, const Workspace& workspace);
/// Changes the project, and returns what the tool would answer.
[[nodiscard]] std::string apply_patch(const std::string& patch, const Workspace& workspace);

}  // namespace ccgs::scenario
