#include "os/environment.h"

#include "os/windows/win32.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <io.h>
#include <sddl.h>

#include <array>
#include <bit>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <memory>

#include "util/diagnostic.h"

namespace ccgs::os {

std::wstring wide(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  result.resize(::MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), result.data(),
                                      static_cast<int>(result.size())));
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), result.data(),
                                      static_cast<int>(result.size()), nullptr, nullptr));
  return result;
}

Time time_of(FILETIME time) {
  using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr std::chrono::seconds kFrom1601To1970(11'644'473'600);
  return Time(std::max(Ticks(std::bit_cast<std::int64_t>(time)) - kFrom1601To1970, Ticks()));
}

std::wstring user_of(HANDLE process) {
  HANDLE opened = nullptr;
  ::OpenProcessToken(process, TOKEN_QUERY, &opened);
  const FileHandle token(opened);
  struct {
    TOKEN_USER user;
    std::array<BYTE, SECURITY_MAX_SID_SIZE> room;
  } answer{};
  DWORD size = 0;
  wchar_t* text = nullptr;
  if (::GetTokenInformation(token.get(), TokenUser, &answer, sizeof answer, &size) == 0 ||
      ::ConvertSidToStringSidW(answer.user.User.Sid, &text) == 0) {
    return L"";
  }
  return std::unique_ptr<wchar_t, decltype(&::LocalFree)>(text, &::LocalFree).get();
}

void set_environment(const std::string& name, const std::string& value) { ::_putenv_s(name.c_str(), value.c_str()); }

// `_isatty` also holds for NUL.
bool stderr_is_terminal() {
  DWORD mode = 0;
  return ::GetConsoleMode(::GetStdHandle(STD_ERROR_HANDLE), &mode) != 0;
}

// fmt writes to a console in UTF-16, so its code page can stay.
void prepare_process() {
  ::_setmode(::_fileno(stdout), _O_BINARY);
  ::_setmode(::_fileno(stderr), _O_BINARY);
  // The classic console shows colour codes as text until it is told otherwise.
  HANDLE console = ::GetStdHandle(STD_ERROR_HANDLE);
  if (DWORD mode = 0; ::GetConsoleMode(console, &mode) != 0) {
    ::SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
}

void use_utc() {
  set_environment("TZ", "UTC0");
  ::_tzset();
}

std::optional<std::string> prompt_password(std::string_view prompt) {
  HANDLE console = ::GetStdHandle(STD_INPUT_HANDLE);
  DWORD usual = 0;
  // Ctrl-C then arrives as a key and is raised afterwards, so that it cannot leave the console without echo.
  if (::GetConsoleMode(console, &usual) == 0 || ::SetConsoleMode(console, 0) == 0) {
    return std::nullopt;
  }
  constexpr wchar_t kControlC = 3;
  fmt::print(stderr, "{}", prompt);
  std::wstring password;
  wchar_t typed = L'\r';
  for (DWORD count = 0; ::ReadConsoleW(console, &typed, 1, &count, nullptr) != 0 && count == 1 && typed != L'\r' &&
                        typed != kControlC;) {
    password = typed == L'\b' ? password.substr(0, password.size() - 1) : password + typed;
  }
  ::SetConsoleMode(console, usual);
  fmt::print(stderr, "\n");
  if (typed == kControlC) {
    std::raise(SIGINT);
    return std::nullopt;
  }
  return narrow(password);
}

Path home_directory() {
  if (const auto home = environment(kHomeVariable)) {
    return *home;
  }
  throw Failure({.code = "no-home", .message = "cannot tell where your home folder is", .hint = "set USERPROFILE"});
}

}  // namespace ccgs::os
