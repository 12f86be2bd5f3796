#include "source/source_settings.h"

#include <algorithm>

#include "claude/ignored_files.h"
#include "claude/personal_files.h"
#include "lint/silence.h"
#include "model/settings_reader.h"
#include "source/profile.h"
#include "util/glob.h"

namespace ccgs::source {
namespace {

struct UserSettings {
  std::string name;
  File text;
  std::optional<RelPath> path;  // in the source; absent for `--config`
};

std::vector<UserSettings> user_settings(Source& source, const SourceOptions& options, Diagnostics& diagnostics) {
  std::vector<UserSettings> files;
  const auto add_own = [&](std::string_view name) {
    diagnostics.attempt([&] {
      if (const os::SourceTree::Entry* entry = source.tree.find_any_case(RelPath(name))) {
        files.push_back({entry->path.str(), source.tree.read(entry->path), entry->path});
      }
    });
  };
  if (options.config) {
    const os::Path path = os::real_path(*options.config);
    diagnostics.attempt([&] { files.push_back({path.string(), os::read_file(path)}); });
  } else if (options.config_text) {
    files.push_back({"--config (remembered)", File(*options.config_text)});
  } else {
    add_own(kSettingsFile);
  }
  add_own("ccgs-pack.local.toml");
  if (options.project_settings) {
    const os::Path path = os::real_path(*options.project_settings);
    diagnostics.attempt([&] { files.push_back({path.string(), os::read_file(path)}); });
  }
  return files;
}

/// A project that keeps all of `.claude/` out of git has nothing else to convert, so it is read if `may_be_private`.
void hide_private_files(Source& source, Strings include, bool may_be_private) {
  if (!source.folder || source.checkout) {
    return;
  }
  os::SourceTree& tree = source.tree;
  const std::shared_ptr<os::GitIgnores> git = tree.hiding().git;
  tree.hide_ignored({git, include});
  const auto& kept = tree.list(RelPath(".claude"));
  const bool shares_nothing = std::ranges::all_of(
      kept, [](const os::SourceTree::Entry& entry) { return entry.path.name().starts_with(".git"); });
  const bool hides_assets =
      claude::hides_project(tree) || std::ranges::any_of(tree.hidden(), [](const RelPath& path) {
        return path.parent().str() == ".claude" && has_item({"skills", "commands", "agents"}, path.name());
      });
  if (may_be_private && shares_nothing && hides_assets && !tree.has_folder(RelPath(".claude-plugin")) &&
      git->ignores_all_of(".claude")) {
    include.emplace_back(".claude");
    tree.hide_ignored({git, std::move(include), {"CLAUDE.md", ".mcp.json"}});
  }
}

/// A build must equal that of a fresh clone, so only the keys that choose files and silence findings hold.
void apply_ignored_settings(model::Settings& settings, const UserSettings& file, Diagnostics& diagnostics) {
  model::Settings own;
  model::apply_settings_file(own, file.text.bytes(), file.name, diagnostics);
  for (const auto& [key, list] : {std::pair{"source.include", &model::Settings::include},
                                  {"source.exclude", &model::Settings::exclude},
                                  {"lint.silence", &model::Settings::silenced},
                                  {"lint.accept", &model::Settings::accepted}}) {
    if (const auto origin = own.origins.extract(key)) {
      settings.*list = own.*list;
      settings.origins[key] = origin.mapped();
    }
  }
  if (own.origins.size() + own.patches.size() + own.rewrites.size() + own.files.size() + own.blanks.size() > 0) {
    diagnostics.add(claude::ignored_file(RelPath(file.name), "", "it holds settings"));
  }
}

void unlock_layers(model::Settings& settings, const SourceOptions& options) {
  if (settings.layers != Strings{std::string(kLockedLayers)}) {
    return;
  }
  if (options.locked_layers.empty() || has_item(options.locked_layers, "")) {
    throw Failure({.code = "unknown-source",
                   .place = {"--set"},
                   .message = "the project's settings have a layer from a folder that this machine does not know",
                   .hint = "name the layers once, with `ccgs-pack update --set source.layers=FOLDER,...`"});
  }
  settings.layers = options.locked_layers;
  settings.origins["source.layers"] = {"--set"};
}

}  // namespace

std::size_t own_projects(const Source& source, const SourceOptions& options) {
  return static_cast<std::size_t>(std::ranges::count_if(
      options.projects, [&](const os::Path& project) { return source.folder == os::real_path(project); }));
}

model::Settings load_settings(Source& source, const SourceOptions& options, Diagnostics& diagnostics) {
  // Nothing is hidden yet, but git knows which settings file is a link.
  const auto asker = source.folder && !source.checkout ? std::make_shared<os::GitIgnores>(*source.folder) : nullptr;
  source.tree.hide_ignored(
      {.git = asker, .include = {"**"}, .links = source.checkout ? source.checkout->links : std::set<RelPath>()});
  const std::vector<UserSettings> files = user_settings(source, options, diagnostics);
  const auto apply_assignments = [&](model::Settings& settings, Diagnostics& found) {
    for (const std::string& assignment : options.assignments) {
      model::apply_assignment(settings, assignment, found);
    }
  };
  // The profile depends on which files are hidden, so `source.include` is read first. Its problems come again below.
  model::Settings early;
  Diagnostics repeated;
  for (const UserSettings& file : files) {
    model::apply_settings_file(early, file.text.bytes(), file.name, repeated);
  }
  apply_assignments(early, repeated);
  const bool stays = !options.projects.empty() && own_projects(source, options) == options.projects.size();
  hide_private_files(source, early.include, stays || options.purpose == Purpose::inspect);

  model::Settings settings = profile_settings(source.tree, diagnostics);
  const std::shared_ptr<os::GitIgnores> git = source.tree.hiding().git;
  for (const UserSettings& file : files) {
    if (options.purpose == Purpose::publish && git && file.path && !any_glob_matches(early.include, *file.path) &&
        git->ignores(*file.path)) {
      apply_ignored_settings(settings, file, diagnostics);
    } else {
      model::apply_settings_file(settings, file.text.bytes(), file.name, diagnostics);
    }
  }
  apply_assignments(settings, diagnostics);
  unlock_layers(settings, options);
  lint::check_entries(settings, diagnostics);
  settings.stays_in_project = stays;
  settings.is_personal = stays;
  claude::apply_blank_forms(source.tree, settings, diagnostics);
  return settings;
}

}  // namespace ccgs::source
