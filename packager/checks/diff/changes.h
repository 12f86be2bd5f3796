#pragma once

#include <vector>

#include "diff/contents.h"

namespace ccgs::diff {

enum class Verb { added, changed, removed };

/// What a change means for the power of the pack. A changed script may do anything, so it counts as `gained`.
enum class Effect { gained, given_up, content };

struct ItemChange {
  ItemKind kind = ItemKind::document;
  Verb verb = Verb::changed;
  Effect effect = Effect::content;
  std::string key;  // the same in both layouts
  std::string name;
  Strings details;   // after a change, each starts with `-` or `+`
  std::string size;  // of a file's change, in words
  std::optional<File> before;
  std::optional<File> after;
  Strings patch;  // only on request

  bool operator==(const ItemChange&) const = default;
};

/// The changes, sorted by effect and kind.
[[nodiscard]] std::vector<ItemChange> changes_between(const bundle::Bundle& before, const bundle::Bundle& after);

[[nodiscard]] const char* name_of(ItemKind kind);
[[nodiscard]] const char* name_of(Verb verb);

/// The hunks of a file's change, from `git diff`. Throws a `Failure` (missing-program, cannot-run).
[[nodiscard]] Strings patch_of(const ItemChange& change);

/// Which hooks Codex will skip after an update, until the user approves them.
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
/// The hooks that need approval again, in the layout of `after`.
[[nodiscard]] Approval approval_between(const bundle::Bundle& before, const bundle::Bundle& after);

}  // namespace ccgs::diff
