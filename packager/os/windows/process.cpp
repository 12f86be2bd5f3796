#include "os/process.h"

#include "os/windows/win32.h"

#include <array>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <tuple>

#include "os/environment.h"
#include "os/interrupt.h"
#include "os/process_failures.h"

namespace ccgs::os {
namespace {

using Variables = decltype(ProcessSpec::environment);

struct Pipe {
  Pipe(const ProcessSpec& spec, bool program_reads) {
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    if (::CreatePipe(&reading, &writing, nullptr, 0) == 0) {
      throw run_failure(spec, EMFILE);
    }
    ours = FileHandle(program_reads ? writing : reading);
    theirs = FileHandle(program_reads ? reading : writing);
  }

  FileHandle ours;
  FileHandle theirs;
};

/// Always in quotes, since Git's bash would expand a bare `*` or `{a,b}` itself. cmd knows no `\"`, but a doubled quote
/// passes through it, and the program behind it reads that as one.
std::string command_word(std::string_view argument, bool is_for_batch) {
  std::string word = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') {
      word.append(backslashes, '\\').push_back(is_for_batch ? '"' : '\\');
    }
    word.push_back(c);
    backslashes = c == '\\' ? backslashes + 1 : 0;
  }
  return word.append(backslashes, '\\') + "\"";
}

struct Launch {
  Path program;
  std::string line;
  Variables variables;
};

/// A batch file, such as npm's `codex.cmd`, needs cmd. That gets the words in a variable, so it expands no `%` in them.
Launch launch_of(const ProcessSpec& spec) {
  const Path program = program_of(spec);
  const bool is_batch = has_item({".bat", ".cmd"}, to_lower(program.extension().string()));
  Strings words = spec.argv;
  words.front() = program.string();
  const std::string line = join(list_of(words, [&](const auto& word) { return command_word(word, is_batch); }), " ");
  if (!is_batch) {
    return {program, line, spec.environment};
  }
  if (contains_any(line, {"\n", "\r"})) {
    throw run_failure(spec, EINVAL);
  }
  Launch launch{Path(environment("SystemRoot").value_or("C:/Windows")) / "System32/cmd.exe",
                R"(cmd.exe /d /v:off /s /c "%CCGS_PACK_COMMAND%")", spec.environment};
  launch.variables["CCGS_PACK_COMMAND"] = line;
  return launch;
}

std::wstring environment_block(const Variables& changes, bool inherits) {
  // Without these, a program cannot open a socket or find another.
  const Strings needed = {"COMSPEC",     "PATHEXT",    "PROGRAMDATA", "PROGRAMFILES",
                          "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR",      "CLAUDE_CODE_GIT_BASH_PATH"};
  std::map<std::string, std::wstring> entries;  // Windows wants them sorted, whatever their case
  const std::unique_ptr<wchar_t, decltype(&::FreeEnvironmentStringsW)> ours(::GetEnvironmentStringsW(),
                                                                            &::FreeEnvironmentStringsW);
  for (std::wstring_view entry = ours.get(); !entry.empty(); entry = &entry.back() + 2) {
    const std::string name = to_upper(narrow(entry.substr(0, entry.find(L'=', 1))));
    if (inherits || has_item(needed, name)) {
      entries[name] = entry;
    }
  }
  for (const auto& [name, value] : changes) {
    entries[to_upper(name)] = value ? wide(name + "=" + *value) : L"";
  }
  std::wstring block;
  for (const auto& [name, entry] : entries) {
    block.append(entry).append(entry.empty() ? 0 : 1, L'\0');
  }
  return block + L'\0';
}

/// The program inherits these streams and no other handle. One of another program would keep that one's pipe open.
FileHandle spawn(const ProcessSpec& spec, std::array<HANDLE, 3> streams, const FileHandle& job) {
  const Launch launch = launch_of(spec);
  for (HANDLE stream : streams) {
    ::SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  }
  SIZE_T size = 0;
  ::InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<std::byte> room(size);
  STARTUPINFOEXW start{.StartupInfo = {.cb = sizeof start,
                                       .dwFlags = STARTF_USESTDHANDLES,
                                       .hStdInput = streams[0],
                                       .hStdOutput = streams[1],
                                       .hStdError = streams[2]},
                       .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data())};
  ::InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size);
  ::UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              static_cast<void*>(streams.data()), sizeof streams, nullptr, nullptr);
  PROCESS_INFORMATION started{};
  const bool has_started =
      ::CreateProcessW(launch.program.c_str(), wide(launch.line).data(), nullptr, nullptr, TRUE,
                       CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                       environment_block(launch.variables, spec.inherits_environment).data(),
                       spec.cwd.empty() ? nullptr : spec.cwd.c_str(), &start.StartupInfo, &started) != 0;
  const DWORD error = ::GetLastError();
  ::DeleteProcThreadAttributeList(start.lpAttributeList);
  if (!has_started) {
    throw run_failure(spec, error == ERROR_DIRECTORY ? ENOENT : error == ERROR_ACCESS_DENIED ? EACCES : ENOEXEC);
  }
  ::AssignProcessToJobObject(job.get(), started.hProcess);
  ::ResumeThread(FileHandle(started.hThread).get());
  return FileHandle(started.hProcess);
}

