#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bundle/descriptor.h"
#include "bundle/manifest.h"
#include "util/diagnostic.h"
#include "util/file_changes.h"
#include "util/text_versions.h"

namespace ccgs::plan {

inline constexpr std::string_view kBackupsFolder = ".codex/backups";

/// Whose text a seed has, which decides whether an uninstall may remove it.
enum class SeedText {
  pack,
  user,
  user_extra,     // it comes along with another seed, and stays away once it is deleted
  user_unlisted,  // it comes along with another seed, once, and the pack has no claim to its path
};

struct WantedFile {
  bundle::Mode mode = bundle::Mode::whole_file;
  File file;  // for a block or entries, a whole file that holds nothing else
  /// If it is set, this takes a change that the user asked for into their edited file, with no `--merge`. Empty if it
  /// cannot.
  std::optional<std::string> (*carry_over)(const std::string& base, const std::string& user,
                                           const std::string& pack) = nullptr;
  SeedText seed_text = SeedText::pack;
  RelPath copy_of;               // as in `InstalledFile`
  bool may_have_copy = false;    // so the merge base holds this seed
  bool is_deleted = false;       // the project had this seed and has done away with it
  bool is_copy_private = false;  // so it is carried once, and no committed file has its text or hash
};

struct WantedPack {
  std::string version;
  std::string layout;
  bundle::Origin origin;
  std::map<RelPath, WantedFile> files;
  std::set<RelPath> untracked;  // these three are as in `InstalledPack`
  bool is_private = false;
  bundle::Lock lock;
};

/// A pack's `project` files, each with the mode that its descriptor gives it.
[[nodiscard]] WantedPack wanted_pack(const bundle::Descriptor& descriptor, const FileTree& project);

/// What the user has allowed.
struct Policy {
  bool merge = false;  // add entries to their files, and merge changes on both sides
  bool force = false;  // save and replace what is in the way
  bool clean = false;  // save and replace every edit
};

struct Backup {
  File file;
  unsigned permissions = 0;
};

/// Outside work, which a Plan asks for as it needs it.
struct PlanServices {
  /// Merges three texts, and throws `conflict` on one that the user has not solved.
  std::function<std::string(const TextVersions& texts, Diagnostic conflict)> merge;
  /// A backup of `path` that has this hash.
  std::function<std::optional<Backup>(const RelPath& path, const std::string& sha256)> find_backup;
  /// The project's files at or below `path`.
  std::function<std::vector<RelPath>(const RelPath& path)> files_under;
};

/// What a project holds at the paths that a Plan is about.
struct Snapshot {
  std::string prefix;                        // turns a path into one that the user knows
  FileTree files;                            // also any file that stands where one of the paths needs a folder
  std::map<RelPath, unsigned> permissions;   // of each of the files
  std::set<RelPath> folders;                 // those above the paths that exist
  std::map<RelPath, Diagnostic> unreadable;  // raised if a Plan needs the content
  std::map<RelPath, Diagnostic> unwritable;  // raised if a Plan changes the path
};

struct PlanRequest {
  std::map<std::string, WantedPack> wanted;
  Strings leaving;  // other packs stay as they are
  Policy policy;
  RelPath backup_folder;
  PlanServices services;
};

/// The pack's part of a file, before the Plan.
enum class Found { absent, as_installed, edited, foreign };

enum class Action {
  create,
  update,
  merge,
  remove,
  restore,  // the user's file comes back from the backup that `--force` made
  unchanged,
  keep,    // an edit or a seed stays as it is
  disown,  // the pack no longer has it, and it stays because it was edited
};

struct Step {
  RelPath path;
  std::string pack;
  bundle::Mode mode = bundle::Mode::whole_file;
  Found found = Found::absent;
  Action action = Action::unchanged;
  std::optional<RelPath> backup;
  bool is_crlf_script = false;  // git or an editor gave it line ends with which it cannot run
  Strings edited_entries;       // their keys
};

struct Plan {
  std::vector<Step> steps;           // one for each wanted or installed path of each pack concerned, in path order
  std::vector<RelPath> conflicts;    // the paths that an error is about; with any, the Plan must not be applied
  FileChanges changes;               // backups and the manifest included
  bundle::InstallManifest manifest;  // afterwards
};

/// The paths that `make_plan` needs in its snapshot.
[[nodiscard]] std::set<RelPath> paths_of(const PlanRequest& request, const bundle::InstallManifest& installed);

/// Reaches the disk only through `request.services`.
[[nodiscard]] Plan make_plan(const PlanRequest& request, const bundle::InstallManifest& installed,
                             const Snapshot& actual, Diagnostics& diagnostics);

[[nodiscard]] const char* name_of(Action action);
[[nodiscard]] const char* name_of(Found found);

}  // namespace ccgs::plan
