#pragma once

#include "diff/contents.h"

/// Which hooks Codex will skip after an update, until the user approves them.
namespace ccgs::diff {

struct Approval {
  bundle::Layout layout = bundle::Layout::loose;
  std::size_t hooks = 0;
  Strings to_approve;  // by name

  bool operator==(const Approval&) const = default;
};

/// A loose hook's approval covers its declaration and its position in hooks.json, but not its script.
[[nodiscard]] Approval loose_approval(const File* hooks_before, const File* hooks_after);
/// A plugin hook's covers every file of the plugin.
[[nodiscard]] Approval plugin_approval(const FileTree& before, const FileTree& after);
/// In the layout of `after`.
[[nodiscard]] Approval approval_between(const bundle::Bundle& before, const bundle::Bundle& after);

}  // namespace ccgs::diff
