#pragma once

#include <memory>
#include <unordered_map>

#include "os/disk.h"
#include "util/text.h"

namespace ccgs::os {

/// What git ignores below one folder. Git is asked once for each repository, and only when an answer is needed.
/// Where no repository holds the folder, or one ignores all of it, the `.gitignore` files inside it decide.
/// Each call throws a `Failure` (cannot-ask-git) rather than guess.
class GitIgnores {
 public:
  explicit GitIgnores(os::Path folder) : folder_(std::move(folder)) {}

  /// Whether git ignores `path`, which exists and passes no link. A folder counts when git would keep no file in it.
  [[nodiscard]] bool ignores(const RelPath& path);
  /// The same for a name that no `RelPath` can hold.
  [[nodiscard]] bool ignores(const RelPath& folder, std::string_view name);
  /// Whether the rules cover `name`, at the top, or any new file in it.
  [[nodiscard]] bool ignores_all_of(const std::string& name);

 private:
  struct Listing;
  using SharedListing = std::shared_ptr<const Listing>;

  /// What git says of `folder`; null where no rule applies.
  [[nodiscard]] SharedListing listing_for(const RelPath& folder);
  [[nodiscard]] SharedListing ask(const RelPath& folder) const;

  os::Path folder_;
  std::unordered_map<RelPath, SharedListing> listings_;
};

}  // namespace ccgs::os
