#include "os/password.h"

#include <fmt/core.h>
#include <termios.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace ccgs::os {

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

}  // namespace ccgs::os
