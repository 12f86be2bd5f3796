#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "os/disk.h"
#include "os/interrupt.h"
#include "util/diagnostic.h"
#include "util/text.h"

namespace ccgs::source {

struct GitUrl {
  std::string for_git;  // as typed, credentials included
  std::string shown;    // for everything else
  std::string ref;      // empty for the default branch
  std::string name;     // of the folder that `git clone` would make
  Strings secrets;      // what `shown` leaves out

  /// `shown`, with the ref.
  [[nodiscard]] std::string label() const { return ref.empty() ? shown : shown + "#" + ref; }
  [[nodiscard]] std::string without_secrets(std::string_view text) const;
};

/// The URL's parts; empty if git would take `argument` for a path. Throws a `Failure` (bad-url) that never quotes it.
[[nodiscard]] std::optional<GitUrl> parse_git_url(std::string_view argument);

/// `text`, which may quote any of `arguments`, without the credentials of those that are URLs.
[[nodiscard]] std::string without_credentials(std::string text, const Strings& arguments);

/// The names that a repository has. Throws a `Failure` (missing-program, cannot-fetch).
struct RemoteNames {
  Strings version_tags;
  Strings branches;
};
[[nodiscard]] RemoteNames remote_names(const GitUrl& url);

/// One commit of a repository, in a temporary folder that is removed with this object.
struct GitCheckout {
  /// Throws a `Failure` (missing-program, cannot-fetch, no-such-ref).
  explicit GitCheckout(const GitUrl& url);

  /// Fetches this many of the commits before it. Throws a `Failure` (cannot-fetch).
  void deepen(const GitUrl& url, int commits) const;

  os::DeferredInterrupt interrupt;  // first, so that the folder is gone before Ctrl-C takes effect
  os::TempDirectory temporary;
  os::Path repository;  // beside the files, so that no link or layer can read it
  os::Path folder;
  std::string commit;
  std::set<RelPath> links;
  Diagnostics gaps;  // submodules and LFS pointers, with places inside `folder`
};

}  // namespace ccgs::source
