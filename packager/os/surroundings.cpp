// The part of environment.h that is the same on every system.
#include <fmt/core.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "os/disk.h"
#include "os/environment.h"
#include "util/unicode.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

namespace ccgs::os {
namespace {

/// An XDG variable, and what stands for it on each system.
struct BaseFolder {
  const char* variable;
  const char* on_linux;
  const char* on_macos;
  const char* windows_variable;
  const char* on_windows;
};

std::optional<Path> absolute_in(const char* variable) {
  const Path value = environment(variable).value_or("");
  return value.is_absolute() ? std::optional(value) : std::nullopt;
}

Path find_folder(const BaseFolder& base) {
  for (const char* variable : {base.variable, kIsWindows ? base.windows_variable : base.variable}) {
    if (const auto chosen = absolute_in(variable)) {
      return *chosen;
    }
  }
  return home_directory() / (kIsWindows ? base.on_windows : kSystem == "darwin" ? base.on_macos : base.on_linux);
}

std::FILE* as_bytes(std::FILE* stream) {
#ifdef _WIN32
  ::_setmode(::_fileno(stream), _O_BINARY);
#endif
  return stream;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

Path data_home() {
  return find_folder({"XDG_DATA_HOME", ".local/share", "Library/Application Support", "LOCALAPPDATA", "AppData/Local"});
}

Path config_home() {
  return find_folder({"XDG_CONFIG_HOME", ".config", "Library/Preferences", "APPDATA", "AppData/Roaming"});
}

Path state_home() {
  return find_folder(
      {"XDG_STATE_HOME", ".local/state", "Library/Application Support", "LOCALAPPDATA", "AppData/Local"});
}

Path portable_data_home() {
  const auto chosen = absolute_in("XDG_DATA_HOME");
  // Git's bash takes HOME before USERPROFILE.
  const auto home = absolute_in("HOME");
  return chosen ? *chosen : (home ? *home : home_directory()) / ".local/share";
}

std::map<std::string, std::optional<std::string>> variables_for_home(const Path& home, const Path& temporary) {
  std::map<std::string, std::optional<std::string>> variables = {{"HOME", home.string()},
                                                                 {"TMPDIR", temporary.string()}};
  if (kIsWindows) {
    variables.insert({{"USERPROFILE", home.string()},
                      {"APPDATA", (home / "AppData/Roaming").string()},
                      {"LOCALAPPDATA", (home / "AppData/Local").string()},
                      {"TEMP", temporary.string()},
                      {"TMP", temporary.string()}});
  }
  return variables;
}

Path working_folder() {
  const Path named = environment("PWD").value_or("");
  return named.is_absolute() && is_same(named, ".") ? named : real_path(".");
}

std::string typed_word(std::string_view text) {
  if (std::string word = shell_quote(text); !kIsWindows || word == text) {
    return word;
  }
  // Double quotes suit cmd, PowerShell and Git's bash alike. Failing that, it is for PowerShell.
  return text.find_first_of("\"$`") == std::string_view::npos && !text.ends_with('\\')
             ? fmt::format("\"{}\"", text)
             : fmt::format("'{}'", replace_all(text, "'", "''"));
}

void show_progress(std::string_view line) {
  if (stderr_is_terminal()) {
    fmt::print(stderr, "{}...\n", printable(line));
  }
}

std::int64_t now() { return std::time(nullptr); }

std::string read_input() {
  std::string text;
  std::array<char, 16384> buffer{};
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), as_bytes(stdin))) {
    text.append(buffer.data(), count);
  }
  return text;
}

std::optional<std::string> read_input_line() {
  std::fflush(stdout);
  std::FILE* const input = as_bytes(stdin);
  std::string line;
  for (int next = 0; !line.ends_with('\n') && (next = std::fgetc(input)) != EOF;) {
    line += static_cast<char>(next);
  }
  return line.empty() ? std::nullopt : std::optional(line);
}

void write_output(std::string_view text) { std::fwrite(text.data(), 1, text.size(), as_bytes(stdout)); }

void write_error(std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), as_bytes(stderr));
}

}  // namespace ccgs::os
