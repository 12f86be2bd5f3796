#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ccgs::os {

/// The variable's value; empty when it is unset or blank.
[[nodiscard]] std::optional<std::string> environment(const char* name);

[[nodiscard]] bool stderr_is_terminal();
/// Makes a write past `ulimit -f` fail like one to a full disk, where it would otherwise end the process.
void survive_size_limit();
/// Puts this process and its children in the time zone UTC. No other thread may be running.
void use_utc();

/// Says at once what slow work is under way, if stderr is a terminal.
void show_progress(std::string_view line);
/// Shows `prompt` on stderr and reads one line without echo. Empty when stdin is not a terminal.
[[nodiscard]] std::optional<std::string> prompt_password(std::string_view prompt);

/// `HOME`, else the account's home folder. Throws a `Failure` (no-home) when there is neither.
[[nodiscard]] std::filesystem::path home_directory();
/// The XDG base folders. As their specification says, a relative value counts as unset.
[[nodiscard]] std::filesystem::path data_home();
[[nodiscard]] std::filesystem::path config_home();

/// Seconds since 1970 by the real clock, so never for output that must be reproducible.
[[nodiscard]] std::int64_t now();

}  // namespace ccgs::os
