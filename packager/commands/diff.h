#pragma once

#include <optional>
#include <vector>

#include "diff/changes.h"
#include "source/source_settings.h"

namespace ccgs::commands {

enum class Patches { none, power, all };

struct DiffRequest {
  std::string old_argument;
  std::string new_argument;
  source::SourceOptions options;
  Strings pubkeys;  // with any, each release must be signed by one of them
  Patches patches = Patches::none;
};

struct DiffSide {
  std::string argument;
  bool is_release = false;
  std::string signer;  // the id of the key that was checked, or empty
};

struct PackDiff {
  std::string pack;
  std::string other_name;  // that a source had, if it was compared under this one
  std::optional<std::string> old_version;
  std::optional<std::string> new_version;
  bundle::Layout old_layout = bundle::Layout::loose;  // of the files compared
  bundle::Layout new_layout = bundle::Layout::loose;
  std::vector<diff::ItemChange> changes;
  std::vector<diff::Approval> approvals;  // for each layout that both sides have
};

struct DiffResult {
  DiffSide old_side;
  DiffSide new_side;
  std::vector<PackDiff> packs;
};

/// Runs nothing of either pack. Throws a `Failure`, or gives no packs after an error.
[[nodiscard]] DiffResult diff_packs(const DiffRequest& request, Diagnostics& diagnostics);

}  // namespace ccgs::commands
