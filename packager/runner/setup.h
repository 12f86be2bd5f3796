#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "bundle/manifest.h"
#include "os/disk.h"
#include "util/checked_field.h"

/// The set-up skill's work: it puts a plugin's project files into a project, and records them as `ccgs-pack install`
/// would. It overwrites nothing.
namespace ccgs::runner {

struct Setup {
  std::string scripts;  // the set-up skill's folder of that name
  std::string plugin;
  std::string marketplace;
  std::string codex_home;
  std::string root;
  std::string pack;
  CheckedField plan;
  Json descriptor;
  bundle::InstallManifest installed;

  [[nodiscard]] os::Path in_project(const RelPath& path) const { return root + "/" + path.str(); }
  /// The `ccgs-pack install` that would do what set-up cannot.
  [[nodiscard]] std::string install_command(std::string_view options = "") const;
};

struct Look {
  RelPath missing;       // the topmost part of the path that is absent; the root if none is
  std::string obstacle;  // what forbids writing it
};

[[nodiscard]] Look look_at(const Setup& setup, const RelPath& path);

struct Survey {
  bundle::InstallManifest manifest;  // afterwards
  FileTree created;
  FileTree appended;  // the user's files, with the pack's block
  std::string merge_base;
  std::string skipped;  // these three are for the user to read
  std::string notes;
  std::string lines_to_add;
};

/// Decides what becomes of each project file. It only reads.
[[nodiscard]] Survey survey_project(const Setup& setup);

/// Ends set-up with status 1.
[[nodiscard]] Failure refusal(std::string reason);

/// Returns the exit status: 1 if it refuses or fails, and 2 if it may not write.
[[nodiscard]] int set_up(const std::string& scripts, const Strings& arguments);

}  // namespace ccgs::runner
