#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "bundle/bundle.h"
#include "util/text.h"

/// Compares the two layouts of a pack. It sees only their files and what Codex makes of them, never the `Pack`.
namespace ccgs::equiv {

/// What one layout has of one kind: a text for each name, in words that do not depend on the layout.
using Items = std::map<std::string, std::string>;

struct Area {
  std::string name;
  Items items;
};

/// Both layouts give the same areas in the same order.
using Facts = std::vector<Area>;

struct Difference {
  std::string item;
  std::string problem;
  Strings details;
};

struct AreaComparison {
  std::string area;
  bool live = false;
  std::size_t loose = 0;  // how many items each has
  std::size_t plugin = 0;
  std::vector<Difference> differences;
};

[[nodiscard]] std::vector<AreaComparison> compare(const Facts& loose, const Facts& plugin, bool live);

/// One pack in both layouts.
struct Outputs {
  /// Throws a `Failure` (not-an-output, bad-descriptor) unless both hold the same pack.
  Outputs(FileTree loose_files, FileTree plugin_files);

  bundle::Bundle loose;
  bundle::Bundle plugin;

  [[nodiscard]] const bundle::Bundle& in(bundle::Layout layout) const {
    return layout == bundle::Layout::loose ? loose : plugin;
  }
};

/// What the files of one layout hold, each under the path that it has in a loose export. It runs nothing.
[[nodiscard]] Facts file_facts(const Outputs& outputs, bundle::Layout layout);

struct LiveFacts {
  Facts facts;
  Items failed_runs;  // what each hook run that failed reported
  Strings warnings;   // Codex's
};

/// Installs one layout in a scratch home, approves its hooks and plays a session. Gives what Codex loaded and what the
/// hooks did, without the scratch paths, times and ids that no two runs share. Throws a `Failure`.
[[nodiscard]] LiveFacts live_facts(const Outputs& outputs, bundle::Layout layout);

}  // namespace ccgs::equiv
