#include "commands/init.h"

#include "install/snapshot.h"
#include "model/settings.h"
#include "source/profile.h"
#include "source/source_settings.h"

namespace ccgs::commands {

os::Path init_settings(const std::string& folder) {
  source::Source source = source::open_local_source(folder);
  if (!source.folder || install::is_in_claude_folder(*source.folder)) {
    throw Failure({.code = "unsafe-path",
                   .place = {folder},
                   .message = source.folder ? "this is in a .claude folder, which ccgs-pack never writes"
                                            : "a built-in pack cannot be changed",
                   .hint = "name the folder that holds .claude/, .claude-plugin/ or skills/"});
  }
  // A build reads the file in any letter case.
  for (const os::DirectoryEntry& entry : os::list_directory(*source.folder)) {
    if (to_lower(entry.name) == source::kSettingsFile) {
      throw Failure({.code = "settings-exist",
                     .place = {source.prefix + entry.name},
                     .message = "there is a settings file already",
                     .hint = "edit it, or move it away; `ccgs-pack config --explain` lists every setting"});
    }
  }
  Diagnostics of_profile;
  os::Path path = source.prefix + std::string(source::kSettingsFile);
  os::create_file(path, File(model::commented_settings(source::profile_settings(source.tree, of_profile))));
  return path;
}

}  // namespace ccgs::commands