bool is_file(const Path& path) { return path.is_absolute() && visible_kind(path) == Kind::file; }

/// npm puts a shell script with no extension beside each `.cmd`.
std::optional<Path> with_extension(const Path& path) {
  const Strings extensions = {".exe", ".com", ".cmd", ".bat"};
  for (const std::string& ending :
       has_item(extensions, to_lower(path.extension().string())) ? Strings{""} : extensions) {
    if (Path file = path.string() + ending; is_file(file)) {
      return file;
    }
  }
  return std::nullopt;
}

std::vector<Path> all_on_path(std::string_view name) {
  std::vector<Path> found;
  const std::string folders = replace_all(environment("PATH").value_or(""), "\"", "");
  for (const std::string_view folder : split(folders, kPathListSeparator)) {
    if (const auto program = with_extension(Path(folder) / name)) {
      found.push_back(*program);
    }
  }
  return found;
}

/// The folder that Git's installer noted.
Path registered_git(HKEY root) {
  std::array<wchar_t, MAX_PATH> folder{};
  DWORD size = sizeof folder;
  const auto error =
      ::RegGetValueW(root, L"SOFTWARE\\GitForWindows", L"InstallPath", RRF_RT_REG_SZ, nullptr, folder.data(), &size);
  return error == ERROR_SUCCESS ? folder.data() : L"";
}

}  // namespace

/// A program that has been started. An anonymous pipe cannot be polled, so a thread serves each stream.
struct RunningProgram {
  RunningProgram(ProcessSpec process_spec, bool ends_with_us) : spec(std::move(process_spec)) {
    if (ends_with_us) {
      JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{
          .BasicLimitInformation = {.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE}};
      ::SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
    }
    Pipe input(spec, true);
    Pipe output(spec, false);
    Pipe errors(spec, false);
    HANDLE error_stream = spec.show_stderr ? ::GetStdHandle(STD_ERROR_HANDLE) : errors.theirs.get();
    process = spawn(spec, {input.theirs.get(), output.theirs.get(), error_stream}, job);
    threads.emplace_back([this, pipe = std::move(input.ours)]() mutable { send(std::move(pipe)); });
    threads.emplace_back([this, pipe = std::move(output.ours)] { receive(pipe, received.out, has_output_ended); });
    threads.emplace_back([this, pipe = std::move(errors.ours)] { receive(pipe, received.err, have_errors_ended); });
  }
  RunningProgram(const RunningProgram&) = delete;
  RunningProgram& operator=(const RunningProgram&) = delete;

  // A thread that outlives `main` can lose the program's own output.
  ~RunningProgram() {
    change([&] { input_ends = true; });
    for (std::thread& thread : threads) {
      // A child outside the job can still hold the pipe.
      while (::WaitForSingleObject(thread.native_handle(), 10) == WAIT_TIMEOUT) {
        ::CancelSynchronousIo(thread.native_handle());
      }
      thread.join();
    }
  }

  void change(const std::function<void()>& work) {
    const std::scoped_lock lock(mutex);
    work();
    changed.notify_all();
  }

  void send(FileHandle pipe) {
    for (DWORD count = 0; pipe.is_open();) {
      std::unique_lock lock(mutex);
      changed.wait(lock, [&] { return input_ends || !spec.input.empty(); });
      const std::string text = std::exchange(spec.input, "");
      lock.unlock();
      if (text.empty() || ::WriteFile(pipe.get(), text.data(), static_cast<DWORD>(text.size()), &count, nullptr) == 0) {
        pipe.close();
      }
    }
  }

  void receive(const FileHandle& pipe, std::string& text, bool& has_ended) {
    std::array<char, 16384> buffer{};
    for (DWORD count = 0; ::ReadFile(pipe.get(), buffer.data(), buffer.size(), &count, nullptr) != 0;) {
      change([&] { text.append(buffer.data(), count); });
      if (spec.most_output && text.size() > *spec.most_output) {
        kill_all();
        break;
      }
    }
    change([&] { has_ended = true; });
  }

