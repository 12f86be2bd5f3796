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

}  // namespace
}  // namespace ccgs
