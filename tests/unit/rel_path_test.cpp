#include "util/rel_path.h"

#include "support.h"

namespace ccgs {
namespace {

TEST(RelPath, RefusesWhatCouldLeaveItsRoot) {
  for (const char* text : {"", "/etc", "..", "a/../b", "a//b", "./a", "a/", "a\\b", "C:/x", "a\nb", "\xff"}) {
    EXPECT_FALSE(RelPath::parse(text)) << text;
  }
  EXPECT_EQ(failure_of([] { return RelPath("../x"); }).code.str(), "bad-path");
}

TEST(RelPath, ResolvesReferencesInsideTheRootOnly) {
  EXPECT_EQ(RelPath("a/b").resolve("./../c/"), RelPath("a/c"));
  EXPECT_EQ(RelPath("a").resolve(".."), RelPath());
  EXPECT_FALSE(RelPath("a").resolve("../../c"));
  EXPECT_FALSE(RelPath("a").resolve("/c"));
}

TEST(RelPath, SortsAFolderDirectlyBeforeItsChildren) {
  EXPECT_LT(RelPath("a"), RelPath("a/z"));
  EXPECT_LT(RelPath("a/z"), RelPath("a-b"));
  EXPECT_EQ(subtree(tree_of({{"a-b", "1"}, {"a/z", "2"}, {"b", "3"}}), RelPath("a")), tree_of({{"z", "2"}}));
}

TEST(RelPath, SplitsItsName) {
  EXPECT_EQ(RelPath("a/Skill.MD").stem(), "Skill");
  EXPECT_EQ(RelPath("a/Skill.MD").extension(), ".md");
  EXPECT_EQ(RelPath("a/.env").extension(), "");
  EXPECT_FALSE(RelPath("ab/c").is_under(RelPath("a")));
}

TEST(RelPath, TellsAnAbsolutePathOfAnySystem) {
  for (const char* path : {"/a", "C:/a", R"(c:\a)", R"(\\host\a)"}) {
    EXPECT_TRUE(is_absolute_path(path)) << path;
  }
  for (const char* path : {"", "a/b", "C:a/b", "builtin:kit/a", "./C:/a"}) {
    EXPECT_FALSE(is_absolute_path(path)) << path;
  }
}

TEST(File, IsAProgramByItsNameAndBytes) {
  for (const auto& [path, bytes] : {std::pair{"a.py", "#!/bin/x"},
                                    {"a", "\xEF\xBB\xBF#!/bin/x"},
                                    {"a.SH", "echo"},
                                    {"x/hooks/start", "echo"},
                                    {"tool", "\177ELF"},
                                    {"tool", "\xCF\xFA\xED\xFE"}}) {
    EXPECT_TRUE(is_program(path, bytes)) << path;
  }
  for (const auto& [path, bytes] : {std::pair{"a.py", "import os"},
                                    {"LICENSE", "MIT"},
                                    {"hooks/a.json", "{}"},
                                    {"lib.rs", "#![no_std]"},
                                    {"A.class", "\xCA\xFE\xBA\xBE"},
                                    {"bin/.gitkeep", ""}}) {
    EXPECT_FALSE(is_program(path, bytes)) << path;
  }
}

}  // namespace
}  // namespace ccgs
