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

/// The version of a pack from which a project's own Claude Code copy started, so that its edits can be told from age.
struct CopyBase {
  std::string version;
  std::string commit;
  std::map<std::string, std::string> hashes;  // by path; none where the project has no copy

  bool operator==(const CopyBase&) const = default;
};

/// What it takes, beside the origin, to make a pack again.
struct Lock {
  std::string source;   // a built-in pack, or the way from the project to a folder or an archive that a clone can have
  std::string archive;  // the hash of a release's
  std::string build;    // the version, with a hash of the content
  Strings assignments;  // from `--set`
  std::optional<std::string> config;  // the settings of `--config`, as TOML
  Strings layers;        // those that they name, each as `source` is, and empty where a clone cannot have it
  std::string settings;  // the hash of the project's file of settings for the pack
  CopyBase copy;

  /// Whether the pack is made from the project itself.
  [[nodiscard]] bool is_own() const { return source == "."; }
  /// Whether the project's Claude Code files go into it.
  [[nodiscard]] bool is_personal() const { return is_own() || !copy.hashes.empty(); }
  bool operator==(const Lock&) const = default;
};

struct InstalledPack {
  std::string version;
  std::string layout;
  Origin origin;
  std::map<RelPath, InstalledFile> files;
  std::set<RelPath> untracked;  // the files and folders that the pack keeps out of git
  bool is_private = false;      // it is made from files that the project's git ignores
  Lock lock;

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
