// Codex lets a Stop hook keep a turn going without end. Claude Code ends it after eight blocks in a row.
#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "runner/store.h"
#include "runner/transcript.h"

namespace ccgs::runner {
namespace {

int most_blocks(const HookRun& run) {
  constexpr int kUsual = 8;
  const std::string name = "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP";
  const auto own =
      std::ranges::find_if(run.call.environment, [&](const std::string& one) { return one.starts_with(name + "="); });
  return parse_int(own != run.call.environment.end() ? own->substr(name.size() + 1)
                                                     : os::environment(name.c_str()).value_or(""))
      .value_or(kUsual);
}

}  // namespace

void limit_stop_blocks(HookRun& run) {
  const bool was_blocked = field(run.payload, {"stop_hook_active"}) == true;
  if (!was_blocked && run.reply.reasons_to_block.empty()) {
    return;
  }
  // Each hook counts the rounds of the turn, whichever hook blocked them. A call in between is progress.
  const os::Path file = store_folder(run, "stops") / hook_key(run);
  const std::string transcript = run.field(run.call.event == "Stop" ? "transcript_path" : "agent_transcript_path");
  const Json last = Json::parse(was_blocked ? text_of(file.string()).value_or("") : "", nullptr, false);
  const bool goes_on = last.is_object() && last.value("turn", "") == run.field("turn_id") &&
                       !has_call_after(transcript, last.value("offset", std::uint64_t{0}));
  const int blocks = goes_on ? last.value("blocks", 0) + 1 : was_blocked && !last.is_object() ? 1 : 0;
  const Json now = {{"turn", run.field("turn_id")}, {"blocks", blocks}, {"offset", os::target_status(transcript).size}};
  const bool is_counted = succeeds([&] { store_file(file, json_line(now), hook_key(run)); });
  drop_stale_folders(file.parent_path());
  const int most = most_blocks(run);
  if (!run.reply.reasons_to_block.empty() && most > 0 && (blocks >= most || (was_blocked && !is_counted))) {
    run.reply.for_user.add(
        fmt::format("Hooks kept this turn going {} in a row, so it ends. A {} hook of {} still says: {}",
                    counted(static_cast<std::size_t>(blocks), "time"), run.call.event, run.call.pack,
                    run.reply.reasons_to_block.take()));
  }
}

}  // namespace ccgs::runner
