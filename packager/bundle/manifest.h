#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <optional>
#include "edit/entries.h"
#include "util/checked_field.h"
#include "util/json.h"
#include "util/rel_path.h"

namespace ccgs::bundle {

inline constexpr std::string_view kManifestFolder = ".codex/manifest";
inline constexpr std::string_view kManifestFile = ".codex/manifest/installed-files.json";

/// How much of a file a pack owns.
enum class Mode { whole_file, marker_block, entries, seed };

struct InstalledFile {
  Mode mode = Mode::whole_file;
  std::string sha256;  // of the pack's part as the pack has it; empty for a seed that was there already
  std::string before;  // of the file before any pack touched it; empty if there was none
  bool executable = false;
  std::vector<edit::Entry> entries;
  /// The origin of a seed: the project's own Claude Code file that it repeats, or the root if it is the pack's text.
  /// Unknown in a record that an early release wrote.
  std::optional<RelPath> copy_of;

  bool operator==(const InstalledFile&) const = default;
};

/// Where a pack came from. See docs/formats.md for the keys.
using Origin = std::map<std::string, std::string>;

struct InstalledPack {
  std::string version;
  std::string layout;
  Origin origin;
  std::map<RelPath, InstalledFile> files;
  std::set<RelPath> untracked;  // the files and folders that the pack keeps out of git
  bool is_private = false;      // it is made from files that the project's git ignores

  bool operator==(const InstalledPack&) const = default;
};

struct InstallManifest {
  std::map<std::string, InstalledPack> packs;
  std::set<RelPath> folders;  // those that an install made

  bool operator==(const InstallManifest&) const = default;
};

[[nodiscard]] const char* name_of(Mode mode);

/// The records of `files`, as the manifest spells them.
[[nodiscard]] Json records_json(const std::map<RelPath, InstalledFile>& files);
[[nodiscard]] std::map<RelPath, InstalledFile> read_records(const std::vector<CheckedField>& records);
[[nodiscard]] std::string manifest_text(const InstallManifest& manifest);
/// Throws a `Failure` (bad-manifest, newer-format).
[[nodiscard]] InstallManifest parse_manifest(std::string_view bytes, const std::string& file);

inline constexpr int kMergeBaseFormat = 2;

/// The file with a pack's texts as it installed them. It has a first line, and then one for each text.
[[nodiscard]] RelPath merge_base_path(const std::string& pack);
[[nodiscard]] std::string merge_base_opening();
[[nodiscard]] std::string merge_base_line(const RelPath& path, const std::string& text);

}  // namespace ccgs::bundle
