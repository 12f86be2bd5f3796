#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "os/disk.h"
#include "util/text.h"

namespace ccgs::os {

struct ProcessSpec {
  Strings argv;
  Path cwd;                                                       // empty for ours
  std::map<std::string, std::optional<std::string>> environment;  // changes to ours; an empty optional unsets
  std::string input;
  bool show_stderr = false;  // the user sees it as it comes, and `err` stays empty
  /// A program with a timeout runs in a process group of its own, so it cannot prompt on the terminal.
  std::optional<std::chrono::milliseconds> timeout;
  std::optional<std::size_t> most_output;  // past this, `run_process` stops reading, and the program ends
  bool inherits_environment = true;        // if not, `environment` is all that it gets
};

struct ProcessResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  std::string out;
  std::string err;
};

/// Runs a program, with no shell, to its end. Throws a `Failure`: missing-program, cannot-run, or timed-out after
/// killing the program and its children.
[[nodiscard]] ProcessResult run_process(const ProcessSpec& spec);

struct RunningProgram;

/// A program that runs beside us and talks in lines. It has a process group of its own, which is killed with this
/// object. Each call throws a `Failure` as `run_process` does; the timeout counts from the start.
class ChildProcess {
 public:
  explicit ChildProcess(ProcessSpec spec);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  /// Queues text for the program's stdin. It never blocks: the text goes out during `read_line`.
  void write(std::string_view text);
  /// Ends the program's input, after what was written.
  void close_input();
  /// The next line without its break; empty once the output has ended. A pending `DeferredInterrupt` ends the wait.
  [[nodiscard]] std::optional<std::string> read_line();
  /// The program's stderr so far.
  [[nodiscard]] std::string errors() const;

 private:
  std::unique_ptr<RunningProgram> program_;
};

/// The absolute path of an executable file: `name` itself if it has a slash, else the first match on our PATH.
/// On Windows its extension may be left out, and it may be a batch file.
[[nodiscard]] std::optional<Path> find_program(std::string_view name);
/// Where bash is, or else should be. On Windows that is Git's, and never the launcher of WSL.
[[nodiscard]] Path find_bash();

}  // namespace ccgs::os
