// Runs a game's tests, and writes their receipt.
#include <fmt/core.h>

#include "calls/shell.h"
#include "os/environment.h"
#include "studio/engine_run.h"
#include "studio/judge.h"
#include "studio/script.h"
#include "studio/test_counts.h"
#include "util/hash.h"

namespace ccgs::studio {
namespace {

constexpr const char* kOwnCommandHint = "give the test command after --";

struct TestResult {
  const char* result = "failed";  // or `passed`, or `empty` where nothing shows that a test ran
  std::string summary;
};

class TestRun {
 public:
  TestRun(const Game& game, const Arguments& arguments)
      : game_(game),
        settings_(read_settings(game)),
        bench_(game),
        command_(arguments["--"]),
        preset_(to_lower(arguments["--preset"])),
        filter_(replace_all(arguments["--filter"], "res://", "")),
        results_(bench_.scratch("results")),
        takes_no_counts_(arguments.has("--no-counts")) {
    if (!command_.empty() && !preset_.empty()) {
      throw arguments.misuse("give a preset or a command, not both");
    }
    if (command_.empty() && preset_.empty()) {
      command_ = settings_.test_command.value;
      preset_ = command_.empty() ? preset_of_project() : "";
    }
    if (preset_.empty() && !filter_.empty()) {
      throw cannot("--filter needs a preset", "add --preset, or filter in the command");
    }
    command_ = preset_.empty() ? command_ : command_of_preset();
  }

  Outcome record(const std::string& story) {
    os::remove_tree(results_);
    os::make_directories(results_);
    bench_.variables["RECEIPT_RESULTS"] = results_;
    const GameBuild before(game_);
    const std::vector<std::optional<os::Time>> earlier = list_of(named_reports(), time_written);
    const CommandRun run = bench_.run(command_);
    say_last_lines(run.output);
    Strings changed = GameBuild(game_).changes_since(before);
    changed.resize(std::min<std::size_t>(changed.size(), 10));

    const std::optional<TestCounts> counts = counts_of(run, earlier);
    const auto [result, summary] = result_of(run, counts);
    const auto count = [&](int TestCounts::* member) { return counts ? Json(*counts.*member) : Json(); };
    const std::string& own = settings_.test_command.value;
    NewReceipt receipt(game_, story, "test");
    // Not .log, which most game projects tell git to ignore.
    const std::string output = receipt.attach_copy("-output.txt", run.output);
    receipt.write(before.id(),
                  {{"command", command_},
                   {"preset", preset_},
                   {"project_command", own},
                   {"is_whole_suite", own.empty() ? filter_.empty() && preset_ == detected_preset() && !preset_.empty()
                                                  : command_ == own},
                   {"exit_code", run.status},
                   {"passed", count(&TestCounts::passed)},
                   {"failed", count(&TestCounts::failed)},
                   {"skipped", count(&TestCounts::skipped)},
                   {"result", result},
                   {"summary", summary},
                   {"output_sha256", sha256_hex(replace_all(run.output, "\r", ""))},
                   {"changed_during_run", changed}});
    say("Wrote " + receipt.path());
    if (std::string_view(result) == "failed") {
      if (contains_any(run.output, {"Operation not permitted", "EPERM", "Read-only file system"}) &&
          !sandbox_advice().empty()) {
        say(sandbox_advice() + ".");
      }
      return refuse("TESTS_FAILED", fmt::format("{}. The whole output is in {}", summary, output));
    }
    if (std::string_view(result) == "empty") {
      return refuse("EVIDENCE_MISSING", summary);
    }
    if (!changed.empty()) {
      return refuse("BUILD_MISMATCH", fmt::format("the game changed while its tests ran: {}. Run them again. If every "
                                                  "run writes these files, add them to {}",
                                                  join(changed, ", "), kBuildIgnoreFile));
    }
    say("Tests passed: " + summary);
    if (!own.empty() && own != command_) {
      say(fmt::format("This was not the command {}, which a story needs to close.", settings_.test_command.origin));
    }
    if (const std::string failure = standing_failure(game_, settings_, before, story); !failure.empty()) {
      say(fmt::format("An earlier failure stands: {}.", failure));
    }
    return Outcome::done;
  }

