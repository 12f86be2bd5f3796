#include "os/windows/win32.h"

#include <iostream>
#include <thread>

#include "os/environment.h"
#include "os/process.h"
#include "os/process_list.h"
#include "scratch_folder.h"
#include "support.h"

namespace ccgs::os {
namespace {

std::string this_program() {
  std::wstring name(MAX_PATH, L'\0');
  name.resize(::GetModuleFileNameW(nullptr, name.data(), MAX_PATH));
  return narrow(name);
}

/// Windows has no small tools to start, so this program plays them.
int act_as(const std::string& part, const Strings& words) {
  prepare_process();
  if (part == "--tell") {
    write_output(join(words, "|") + "|" + environment("A").value_or("unset") + "|" +
                 real_path(".").filename().string());
    write_error("e");
    return 3;
  }
  if (part == "--copy") {
    const std::string input = read_input();
    write_output(input);
    write_error(input);
  } else if (part == "--lines") {
    const FileHandle kept = open_existing(words.front(), GENERIC_READ);
    for (std::string line; std::getline(std::cin, line);) {
      std::cout << line << '!' << '\n' << std::flush;
    }
  } else if (part == "--nest") {
    return run_process({.argv = {this_program(), "--sleep"}, .show_stderr = true}).status;
  } else if (part == "--sleep") {
    ::Sleep(INFINITE);
  }
  return 0;
}

/// Sets a variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::string& value)
      : name_(std::move(name)), old_(environment(name_.c_str()).value_or("")) {
    set_environment(name_, value);
  }
  ~ScopedVariable() { set_environment(name_, old_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  std::string name_;
  std::string old_;
};

Strings hard_words() { return {"a b", "", "é日", R"(say "x & y")", R"(C:\dir\)", R"(\\"q)", "%PATH%", "a&b|c^d", "*"}; }

ProcessSpec telling(Strings start) {
  std::ranges::copy(hard_words(), std::back_inserter(start));
  return {.argv = start, .environment = {{"a", "é"}}};
}

TEST(WindowsProcess, PassesArgumentsFolderAndEnvironment) {
  const ScratchFolder folder(Listing{{"my é", "/"}});
  ProcessSpec spec = telling({this_program(), "--tell"});
  spec.cwd = folder / "my é";
  const ProcessResult result = run_process(spec);
  EXPECT_EQ(result.out, join(hard_words(), "|") + "|é|my é");
  EXPECT_EQ(result.err, "e");
  EXPECT_EQ(result.status, 3);
}

TEST(WindowsProcess, FindsABatchFileAndGivesItEachWordAsText) {
  const ScratchFolder folder({{"npm é/tool", "#!/bin/sh"}, {"npm é/tool.cmd", "@\"%TESTS%\" --tell %*\r\n"}});
  const ScopedVariable tests("TESTS", this_program());
  const ScopedVariable path("PATH", "relative;\"" + (folder / "npm é").string() + "\"");
  EXPECT_EQ(find_program("tool"), folder / "npm é/tool.cmd");
  EXPECT_THAT(run_process(telling({"tool"})).out, testing::StartsWith(join(hard_words(), "|") + "|é|"));
  EXPECT_EQ(failure_of([] { return run_process({.argv = {"tool", "a\nb"}}); }).code.str(), "cannot-run");
  EXPECT_EQ(failure_of([] { return run_process({.argv = {"none"}}); }).code.str(), "missing-program");
}

TEST(WindowsProcess, MovesMoreThanAPipeHoldsAndSurvivesUnreadInput) {
  const std::string input = std::string(2'000'000, 'x') + "\r\n\x1a\n";
  const ProcessResult result = run_process({.argv = {this_program(), "--copy"}, .input = input});
  EXPECT_TRUE(result.out == input && result.err == input);
  EXPECT_EQ(run_process({.argv = {this_program(), "--tell"}, .input = input}).status, 3);
}

TEST(WindowsProcess, EndsAProgramAndItsChildrenAtTheTimeout) {
  const ProcessSpec spec{.argv = {this_program(), "--nest"}, .timeout = std::chrono::seconds(2)};
  EXPECT_EQ(failure_of([&] { return run_process(spec); }).code.str(), "timed-out");
  EXPECT_THAT(list_of(running_processes("windows-tests"), &RunningProcess::id), ElementsAre(::GetCurrentProcessId()));
}

TEST(WindowsProcess, TalksInLinesAndShowsInTheList) {
  const ScratchFolder folder(Listing{{"é/open.txt", "x"}});
  const Strings argv = {this_program(), "--lines", "open.txt", "a b"};
  ChildProcess child({.argv = argv, .cwd = folder / "é", .environment = {{"A", "é"}}});
  child.write("one\n");
  EXPECT_EQ(child.read_line(), "one!");
  const auto found = items_where(running_processes("windows-tests"), [&](const auto& it) { return it.argv == argv; });
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].parent, ::GetCurrentProcessId());
  EXPECT_GE(found[0].started + std::chrono::seconds(1),
            file_times(folder / "é/open.txt").value_or(FileTimes()).written);
  EXPECT_LE(found[0].started, std::chrono::system_clock::now());
  EXPECT_EQ(working_folder_of(found[0].id), folder / "é");
  EXPECT_THAT(open_files_of(found[0].id), Contains(folder / "é/open.txt"));
  EXPECT_THAT(environment_of(found[0].id), Contains("A=é"));
  child.close_input();
  EXPECT_EQ(child.read_line(), std::nullopt);
}

TEST(WindowsProcess, FindsGitsBashAndNeverThatOfWsl) {
  const ScratchFolder folder({{"Windows/System32/bash.exe", ""},
                              {"WindowsApps/bash.exe", ""},
                              {"tools/Git/cmd/git.exe", ""},
                              {"tools/Git/bin/bash.exe", ""},
                              {"Programs/Git/cmd/git.exe", ""},
                              {"Programs/Git/bin/bash.exe", ""}});
  const std::string wsl = (folder / "Windows/System32").string() + ";" + (folder / "WindowsApps").string();
  const ScopedVariable path("PATH", wsl);
  EXPECT_TRUE(is_missing(find_bash()));
  const ScopedVariable local("LOCALAPPDATA", folder.path().string());
  EXPECT_EQ(find_bash(), folder / "Programs/Git/bin/bash.exe");
  const ScopedVariable with_git("PATH", wsl + ";" + (folder / "tools/Git/cmd").string());
  EXPECT_EQ(find_bash(), folder / "tools/Git/bin/bash.exe");
}

TEST(WindowsFolders, AreThoseOfTheSystem) {
  const ScopedVariable local("LOCALAPPDATA", R"(D:\local)");
  const ScopedVariable roaming("APPDATA", R"(D:\roaming)");
  EXPECT_EQ((data_home() / "a/b").string(), R"(D:\local\a\b)");
  EXPECT_EQ(state_home(), data_home());
  EXPECT_EQ(config_home().string(), R"(D:\roaming)");
  const ScopedVariable chosen("XDG_CONFIG_HOME", "E:/mine");
  EXPECT_EQ(config_home().string(), R"(E:\mine)");
}

TEST(WindowsHints, QuoteAWordForEachShellThere) {
  EXPECT_EQ(typed_word("dist/a.zip"), "dist/a.zip");
  EXPECT_EQ(typed_word(R"(C:\Users\O'Brien)"), R"("C:\Users\O'Brien")");
  EXPECT_EQ(typed_word(R"(C:\$a'b)"), R"('C:\$a''b')");
}

FileHandle held_open(const Path& path) {
  return FileHandle(::CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ, nullptr, OPEN_EXISTING, 0, nullptr));
}

TEST(WindowsDisk, WaitsForAFileThatIsOpenForAMoment) {
  const ScratchFolder folder(Listing{{"a", "old"}});
  FileHandle held = held_open(folder / "a");
  const std::jthread scanner([&] {
    ::Sleep(100);
    held.close();
  });
  replace_file(folder / "a", File("new"));
  EXPECT_EQ(folder.list(), (Listing{{"a", "new"}}));
}

TEST(WindowsDisk, LeavesAFileThatStaysOpenAndSaysWhy) {
  const ScratchFolder folder(Listing{{"a", "old"}});
  const FileHandle held = held_open(folder / "a");
  EXPECT_THAT(failure_of([&] { replace_file(folder / "a", File("new")); }).message, HasSubstr("has it open"));
  EXPECT_EQ(folder.list(), (Listing{{"a", "old"}}));
}

TEST(WindowsDisk, GivesEachNameAsTheDiskSpellsIt) {
  const ScratchFolder folder(Listing{{"Game/a", "x"}});
  EXPECT_EQ(real_path(folder / "GAME/new/").string(), folder.path().string() + R"(\Game\new)");
}

}  // namespace
}  // namespace ccgs::os

int main(int argc, char** argv) {
  const ccgs::Strings words(argv + 1, argv + argc);
  if (!words.empty() && !words.front().starts_with("--gtest")) {
    return ccgs::os::act_as(words.front(), {words.begin() + 1, words.end()});
  }
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
