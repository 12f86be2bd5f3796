#pragma once

#include <memory>
#include <set>
#include <unordered_map>

#include "os/disk.h"
#include "util/text.h"

namespace ccgs::os {

/// On macOS, Finder decomposes the accents in a name, git composes them, and the disk takes either form.
[[nodiscard]] std::string as_git_spells(const std::string& name);

/// What git ignores below one folder, and where a commit would differ from the disk. Git is asked only when an answer
/// is needed. Where no repository holds the folder, or one ignores all of it, the `.gitignore` files inside it decide.
/// A question about ignoring throws a `Failure` (cannot-ask-git) rather than guess.
class GitIgnores {
 public:
  explicit GitIgnores(os::Path folder) : folder_(std::move(folder)) {}

  /// Whether git ignores `path`, which exists and passes no link. A folder counts when git would keep no file in it.
  [[nodiscard]] bool ignores(const RelPath& path);
  /// The same for a name that no `RelPath` can hold.
  [[nodiscard]] bool ignores(const RelPath& folder, std::string_view name);
  /// Whether git tracks `path` as a link, whatever the disk holds there.
  [[nodiscard]] bool is_link(const RelPath& path);
  /// Whether a commit holds this text file with LF, as one does that Windows has checked out with CRLF.
  [[nodiscard]] bool stores_with_lf(const RelPath& path);
  /// Whether the rules cover `name`, at the top, or any new file in it.
  [[nodiscard]] bool ignores_all_of(const std::string& name);

 private:
  struct Listing;
  using SharedListing = std::shared_ptr<const Listing>;

  /// What git says of `folder`; null where no rule applies.
  [[nodiscard]] SharedListing listing_for(const RelPath& folder);
  [[nodiscard]] SharedListing listing_if_any(const RelPath& folder);
  [[nodiscard]] SharedListing ask(const RelPath& folder) const;

  os::Path folder_;
  std::unordered_map<RelPath, SharedListing> listings_;
  std::set<std::pair<RelPath, std::string>> asked_about_line_ends_;
  std::set<std::string> stored_with_lf_;
  bool has_failed_ = false;
};

}  // namespace ccgs::os
