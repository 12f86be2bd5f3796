#include "os/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "os/environment.h"
#include "os/file_handle.h"
#include "os/interrupt.h"
#include "os/process_failures.h"

#ifdef __APPLE__
extern char** environ;
#endif

namespace ccgs::os {

namespace {

using Clock = std::chrono::steady_clock;

struct Channel {
  FileHandle ours;
  FileHandle theirs;
};

Channel output_channel(const ProcessSpec& spec) {
  std::array<int, 2> ends{};
#ifdef __APPLE__
  const bool is_made = ::pipe(ends.data()) == 0 && ::fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
                       ::fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
#else
  const bool is_made = ::pipe2(ends.data(), O_CLOEXEC) == 0;
#endif
  if (!is_made) {
    throw run_failure(spec, errno);
  }
  return {FileHandle(ends[0]), FileHandle(ends[1])};
}

/// A pipe and not a socket, which a script could not open as /dev/stdin.
Channel input_channel(const ProcessSpec& spec) {
  Channel channel = output_channel(spec);
  ::fcntl(channel.theirs.get(), F_SETFL, O_NONBLOCK);
  return {std::move(channel.theirs), std::move(channel.ours)};
}

/// A plain write to a pipe that the program has closed would kill us with SIGPIPE.
ssize_t write_to_pipe(const FileHandle& pipe, std::string_view bytes) {
#ifdef __APPLE__
  ::fcntl(pipe.get(), F_SETNOSIGPIPE, 1);
  return ::write(pipe.get(), bytes.data(), bytes.size());
#else
  sigset_t broken_pipe;
  sigset_t usual;
  ::sigemptyset(&broken_pipe);
  ::sigaddset(&broken_pipe, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
  const ssize_t count = ::write(pipe.get(), bytes.data(), bytes.size());
  const int error = errno;
  const timespec no_wait{};
  ::sigtimedwait(&broken_pipe, nullptr, &no_wait);
  ::pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  errno = error;
  return count;
#endif
}

Strings environment_for(const ProcessSpec& spec) {
  Strings entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (spec.inherits_environment && !spec.environment.contains(std::string(split(*entry, '=').front()))) {
      entries.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : spec.environment) {
    if (value) {
      entries.push_back(name + "=" + *value);
    }
  }
  return entries;
}

std::vector<char*> pointers_to(Strings& strings) {
  std::vector<char*> pointers;
  std::ranges::transform(strings, std::back_inserter(pointers), [](std::string& text) { return text.data(); });
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const Path& program, const ProcessSpec& spec, const std::array<FileHandle, 3>& streams, bool own_group) {
  Strings arguments = spec.argv;
  Strings variables = environment_for(spec);
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawnattr_init(&attributes);
  for (int number = 0; const FileHandle& stream : streams) {
    if (stream.is_open()) {
      ::posix_spawn_file_actions_adddup2(&actions, stream.get(), number);
    }
    ++number;
  }
  if (!spec.cwd.empty()) {
    ::posix_spawn_file_actions_addchdir_np(&actions, spec.cwd.c_str());
  }
  if (own_group) {
    ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  }
  pid_t child = 0;
  const int error = ::posix_spawn(&child, program.c_str(), &actions, &attributes, pointers_to(arguments).data(),
                                  pointers_to(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw run_failure(spec, error);
  }
  return child;
}

void receive_some(FileHandle& handle, std::string& text) {
  std::array<char, 65536> buffer{};
  const ssize_t count = ::read(handle.get(), buffer.data(), buffer.size());
  if (count > 0) {
    text.append(buffer.data(), static_cast<std::size_t>(count));
  } else if (count == 0 || errno != EINTR) {
    handle.close();
  }
}

bool can_run(const Path& path) { return ::access(path.c_str(), X_OK) == 0 && target_status(path).kind == Kind::file; }

}  // namespace

/// A program that has been started, and our ends of its streams.
struct RunningProgram {
  RunningProgram(ProcessSpec process_spec, bool own_group) : spec(std::move(process_spec)) {
    const Path program = program_of(spec);
    Channel input = input_channel(spec);
    Channel output = output_channel(spec);
    Channel errors = spec.show_stderr ? Channel() : output_channel(spec);
    child =
        spawn(program, spec, {std::move(input.theirs), std::move(output.theirs), std::move(errors.theirs)}, own_group);
    in = std::move(input.ours);
    out = std::move(output.ours);
    err = std::move(errors.ours);
  }

  [[nodiscard]] bool is_overdue() const { return spec.timeout && Clock::now() - started >= *spec.timeout; }

  /// Serves all three streams at once, so that none can fill up and block the program. The wait is brief, so that the
  /// caller sees a timeout, or a signal that went to another thread.
  void serve() {
    constexpr int kWaitMilliseconds = 100;
    const bool has_input = sent < spec.input.size() || input_ends;
    std::array<pollfd, 3> ready{
        {{has_input ? in.get() : -1, POLLOUT, 0}, {out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}}};
    ::poll(ready.data(), ready.size(), kWaitMilliseconds);
    if (ready[0].revents != 0) {
      send_some();
    }
    if (ready[1].revents != 0) {
      receive_some(out, received.out);
    }
    if (spec.most_output && received.out.size() > *spec.most_output) {
      out.close();
    }
    if (ready[2].revents != 0) {
      receive_some(err, received.err);
    }
  }

  void send_some() {
    const ssize_t count = write_to_pipe(in, std::string_view(spec.input).substr(sent));
    sent += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    if ((input_ends && sent == spec.input.size()) || (count < 0 && errno != EAGAIN && errno != EINTR)) {
      in.close();
    }
  }

  void kill_group() const {
    ::kill(-child, SIGKILL);
    while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  ProcessSpec spec;
  std::size_t sent = 0;     // of `spec.input`
  bool input_ends = false;  // after that
  ProcessResult received;
  Clock::time_point started = Clock::now();
  pid_t child = 0;
  FileHandle in;
  FileHandle out;
  FileHandle err;
};

ProcessResult run_process(const ProcessSpec& spec) {
  RunningProgram running(spec, spec.timeout.has_value());
  running.input_ends = true;
  for (auto pause = std::chrono::microseconds(20); !running.is_overdue();) {
    if (running.in.is_open() || running.out.is_open() || running.err.is_open()) {
      running.serve();
      continue;
    }
    int status = 0;
    const pid_t ended = ::waitpid(running.child, &status, spec.timeout ? WNOHANG : 0);
    if (ended == running.child) {
      running.received.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
      return std::move(running.received);
    }
    if (ended < 0 && errno != EINTR) {
      throw run_failure(spec, errno);
    }
    std::this_thread::sleep_for(pause);
    pause = std::min(pause * 2, std::chrono::microseconds(10'000));
  }
  running.kill_group();
  throw timeout_failure(spec);
}

ChildProcess::ChildProcess(ProcessSpec spec) : program_(std::make_unique<RunningProgram>(std::move(spec), true)) {}

ChildProcess::~ChildProcess() { program_->kill_group(); }

void ChildProcess::write(std::string_view text) { program_->spec.input += text; }

void ChildProcess::close_input() { program_->input_ends = true; }

std::optional<std::string> ChildProcess::read_line() {
  std::string& unread = program_->received.out;
  while (!contains(unread, "\n") && program_->out.is_open()) {
    if (program_->is_overdue()) {
      throw timeout_failure(program_->spec);
    }
    if (DeferredInterrupt::is_pending()) {
      throw run_failure(program_->spec, EINTR);
    }
    program_->serve();
  }
  return take_line(unread);
}

std::string ChildProcess::errors() const { return program_->received.err; }

Path find_bash() { return find_program("bash").value_or("/bin/bash"); }

std::optional<Path> find_program(std::string_view name) {
  if (contains(name, "/")) {
    return can_run(name) ? std::optional<Path>(std::filesystem::absolute(name)) : std::nullopt;
  }
  const std::string folders = environment("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(folders, ':')) {
    // An empty entry means the current folder, which may be a source that nobody has vetted.
    if (const Path path = Path(folder) / name; !folder.empty() && can_run(path)) {
      return std::filesystem::absolute(path);
    }
  }
  return std::nullopt;
}

}  // namespace ccgs::os
