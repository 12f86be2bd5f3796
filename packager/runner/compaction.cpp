#include <fmt/core.h>

#include "runner/store.h"

namespace ccgs::runner {

void keep_for_after_compaction(HookRun& run) {
  std::string text = run.reply.for_model.take();
  if (text.empty() || !run.reply.reasons_to_stop.empty()) {
    return;
  }
  // A second compaction replaces the first one's text.
  const std::string name = fmt::format("{}-{}.txt", run.call.event == "PreCompact" ? 1 : 2, hook_key(run));
  store_file(store_folder(run, "compaction") / name, std::move(text), name);
}

void replay_compaction(HookRun& run) {
  const os::Path folder = store_folder(run, "compaction");
  if (!os::leads_to_folder(folder)) {
    return;
  }
  for (const os::DirectoryEntry& entry : os::list_directory(folder)) {
    run.reply.advise(entry.name.starts_with('.') ? "" : trim_end(os::read_file(folder / entry.name).bytes()));
  }
  os::remove_tree(folder);
  // A session that ends right after compacting never collects its text.
  drop_stale_folders(folder);
}

}  // namespace ccgs::runner
