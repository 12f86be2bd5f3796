// What holds on every system.
#include "os/lock.h"
#include "scratch_folder.h"
#include "support.h"

namespace ccgs::os {
namespace {

TEST(FolderLock, HasOneHolderAtATime) {
  const ScratchFolder folder;
  auto lock = FolderLock::try_acquire(folder.path());
  EXPECT_TRUE(lock);
  EXPECT_FALSE(FolderLock::try_acquire(folder.path()));
  lock.reset();
  EXPECT_TRUE(FolderLock::try_acquire(folder.path()));
}

TEST(Disk, ReplacesAFileAndKeepsItsPermissions) {
  const ScratchFolder folder;
  create_file(folder / "a", File("old"), {.permissions = 0444});
  duplicate_file(folder / "a", folder / "b");
  replace_file(folder / "a", File("new"));
  EXPECT_EQ(folder.list(), (Listing{{"a", "new"}, {"b", "old"}}));
  EXPECT_EQ(folder.mode("a"), 0444U);
  EXPECT_EQ(failure_of([&] { make_directories(folder / "a/b/c"); }).code.str(), "cannot-write");
}

TEST(Disk, HoldsLongPathsAndAnyLetter) {
  const ScratchFolder folder;
  const std::string inner = std::string(150, 'd') + "/é 日本/" + std::string(150, 'n');
  write_files(folder.path(), tree_of({{inner + ".md", "a\r\n\x1a\n"}}));
  os::rename(folder / (inner + ".md"), folder / (inner + ".txt"));
  EXPECT_EQ(read_folder(folder.path()), tree_of({{inner + ".txt", "a\r\n\x1a\n"}}));
  EXPECT_EQ(real_path(folder / (inner + ".txt")), real_path(folder.path()) / (inner + ".txt"));
  remove_tree(folder / std::string(150, 'd'));
  EXPECT_THAT(list_directory(folder.path()), IsEmpty());
}

TEST(Disk, CreatesNoFileOverAnother) {
  const ScratchFolder folder(Listing{{"a", "first"}});
  EXPECT_EQ(failure_of([&] { create_file(folder / "a", File("second")); }).code.str(), "cannot-write");
  EXPECT_EQ(failure_of([&] { return read_file(folder / "a", 2); }).code.str(), "too-large");
  EXPECT_EQ(read_head(folder / "a", 2) + read_tail(folder / "a", 2), "fist");
  EXPECT_FALSE(read_if_present(folder / "a/below"));
}

TEST(Disk, KnowsAFolderAfterARename) {
  const ScratchFolder folder({{"a", "/"}, {"other", "/"}});
  const std::string id = folder_id(folder / "a");
  os::rename(folder / "a", folder / "b");
  EXPECT_EQ(folder_id(folder / "b"), id);
  EXPECT_TRUE(id.empty() || folder_id(folder / "other") != id);
  EXPECT_EQ(real_path(folder / "b/../none/x"), real_path(folder.path()) / "none" / "x");
}

}  // namespace
}  // namespace ccgs::os
