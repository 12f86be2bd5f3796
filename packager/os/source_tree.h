#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include <map>
#include "os/disk.h"
#include "os/git_ignores.h"
#include "util/diagnostic.h"
#include "util/file_tree.h"

namespace ccgs::os {

/// Far above the largest published tree. They count only what a pack takes, so a game's own assets never do.
struct SourceLimits {
  std::uint64_t file_bytes = 32ULL << 20U;
  std::uint64_t total_bytes = 128ULL << 20U;  // a build holds up to ten copies, and must fit in 2 GB
  std::size_t files = 20'000;
  std::size_t depth = 40;
};

/// A folder or an in-memory tree, read on demand. Links that stay inside it look like what they lead to, and
/// nothing outside it is ever read. Places in diagnostics are relative to its root.
class SourceTree {
 public:
  struct Entry {
    RelPath path;
    bool is_folder = false;
    std::optional<RelPath> target;      // where a link leads
    std::optional<Diagnostic> problem;  // why it cannot be read; reported only if it is wanted
  };

  explicit SourceTree(const os::Path& folder, SourceLimits limits = {});
  explicit SourceTree(const FileTree& files);

  /// Starts afresh, as if the folder lacked what `git` ignores and no glob in `include` names. `within` leads from
  /// git's folder to this one. The files called `shown_names` stay too, in the folders that do.
  struct Hiding {
    std::shared_ptr<GitIgnores> git;  // null hides nothing
    Strings include;
    Strings shown_names;
    RelPath within;
    std::set<RelPath> links;  // those of a fetched checkout, which has no `git` to ask
  };
  void hide_ignored(Hiding hiding);
  [[nodiscard]] const Hiding& hiding() const { return hiding_; }
  /// The files and folders that the listings so far have left out.
  [[nodiscard]] const std::set<RelPath>& hidden() const { return hidden_; }
  /// What the disk has at `path`, if that is at or below one of those; otherwise `missing`.
  [[nodiscard]] os::Kind hidden_kind(const RelPath& path) const;
  [[nodiscard]] bool hides_files_in(const RelPath& folder) const;
  /// Whether a file that git ignores has been read all the same.
  [[nodiscard]] bool has_read_ignored();
  /// The files that have been read, and the overlays.
  [[nodiscard]] FileTree files_read() const { return {files_.begin(), files_.end()}; }

  /// Adds or replaces a file, in memory only.
  void overlay(const RelPath& path, const File& file);
  /// Overlays a file that has been read. `unpatched` still gives what it was.
  void patch(const RelPath& path, const File& file);
  [[nodiscard]] File unpatched(const RelPath& path, const File& patched) const;

  /// Output that lies inside the source: `folder`, and any folder that holds a file named `marker`.
  void mark_output(std::optional<RelPath> folder, std::string marker);
  [[nodiscard]] bool is_output(const RelPath& folder);

  /// The entries in name order; none unless `folder` is one. Throws a `Failure` if it cannot be listed.
  [[nodiscard]] const std::vector<Entry>& list(const RelPath& folder);
  [[nodiscard]] const Entry* find(const RelPath& path);
  /// Finds an entry as `find` does, but if no name is exact, one in another letter case will do.
  [[nodiscard]] const Entry* find_any_case(const RelPath& path);
  [[nodiscard]] bool has_file(const RelPath& path);
  [[nodiscard]] bool has_folder(const RelPath& path);
  /// `path` with every link on the way resolved.
  [[nodiscard]] RelPath resolved(const RelPath& path);

  /// Throws a `Failure` if `path` has a problem or passes a limit.
  [[nodiscard]] File read(const RelPath& path);

  [[nodiscard]] const SourceLimits& limits() const { return limits_; }

 private:
  [[nodiscard]] std::vector<Entry> list_disk(const RelPath& folder);
  /// Without `core.symlinks`, as on Windows, git checks a link out as a file that holds its target.
  [[nodiscard]] std::optional<std::string> link_text(const RelPath& real) const;
  /// Where a path leads once each such file is followed. Empty for a loop, and nothing if it leaves the source.
  [[nodiscard]] std::optional<os::Path> past_text_links(const RelPath& real) const;
  void follow_link(Entry& entry, const std::optional<os::Path>& link);
  [[nodiscard]] bool is_hidden(const RelPath& real, bool is_folder) const;

  std::optional<os::Path> root_;
  SourceLimits limits_;
  std::unordered_map<RelPath, std::vector<Entry>> listings_;                          // by folder
  std::unordered_map<RelPath, std::map<std::string, std::size_t>> lower_case_names_;  // the index in each listing
  bool has_links_ = false;                                                            // among the entries listed so far
  std::optional<RelPath> output_;
  std::string output_marker_;
  std::unordered_map<RelPath, File> files_;
  FileTree unpatched_;
  Hiding hiding_;
  std::set<RelPath> hidden_;
  std::vector<RelPath> read_from_disk_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace ccgs::os
