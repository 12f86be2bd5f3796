// Starts the game and takes its screenshot, so that the image is of this build by construction.
#include <fmt/core.h>

#include <algorithm>

#include "os/environment.h"
#include "studio/capture_programs.h"
#include "studio/engine_run.h"
#include "studio/evidence_files.h"
#include "studio/script.h"
#include "studio/test_counts.h"
#include "util/hash.h"

namespace ccgs::studio {
namespace {

/// Time enough for a browser or an engine to start and end on a slow machine.
constexpr std::chrono::seconds kStartTime(90);
constexpr int kFramesInSecond = 60;

std::string find_browser() {
  Strings names = {"chromium",
                   "chromium-browser",
                   "google-chrome",
                   "google-chrome-stable",
                   "microsoft-edge",
                   "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                   "/Applications/Chromium.app/Contents/MacOS/Chromium",
                   "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge"};
  for (const char* variable : {"ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"}) {
    if (const auto folder = os::environment(variable)) {
      names.insert(names.end(), {*folder + "/Google/Chrome/Application/chrome.exe",
                                 *folder + "/Microsoft/Edge/Application/msedge.exe"});
    }
  }
  // CCGS's own screenshots take this variable too.
  const auto chosen = os::environment("PAGE_SHOT_BROWSER");
  for (const std::string& name : chosen ? Strings{*chosen} : names) {
    if (const auto program = os::find_program(name)) {
      return program->generic_string();
    }
  }
  throw cannot("cannot find " + chosen.value_or("Chromium, Chrome or Edge"),
               "install one, or set PAGE_SHOT_BROWSER to the path of its program");
}

class Capture {
 public:
  Capture(const Game& game, const Arguments& arguments)
      : game_(game),
        arguments_(arguments),
        settings_(read_settings(game)),
        bench_(game),
        image_(bench_.scratch("image.png")),
        seconds_(arguments.number("--seconds", arguments.has("--") ? 600 : 2, 3600)),
        size_(arguments.has("--size") ? to_lower(arguments["--size"]) : "1280x720") {
    const std::vector<std::string_view> sides = split(size_, 'x');
    if (sides.size() != 2 || std::ranges::any_of(sides, [](std::string_view side) {
          return parse_int(side).value_or(0) < 1 || parse_int(side) > 16384;
        })) {
      throw arguments.misuse("--size takes a width and a height, as in 1280x720");
    }
    if (std::ranges::count_if(Strings{"--", "--page", "--scene"},
                              [&](const std::string& one) { return arguments.has(one); }) > 1) {
      throw arguments.misuse("give a scene, a page or a command, and only one");
    }
    bench_.variables["RECEIPT_IMAGE"] = image_;
  }

  Outcome record(const std::string& story) {
    const bool is_godot = arguments_.has("--scene") ||
                          (!arguments_.has("--") && !arguments_.has("--page") && !godot_folder(game_).empty());
    const Godot godot = is_godot ? prepare_godot(game_, settings_, bench_, true) : Godot();
    const GameBuild build(game_);
    const CommandRun run = is_godot ? run_godot(godot) : arguments_.has("--") ? run_own_command() : run_page();
    if (const std::string stale = stale_part(run, build); !stale.empty()) {
      return refuse("BUILD_MISMATCH", stale);
    }
    const std::string image = os::read_if_present(image_).value_or(File()).bytes();
    const std::string ending = image_ending(image);
    if (ending.empty()) {
      say_last_lines(run.output);
      const std::string advice = sandbox_advice();
      throw cannot(
          fmt::format("the game gave no image: {}",
                      run.was_stopped ? "it did not end in time" : fmt::format("it ended with status {}", run.status)),
          !advice.empty()        ? advice
          : arguments_.has("--") ? "the command must save its image as $RECEIPT_IMAGE"
                                 : "the end of its output is above");
    }
    if (const Strings changed = GameBuild(game_).changes_since(build); !changed.empty()) {
      return refuse("BUILD_MISMATCH", fmt::format("the game changed while it ran: {}. Capture it again. If every run "
                                                  "writes these files, add them to {}",
                                                  first_few(changed, 10), kBuildIgnoreFile));
    }
    const Strings errors = errors_in(run.output);
    const std::string hash = sha256_hex(image);
    if (std::ranges::any_of(build.hashes(), [&](const auto& file) { return file.second == hash; })) {
      return refuse("EVIDENCE_MISSING", "this image is a copy of one of the game's files. Capture the running game");
    }
    NewReceipt receipt(game_, story, "screenshot");
    const std::string kept = receipt.attach_copy(ending, image);
    receipt.write(
        build.id(),
        {{"image_sha256", hash}, {"shows", arguments_["--shows"]}, {"captured_by", method_}, {"errors", errors}});
    say("Wrote " + receipt.path());
    for (const std::string& error : errors) {
      say(error);
    }
    say(fmt::format("Look at {} now, and compare it with the story's criteria.", game_.at(kept).generic_string()));
    return Outcome::done;
  }

