#include "source/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "embedded/embedded.h"
#include "model/settings_reader.h"
#include "util/toml.h"
#include "util/version.h"

namespace ccgs::source {
namespace {

std::size_t count_present(const Json& paths, os::SourceTree& tree) {
  return static_cast<std::size_t>(
      std::ranges::count_if(paths, [&](const Json& path) { return tree.has_file(RelPath(path.get<std::string>())); }));
}

/// The version that follows `label` on a line of `text` that is no comment, whatever the spaces and quotes.
std::string version_after(std::string_view text, const std::string& label) {
  std::string code;
  for (const std::string_view line : split_lines(without_bom(text))) {
    code.append(line.substr(0, line.find('#'))).push_back(' ');
  }
  code = one_line(code);
  const std::size_t at = code.find(label);
  const std::size_t begin = at == std::string::npos ? at : code.find_first_not_of(" \"'v", at + label.size());
  if (begin == std::string::npos || !is_digit(code[begin])) {
    return "";
  }
  return code.substr(begin, code.find_first_not_of("0123456789.-abcdefghijklmnopqrstuvwxyz", begin) - begin);
}

/// The highest that any sign shows, since an upgrade can leave an old sign behind.
std::string detected_version(const Json& signs, os::SourceTree& tree) {
  std::string highest;
  for (const Json& sign : signs) {
    const Json& files = sign.at("files");
    if (count_present(files, tree) < files.size()) {
      continue;
    }
    std::string version = sign.value("is", "");
    if (sign.contains("after")) {
      // A copy is read, so that the file does not count as a part of the pack.
      const File file = os::SourceTree(tree).read(RelPath(files.front().get<std::string>()));
      version = version_after(file.bytes(), sign["after"]);
    }
    highest =
        highest.empty() || (!version.empty() && std::is_lt(compare_versions(highest, version))) ? version : highest;
  }
  return highest;
}

/// A profile is NAME.toml, with any further settings in NAME/*.toml.
void apply_profile(model::Settings& settings, const FileTree& profiles, const RelPath& path, Diagnostics& diagnostics) {
  model::apply_settings_file(settings, profiles.at(path).bytes(), "builtin:profiles/" + path.str(), diagnostics);
  for (const auto& [inner, more] : subtree(profiles, RelPath(path.stem()))) {
    const std::string name = "builtin:profiles/" + (RelPath(path.stem()) / inner).str();
    if (inner.extension() == ".toml" && inner.parent().is_root()) {
      model::apply_settings_file(settings, more.bytes(), name, diagnostics);
    } else if (inner.parent().name() == model::kScenarioFolder) {
      const Json versions = parse_toml(more.bytes(), name).value("versions", Json());
      if (versions.is_null() || model::is_among(settings.source_version, versions)) {
        // Only a profile knows that key. As a comment it keeps the lines in place.
        settings.profile_scenarios.push_back({File(replace_all(more.bytes(), "\nversions =", "\n#")), {name}});
      }
    }
  }
}

}  // namespace

model::Settings profile_settings(os::SourceTree& tree, Diagnostics& diagnostics) {
  model::Settings settings;
  const FileTree profiles = embedded::tree("profiles");
  for (const auto& [path, profile] : profiles) {
    const Json detect = path.parent().is_root() ? parse_toml(profile.bytes(), path.str()).at("detect") : Json();
    // Some of the telltale files may be missing, because people delete what they do not use.
    if (detect.is_null() || count_present(detect.at("files"), tree) < detect.at("at_least").get<std::size_t>()) {
      continue;
    }
    settings.source_version = detected_version(detect.at("version"), tree);
    apply_profile(settings, profiles, path, diagnostics);
    if (const std::string newest = detect.at("newest"); std::is_lt(compare_versions(newest, settings.source_version))) {
      diagnostics.warning({.code = "newer-source",
                           .place = {"."},
                           .message = fmt::format("{} {} is newer than {}, the newest that ccgs-pack knows, so the "
                                                  "general rules convert it",
                                                  settings.identity.display_name, settings.source_version, newest)});
    }
  }
  return settings;
}

}  // namespace ccgs::source
