#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "util/text.h"

/// A pack's entries in a TOML configuration or a hooks file whose other bytes are the user's.
namespace ccgs::edit {

/// A TOML value or server table, a group of hooks, or an empty `{}` or `[]` for a container that a pack made.
struct Entry {
  Strings path;
  std::string value;  // as compact JSON

  bool operator==(const Entry&) const = default;
};

/// The entries of several packs: for each path, how many packs hold each value.
using EntryCounts = std::map<Strings, std::map<std::string, int>>;
inline const EntryCounts kNoEntries;

/// Adds `change` to the count of each of `entries`, and forgets those that no pack holds then.
void count_entries(EntryCounts& counts, const std::vector<Entry>& entries, int change);

struct EntriesRequest {
  std::string file;                        // for messages; its extension tells the format
  std::optional<std::string> current;      // absent if there is no file
  bool made_by_us = false;                 // so it goes once nothing is left in it
  std::string wanted;                      // a whole file that holds only the pack's entries; empty for none
  std::vector<Entry> installed;            // the pack's, from the manifest
  const EntryCounts& shared = kNoEntries;  // those of the project's other packs
  bool resets_edits = false;
  bool drops_edits = false;  // an entry that the pack no longer has goes even if it was edited
};

/// An entry that keeps a value other than the pack's.
struct Clash {
  std::string key;
  int line = 0;
  std::string kept;
  std::string wanted;
};

struct EntriesResult {
  std::optional<std::string> text;  // absent if there is to be no file
  std::vector<Entry> owned;         // for the manifest
  Strings added;                    // the lines that are new, to show the user
  std::vector<Clash> clashes;
  Strings edited;  // the keys of installed entries that the user has changed
  Strings absent;  // the keys of installed entries that the user has removed
};

/// Takes the pack from `installed` to `wanted`. Throws a `Failure` (bad-toml, bad-json, not-utf8, cannot-merge).
[[nodiscard]] EntriesResult edit_entries(const EntriesRequest& request);

struct ParsedHooks;
/// The same for one of many packs. `last` holds a hooks file as the call before left it, which saves parsing it again.
[[nodiscard]] EntriesResult edit_entries(const EntriesRequest& request, std::shared_ptr<ParsedHooks>& last);

}  // namespace ccgs::edit