 private:
  [[nodiscard]] std::string detected_preset() const {
    return !godot_folder(game_).empty()                      ? "godot"
           : game_.has("ProjectSettings/ProjectVersion.txt") ? "unity"
           : !game_.files_in("", "*.uproject").empty()       ? "unreal"
           : game_.has("package.json")                       ? "web"
                                                             : "";
  }

  [[nodiscard]] std::string preset_of_project() const {
    if (detected_preset().empty()) {
      throw cannot("this project has no test command",
                   fmt::format("write it in {}, or give it after --",
                               settings_.has_rigor ? "project.yaml as commands.test" : kTestCommandFile));
    }
    return detected_preset();
  }

  std::string command_of_preset() {
    if (preset_ == "godot") {
      return godot_command();
    }
    if (preset_ == "unity" || preset_ == "unity-playmode") {
      // It has no -quit, which would close the editor before the tests end.
      return fmt::format(
          R"({} -batchmode -projectPath "$PWD" -runTests -testPlatform {} -testResults "$RECEIPT_RESULTS/results.xml" )"
          "-logFile -{}",
          engine_word(bench_, settings_, "UNITY", {"Unity"}), preset_ == "unity" ? "EditMode" : "PlayMode",
          filter_.empty() ? "" : " -testFilter " + shell_quote(filter_));
    }
    if (preset_ == "unreal") {
      return unreal_command();
    }
    if (preset_ != "web") {
      throw cannot(fmt::format("there is no preset \"{}\"", preset_),
                   "use godot, unity, unity-playmode, unreal or web");
    }
    if (!has_npm_script(game_, "test")) {
      throw cannot("there is no package.json with a test script here", kOwnCommandHint);
    }
    // CCGS's `npm test` runs two runners in turn, and a filter would reach only the second.
    return filter_.empty() ? "npm test"
                           : fmt::format("npm run {} -- {}", has_npm_script(game_, "test:unit") ? "test:unit" : "test",
                                         shell_quote(filter_));
  }

  std::string godot_command() {
    const std::string root = godot_folder(game_) + "/";
    const bool has_gut = game_.has(root + "addons/gut/gut_cmdln.gd");
    std::string gdunit;
    for (const os::DirectoryEntry& addon : game_.entries(root + "addons")) {
      const std::string tool = fmt::format("addons/{}/bin/GdUnitCmdTool.gd", addon.name);
      gdunit = to_lower(addon.name) == "gdunit4" && game_.has(root + tool) ? tool : gdunit;
    }
    if (root != "/" && gdunit.empty() && !has_gut) {
      throw cannot("neither gdUnit4 nor GUT is in addons/", fmt::format("install one of them, or {}", kOwnCommandHint));
    }
    const std::string engine = prepare_godot(game_, settings_, bench_, false).command;
    const bool is_singular =
        game_.kind(root + "tests") != os::Kind::directory && game_.kind(root + "test") == os::Kind::directory;
    const std::string tests = shell_quote("res://" + (!filter_.empty() ? filter_ : is_singular ? "test" : "tests"));
    if (!gdunit.empty()) {
      // Some versions of gdUnit4 read every report path as one inside the project.
      results_ = game_.at(root + ".godot/receipt-results").generic_string();
      return fmt::format("{} -s res://{} --ignoreHeadlessMode -c -a {} -rd res://.godot/receipt-results", engine,
                         gdunit, tests);
    }
    const std::string choice = filter_.ends_with(".gd") ? " -gconfig= -gtest=" + tests
                               : !filter_.empty()       ? " -gconfig= -gdir=" + tests + " -ginclude_subdirs"
                               : game_.has(root + ".gutconfig.json") ? ""
                                                                     : " -gdir=" + tests + " -ginclude_subdirs";
    return engine + R"( -s res://addons/gut/gut_cmdln.gd -gexit -gjunit_xml_file="$RECEIPT_RESULTS/results.xml")" +
           choice;
  }

  std::string unreal_command() {
    const Strings projects = game_.files_in("", "*.uproject");
    if (projects.empty()) {
      throw cannot("there is no .uproject file here", kOwnCommandHint);
    }
    const std::string& project = projects.back();
    const std::string tests = filter_.empty() ? project.substr(0, project.rfind('.')) : filter_;
    return fmt::format(
        R"({} "$PWD"/{} -ExecCmds={} -ReportExportPath="$RECEIPT_RESULTS" -unattended -nopause -nosplash )"
        "-nosound -nullrhi -stdout",
        engine_word(bench_, settings_, "UE_EDITOR_PATH", {"UnrealEditor-Cmd"}), shell_quote(project),
        shell_quote(fmt::format("Automation RunTests {}; Quit", tests)));
  }

