#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ccgs::os {

/// The variable's value; empty when it is unset or blank.
[[nodiscard]] std::optional<std::string> environment(const char* name);

/// Sets it for this process and the programs that it starts. No other thread may be running.
void set_environment(const std::string& name, const std::string& value);

#if defined(_WIN32)
inline constexpr std::string_view kSystem = "win32";
#elif defined(__APPLE__)
inline constexpr std::string_view kSystem = "darwin";
#else
inline constexpr std::string_view kSystem = "linux";
#endif
#ifdef __aarch64__
inline constexpr std::string_view kProcessor = "arm64";
#else
inline constexpr std::string_view kProcessor = "x64";
#endif
inline constexpr bool kIsWindows = kSystem == "win32";
inline constexpr char kPathListSeparator = kIsWindows ? ';' : ':';

/// Where links give the working folder two names, this is the one by which the user came there.
[[nodiscard]] std::filesystem::path working_folder();

/// All of stdin. These three leave line ends as they are.
[[nodiscard]] std::string read_input();
void write_output(std::string_view text);
void write_error(std::string_view text);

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
[[nodiscard]] std::filesystem::path state_home();

/// Seconds since 1970 by the real clock, so never for output that must be reproducible.
[[nodiscard]] std::int64_t now();

}  // namespace ccgs::os