 private:
  /// Unreal does not end by itself, so a command that is stopped may still have saved its image.
  CommandRun run_own_command() {
    method_ = arguments_["--"];
    return bench_.run(method_, std::chrono::seconds(seconds_));
  }

  CommandRun run_godot(const Godot& godot) {
    const std::string typed = arguments_["--scene"];
    const std::string scene = typed.empty() || contains(typed, "://") ? typed : "res://" + typed;
    const int frames = seconds_ * kFramesInSecond;
    method_ = fmt::format("Godot, {} at frame {}", scene.empty() ? "the main scene" : scene, frames);
    bench_.variables["RECEIPT_SCENE"] = scene;
    bench_.variables["RECEIPT_FRAMES"] = std::to_string(frames);
    os::create_file(bench_.scratch("capture.gd"), File(std::string(kGodot3Loop)));
    os::make_directories(bench_.scratch("movie"));
    const bool needs_display =
        os::kSystem == "linux" && !os::environment("DISPLAY") && !os::environment("WAYLAND_DISPLAY");
    if (needs_display && !os::find_program("xvfb-run")) {
      throw cannot("there is no display, and Godot draws nothing without one", "install Xvfb, which has xvfb-run");
    }
    CommandRun run = bench_.run(
        fmt::format("{}{} --windowed --resolution {} {}",
                    needs_display ? fmt::format("xvfb-run -a -s '-screen 0 {}x24' ", size_) : "", godot.command, size_,
                    godot.is_version_3 ? fmt::format("--audio-driver Dummy --fixed-fps {} -s {}", kFramesInSecond,
                                                     shell_quote(bench_.scratch("capture.gd")))
                                       : fmt::format("--write-movie {} --fixed-fps {} --quit-after {} {}",
                                                     shell_quote(bench_.scratch("movie/frame.png")), kFramesInSecond,
                                                     frames, scene.empty() ? "" : shell_quote(scene))),
        kStartTime + std::chrono::seconds(frames / 2));
    // Godot 4 saves each frame under its number. A game that crashed has only earlier ones.
    for (const os::DirectoryEntry& frame : os::list_directory(bench_.scratch("movie"))) {
      if (frame.name.ends_with(".png") && run.status == 0 && !run.was_stopped) {
        os::rename(bench_.scratch("movie/" + frame.name), image_);
      }
    }
    return run;
  }

  /// Builds the game, if it has a step for that, and gives the folder of the result. Otherwise that is empty.
  std::string build_page() {
    const char* const step = has_npm_script(game_, "build:single") ? "build:single" : "build";
    if (!has_npm_script(game_, step)) {
      return "";
    }
    method_ = fmt::format("npm run {}, then ", step);
    const std::int64_t start = os::now();
    const CommandRun run = bench_.run(fmt::format("npm run {}", step));
    for (const std::string folder : {"dist-single", "dist", "build"}) {
      if (run.status == 0 && std::ranges::any_of(game_.files_below(folder), [&](const std::string& file) {
            return is_written_since(game_.at(file), start);
          })) {
        return folder + "/";
      }
    }
    say_last_lines(run.output);
    throw cannot(run.status != 0 ? fmt::format("npm run {} failed", step)
                                 : fmt::format("npm run {} wrote nothing in dist-single/, dist/ or build/", step),
                 "fix the build, or give a command of your own after --");
  }

