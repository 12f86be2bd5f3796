#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "os/path.h"
#include "os/system.h"

namespace ccgs::os {

/// The variable's value; empty when it is unset or blank.
[[nodiscard]] std::optional<std::string> environment(const char* name);

/// Sets it for this process and the programs that it starts. No other thread may be running.
void set_environment(const std::string& name, const std::string& value);

/// Where links give the working folder two names, this is the one by which the user came there.
[[nodiscard]] Path working_folder();

/// All of stdin. These four leave line ends as they are.
[[nodiscard]] std::string read_input();
/// Its next line, or nothing at its end. What was written goes out first, since the other side waits for it.
[[nodiscard]] std::optional<std::string> read_input_line();
void write_output(std::string_view text);
void write_error(std::string_view text);

[[nodiscard]] bool stderr_is_terminal();
/// Makes output the same bytes on every system, and a write past `ulimit -f` fail like one to a full disk.
void prepare_process();
/// Puts this process and its children in the time zone UTC. No other thread may be running.
void use_utc();

/// `text` as one word of a command that the user will type, in this system's shells.
[[nodiscard]] std::string typed_word(std::string_view text);

/// Says at once what slow work is under way, if stderr is a terminal.
void show_progress(std::string_view line);
/// Shows `prompt` on stderr and reads one line without echo. Empty when stdin is not a terminal.
[[nodiscard]] std::optional<std::string> prompt_password(std::string_view prompt);

inline constexpr const char* kHomeVariable = kIsWindows ? "USERPROFILE" : "HOME";
/// That variable, else the account's home folder. Throws a `Failure` (no-home) when there is neither.
[[nodiscard]] Path home_directory();
/// An XDG variable if it holds an absolute path, else the system's usual folder.
[[nodiscard]] Path data_home();
[[nodiscard]] Path config_home();
[[nodiscard]] Path state_home();
/// `${XDG_DATA_HOME:-$HOME/.local/share}`, which a pack's scripts work out alike on every system.
[[nodiscard]] Path portable_data_home();
/// The variables that make a program keep its files in `home` and `temporary`.
[[nodiscard]] std::map<std::string, std::optional<std::string>> variables_for_home(const Path& home,
                                                                                   const Path& temporary);

/// Seconds since 1970 by the real clock, so never for output that must be reproducible.
[[nodiscard]] std::int64_t now();

}  // namespace ccgs::os
