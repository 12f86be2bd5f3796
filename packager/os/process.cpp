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

using Clock = std::chrono::steady_clock;

/// A running program, and our ends of its streams.
struct Started {
  pid_t child = 0;
  std::optional<Clock::time_point> deadline;
  FileHandle in;
  FileHandle out;
  FileHandle err;
};

namespace {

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
  for (std::string& text : strings) {
    pointers.push_back(text.data());
  }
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

void send_some(FileHandle& handle, std::string_view& input, bool is_last = true) {
  const ssize_t count = ::send(handle.get(), input.data(), input.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  input.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  if ((is_last && input.empty()) || (count < 0 && errno != EAGAIN && errno != EINTR)) {
    handle.close();
  }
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

/// Milliseconds as `poll` takes them: -1 for no limit.
int time_left(const std::optional<Clock::time_point>& deadline) {
  if (!deadline) {
    return -1;
  }
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now()).count();
  return static_cast<int>(std::clamp<std::int64_t>(left, 0, 60'000));
}

/// Serves all three streams at once, so that none can fill up and block the program. Stops early at the deadline.
void exchange(std::array<FileHandle, 3> streams, std::string_view input, ProcessResult& result,
              const std::optional<Clock::time_point>& deadline) {
  auto& [in, out, err] = streams;
  while (std::ranges::any_of(streams, &FileHandle::is_open) && time_left(deadline) != 0) {
    std::array<pollfd, 3> ready{{{in.get(), POLLOUT, 0}, {out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}}};
    ::poll(ready.data(), ready.size(), time_left(deadline));
    if (ready[0].revents != 0) {
      send_some(in, input);
    }
    if (ready[1].revents != 0) {
      receive_some(out, result.out);
    }
    if (ready[2].revents != 0) {
      receive_some(err, result.err);
    }
  }
}

int wait_for(pid_t child, const ProcessSpec& spec, const std::optional<Clock::time_point>& deadline) {
  int status = 0;
  while (time_left(deadline) != 0) {
    const pid_t ended = ::waitpid(child, &status, deadline ? WNOHANG : 0);
    if (ended == child) {
      return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    if (ended < 0 && errno != EINTR) {
      throw run_failure(spec, errno);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  ::kill(-child, SIGKILL);
  ::waitpid(child, &status, 0);
  throw timeout_failure(spec);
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

Started start(const ProcessSpec& spec, bool own_group) {
  const Path program = program_of(spec);
  Channel in = input_channel(spec);
  Channel out = output_channel(spec);
  Channel err = spec.show_stderr ? Channel() : output_channel(spec);
  const pid_t child =
      spawn(program, spec, {std::move(in.theirs), std::move(out.theirs), std::move(err.theirs)}, own_group);
  const auto deadline = spec.timeout ? std::optional(Clock::now() + *spec.timeout) : std::nullopt;
  return {child, deadline, std::move(in.ours), std::move(out.ours), std::move(err.ours)};
}

}  // namespace

ProcessResult run_process(const ProcessSpec& spec) {
  Started started = start(spec, spec.timeout.has_value());
  ProcessResult result;
  exchange({std::move(started.in), std::move(started.out), std::move(started.err)}, spec.input, result,
           started.deadline);
  result.status = wait_for(started.child, spec, started.deadline);
  return result;
}

struct ChildProcess::State : Started {
  ProcessSpec spec;
  bool input_ends = false;
  std::string unsent;
  std::string unread;
  std::string errors;

  /// Waits until one of the streams is ready, and serves it.
  void serve() {
    if (time_left(deadline) == 0) {
      throw timeout_failure(spec);
    }
    if (DeferredInterrupt::is_pending()) {
      throw run_failure(spec, EINTR);
    }
    if (input_ends && unsent.empty()) {
      in.close();
    }
    std::array<pollfd, 3> ready{
        {{unsent.empty() ? -1 : in.get(), POLLOUT, 0}, {out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}}};
    // Briefly, since a signal may go to another thread.
    ::poll(ready.data(), ready.size(), 100);
    if (ready[0].revents != 0) {
      std::string_view rest = unsent;
      send_some(in, rest, false);
      unsent.erase(0, unsent.size() - rest.size());
    }
    if (ready[2].revents != 0) {
      receive_some(err, errors);
    }
    if (ready[1].revents != 0) {
      receive_some(out, unread);
    }
  }
};

ChildProcess::ChildProcess(ProcessSpec spec) : state_(std::make_unique<State>(State{start(spec, true)})) {
  state_->unsent = spec.input;
  state_->spec = std::move(spec);
}

ChildProcess::~ChildProcess() {
  ::kill(-state_->child, SIGKILL);
  while (::waitpid(state_->child, nullptr, 0) < 0 && errno == EINTR) {
  }
}

void ChildProcess::write(std::string_view text) { state_->unsent += text; }

void ChildProcess::close_input() { state_->input_ends = true; }

std::optional<std::string> ChildProcess::read_line() {
  std::string& unread = state_->unread;
  while (!contains(unread, "\n") && state_->out.is_open()) {
    state_->serve();
  }
  if (unread.empty()) {
    return std::nullopt;
  }
  std::string line = unread.substr(0, unread.find('\n'));
  unread.erase(0, line.size() + 1);
  return line;
}

const std::string& ChildProcess::errors() const { return state_->errors; }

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
