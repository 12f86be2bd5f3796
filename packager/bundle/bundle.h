#pragma once

#include <string>
#include <vector>

#include "bundle/descriptor.h"
#include "bundle/manifest.h"
#include "bundle/programs.h"
#include "util/json.h"

namespace ccgs::bundle {

/// A pack in one layout, whether it was just emitted or came from a release or from disk. Its functions read the files
/// themselves, since a release can come from anyone.
struct Bundle {
  Descriptor descriptor;
  FileTree project;  // what goes into a project, the descriptor included
  FileTree plugin;   // the plugin's folder, with `project` inside it; empty in the loose layout
  Origin origin;
  bool is_private = false;  // it holds files that the project's git ignores, so git must track none of it
  Lock lock;                // with an absolute path as its `source`

  [[nodiscard]] const std::string& name() const { return descriptor.pack; }
  [[nodiscard]] Layout layout() const { return descriptor.layout; }
  [[nodiscard]] bool is_plugin() const { return layout() == Layout::plugin; }

  /// The plugin's version, which ends in a hash of its content.
  [[nodiscard]] std::string plugin_version() const;
  /// The skill that a plugin adds to set a project up, or empty.
  [[nodiscard]] std::string setup_skill() const;
  /// The files in the folder of one skill, or of all skills for no name.
  [[nodiscard]] FileTree skill_files(const std::string& skill = "") const;
  /// The hooks file; null if the pack has no hooks.
  [[nodiscard]] const File* hooks_file() const;
  /// These throw a `Failure` or a `Json::exception` for a file that no build writes.
  [[nodiscard]] std::vector<EmittedHook> hooks() const;
  [[nodiscard]] std::size_t source_hook_count() const;
  /// The tables of the MCP servers by name: those in the project's config, and those of the plugin itself.
  [[nodiscard]] Json project_servers() const;
  [[nodiscard]] Json plugin_servers() const;
};

/// The bundle of `pack` whose files are a plugin's folder, or a loose install. Without a descriptor it has only the
/// name and the layout. Throws a `Failure` (bad-descriptor, newer-format).
[[nodiscard]] Bundle read_bundle(const std::string& pack, Layout layout, FileTree files);

/// The servers in a plugin's `kPluginServers` file.
[[nodiscard]] Json servers_in(const File& file);
/// What a `SKILL.md` or a role file that we wrote says of itself.
[[nodiscard]] std::string description_in(const File& file);

/// The sentence with which a plugin's skill asks for its set-up skill.
[[nodiscard]] std::string setup_reminder(const std::string& pack, const std::string& setup_skill);

/// These take out the parts of a pack's configuration that give way to the user's own settings.
/// The profile's network goes with the proxy that limits it.
[[nodiscard]] Json without_network(Json config);
[[nodiscard]] Json without_status_line(Json config);
[[nodiscard]] Json without_setting(Json config, const Strings& key);

/// The keys by which a pack gets more out of Codex. They allow nothing, and a project's own values win.
[[nodiscard]] std::vector<Strings> lifted_limits();

}  // namespace ccgs::bundle
