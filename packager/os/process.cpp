#include "os/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "os/environment.h"
#include "os/file_handle.h"
#include "os/interrupt.h"
#include "util/diagnostic.h"

namespace ccgs::os {

namespace {

using Clock = std::chrono::steady_clock;

Failure run_failure(const ProcessSpec& spec, int error) {
  return Failure(
      {.code = "cannot-run",
       .place = {spec.cwd.string()},
       .message = fmt::format("cannot run `{}`: {}", spec.argv.front(), std::generic_category().message(error)),
       .hint = "check that the program starts from a terminal, and that the folder exists"});
}

Failure timeout_failure(const ProcessSpec& spec) {
  return Failure({.code = "timed-out",
                  .message = fmt::format("`{}` did not finish within {:g} s", spec.argv.front(),
                                         std::chrono::duration<double>(*spec.timeout).count()),
                  .hint = "run it from a terminal to see what it waits for"});
}

struct Channel {
  FileHandle ours;
  FileHandle theirs;
};

Channel output_channel(const ProcessSpec& spec) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw run_failure(spec, errno);
  }
  return {FileHandle(ends[0]), FileHandle(ends[1])};
}

/// A socket, because a write to a pipe that the program has closed would kill us with SIGPIPE.
Channel input_channel(const ProcessSpec& spec) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw run_failure(spec, errno);
  }
  return {FileHandle(ends[0]), FileHandle(ends[1])};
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

bool is_program(const Path& path) {
  return ::access(path.c_str(), X_OK) == 0 && target_status(path).kind == Kind::file;
}

Path program_of(const ProcessSpec& spec) {
  const auto program = find_program(spec.argv.at(0));
  if (!program) {
    throw Failure({.code = "missing-program",
                   .message = fmt::format("cannot find the program `{}`", spec.argv.front()),
                   .hint = "install it, and check that it is executable and that its folder is on PATH"});
  }
  return *program;
}

}  // namespace

/// A program that has been started, and our ends of its streams.
struct RunningProgram {
  RunningProgram(ProcessSpec process_spec, bool own_group) : spec(std::move(process_spec)), unsent(spec.input) {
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
    const bool has_input = !unsent.empty() || input_ends;
    std::array<pollfd, 3> ready{
        {{has_input ? in.get() : -1, POLLOUT, 0}, {out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}}};
    ::poll(ready.data(), ready.size(), kWaitMilliseconds);
    if (ready[0].revents != 0) {
      send_some();
    }
    if (ready[1].revents != 0) {
      receive_some(out, received.out);
    }
    if (ready[2].revents != 0) {
      receive_some(err, received.err);
    }
  }

  void send_some() {
    const ssize_t count = ::send(in.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    unsent.erase(0, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if ((input_ends && unsent.empty()) || (count < 0 && errno != EAGAIN && errno != EINTR)) {
      in.close();
    }
  }

  void kill_group() const {
    ::kill(-child, SIGKILL);
    while (::waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

  ProcessSpec spec;
  std::string unsent;
  bool input_ends = false;  // after `unsent`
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
  while (!running.is_overdue()) {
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
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  running.kill_group();
  throw timeout_failure(spec);
}

ChildProcess::ChildProcess(ProcessSpec spec) : program_(std::make_unique<RunningProgram>(std::move(spec), true)) {}

ChildProcess::~ChildProcess() { program_->kill_group(); }

void ChildProcess::write(std::string_view text) { program_->unsent += text; }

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
  if (unread.empty()) {
    return std::nullopt;
  }
  std::string line = unread.substr(0, unread.find('\n'));
  unread.erase(0, line.size() + 1);
  return line;
}

const std::string& ChildProcess::errors() const { return program_->received.err; }

std::optional<Path> find_program(std::string_view name) {
  if (contains(name, "/")) {
    return is_program(name) ? std::optional(std::filesystem::absolute(name)) : std::nullopt;
  }
  const std::string folders = environment("PATH").value_or("/usr/bin:/bin");
  for (const std::string_view folder : split(folders, ':')) {
    // An empty entry means the current folder, which may be a source that nobody has vetted.
    if (const Path path = Path(folder) / name; !folder.empty() && is_program(path)) {
      return std::filesystem::absolute(path);
    }
  }
  return std::nullopt;
}

}  // namespace ccgs::os
