#pragma once

#include <string>

#include "bundle/bundle.h"

namespace ccgs::equiv {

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

}  // namespace ccgs::equiv
