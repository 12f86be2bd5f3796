#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "bundle/descriptor.h"
#include "codex/codex_home.h"
#include "codex/codex_program.h"
#include "install/project_change.h"
#include "os/loopback_server.h"
#include "util/json.h"

namespace ccgs::doctor {

/// What Codex says of a project. Since Codex writes to its home and calls out whenever it starts, it is asked in a
/// scratch copy of the user's settings and plugins. All but `is_trusted` is as it will be once the project is trusted.
class CodexView {
 public:
  /// Asks Codex about `project`. Only with `live` are there `skills`. Throws a `Failure`.
  CodexView(os::Path project, bool live);

  [[nodiscard]] bool is_trusted() const { return is_trusted_; }
  [[nodiscard]] Json setting(const Strings& key) const { return field(field(config_, {"config"}), key); }
  /// The config files in force as `{name, config}`, the strongest first.
  [[nodiscard]] Json layers() const { return field(config_, {"layers"}); }
  [[nodiscard]] const Json& hooks() const { return hooks_; }
  [[nodiscard]] const Json& skills() const { return skills_; }
  [[nodiscard]] const std::vector<Json>& warnings() const { return warnings_; }

  [[nodiscard]] os::ProcessResult run(const Strings& args) const;
  /// `text` with the user's own paths in place of those of the copy.
  [[nodiscard]] std::string as_at_home(std::string_view text) const;

 private:
  [[nodiscard]] os::Path copy() const;
  void copy_home() const;
  void write_config(const Json& config) const;
  void ask(bool live);

  os::Path project_;
  os::TempDirectory scratch_;
  os::LoopbackServer dead_end_;
  codex::ScratchHome home_;
  bool is_trusted_ = false;
  Json config_;
  Json hooks_;
  Json skills_;
  std::vector<Json> warnings_;
};

/// A pack that the project's manifest lists, or whose plugin is on there.
struct ExaminedPack {
  bundle::Descriptor descriptor;
  std::optional<bundle::InstalledPack> record;  // none if only its plugin is here
  std::optional<os::Path> project;              // likewise
  std::string plugin_id;                        // empty for loose files
  std::optional<codex::EnabledPlugin> cached;   // whether it is on or not
  bool is_on = true;                            // false for a plugin that Codex will not load

  [[nodiscard]] const std::string& name() const { return descriptor.pack; }
  /// What it owns in a shared file.
  [[nodiscard]] std::vector<edit::Entry> entries(std::string_view file) const;
  /// The command of each hook that it declares; empty for one that calls a server.
  [[nodiscard]] Strings hook_commands() const;
  /// The table of each of its MCP servers, by name.
  [[nodiscard]] Json servers() const;
  /// The hint "run `ccgs-pack install SOURCE --into PROJECT FLAGS`", or whatever else puts it here again as it is.
  [[nodiscard]] std::string repair(std::string_view flags = "") const;
};

/// All that the checks look at.
struct ProjectFacts {
  os::Path project;  // a real path
  install::ProjectPlan files;
  Diagnostics file_problems;
  std::vector<ExaminedPack> packs;
  std::vector<codex::EnabledPlugin> enabled;
  std::unique_ptr<CodexView> view;  // null if Codex could not be asked
  Diagnostics view_problems;
};

/// The project is `folder`, or the nearest one above it in its repository that has a manifest.
[[nodiscard]] ProjectFacts gather_facts(const os::Path& folder, bool live);

/// The names as "`a`, `b` and 7 more".
[[nodiscard]] inline std::string some_of(const Strings& names) { return short_code_list(names, 4); }

}  // namespace ccgs::doctor
