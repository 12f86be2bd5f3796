#include <nlohmann/json.hpp>

#include "support.h"
#include "util/json.h"
#include "util/parallel.h"
#include "util/unicode.h"

namespace ccgs {
namespace {

TEST(Text, SplitsAndCleansLinesAsEditorsSaveThem) {
  EXPECT_THAT(split("a,,b,", ','), ElementsAre("a", "", "b", ""));
  EXPECT_THAT(split_lines("a\r\n\nb\n"), ElementsAre("a", "", "b"));
  EXPECT_EQ(clean_text("\xEF\xBB\xBFx\r\ny"), "x\ny");
  EXPECT_EQ(one_line(" a \n\t b "), "a b");
  EXPECT_EQ(line_at("a\nb\nc", 2), 2);
  EXPECT_EQ(replace_all("aba", "a", "aa"), "aabaa");
  EXPECT_EQ(replace_all("ab", "", "x"), "ab");
}

TEST(Text, WordsMessages) {
  EXPECT_EQ(counted(1, "skill"), "1 skill");
  EXPECT_EQ(counted(0, "skill"), "0 skills");
  EXPECT_EQ(code_list({"a", "b", "c"}, "or"), "`a`, `b` or `c`");
  EXPECT_EQ(nearest("Biuld", {"verify", "build"}), "build");
  EXPECT_FALSE(nearest("export", {"verify", "build"}));
}

TEST(Text, QuotesOneShellWord) {
  EXPECT_EQ(shell_quote("a/b.sh"), "a/b.sh");
  EXPECT_EQ(shell_quote(""), "''");
  EXPECT_EQ(shell_quote("it's $x"), R"('it'\''s $x')");
}

TEST(Unicode, NamesTheLineOfABadByte) {
  EXPECT_EQ(find_invalid_utf8("é\xC0\x80"), 2U);
  const Diagnostic found = failure_of([] { return decode_text("ok\ncaf\xE9", "a.md"); });
  EXPECT_EQ(found.code.str(), "not-utf8");
  EXPECT_EQ(found.place.str(), "a.md:2");
}

TEST(Unicode, FoldsCaseCompositionAndInvisibleCharacters) {
  EXPECT_EQ(fold_name("CAFE\u0301"), fold_name("caf\u00E9"));
  EXPECT_EQ(fold_name(".G\u200Cit"), ".git");
  EXPECT_NE(fold_name("café"), fold_name("cafe"));
}

TEST(Unicode, ShowsAndShortensText) {
  EXPECT_EQ(printable("é\x1B\xFF"), R"(é\x1B\xFF)");
  EXPECT_EQ(shortened("one two three", 9), "one two…");
  EXPECT_EQ(shortened("éééé", 3), "éé…");
  EXPECT_EQ(shortened("ééé", 3), "ééé");
}

TEST(Json, KeepsKeyOrderAndTakesAByteOrderMark) {
  EXPECT_EQ(json_text(parse_json("\xEF\xBB\xBF{\"b\":1,\r\n\"a\":2}", "f")), "{\n  \"b\": 1,\n  \"a\": 2\n}\n");
}

TEST(Json, RefusesBadInputWithItsLine) {
  EXPECT_EQ(failure_of([] { return parse_json("{\n\"a\": 1,\n}", "f"); }).place.str(), "f:3");
  for (const std::string& text : {std::string(), std::string("1e999"), std::string(99, '[') + std::string(99, ']')}) {
    EXPECT_EQ(failure_of([&] { return parse_json(text, "f"); }).code.str(), "bad-json") << text;
  }
}

TEST(FileTree, GraftsAndHashesPathsBytesAndExecuteBits) {
  FileTree tree = tree_of({{"d/a", "old"}});
  graft(tree, RelPath("d"), tree_of({{"a", "1"}}));
  EXPECT_EQ(tree_hash(tree), tree_hash(tree_of({{"d/a", "1"}})));
  EXPECT_NE(tree_hash(tree), tree_hash(tree_of({{"d/b", "1"}})));
  EXPECT_NE(tree_hash(tree), tree_hash(tree_of({{"d/a", "2"}})));
  EXPECT_NE(tree_hash(tree), tree_hash({{RelPath("d/a"), File("1", true)}}));
  EXPECT_EQ(find_file(tree, RelPath("d")), nullptr);
}

TEST(Parallel, RunsEachIndexOnceAndThrowsTheLowestFailure) {
  std::vector<int> calls(200);
  const auto work = [&](std::size_t index) {
    ++calls[index];
    if (index % 50 == 7) {
      throw Failure({.message = std::to_string(index)});
    }
  };
  EXPECT_EQ(failure_of([&] { parallel_for(calls.size(), work); }).message, "7");
  EXPECT_THAT(calls, Each(1));
}

TEST(File, CopiesShareOneHash) {
  const FileTree tree = {{RelPath("a"), File("abc")}};
  const FileTree copy = subtree(tree, RelPath());
  EXPECT_EQ(copy.at(RelPath("a")).sha256(), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(&copy.at(RelPath("a")).sha256(), &tree.at(RelPath("a")).sha256());
}

}  // namespace
}  // namespace ccgs
