#include <nlohmann/json.hpp>
#include <random>

#include "edit/marker_block.h"
#include "os/source_tree.h"
#include "scratch_folder.h"
#include "support.h"
#include "util/glob.h"
#include "util/markdown.h"
#include "util/toml.h"

namespace ccgs {
namespace {

TEST(Toml, AnyTextComesBackAsWritten) {
  const Strings pieces = {
      "\"", R"(""")", "'''", "\\", "\n",    "\r", "\t", " ",      "\x7f",   "\x1b",  std::string(1, '\0'),
      "#",  "[a]",    "=",   ".",  "u0041", "é",  "🎮", "\u2028", "\u00a0", "\uFEFF"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (auto left = random() % 9; left > 0; --left) {
      text += pieces[random() % pieces.size()];
    }
    Json table;
    table["list"] = Json::array({text, Json::object({{text, true}})});
    table["section"][text][text] = text;
    const std::string written = "lines = " + toml_lines(text) + "\n" + toml_text(table);
    const Json read = parse_toml(written, "t.toml");
    ASSERT_TRUE(read["lines"] == text && read["list"] == table["list"] && read["section"] == table["section"])
        << written;
  }
}

TEST(Toml, KeepsTheOrderAndLinesOfKeys) {
  KeyLines lines;
  EXPECT_EQ(parse_toml("z = 2020-01-02\n[[a]]\nb = 1\n", "t", &lines).dump(), R"({"z":"2020-01-02","a":[{"b":1}]})");
  EXPECT_EQ(lines.at("a[0].b"), 3);
  EXPECT_EQ(failure_of([] { (void)parse_toml("a = 1\na = 2", "t"); }).place.str(), "t:2");
}

TEST(Markdown, MapsCodeInTagsAndListsButNotIndentedProse) {
  const std::string text = "<x>\n`a` \\`no\\` ``b`c``\n</x>\n\n    prose\n\n- item\n  ```Bash\n  d\n  ```\n\n~~~\nopen";
  const CodeMap map(text);
  const Strings found = list_of(map.all(), [&](const Code& code) {
    return code.language + ":" + text.substr(code.begin, code.end - code.begin);
  });
  EXPECT_THAT(found, ElementsAre(":a", ":b`c", "bash:d", ":open"));
  EXPECT_EQ(map.at(text.find("prose")), nullptr);
  EXPECT_NE(map.at(text.find("open")), nullptr);
}

TEST(Markdown, QuotedTextStaysText) {
  EXPECT_EQ(code_span("`a`\nb"), "`` `a` b ``");
  EXPECT_EQ(code_block("```\n", "md"), "````md\n```\n````\n");
  EXPECT_EQ(without_block_comments("<!-- a\nb -->\nx <!-- c -->\n```\n<!-- d -->\n```"),
            "x <!-- c -->\n```\n<!-- d -->\n```");
}

TEST(MarkerBlock, ComesOutWithoutTheUsersText) {
  const std::string block = edit::marker_block("kit", "a\n" + edit::end_marker("kit") + "\nb");
  EXPECT_EQ(edit::without_pack_blocks("mine\n\n" + block + "more\n"), "mine\nmore\n");
  EXPECT_EQ(edit::without_pack_blocks(std::string(trim(block)) + "more"), "more");
  const std::string foreign = "<!-- BEGIN TOC -->\nx\n<!-- END TOC -->\n<!-- BEGIN -->";
  EXPECT_EQ(edit::without_pack_blocks(foreign), foreign);
}

TEST(Glob, MatchesFromTheRoot) {
  const RelPath path("src/ai/plan.c");
  for (const char* glob : {"src", "src/ai/plan.c", "src//ai", "src/./ai", "./src/", "**/*.c", "src/**/ai/**",
                           "*/a?/[o-q]*", "**/*.{h,c}", "{lib,src/{ui,ai}}/*"}) {
    EXPECT_TRUE(glob_matches(glob, path)) << glob;
  }
  for (const char* glob :
       {"", "*.c", "ai", "sr", "src/a", "src/ai/plan.cc", ".src", "src/*.c", "**/*.{h,cc}", "{src}", "{src,"}) {
    EXPECT_FALSE(glob_matches(glob, path)) << glob;
  }
  EXPECT_EQ(glob_base("./src/ai/{a,b}/x").str(), "src/ai");
}

TEST(SourceTree, FollowsOnlyLinksThatStayInside) {
  const ScratchFolder folder({{"outside", "x"},
                              {"in/real/run", "#!/bin/sh"},
                              {"in/real/up", "-> .."},
                              {"in/alias", "-> real"},
                              {"in/broken", "-> gone"},
                              {"in/out", "-> ../outside"},
                              {"in/chain", "-> out"}});
  os::SourceTree source(folder / "in");
  EXPECT_EQ(source.read(RelPath("alias/run")), File("#!/bin/sh", true));
  EXPECT_EQ(source.resolved(RelPath("alias/run")).str(), "real/run");
  Strings codes;
  for (const char* path : {"alias/up", "broken", "out", "chain"}) {
    codes.push_back(failure_of([&] { (void)source.read(RelPath(path)); }).code.str());
  }
  EXPECT_THAT(codes, ElementsAre("link-loop", "broken-link", "link-leaves-source", "link-leaves-source"));
}

TEST(SourceTree, OverlaysInMemoryAndStopsAtItsLimit) {
  const Listing listing = {{"Docs/a", "123"}, {"Docs/b", "456"}};
  const ScratchFolder folder(listing);
  os::SourceTree source(folder.path(), {.total_bytes = 5});
  source.overlay(RelPath("Docs/new/c"), File("c"));
  EXPECT_EQ(source.list(RelPath("Docs")).size(), 3U);
  ASSERT_NE(source.find_any_case(RelPath("docs/NEW/c")), nullptr);
  EXPECT_EQ(source.read(RelPath("Docs/a")).bytes(), "123");
  EXPECT_EQ(failure_of([&] { (void)source.read(RelPath("Docs/b")); }).code.str(), "source-too-large");
  EXPECT_EQ(folder.list(), listing);
}

}  // namespace
}  // namespace ccgs
