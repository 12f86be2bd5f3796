// The part of environment.h that is the same on every system.
#include <array>
#include <cstdio>
#include <cstdlib>

#include "os/disk.h"
#include "os/environment.h"

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

namespace ccgs::os {
namespace {

std::filesystem::path xdg_folder(const char* variable, const char* under_home) {
  const auto value = environment(variable);
  return value && Path(*value).is_absolute() ? std::filesystem::path(*value) : home_directory() / under_home;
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

std::filesystem::path data_home() { return xdg_folder("XDG_DATA_HOME", ".local/share"); }
std::filesystem::path config_home() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }
std::filesystem::path state_home() { return xdg_folder("XDG_STATE_HOME", ".local/state"); }

std::filesystem::path working_folder() {
  const Path named = environment("PWD").value_or("");
  return named.is_absolute() && is_same(named, ".") ? named : real_path(".");
}

std::string read_input() {
  std::string text;
  std::array<char, 16384> buffer{};
  while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), as_bytes(stdin))) {
    text.append(buffer.data(), count);
  }
  return text;
}

void write_output(std::string_view text) { std::fwrite(text.data(), 1, text.size(), as_bytes(stdout)); }
void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), as_bytes(stderr)); }

}  // namespace ccgs::os
