#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "bundle/descriptor.h"
#include "codex/codex_home.h"
#include "doctor/codex_view.h"
#include "install/project_change.h"

namespace ccgs::doctor {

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
  /// The command of each hook that it declares.
  [[nodiscard]] Strings hook_commands() const;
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
