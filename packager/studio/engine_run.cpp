#include "studio/engine_run.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "os/environment.h"
#include "studio/script.h"
#include "studio/test_counts.h"
#include "util/json.h"

namespace ccgs::studio {

Workbench::Workbench(const Game& game) : game_(game) {
  if (godot_folder(game).empty()) {
    return;
  }
  // Godot keeps `user://` where the sandbox cannot write. This also keeps a test away from the player's own saves.
  const Strings names = os::kIsWindows ? Strings{"APPDATA"}
                        : os::kSystem == "darwin"
                            ? Strings{"HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"}
                            : Strings{"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"};
  for (const std::string& name : names) {
    os::make_directories(scratch(name));
    variables[name] = os::Path(scratch(name)).string();
  }
}

std::string Workbench::scratch(std::string_view name) const { return (folder_.path() / name).generic_string(); }

CommandRun Workbench::run(const std::string& command, std::optional<std::chrono::seconds> limit) const {
  // The output goes to a file, as a pipe would stay open for as long as an engine's helper process lives.
  os::ProcessSpec spec{.argv = {os::find_bash().string(), "-eo", "pipefail", "-c",
                                R"(exec </dev/null >"$RECEIPT_OUTPUT" 2>&1; eval "$RECEIPT_COMMAND")"},
                       .cwd = game_.at(""),
                       .environment = variables,
                       .timeout = limit};
  spec.environment["RECEIPT_COMMAND"] = command;
  spec.environment["RECEIPT_OUTPUT"] = scratch("output");
  spec.environment["PWD"] = game_.root();
  CommandRun run;
  try {
    run.status = os::run_process(spec).status;
  } catch (const Failure& failure) {
    if (failure.diagnostic().code != "timed-out") {
      throw;
    }
    run.was_stopped = true;
  }
  if (os::DeferredInterrupt::is_pending()) {
    throw cannot("it was interrupted, so no receipt was written");
  }
  run.output = os::read_file(scratch("output")).bytes();
  return run;
}

std::string engine_word(Workbench& bench, const Settings& settings, const char* variable, const Strings& usual_names) {
  const auto chosen = os::environment(variable);
  Strings names = chosen ? Strings{*chosen} : usual_names;
  // The whole team shares engine.path, so it may name another machine's.
  if (!chosen && !settings.engine_program.empty()) {
    names.insert(names.begin(), settings.engine_program);
  }
  for (const std::string& name : names) {
    if (const auto program = os::find_program(name)) {
      bench.variables[variable] = program->generic_string();
      return fmt::format(R"("${{{}:-{}}}")", variable, usual_names.back());
    }
  }
  throw cannot(fmt::format("cannot find {}, so nothing ran", names.back()),
               fmt::format("set {} to the path of the engine's program", variable));
}

Godot prepare_godot(const Game& game, const Settings& settings, Workbench& bench, bool needs_window) {
  Godot godot{.folder = godot_folder(game)};
  if (godot.folder.empty()) {
    throw cannot("there is no project.godot here or in src/", "give the command after --");
  }
  godot.is_version_3 = has_item(game.lines(godot.folder + "/project.godot"), "config_version=4");
  // Godot 3 has a program of its own in place of --headless. These are Debian's names.
  const Strings names = !godot.is_version_3 ? Strings{"godot4", "godot"}
                        : needs_window      ? Strings{"godot3", "godot"}
                                            : Strings{"godot3-server", "godot3", "godot"};
  const std::string program = engine_word(bench, settings, "GODOT", names);
  godot.command =
      fmt::format("{}{} --path {}", program, needs_window || godot.is_version_3 ? "" : " --headless", godot.folder);
  // Class names are unknown until an import. Godot 3 has no such option, and keeps them in project.godot.
  if (!godot.is_version_3) {
    const CommandRun import = bench.run(fmt::format("{} --headless --path {} --import --quit", program, godot.folder));
    say_last_lines(import.status == 0 ? "" : import.output);
  }
  return godot;
}

bool has_npm_script(const Game& game, const char* name) {
  return game.has("package.json") &&
         !text_field(parse_json(game.bytes("package.json"), "package.json"), {"scripts", name}).empty();
}

bool is_written_since(const os::Path& file, std::int64_t start) {
  const auto times = os::file_times(file);
  return times && times->placed >= os::Time(std::chrono::seconds(start - 1));
}

void say_last_lines(std::string_view output) {
  constexpr std::size_t kLines = 30;
  constexpr std::size_t kMostBytes = 8000;
  const std::string end = without_colours(output.substr(output.size() - std::min(output.size(), kMostBytes)));
  const std::vector<std::string_view> lines = split_lines(end);
  for (std::size_t at = lines.size() - std::min(lines.size(), kLines); at < lines.size(); ++at) {
    say(replace_all(lines[at], "\t", "  "));
  }
}

std::string sandbox_advice() {
  return os::environment("CODEX_THREAD_ID")
             ? "Codex's sandbox lets no program open a browser, a window or a port. If this ran inside it, ask the "
               "user to approve this same command outside it, with sandbox_permissions set to require_escalated"
             : "";
}

}  // namespace ccgs::studio
