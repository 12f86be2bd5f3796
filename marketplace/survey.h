#pragma once

#include <optional>
#include <string>
#include <vector>

#include "marketplace/listing_rules.h"
#include "util/diagnostic.h"

/// Marketplaces as Codex will see them. Nothing here writes, fetches or runs Codex.
namespace ccgs::marketplace {

struct ListedPlugin {
  std::string name;
  EntrySource source;
  std::string installation;
  std::optional<std::string> fault;
};

struct Survey {
  std::string name;
  os::Path root;
  std::optional<os::Path> file;
  bool is_personal = false;
  bool is_registered = false;
  std::optional<Diagnostic> fault;  // why Codex sees none of its plugins
  std::vector<ListedPlugin> plugins;
};

[[nodiscard]] bool is_personal(const os::Path& root);
[[nodiscard]] std::vector<ListedPlugin> listed_plugins(const Json& listing, const os::Path& root);

[[nodiscard]] Survey survey(const os::Path& root);
/// Those of `project` and the home folder where they exist, then the other registered ones.
[[nodiscard]] std::vector<Survey> survey_all(const os::Path& project, Diagnostics& diagnostics);

/// Warns of each entry that Codex cannot use.
void warn_of_entries(const Survey& marketplace, Diagnostics& diagnostics);
[[nodiscard]] Diagnostic void_diagnostic(const std::string& file, const Strings& faults);
[[nodiscard]] Diagnostic entry_diagnostic(const std::string& file, const ListedPlugin& plugin);

[[nodiscard]] Diagnostic still_installed(const Strings& ids);

}  // namespace ccgs::marketplace
