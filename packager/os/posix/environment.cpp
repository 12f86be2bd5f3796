#include "os/environment.h"

#include <fmt/format.h>
#include <pwd.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <ctime>
#include <tuple>

#include "util/diagnostic.h"

namespace ccgs::os {

void set_environment(const std::string& name, const std::string& value) { ::setenv(name.c_str(), value.c_str(), 1); }

bool stderr_is_terminal() { return ::isatty(STDERR_FILENO) == 1; }

void prepare_process() {
  // A handler and not SIG_IGN, which the programs that we start would inherit.
  std::ignore = std::signal(SIGXFSZ, [](int /*signal*/) {});
}

void use_utc() {
  ::setenv("TZ", "UTC0", 1);
  ::tzset();
}

std::optional<std::string> prompt_password(std::string_view prompt) {
  termios usual{};
  if (::tcgetattr(STDIN_FILENO, &usual) != 0) {
    return std::nullopt;
  }
  // Ctrl-C ends the line and is raised afterwards, so that it cannot leave the terminal without echo.
  const auto interrupt = static_cast<char>(usual.c_cc[VINTR]);
  termios silent = usual;
  silent.c_lflag = (usual.c_lflag | ICANON) & ~static_cast<tcflag_t>(ECHO | ECHONL | ISIG);
  silent.c_cc[VEOL] = usual.c_cc[VINTR];
  if (::tcsetattr(STDIN_FILENO, TCSANOW, &silent) != 0) {
    return std::nullopt;
  }
  fmt::print(stderr, "{}", prompt);
  std::string password;
  char typed = '\n';
  while (::read(STDIN_FILENO, &typed, 1) == 1 && typed != '\n' && typed != interrupt) {
    password += typed;
  }
  ::tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  fmt::print(stderr, "\n");
  if (typed == interrupt) {
    std::raise(SIGINT);
    return std::nullopt;
  }
  return password;
}

Path home_directory() {
  if (const auto home = environment("HOME")) {
    return *home;
  }
#ifndef CCGS_RUNNER  // a static program cannot ask for accounts, and Codex always sets HOME
  if (const passwd* account = ::getpwuid(::getuid())) {
    return account->pw_dir;
  }
#endif
  throw Failure({.code = "no-home", .message = "cannot tell where your home folder is", .hint = "set HOME"});
}

}  // namespace ccgs::os
