// The calls of process.h that the runner makes, for Windows.
#include "os/process.h"

#include <windows.h>

#include <array>
#include <functional>
#include <thread>

#include "os/environment.h"
#include "os/process_failures.h"

namespace ccgs::os {
namespace {

using Handle = std::unique_ptr<void, decltype(&::CloseHandle)>;

struct Pipe {
  Pipe(const ProcessSpec& spec, bool program_reads) {
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    if (::CreatePipe(&reading, &writing, nullptr, 0) == 0) {
      throw run_failure(spec, EMFILE);
    }
    ours.reset(program_reads ? writing : reading);
    theirs.reset(program_reads ? reading : writing);
    ::SetHandleInformation(theirs.get(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }

  Handle ours{nullptr, &::CloseHandle};
  Handle theirs{nullptr, &::CloseHandle};
};

/// Not `std::async`: its thread can outlive the wait for it, and then breaks the program's exit.
struct Carrier {
  explicit Carrier(const std::function<void()>& carry)
      : thread([carry, event = ended.get()] {
          carry();
          ::SetEvent(event);
        }) {}

  Handle ended{::CreateEventW(nullptr, TRUE, FALSE, nullptr), &::CloseHandle};
  std::thread thread;
};

/// Always in quotes, since Git's bash would expand a bare `*` or `{a,b}` itself.
std::string command_word(std::string_view argument) {
  std::string word = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    word.append(c == '"' ? backslashes + 1 : 0, '\\').push_back(c);
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return word.append(backslashes, '\\') + "\"";
}

std::wstring wide(const std::string& text) { return Path(text).native(); }

std::wstring environment_block(const ProcessSpec& spec) {
  std::wstring block;
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> ours(::GetEnvironmentStringsW(),
                                                                            &::FreeEnvironmentStringsW);
  for (std::wstring_view entry = ours.get(); spec.inherits_environment && !entry.empty(); entry = &*entry.end() + 1) {
    const std::string name = to_upper(Path(entry.substr(0, entry.find(L'=', 1))).string());
    if (std::ranges::none_of(spec.environment, [&](const auto& change) { return to_upper(change.first) == name; })) {
      block.append(entry).push_back(L'\0');
    }
  }
  for (const auto& [name, value] : spec.environment) {
    if (value) {
      block.append(wide(name + "=" + *value)).push_back(L'\0');
    }
  }
  return block + L'\0';
}

void receive_all(HANDLE pipe, std::string& text) {
  std::array<char, 16384> buffer{};
  for (DWORD count = 0; ::ReadFile(pipe, buffer.data(), buffer.size(), &count, nullptr) != 0;) {
    text.append(buffer.data(), count);
  }
}

}  // namespace

ProcessResult run_process(const ProcessSpec& spec) {
  const Path program = program_of(spec);
  Pipe input(spec, true);
  Pipe output(spec, false);
  Pipe errors(spec, false);
  STARTUPINFOW start{.cb = sizeof start,
                     .dwFlags = STARTF_USESTDHANDLES,
                     .hStdInput = input.theirs.get(),
                     .hStdOutput = output.theirs.get(),
                     .hStdError = spec.show_stderr ? ::GetStdHandle(STD_ERROR_HANDLE) : errors.theirs.get()};
  std::wstring line = wide(join(list_of(spec.argv, command_word), " "));
  PROCESS_INFORMATION started{};
  if (::CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                       CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, environment_block(spec).data(),
                       spec.cwd.empty() ? nullptr : spec.cwd.c_str(), &start, &started) == 0) {
    throw run_failure(spec, ENOEXEC);
  }
  const Handle process(started.hProcess, &::CloseHandle);
  // A job holds the program's children too, so that a timeout ends them all.
  const Handle job(::CreateJobObjectW(nullptr, nullptr), &::CloseHandle);
  ::AssignProcessToJobObject(job.get(), process.get());
  ::ResumeThread(Handle(started.hThread, &::CloseHandle).get());
  for (Pipe* pipe : {&input, &output, &errors}) {
    pipe->theirs.reset();
  }

  ProcessResult result;
  std::array carriers = {Carrier([&] {
                           DWORD count = 0;
                           ::WriteFile(input.ours.get(), spec.input.data(), spec.input.size(), &count, nullptr);
                           input.ours.reset();
                         }),
                         Carrier([&] { receive_all(output.ours.get(), result.out); }),
                         Carrier([&] { receive_all(errors.ours.get(), result.err); })};
  const auto begun = std::chrono::steady_clock::now();
  const auto is_late = [&](HANDLE ending) {
    const auto spent = std::chrono::ceil<std::chrono::milliseconds>(std::chrono::steady_clock::now() - begun);
    const DWORD wait = spec.timeout ? static_cast<DWORD>(std::max(*spec.timeout - spent, {}).count()) : INFINITE;
    return ::WaitForSingleObject(ending, wait) == WAIT_TIMEOUT;
  };
  // A child can hold a stream open after the program has ended.
  const bool is_overdue = is_late(process.get()) ||
                          std::ranges::any_of(carriers, [&](const Carrier& one) { return is_late(one.ended.get()); });
  if (is_overdue) {
    ::TerminateJobObject(job.get(), 1);
  }
  std::ranges::for_each(carriers, [](Carrier& one) { one.thread.join(); });
  if (is_overdue) {
    throw timeout_failure(spec);
  }
  DWORD status = 0;
  ::GetExitCodeProcess(process.get(), &status);
  result.status = static_cast<int>(status);
  return result;
}

std::optional<Path> find_program(std::string_view name) {
  const Path file = Path(name).has_extension() ? Path(name) : Path(std::string(name) + ".exe");
  if (file.has_parent_path()) {
    return visible_kind(file) == Kind::file ? std::optional(std::filesystem::absolute(file)) : std::nullopt;
  }
  const std::string folders = environment("PATH").value_or("");
  for (const std::string_view folder : split(folders, ';')) {
    if (Path(folder).is_absolute() && visible_kind(Path(folder) / file) == Kind::file) {
      return Path(folder) / file;
    }
  }
  return std::nullopt;
}

Path find_bash() {
  Path usual = Path(environment("ProgramFiles").value_or("C:/Program Files")) / "Git/bin/bash.exe";
  // git.exe lies in `cmd`, `bin` or `mingw64/bin` of Git's folder.
  const Path git = find_program("git").value_or(usual).parent_path().parent_path();
  const Path listed = find_program("bash").value_or(usual);
  const bool is_wsl = contains_any(to_lower(listed.generic_string()), {"/system32/", "/windowsapps/"});
  for (const Path& path : {Path(environment("CLAUDE_CODE_GIT_BASH_PATH").value_or("")), git / "bin/bash.exe",
                           git.parent_path() / "bin/bash.exe", is_wsl ? usual : listed}) {
    if (path.is_absolute() && visible_kind(path) == Kind::file) {
      return path;
    }
  }
  return usual;
}

}  // namespace ccgs::os
