#pragma once

#include "marketplace/channel_index.h"
#include "source/git_source.h"
#include "source/release_source.h"

namespace ccgs::source {

/// Whether the argument is the address of an archive or a channel, or a channel's folder. A channel may have #VERSION.
[[nodiscard]] bool is_published(const std::string& argument);

/// Which archives to take from a channel.
struct ReleaseChoice {
  Strings packs;                         // empty for its only one
  std::optional<bundle::Layout> layout;  // empty for both, of which the plugin's is named
  std::string present;                   // the pre-release that is installed, if one is
  bool takes_dependencies = false;
  Strings installed;  // a dependency among these stays at its version
};

/// Where a RELEASE argument leads. What is downloaded lies in a temporary folder for as long as this lives. Each call
/// throws a `Failure`.
class ReleasePlace {
 public:
  explicit ReleasePlace(const std::string& argument);

  /// Reads a channel's index, once `check` has seen it. Null for an archive.
  const marketplace::ChannelIndex* open_index(const ArchiveCheck& check);
  /// The archive named, or one for each pack chosen. Its signature and its sibling lie beside it.
  [[nodiscard]] Strings archives(const ReleaseChoice& choice, Diagnostics& diagnostics);
  /// The archive named, or the folder with all that the index lists.
  [[nodiscard]] os::Path everything();

  /// The folder's address with a slash, and without credentials. Empty for one on this machine.
  [[nodiscard]] const std::string& address() const { return url_.shown; }
  /// The address of a file that was downloaded; any other path stays.
  [[nodiscard]] std::string shown(std::string path) const;
  /// Runs `work`, and adds what it reports with addresses in place of temporary paths. Says whether all went well.
  bool attempt(Diagnostics& diagnostics, const std::function<void(Diagnostics&)>& work) const;

 private:
  std::optional<File> fetch(const std::string& name, std::size_t limit);
  File fetch_signed(const std::string& name, std::size_t limit);
  void fetch_listed(const marketplace::IndexedArchive& listed);
  [[nodiscard]] std::vector<marketplace::IndexedArchive> release_of(const std::string& pack, const std::string& version,
                                                                    const std::string& present) const;

  std::optional<os::DeferredInterrupt> interrupt_;  // first, so that the folder is gone before Ctrl-C takes effect
  std::optional<os::TempDirectory> temporary_;
  GitUrl url_;
  std::string query_;
  os::Path folder_;
  std::string archive_;  // empty for a channel
  std::string version_;
  marketplace::ChannelIndex index_;
};

}  // namespace ccgs::source