  /// The wait is brief, so that the caller sees a timeout or an interrupt.
  [[nodiscard]] bool comes_soon(const std::function<bool()>& condition) {
    std::unique_lock lock(mutex);
    return changed.wait_for(lock, std::chrono::milliseconds(kWaitMilliseconds), condition);
  }

  void check_time() const {
    if (spec.timeout && std::chrono::steady_clock::now() - started >= *spec.timeout) {
      kill_all();
      throw timeout_failure(spec);
    }
  }

  /// Its files are in use until it is gone.
  void kill_all() const {
    ::TerminateJobObject(job.get(), 1);
    ::TerminateProcess(process.get(), 1);
    ::WaitForSingleObject(process.get(), INFINITE);
  }

  static constexpr DWORD kWaitMilliseconds = 100;

  ProcessSpec spec;  // its input is what has not been sent yet
  bool input_ends = false;
  ProcessResult received;
  bool has_output_ended = false;
  bool have_errors_ended = false;
  std::mutex mutex;  // for all of the above
  std::condition_variable changed;
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  FileHandle job{::CreateJobObjectW(nullptr, nullptr)};  // holds the program's children too
  FileHandle process;
  std::vector<std::thread> threads;
};

ProcessResult run_process(const ProcessSpec& spec) {
  RunningProgram running(spec, false);
  running.change([&] { running.input_ends = true; });
  // A child can hold a stream open after the program has ended.
  while (!running.comes_soon([&] { return running.has_output_ended && running.have_errors_ended; }) ||
         ::WaitForSingleObject(running.process.get(), RunningProgram::kWaitMilliseconds) == WAIT_TIMEOUT) {
    running.check_time();
  }
  DWORD status = 0;
  ::GetExitCodeProcess(running.process.get(), &status);
  running.received.status = static_cast<int>(status);
  return std::move(running.received);
}

ChildProcess::ChildProcess(ProcessSpec spec) : program_(std::make_unique<RunningProgram>(std::move(spec), true)) {}

ChildProcess::~ChildProcess() { program_->kill_all(); }

void ChildProcess::write(std::string_view text) {
  program_->change([&] { program_->spec.input += text; });
}

void ChildProcess::close_input() {
  program_->change([&] { program_->input_ends = true; });
}

std::optional<std::string> ChildProcess::read_line() {
  std::string& unread = program_->received.out;
  while (!program_->comes_soon([&] { return program_->has_output_ended || contains(unread, "\n"); })) {
    program_->check_time();
    if (DeferredInterrupt::is_pending()) {
      throw run_failure(program_->spec, EINTR);
    }
  }
  const std::scoped_lock lock(program_->mutex);
  return take_line(unread);
}

std::string ChildProcess::errors() const {
  // The last words of a program that has ended may still be on their way.
  std::ignore = program_->comes_soon([&] { return program_->have_errors_ended || !program_->has_output_ended; });
  const std::scoped_lock lock(program_->mutex);
  return program_->received.err;
}

std::optional<Path> find_program(std::string_view name) {
  if (Path(name).has_parent_path()) {
    return with_extension(std::filesystem::absolute(Path(name)));
  }
  const std::vector<Path> found = all_on_path(name);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

Path find_bash() {
  const Path usual = Path(environment("ProgramFiles").value_or("C:/Program Files")) / "Git";
  std::vector<Path> homes;
  // git.exe lies in `cmd`, `bin` or `mingw64/bin` of Git's folder.
  for (const Path& git : all_on_path("git")) {
    homes.insert(homes.end(), {git.parent_path().parent_path(), git.parent_path().parent_path().parent_path()});
  }
  homes.insert(homes.end(), {registered_git(HKEY_CURRENT_USER), registered_git(HKEY_LOCAL_MACHINE), usual,
                             Path(environment("LOCALAPPDATA").value_or("")) / "Programs/Git",
                             Path(environment(kHomeVariable).value_or("")) / "scoop/apps/git/current"});
  // A bash.exe elsewhere may have been put there by another account. This one sets PATH up for Git's tools.
  std::erase_if(homes, [](const Path& home) { return !is_file(home / "cmd/git.exe"); });
  std::vector<Path> candidates = {environment("CLAUDE_CODE_GIT_BASH_PATH").value_or("")};
  std::ranges::transform(homes, std::back_inserter(candidates), [](const Path& home) { return home / "bin/bash.exe"; });
  std::ranges::copy(all_on_path("bash.exe"), std::back_inserter(candidates));
  const auto found = std::ranges::find_if(candidates, [](const Path& path) {
    return is_file(path) &&
           !contains_any(to_lower(path.generic_string()), {"/system32/", "/sysnative/", "/windowsapps/"});
  });
  return found == candidates.end() ? usual / "bin/bash.exe" : *found;
}

}  // namespace ccgs::os
