#pragma once

#include <map>
#include <optional>
#include <string>

#include "edit/block_edit.h"
#include "plan/merge_base.h"
#include "plan/plan.h"

/// Shared by the planners of the four modes.
namespace ccgs::plan {

/// The project and its manifest as the steps so far leave them.
class Planning {
 public:
  Planning(const PlanRequest& asked, bundle::InstallManifest installed, const Snapshot& actual, Diagnostics& found);

  const PlanRequest& request;
  bundle::InstallManifest manifest;
  Diagnostics& diagnostics;

  /// The file at `path`; null if there is none. These throw the `Failure` that the snapshot holds for the path.
  [[nodiscard]] const File* file(const RelPath& path) const;
  void check_writable(const RelPath& path) const;
  void write(const RelPath& path, const File& file);
  void restore(const RelPath& path, const Backup& backup);
  void remove(const RelPath& path);
  [[nodiscard]] bool removes(const RelPath& path) const;
  /// Saves the file as the user left it.
  void back_up(Step& step);

  /// Whether the pack goes from loose files to a plugin, or back. That implies `--merge`.
  [[nodiscard]] bool switches_layout(const Step& step) const { return switching_.contains(step.pack); }

  /// What the packs have at one path. The record of the pack that is being planned is withdrawn meanwhile.
  struct Holdings {
    std::map<std::string, const bundle::InstalledFile*> owners;
    edit::EntryCounts entries;
    std::shared_ptr<edit::ParsedHooks> hooks;
    std::optional<edit::BlockFile> blocks;
  };
  [[nodiscard]] Holdings& holdings(const RelPath& path) { return holdings_[path]; }
  void enter(const std::string& pack, const RelPath& path, const bundle::InstalledFile& record);
  void withdraw(const std::string& pack, const RelPath& path, const bundle::InstalledFile& record);
  /// The records of `step`'s path in the other packs.
  [[nodiscard]] const std::map<std::string, const bundle::InstalledFile*>& co_owners(const Step& step) {
    return holdings_[step.path].owners;
  }
  /// The blocks of the file at `path`, which are read again only if something else has changed it.
  [[nodiscard]] edit::BlockFile& blocks(const RelPath& path);
  /// What `InstalledFile::before` is for a pack that joins this file now.
  [[nodiscard]] std::string hash_before(const Step& step);
  [[nodiscard]] const MergeBase& merge_base(const std::string& pack);
  /// The pack's part with this hash, if the merge base has it.
  [[nodiscard]] std::optional<std::string> installed_text(const Step& step, const std::string& sha256);

  [[nodiscard]] Place place(const RelPath& path, int line = 0) const { return {actual_.prefix + path.str(), line}; }
  [[nodiscard]] FileChanges changes() const;

 private:
  const Snapshot& actual_;
  std::map<RelPath, std::optional<File>> drafts_;
  std::map<RelPath, Holdings> holdings_;
  std::set<std::string> switching_;
  std::map<RelPath, unsigned> restored_permissions_;
  std::map<RelPath, Backup> backups_;
  std::map<std::string, MergeBase> bases_;
};

/// One path of one pack. `record` is null if it is not installed, and `wanted` if it is to go. Each fills in `step`
/// and returns the new record, or throws a `Failure`.
struct PlannedPath {
  Step& step;
  const bundle::InstalledFile* record = nullptr;
  const WantedFile* wanted = nullptr;
};
using NewRecord = std::optional<bundle::InstalledFile>;

NewRecord plan_whole_file(Planning& planning, const PlannedPath& subject);
NewRecord plan_block(Planning& planning, const PlannedPath& subject);
NewRecord plan_entries(Planning& planning, const PlannedPath& subject);
NewRecord plan_seed(Planning& planning, const PlannedPath& subject);

/// Whether `bytes` have this hash, but for the line ends or byte-order mark that git or an editor gave them.
[[nodiscard]] bool has_content(const std::string& bytes, const std::string& sha256);

/// Whether a file or block is one that the pack installed. After a merge of two branches, that may be either one's.
[[nodiscard]] bool is_as_installed(Planning& planning, const Step& step, const bundle::InstalledFile& record,
                                   const std::string& bytes);

/// The state of a whole file or a seed.
[[nodiscard]] Found judge(Planning& planning, const Step& step, const bundle::InstalledFile& record);

/// Under `--force`, saves what is in the way at `step`'s path; otherwise throws.
void take_over(Planning& planning, Step& step, const std::string& what);

/// The merged text, saved as the user's is. `sides` names the two in the `Failure` (merge-conflict) that it may throw.
[[nodiscard]] std::string merge_edit(Planning& planning, const Step& step, const TextVersions& texts,
                                     const std::string& sides);

/// The text that an edited file or block gets, or nothing if the edit stays. Throws if the user has to choose.
[[nodiscard]] std::optional<std::string> settle_edit(Planning& planning, const PlannedPath& subject,
                                                     const std::string& edited);

/// Says that an edit went to a backup, because in place it would double what the other layout brings.
void report_set_aside(Planning& planning, const Step& step);

/// Leaves an edited file or block to the user.
void disown(Planning& planning, Step& step);

}  // namespace ccgs::plan
