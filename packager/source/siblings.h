#pragma once

#include "claude/roots.h"
#include "source/source_settings.h"

/// The plugins of one marketplace: their own settings, what they need of each other, and those that live elsewhere.
namespace ccgs::source {

/// `settings`, with those of the ccgs-pack.toml in the plugin's own folder. Its patches go into the source's tree, and
/// what it silences into `settings` too.
[[nodiscard]] model::Settings settings_of_plugin(Source& source, const claude::PackRoot& root,
                                                 model::Settings& settings, const SourceOptions& options,
                                                 Diagnostics& diagnostics);

/// The packs that `root` depends on. `names` are those of `roots.all`, which their settings may have changed.
[[nodiscard]] Strings dependencies_of(const claude::PackRoot& root, const claude::PackRoots& roots,
                                      const Strings& names);
/// `picked`, and all that those packs depend on.
[[nodiscard]] Strings with_dependencies(Strings picked, const claude::PackRoots& roots, const Strings& names,
                                        Diagnostics& diagnostics);
[[nodiscard]] Diagnostic missing_dependency(const std::string& pack, const std::string& needed);

/// The repository of a remote entry at its pinned commit, as a marketplace of that one entry. Throws a `Failure`.
[[nodiscard]] Source fetch_entry(const CheckedField& entry, const Source& marketplace, Diagnostics& diagnostics);

}  // namespace ccgs::source