  /// Says what the game showed that could be of any age: it is neither built now nor part of the build.
  [[nodiscard]] std::string stale_part(const CommandRun& run, const GameBuild& build) const {
    constexpr std::string_view kStale = "STALE: ";
    constexpr std::string_view kServed = "SERVED: ";
    for (const std::string& line : arguments_.has("--") ? Strings() : filled_lines(run.output)) {
      if (line.starts_with(kStale)) {
        return line.substr(kStale.size());
      }
      const std::string file = line.starts_with(kServed) ? served_ + line.substr(kServed.size()) : "";
      if (!file.empty() && !build.hashes().contains(file) && (built_.empty() || !file.starts_with(built_)) &&
          !contains(file, "node_modules/") && !file.ends_with(".md")) {
        return fmt::format(
            "the page loaded {}, which is not one of the game's files and was not built now. Have `npm run "
            "build` make it, or give a command of your own after --",
            file);
      }
    }
    return "";
  }

  CommandRun run_page() {
    if (has_item({"Unity", "Unreal"}, settings_.engine.value) && !arguments_.has("--page")) {
      throw cannot(settings_.engine.value + " needs a command of your own after --", "the close-story skill has it");
    }
    if (!os::find_program("node")) {
      throw cannot("a Web game's capture needs Node.js, which is not on PATH",
                   "install it, or give a command of your own after --");
    }
    const std::string browser = find_browser();
    const std::string typed = arguments_["--page"];
    const std::string query = typed.substr(std::min(typed.find_first_of("?#"), typed.size()));
    std::string page = typed.size() == query.size() ? "index.html" : typed.substr(0, typed.size() - query.size());
    built_ = build_page();
    page.erase(0, page.starts_with(built_) ? built_.size() : 0);
    // A build may make only the script that a page at the root loads.
    served_ = game_.has(built_ + page) ? built_ : !game_.has(page) && game_.has("src/" + page) ? "src/" : "";
    const std::string& folder = served_;
    if (!game_.has(folder + page) || contains(page, "..")) {
      throw cannot(fmt::format("{}{} is not one of the game's pages", folder, page),
                   "name its page with --page, or give a command of your own after --");
    }
    method_ += fmt::format("{}{}{} in a headless browser after {} s", folder, page, query, seconds_);
    const std::string address =
        percent_encoded(page, [](char c) { return is_word_or_dash(c) || c == '/' || c == '.'; });
    os::create_file(bench_.scratch("shot.cjs"), File(std::string(kPageShot)));
    const Strings words = {
        "node", bench_.scratch("shot.cjs"), browser, bench_.scratch("profile"), "./" + folder, address + query,
        size_,  std::to_string(seconds_)};
    return bench_.run(join(list_of(words, shell_quote), " "), kStartTime + std::chrono::seconds(seconds_));
  }

  /// A game can draw a picture although its scripts have failed.
  [[nodiscard]] static Strings errors_in(const std::string& output) {
    constexpr std::size_t kMostErrors = 10;
    Strings errors;
    for (const std::string& line : filled_lines(without_colours(output))) {
      if ((line.starts_with("PAGE ERROR") || line.starts_with("SCRIPT ERROR")) && errors.size() < kMostErrors &&
          !has_item(errors, shown(line))) {
        errors.push_back(shown(line));
      }
    }
    return errors;
  }

  const Game& game_;
  const Arguments& arguments_;
  Settings settings_;
  Workbench bench_;
  std::string image_;
  int seconds_;
  std::string size_;
  std::string built_;   // the folder that a Web game's build wrote, if any
  std::string served_;  // the one that its page came from
  std::string method_;  // as the receipt has it, with no path of this machine
};

}  // namespace

Outcome record_capture(Script& script) {
  const Arguments arguments(script.words, {"--shows", "--scene", "--page", "--size", "--seconds", "--"}, {}, 1, "");
  const std::string story = script.enter_story(arguments.operand(0, "a story"));
  return Capture(script.game, arguments).record(story);
}

}  // namespace ccgs::studio
