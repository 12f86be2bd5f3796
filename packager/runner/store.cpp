#include "runner/store.h"

#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "util/hash.h"

namespace ccgs::runner {

os::Path store_folder(const HookRun& run, const char* kind, Owner owner) {
  const std::string agent = owner == Owner::thread ? run.field("agent_id") : "";
  std::string name = fmt::format("{}.{}{}{}", run.call.pack, run.field("session_id"), agent.empty() ? "" : ".", agent);
  std::ranges::replace_if(name, [](char c) { return !is_word_or_dash(c) && c != '.'; }, '_');
  return os::state_home() / "ccgs-pack" / kind / name;
}

std::string hook_key(const HookRun& run) {
  constexpr std::size_t kDigits = 12;
  return sha256_hex(join(bundle::arguments_of(run.call, run.layout), "\n")).substr(0, kDigits);
}

// Hooks run side by side, and the one that makes the file is the one to speak.
bool is_first_notice(const HookRun& run, const char* name) {
  const os::Path folder = store_folder(run, "notices", Owner::session);
  const bool is_first = succeeds([&] {
    make_private_folder(folder);
    os::create_file(folder / name, File());
    drop_stale_folders(folder);
  });
  return is_first || os::visible_kind(folder / name) == os::Kind::missing;
}

void make_private_folder(const os::Path& folder) {
  if (os::leads_to_folder(folder)) {
    return;
  }
  if (folder.has_relative_path()) {
    make_private_folder(folder.parent_path());
  }
  try {
    os::create_directory(folder, 0700);
  } catch (const Failure&) {
    if (!os::leads_to_folder(folder)) {  // otherwise another hook was quicker
      throw;
    }
  }
}

void store_file(const os::Path& file, std::string bytes, const std::string& writer) {
  make_private_folder(file.parent_path());
  const os::Path draft = file.parent_path() / ("." + writer);
  os::remove_file(draft);
  os::create_file(draft, File(std::move(bytes)), {.permissions = 0600});
  os::rename(draft, file);
}

void drop_stale_folders(const os::Path& folder) {
  for (const os::DirectoryEntry& entry : os::visible_entries(folder.parent_path())) {
    if (const os::Path other = folder.parent_path() / entry.name;
        other != folder && os::age_of(other) > std::chrono::days(30)) {
      succeeds([&] { os::remove_tree(other); });  // another hook may be at it too
    }
  }
}

}  // namespace ccgs::runner
