#include "marketplace/dist_writer.h"

#include "scratch_folder.h"
#include "support.h"

namespace ccgs::marketplace {
namespace {

class DistWriter : public ::testing::Test {
 protected:
  DistChanges write(const FileTree& wanted, const std::set<RelPath>& replaceable = {}) {
    return write_dist(out.path(), wanted, diagnostics, replaceable);
  }

  Listing files() {
    Listing listing = out.list();
    listing.erase(std::string(kBuildRecord));
    return listing;
  }

  ScratchFolder out;
  Diagnostics diagnostics;
};

TEST_F(DistWriter, RebuildsOnlyWhatDiffersAndKeepsTheUsersFiles) {
  write(tree_of({{"same", "1"}, {"edit", "1"}, {"gone/deep/x", "1"}, {"shared/x", "1"}, {"swap/x", "1"}}));
  out.put({{"README.md", "mine"}, {".git/HEAD", "ref"}, {"shared/mine", "mine"}});
  std::filesystem::last_write_time(out / "same", {});
  const auto time = std::filesystem::last_write_time(out / "same");
  const FileTree wanted = tree_of({{"same", "1"}, {"edit", "2"}, {"swap", "2"}});
  const DistChanges changes = write(wanted);
  EXPECT_THAT(changes.added, ElementsAre(RelPath("swap")));
  EXPECT_THAT(changes.changed, ElementsAre(RelPath("edit")));
  EXPECT_THAT(changes.removed, ElementsAre(RelPath("gone/deep/x"), RelPath("shared/x"), RelPath("swap/x")));
  EXPECT_EQ(files(), (Listing{{"same", "1"},
                              {"edit", "2"},
                              {"swap", "2"},
                              {"README.md", "mine"},
                              {".git/HEAD", "ref"},
                              {"shared/mine", "mine"}}));
  EXPECT_TRUE(std::filesystem::last_write_time(out / "same") == time);
  EXPECT_TRUE(write(wanted).empty());
  EXPECT_THAT(codes_of(diagnostics), IsEmpty());
}

TEST_F(DistWriter, ComparesWithoutWriting) {
  const FileTree wanted = tree_of({{"a", "1"}});
  EXPECT_THAT(compare_dist(out / "absent", wanted, diagnostics).added, ElementsAre(RelPath("a")));
  EXPECT_THAT(out.list(), IsEmpty());
  out.put({{"a", "1"}});
  EXPECT_THAT(compare_dist(out.path(), wanted, diagnostics).added, ElementsAre(RelPath(kBuildRecord)));
  write(wanted);
  EXPECT_TRUE(compare_dist(out.path(), wanted, diagnostics).empty());
  EXPECT_FALSE(compare_dist(out.path(), {{RelPath("a"), File("1", true)}}, diagnostics).empty());
  out.put({{".ccgs-pack-work/new-0", "2"}});
  EXPECT_THAT(compare_dist(out.path(), wanted, diagnostics).removed, ElementsAre(RelPath(".ccgs-pack-work")));
  write(wanted);
  EXPECT_EQ(files(), (Listing{{"a", "1"}}));
}

TEST_F(DistWriter, NamesEveryFileInTheWayAndWritesNothing) {
  const Listing before = {{"a", "mine"}, {"b", "mine"}};
  out.put(before);
  const FileTree wanted = tree_of({{"a", "1"}, {"b", "2"}, {"c", "3"}});
  EXPECT_TRUE(write(wanted).empty());
  EXPECT_THAT(codes_of(diagnostics), ElementsAre("in-the-way", "in-the-way"));
  EXPECT_EQ(out.list(), before);
  write(wanted, {RelPath("a"), RelPath("b")});
  EXPECT_EQ(files(), (Listing{{"a", "1"}, {"b", "2"}, {"c", "3"}}));
}

TEST_F(DistWriter, SetsExactModes) {
  const ScopedUmask umask(0077);
  write_dist(out / "dist", tree_of({{"d/plain", "1"}, {"d/run", "#!"}}), diagnostics);
  for (const char* path : {"dist", "dist/d", "dist/d/run"}) {
    EXPECT_EQ(out.mode(path), 0755U) << path;
  }
  EXPECT_EQ(out.mode("dist/d/plain"), 0644U);
}

TEST_F(DistWriter, ReadsAndWritesFormat1) {
  write(tree_of({{"reports/demo.json", ""}, {"plugins/demo/skill.md", ""}}));
  EXPECT_EQ(os::read_file(out / kBuildRecord), os::read_file(CCGS_FIXTURES "/formats/build-record-1.json"));
  EXPECT_THAT(recorded_files(out.path()), ElementsAre(RelPath("plugins/demo/skill.md"), RelPath("reports/demo.json")));
}

TEST_F(DistWriter, DeletesNothingForAnEditedRecord) {
  const auto listing = [](const std::string& path) { return R"({"format":1,"files":[")" + path + R"("]})"; };
  const Listing codes = {{listing("../secret"), "bad-build-record"},
                         {listing(".Git/HEAD"), "bad-build-record"},
                         {listing("up/secret"), "unsafe-path"},
                         {listing("repo/HEAD"), "unsafe-path"},
                         {"[1]", "bad-build-record"},
                         {"{", "bad-build-record"},
                         {R"({"format":2})", "newer-format"}};
  for (const auto& [record, code] : codes) {
    const Listing before = {{"secret", "s"},
                            {"dist/.git/HEAD", "ref"},
                            {"dist/up", "-> .."},
                            {"dist/repo", "-> .git"},
                            {"dist/.ccgs-pack-build.json", record}};
    out.put(before);
    Diagnostics found;
    write_dist(out / "dist", tree_of({{"a", "1"}}), found);
    EXPECT_THAT(codes_of(found), ElementsAre(code)) << record;
    EXPECT_EQ(out.list(), before);
  }
}

}  // namespace
}  // namespace ccgs::marketplace
