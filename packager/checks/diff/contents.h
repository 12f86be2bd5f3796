#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "bundle/bundle.h"
#include "util/file_tree.h"
#include "util/text.h"

/// Compares two versions of a pack. It sees only emitted files, so sources, releases and installs compare alike.
namespace ccgs::diff {

/// The kinds of item, in the order of the output.
enum class ItemKind {
  hook,
  script,
  loaded_file,
  server,
  allow_rule,
  writable_path,
  network,
  variable,
  setting,
  guard,
  guard_rule,
  deny_rule,
  ask_rule,
  denied_read,
  skill,
  agent,
  document,
};

struct Item {
  std::string name;
  Strings details;           // what else there is to know of it, one line each
  std::optional<File> file;  // if it is a whole file
  bool can_refuse = false;   // a hook that may stop a tool call
};

/// The key is the same in both layouts.
using Items = std::map<std::pair<ItemKind, std::string>, Item>;

struct PackFile {
  std::string name;  // as shown
  RelPath path;
  File file;
};

struct Contents {
  Items items;                            // what the configuration declares
  std::map<std::string, PackFile> files;  // all other files, by their place in the loose layout
  std::optional<bool> is_everywhere;      // empty if there is no pack
};

/// Whatever is not in the form that we emit stays whole, as a script or a setting, so that it cannot hide.
[[nodiscard]] Contents contents_of(const bundle::Bundle& files);

/// The event, the matcher and the hook's own command. One that is not wrapped exactly as we wrap it shows in full.
[[nodiscard]] std::string hook_name(const bundle::EmittedHook& hook);

}  // namespace ccgs::diff
