#include "claude/frontmatter.h"

#include "support.h"

namespace ccgs {
namespace {

claude::Page closed(const std::string& block) { return {"---\n" + block + "\n---\nBody", "f.md"}; }

Strings fields_of(const claude::Page& page) {
  return list_of(page.other_fields(), [](const model::Field& field) { return field.key + "=" + field.value; });
}

Strings warnings_of(const claude::Page& page) {
  return list_of(page.warnings(), [](const Diagnostic& one) { return one.code.str() + " " + one.place.str(); });
}

TEST(LooseFrontmatter, AnOddKeyEndsADescription) {
  for (const std::string description : {"Plans work", "Plans: work", "Use it.\n<example>\nuser: x\n</example>"}) {
    for (const std::string key : {"Author", "persona_name", "x.y", "größe", "$schema", "Last updated"}) {
      const claude::Page page = closed("description: " + description + "\n" + key + ": Jane Doe");
      EXPECT_EQ(page.text("description"), description) << key;
      EXPECT_THAT(fields_of(page), ElementsAre(key + "=Jane Doe")) << description;
    }
  }
  EXPECT_THAT(fields_of(closed("description: a: b\n'model': opus")), ElementsAre("model=opus"));
}

TEST(LooseFrontmatter, ExamplesAndSentencesStayInADescription) {
  for (const std::string typed : {"Plans: work\nNote: only on Fridays.", "Use it\nUser: hi\nAssistant: hello",
                                  "Use it\n<example>\n# One\nmodel: a car\n</example>", "One.\n\nTwo: and three.\nFour",
                                  R"(Use when...\n\nContext: x\nuser: "y")", "Use it\n<example>\nnever closed"}) {
    const claude::Page page = closed("description: " + typed + "\ntools: Read");
    EXPECT_EQ(page.text("description"), typed);
    EXPECT_THAT(fields_of(page), ElementsAre("tools=Read")) << typed;
    EXPECT_THAT(page.warnings(), IsEmpty()) << typed;
  }
  EXPECT_EQ(closed("description: \"a\nmodel: b\"").text("description"), "a model: b");
  EXPECT_EQ(closed("description: |\nnot indented").text("description"), "not indented");
}

TEST(LooseFrontmatter, KeepsScalarsAsText) {
  const claude::Page page = closed("  name: no\n  description: a: b\n  version: 1.10\n  paths: **/*.ts\n  tools: ~");
  EXPECT_EQ(page.text("name"), "no");
  EXPECT_EQ(page.text("description"), "a: b");
  EXPECT_THAT(fields_of(page), ElementsAre("version=1.10", "paths=**/*.ts", "tools="));
  EXPECT_EQ(closed("argument-hint: [file] [--fix]").text("argument-hint"), "[file] [--fix]");
}

TEST(LooseFrontmatter, AnUnclosedBlockKeepsItsKeysAndItsBody) {
  for (const std::string body : {"", "Body", "# Title\n\nBody\n\n---\n\nMore", "Body\n\n---\n\nMore"}) {
    for (const char* gap : {"\n", "--\n", "...\n\n"}) {
      const claude::Page page("---\ndescription: Ships.\ntools:\n  - Read\n" + (gap + body), "f.md");
      EXPECT_EQ(page.text("description"), "Ships.");
      EXPECT_THAT(page.list("tools"), ElementsAre("Read")) << gap << body;
      EXPECT_EQ(page.body().body, body) << gap;
      EXPECT_THAT(warnings_of(page), ElementsAre("bad-frontmatter f.md:1"));
    }
  }
  EXPECT_THAT(closed("name: a: b\n\n# A comment\nmodel: opus").warnings(), IsEmpty());
}

TEST(LooseFrontmatter, WarnsOfTextBeforeTheFirstKey) {
  const claude::Page page = closed("# A comment\nStray words\nname: x");
  EXPECT_EQ(page.text("name"), "x");
  EXPECT_THAT(warnings_of(page), ElementsAre("bad-frontmatter f.md:3"));
}

}  // namespace
}  // namespace ccgs
