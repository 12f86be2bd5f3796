#include <cstdlib>

#include "os/environment.h"
#include "os/process.h"
#include "scratch_folder.h"
#include "support.h"

namespace ccgs::os {
namespace {

TEST(Process, PassesArgumentsFolderAndEnvironmentWithoutAShell) {
  const ScratchFolder folder(Listing{{"here", "file "}});
  const ProcessResult result =
      run_process({.argv = {"sh", "-c", R"(cat here; echo "$1 $A ${HOME-unset}"; echo e >&2; exit 3)", "sh", "$A *"},
                   .cwd = folder.path(),
                   .environment = {{"A", "set"}, {"HOME", std::nullopt}}});
  EXPECT_EQ(result.out, "file $A * set unset\n");
  EXPECT_EQ(result.err, "e\n");
  EXPECT_EQ(result.status, 3);
}

TEST(Process, MovesMoreThanAPipeHoldsAndSurvivesUnreadInput) {
  const std::string input(2'000'000, 'x');
  const ProcessResult result = run_process({.argv = {"tee", "/dev/stderr"}, .input = input});
  EXPECT_TRUE(result.out == input && result.err == input);
  EXPECT_EQ(run_process({.argv = {"true"}, .input = input}).status, 0);
}

TEST(Process, ReportsSignalsTimeoutsAndMissingPrograms) {
  EXPECT_EQ(run_process({.argv = {"sh", "-c", "kill -9 $$"}}).status, 137);
  for (const char* script : {"sleep 600", "exec >&- 2>&-; sleep 600"}) {
    const ProcessSpec spec{.argv = {"sh", "-c", script}, .timeout = std::chrono::milliseconds(20)};
    EXPECT_EQ(failure_of([&] { return run_process(spec); }).code.str(), "timed-out");
  }
  const ScratchFolder folder({{"plain", "text"}, {"script", "#!/bin/sh"}});
  EXPECT_EQ(failure_of([&] { return run_process({.argv = {folder / "plain"}}); }).code.str(), "missing-program");
  EXPECT_EQ(failure_of([&] { return run_process({.argv = {"true"}, .cwd = folder / "none"}); }).code.str(),
            "cannot-run");
  EXPECT_EQ(find_program((folder / "script").string()), folder / "script");
  EXPECT_FALSE(find_program(folder.path().string()));
}

TEST(Environment, IgnoresARelativeXdgFolder) {
  ::setenv("XDG_CONFIG_HOME", "/config", 1);
  EXPECT_EQ(config_home(), "/config");
  ::setenv("XDG_CONFIG_HOME", "config", 1);
  EXPECT_EQ(config_home(), home_directory() / ".config");
  ::unsetenv("XDG_CONFIG_HOME");
}

TEST(Disk, ReadsOnlyPlainFilesWithinTheLimit) {
  const ScratchFolder folder({{"run", "#!1"}, {"loop", "-> loop"}});
  ::mkfifo((folder / "fifo").c_str(), 0600);
  EXPECT_EQ(read_file(folder / "run"), File("#!1", true));
  EXPECT_EQ(failure_of([&] { return read_file(folder / "run", 2); }).code.str(), "too-large");
  EXPECT_EQ(failure_of([&] { return read_file(folder / "fifo"); }).code.str(), "cannot-read");
  EXPECT_FALSE(read_if_present(folder / "run/below"));
  EXPECT_EQ(os::status(folder / "loop").kind, Kind::link);
  EXPECT_EQ(target_status(folder / "loop").kind, Kind::missing);
  EXPECT_EQ(list_directory(folder.path()).front().name, "fifo");
}

TEST(Disk, NeverWritesOrRemovesThroughALink) {
  const ScratchFolder folder({{"dangling", "-> absent"}, {"keep/x", "x"}, {"tree/link", "-> ../keep"}});
  EXPECT_EQ(failure_of([&] { create_file(folder / "dangling", File("x")); }).code.str(), "cannot-write");
  remove_tree(folder / "tree");
  EXPECT_FALSE(remove_if_empty(folder / "keep"));
  EXPECT_EQ(folder.list(), (Listing{{"dangling", "-> absent"}, {"keep/x", "x"}}));
}

}  // namespace
}  // namespace ccgs::os
