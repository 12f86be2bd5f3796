#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// Codex's record of a thread, which has one JSON object on each line.
namespace ccgs::runner {

struct CommandOutcome {
  int status = 0;
  std::string output;  // all of it, where the hook's payload has only the last part
};

/// How the shell command with this id ended, if the transcript at `path` says.
[[nodiscard]] std::optional<CommandOutcome> find_outcome(const std::string& path, const std::string& id);

/// Whether the model called a tool after the transcript had `offset` bytes.
[[nodiscard]] bool has_call_after(const std::string& path, std::uint64_t offset);

/// The records since the thread was last compacted, which hold all that its model still has.
[[nodiscard]] std::string records_in_context(const std::string& path);

/// The prompts, answers and calls of a transcript as Claude Code would have recorded them.
[[nodiscard]] std::string in_claudes_form(std::string_view transcript, const std::string& session, bool is_subagent);

}  // namespace ccgs::runner
