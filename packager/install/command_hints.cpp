#include "install/command_hints.h"

#include <fmt/core.h>

#include <algorithm>

#include "install/plugin_store.h"
#include "install/project_change.h"
#include "install/release_trust.h"
#include "os/environment.h"

namespace ccgs::install {

Strings remembered_source(const std::string& pack, const std::optional<os::Path>& project,
                          const bundle::Origin& origin) {
  Diagnostics unheard;  // a store that is only read takes no lock, and has nothing to report
  Installs installs = PluginStore(false, unheard).installs();
  const std::string path = project ? listed_path(*project) : "";
  installs.follow_move(path);
  for (const PluginId& id : installs.copies_of(pack)) {
    const StoredCopy& copy = installs.copies.at(id);
    const std::string key = origin.empty() && !copy.sources.contains(path) ? "" : path;
    if (copy.sources.contains(key) &&
        (!origin.contains(kReleaseKey) || origin.at(kReleaseKey) == pack + "-" + copy.record.version)) {
      return copy.sources.at(key);
    }
  }
  return {};
}

std::string command_hint(bundle::Layout layout, const Strings& source, const std::optional<os::Path>& project,
                         std::string_view flags, std::string_view wanted) {
  Strings words = {"ccgs-pack", layout == bundle::Layout::loose ? "export" : "install"};
  std::ranges::transform(source.empty() ? Strings{"SOURCE"} : source, std::back_inserter(words), os::typed_word);
  words.push_back(project ? "--into " + os::typed_word(listed_path(*project)) : "--plugin-only");
  if (!flags.empty()) {
    words.emplace_back(flags);
  }
  return fmt::format("run `{}`{}", join(words, " "), source.empty() ? fmt::format(" with {} as SOURCE", wanted) : "");
}

std::string rerun_hint(bundle::Layout layout, const std::string& pack, const std::optional<os::Path>& project,
                       std::string_view flags) {
  bundle::Origin origin;
  Strings source;
  // A damaged manifest or list has its own report, and here it only leaves the source unknown.
  succeeds([&] {
    origin = project ? read_manifest(*project).packs[pack].origin : origin;
    source = remembered_source(pack, project, origin);
    if (!source.empty() && is_absolute_path(source.front()) && os::is_missing(source.front())) {
      source.clear();
    }
  });
  // The manifest may come from anyone, so its URL must not read as an option.
  if (const std::string& url = origin["url"]; !url.empty() && !url.starts_with('-')) {
    source = source.empty() ? Strings{"", "--pack", pack} : source;  // the repository may hold more packs
    source.front() = origin["ref"].empty() ? url : url + "#" + origin["ref"];
  }
  return command_hint(layout, source, project, flags,
                      origin[kReleaseKey].empty()
                          ? fmt::format("the folder that `{}` was made from", pack)
                          : fmt::format("the archive of the release `{}`", origin[kReleaseKey]));
}

}  // namespace ccgs::install
