#pragma once

#include "runner/hook_run.h"

/// What the runner keeps between its starts. It lies outside the project, and only the user can read it.
namespace ccgs::runner {

enum class Owner { session, thread };

/// The folder in which this pack keeps one `kind` of thing for the session, or for one of its threads.
[[nodiscard]] os::Path store_folder(const HookRun& run, const char* kind, Owner owner = Owner::thread);
/// A name for what one of the source's hooks keeps, since hooks run at the same time.
[[nodiscard]] std::string hook_key(const HookRun& run);

/// Whether this is the hook to say something that the session is to hear once.
[[nodiscard]] bool is_first_notice(const HookRun& run, const char* name);

void make_private_folder(const os::Path& folder);
/// A reader sees the old bytes or the new. `writer` tells this one from others at the same time.
void store_file(const os::Path& file, std::string bytes, const std::string& writer);
/// Removes the folders beside `folder` that no session has written for a month.
void drop_stale_folders(const os::Path& folder);

}  // namespace ccgs::runner
