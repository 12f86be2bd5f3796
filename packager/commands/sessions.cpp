#include "commands/sessions.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bundle/layout.h"
#include "codex/codex_home.h"
#include "util/unicode.h"

namespace ccgs::commands {
namespace {

bool placed_after(const os::Path& path, os::Time time) {
  const auto times = os::file_times(path);
  return times && times->placed > time;
}

/// The manifest holds no time, so the file system is asked. An install that only restores a file leaves the manifest
/// alone; such a file differs from an edited one by its hash.
bool installed_after(const os::Path& project, os::Time time) {
  if (placed_after(project / bundle::kManifestFile, time)) {
    return true;
  }
  // `status` reports a damaged manifest, and a file that cannot be read is not one that an install has just placed.
  const auto manifest =
      unless_it_fails([&] { return install::read_manifest(project); }).value_or(bundle::InstallManifest());
  for (const auto& pack : manifest.packs) {
    for (const auto& [inner, file] : pack.second.files) {
      const os::Path path = project / inner.str();
      if (file.mode == bundle::Mode::whole_file && placed_after(path, time) &&
          unless_it_fails([&] { return os::read_file(path).sha256(); }) == file.sha256) {
        return true;
      }
    }
  }
  return false;
}

/// The session's plugins; the user's own if its folder is unknown.
std::vector<codex::EnabledPlugin> plugins_of(const codex::Session& session) {
  return codex::enabled_plugins(session.folder().value_or("/"));
}

std::vector<os::Path> folders_of(const codex::Session& session) {
  const auto folder = session.folder();
  return folder ? codex::project_folders(*folder) : std::vector<os::Path>();
}

/// Codex renews other plugins by itself, just after it starts.
bool is_pack(const codex::EnabledPlugin& plugin) {
  const RelPath descriptor = bundle::descriptor_path(plugin.manifest.name, bundle::Layout::plugin);
  return os::file_times(plugin.folder / bundle::kProjectFiles / descriptor.str()).has_value();
}

bool needs_restart(const codex::Session& session) {
  const os::Time started = session.started();
  const auto has_install = [&](const os::Path& folder) { return installed_after(folder, started); };
  const auto is_newer = [&](const auto& plugin) {
    return placed_after(plugin.manifest.file, started) && is_pack(plugin);
  };
  const auto is_outdated = [&] {
    return std::ranges::any_of(folders_of(session), has_install) || std::ranges::any_of(plugins_of(session), is_newer);
  };
  // No install has reached a folder that is closed to us.
  return unless_it_fails(is_outdated).value_or(false);
}

std::string project_name(const codex::Session& session) {
  constexpr std::size_t kIdCharacters = 8;
  if (const auto folder = session.folder(); folder && folder->has_filename()) {
    return folder->filename().string();
  }
  return "codex-" + (session.file ? session.file->id.substr(0, kIdCharacters) : std::to_string(session.process.id));
}

const char* state_of(const codex::Session& session) {
  if (session.process.is_stopped) {
    return "stopped";
  }
  if (!session.file) {
    return "unknown";
  }
  return codex::is_in_turn(*session.file, session.process.started) ? "working" : "idle";
}

/// No file of another Codex home is read, so a process that uses one has only its working folder.
std::vector<codex::Session> find_sessions(const os::Path& home) {
  std::vector<codex::CodexProcess> ours;
  std::vector<codex::Session> others;
  for (const codex::CodexProcess& process : codex::running_codex()) {
    if (process.home == home) {
      ours.push_back(process);
    } else if (!process.is_daemon) {
      others.push_back({process, std::nullopt});
    }
  }
  std::vector<codex::Session> sessions = codex::match_sessions(ours, home);
  sessions.insert(sessions.end(), others.begin(), others.end());
  return sessions;
}

}  // namespace

SessionList list_sessions() {
  SessionList list{.home = os::real_path(codex::codex_home())};
  for (const codex::Session& session : find_sessions(list.home)) {
    if (session.process.home != list.home) {
      ++list.elsewhere;
      continue;
    }
    const auto age = std::chrono::system_clock::now() - session.started();
    list.sessions.push_back({.found = session,
                             .project = project_name(session),
                             .age = std::chrono::duration_cast<std::chrono::seconds>(age),
                             .state = state_of(session),
                             .needs_restart = needs_restart(session)});
  }
  return list;
}

Strings restart_notices(const install::ProjectPlans& plans, const Strings& renewed) {
  Strings lines;
  // The change is made by now, and must not fail because running programs cannot be listed.
  succeeds([&] {
    std::set<os::Path> changed;
    for (const install::ProjectPlan& plan : plans.all) {
      if (plan.changes_anything()) {
        changed.insert(os::real_path(plan.project));
      }
    }
    if (changed.empty() && renewed.empty()) {
      return;
    }
    const os::Path home = os::real_path(codex::codex_home());
    const auto is_changed = [&](const os::Path& folder) { return changed.contains(folder); };
    const auto is_renewed = [&](const codex::EnabledPlugin& plugin) { return has_item(renewed, plugin.id); };
    for (const codex::Session& session : find_sessions(home)) {
      // One session in a folder that is closed to us must not hide the others.
      succeeds([&] {
        if (std::ranges::any_of(folders_of(session), is_changed) ||
            (session.process.home == home && std::ranges::any_of(plugins_of(session), is_renewed))) {
          lines.push_back(fmt::format("Restart the Codex in {} (process {}): it began before this change.",
                                      printable(project_name(session)), session.process.id));
        }
      });
    }
  });
  return lines;
}

}  // namespace ccgs::commands
