#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "os/interrupt.h"
#include "os/process.h"
#include "studio/settings.h"

/// Starts a game's tests, tools and engine.
namespace ccgs::studio {

struct CommandRun {
  int status = 0;
  std::string output;  // stdout and stderr together
  bool was_stopped = false;
};

/// A scratch folder, and the commands that run with it. It goes with this object, after Ctrl-C too.
class Workbench {
 public:
  explicit Workbench(const Game& game);

  decltype(os::ProcessSpec::environment) variables;

  /// An absolute path in that folder.
  [[nodiscard]] std::string scratch(std::string_view name) const;
  /// Runs a line of bash from the project's root, and stops it after `limit`.
  [[nodiscard]] CommandRun run(const std::string& command,
                               std::optional<std::chrono::seconds> limit = std::nullopt) const;

 private:
  const Game& game_;
  os::DeferredInterrupt interrupt_;
  os::TempDirectory folder_;
};

/// Finds the engine's program and puts it in the variable, so that a receipt's command holds no path of this machine.
/// Gives the word for it in a command.
[[nodiscard]] std::string engine_word(Workbench& bench, const Settings& settings, const char* variable,
                                      const Strings& usual_names);

struct Godot {
  std::string folder;   // that holds project.godot
  std::string command;  // the program and its `--path`
  bool is_version_3 = false;
};

/// Finds Godot, and has it import the project. That writes files which belong to the build.
[[nodiscard]] Godot prepare_godot(const Game& game, const Settings& settings, Workbench& bench, bool needs_window);

/// Whether the game's package.json has that script.
[[nodiscard]] bool has_npm_script(const Game& game, const char* name);
/// Whether the file was written at or after `start`, as far as a disk that keeps whole seconds can say.
[[nodiscard]] bool is_written_since(const os::Path& file, std::int64_t start);
void say_last_lines(std::string_view output);
/// What to ask for, if this is a command of Codex's. Otherwise empty.
[[nodiscard]] std::string sandbox_advice();

}  // namespace ccgs::studio