  static std::optional<os::Time> time_written(const std::string& file) {
    const auto times = os::file_times(file);
    return times ? std::optional(times->written) : std::nullopt;
  }

  /// CCGS's command for Unity prints no count, and names the file of its report.
  [[nodiscard]] Strings named_reports() const {
    Strings files;
    // A command that is too odd to read still runs.
    for (const std::string& word : unless_it_fails([&] { return calls::shell_words(command_); }).value_or(Strings())) {
      if (word.ends_with(".xml") && !contains(word, "$")) {
        files.push_back((game_.at("") / word.substr(word.find('=') + 1)).generic_string());
      }
    }
    return files;
  }

  [[nodiscard]] std::optional<TestCounts> counts_of(const CommandRun& run,
                                                    const std::vector<std::optional<os::Time>>& earlier) const {
    Strings reports;
    for (const os::DirectoryEntry& file :
         os::leads_to_folder(results_) ? os::files_below(results_) : std::vector<os::DirectoryEntry>()) {
      if (file.name.ends_with(".xml") || name_of(file.name) == "index.json") {
        reports.push_back(results_ + "/" + file.name);
      }
    }
    const Strings named = reports.empty() ? named_reports() : Strings();
    for (std::size_t at = 0; at < named.size(); ++at) {
      if (time_written(named[at]) && time_written(named[at]) != earlier[at]) {
        reports.push_back(named[at]);
      }
    }
    std::optional<TestCounts> total;
    for (const std::string& report : reports) {
      if (const auto counts = counts_in_report(os::read_file(report).bytes())) {
        total = total.value_or(TestCounts()) += *counts;
      }
    }
    return total || needs_report() ? total : counts_in_output(run.output);
  }

  [[nodiscard]] bool needs_report() const { return !preset_.empty() && preset_ != "web"; }

  [[nodiscard]] TestResult result_of(const CommandRun& run, const std::optional<TestCounts>& counts) const {
    constexpr int kGdUnitWarnings = 101;
    const TestCounts tests = counts.value_or(TestCounts());
    if (tests.failed > 0) {
      return {"failed", fmt::format("{} failed and {} passed", tests.failed, tests.passed)};
    }
    if (run.status != 0 && (run.status != kGdUnitWarnings || !contains(command_, "GdUnitCmdTool"))) {
      return {"failed", fmt::format("the command exited with status {}", run.status)};
    }
    // Godot's runners pass over a test script that does not compile.
    if (!godot_folder(game_).empty() && contains(run.output, "SCRIPT ERROR") && contains(run.output, ": Parse Error")) {
      return {"failed", "a script did not compile"};
    }
    if (tests.passed > 0) {
      return {"passed", fmt::format("{} passed, {} skipped", tests.passed, tests.skipped)};
    }
    if (counts || needs_report() || trim(run.output).empty()) {
      return {"empty", counts           ? "no test ran"
                       : needs_report() ? "the engine wrote no test report"
                                        : "the command printed nothing"};
    }
    return takes_no_counts_
               ? TestResult{"passed", "the command succeeded, and its tests were not counted"}
               : TestResult{
                     "empty",
                     "the output has no count such as \"3 passed\"; if this runner never gives one, add --no-counts"};
  }

  const Game& game_;
  Settings settings_;
  Workbench bench_;
  std::string command_;
  std::string preset_;
  std::string filter_;
  std::string results_;  // the absolute folder in which the command may leave reports
  bool takes_no_counts_;
};

}  // namespace

Outcome record_test(Script& script) {
  const Arguments arguments(script.words, {"--preset", "--filter", "--"}, {"--no-counts", "--project"}, 1, "");
  if (arguments.has("--project") && !arguments.operands.empty()) {
    throw arguments.misuse("give a story or --project, not both");
  }
  const std::string story = arguments.has("--project") ? "" : script.enter_story(arguments.operand(0, "a story"));
  return TestRun(script.game, arguments).record(story);
}

}  // namespace ccgs::studio
