#pragma once

#include "install/channel_trust.h"

/// One source can give each project other packs, since a project has its own settings and edits.
namespace ccgs::install {

struct Order {
  std::string source;              // a SOURCE or RELEASE argument
  source::SourceOptions options;   // with the layout and the projects
  std::optional<std::string> ref;  // for the manifest, where `source` names the commit that it led to
  bool forgets_settings = false;
  bool adds_nothing = false;  // a project that lacks the pack gets none, and none gets edits that it did not have
};

struct Delivery {
  bundle::Layout layout = bundle::Layout::loose;
  std::vector<bundle::Bundle> packs;
  std::vector<os::Path> projects;  // with none, a project's plugin goes into the current folder
  Strings typed;                   // SOURCE and its options, as they would be typed in any folder; for later hints
  Strings remarks;                 // what the projects have added, each to follow the pack's name
  std::optional<SeenIndex> seen;
};

/// None after an error.
[[nodiscard]] std::vector<Delivery> open_deliveries(const Order& order, const TrustOptions& trust,
                                                    Diagnostics& diagnostics);

/// The hash of the project's file of settings for `pack`, or empty if it has none.
[[nodiscard]] std::string settings_hash(const os::Path& project, const std::string& pack);

}  // namespace ccgs::install
