#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "edit/entries.h"
#include "util/json.h"

namespace ccgs::edit {

/// Whether the entry is a permission profile.
[[nodiscard]] inline bool is_profile(const Strings& path) { return path.size() == 2 && path.front() == "permissions"; }

/// What stands at an entry's place.
struct Occupant {
  std::string value;  // as compact JSON
  int line = 0;
};

/// One format's part of `edit_entries`: where entries stand and how they are written. It decides no ownership.
class EntryFile {
 public:
  virtual ~EntryFile() = default;

  /// Every entry in the file.
  [[nodiscard]] virtual std::vector<Entry> entries() const = 0;
  /// Whether `path` names an entry, as opposed to a container.
  [[nodiscard]] virtual bool is_entry(const Strings& path) const = 0;
  [[nodiscard]] virtual std::optional<Occupant> find(const Strings& path) const = 0;
  /// Whether a new entry may be written over a dropped one.
  [[nodiscard]] virtual bool can_succeed(const Strings& dropped, const Strings& added) const = 0;

  /// Writes `entry` over what is at `place`, or adds it.
  virtual void put(const Strings& place, const Entry& entry) = 0;
  virtual void remove(const Strings& path) = 0;
  /// Stops saying that the entry is ours.
  virtual void release(const Strings& path) = 0;
  /// The last step: it mends what the changes did to the rest of the file. `owned` are the pack's entries.
  virtual void finish_edit(std::vector<Entry>& owned) = 0;

  /// Absent if we made the file and nothing is left in it.
  [[nodiscard]] virtual std::optional<std::string> text() const = 0;
  /// Whether the file is laid out as we write it, and the user has not laid it out in a way of their own.
  [[nodiscard]] virtual bool has_our_layout() const = 0;

  [[nodiscard]] virtual std::string show_key(const Strings& path) const = 0;
  [[nodiscard]] virtual std::string show_value(const Json& value) const = 0;
  /// The entries as a document of their own.
  [[nodiscard]] virtual std::string show_entries(const std::vector<Entry>& entries) const = 0;
};

/// These two open a file of entries, and keep a reference to `request`.
[[nodiscard]] std::unique_ptr<EntryFile> open_toml_entries(const EntriesRequest& request);
[[nodiscard]] std::unique_ptr<EntryFile> open_hook_entries(const EntriesRequest& request,
                                                           std::shared_ptr<ParsedHooks>& last);

}  // namespace ccgs::edit
