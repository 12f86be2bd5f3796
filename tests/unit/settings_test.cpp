#include "model/names.h"
#include "model/settings_reader.h"
#include "support.h"

namespace ccgs::model {
namespace {

TEST(Settings, LaterValuesReplaceAndTablesAdd) {
  Settings settings;
  Diagnostics found;
  const std::string rewrite = "[[rewrite]]\nold = 'a'\nnew = ''\n";
  apply_settings_file(settings, "[pack]\nname = 'one'\nauthor = 'Ann'\nversion = '1'\n" + rewrite, "a.toml", found);
  apply_settings_file(settings, "\xEF\xBB\xBF[Pack]\r\nname = 'two'\r\ncategory = 'security'\r\n" + rewrite, "b.toml",
                      found);
  apply_assignment(settings, "pack.version = 1.10", found);
  EXPECT_THAT(codes_of(found), IsEmpty());
  const Identity& identity = settings.identity;
  EXPECT_THAT((Strings{identity.name, identity.author, identity.version, identity.category}),
              ElementsAre("two", "Ann", "1.10", "Security"));
  EXPECT_EQ(settings.rewrites.size(), 2U);
  EXPECT_EQ(settings.origins.at("pack.name").str(), "b.toml:2");
}

TEST(Settings, AnAssignmentNeedsNoQuotes) {
  Settings settings;
  Diagnostics found;
  for (const char* assignment :
       {"pack.description=[beta] a=b", R"(pack.author="Ann" Lee)", "source.exclude=[ab]*, *.{c,h}",
        R"(source.layers=["a,b"])", "permissions.allow-rules=Yes"}) {
    apply_assignment(settings, assignment, found);
  }
  EXPECT_THAT(codes_of(found), IsEmpty());
  EXPECT_EQ(settings.identity.description, "[beta] a=b");
  EXPECT_EQ(settings.identity.author, R"("Ann" Lee)");
  EXPECT_THAT(settings.exclude, ElementsAre("[ab]*", "*.{c,h}"));
  EXPECT_THAT(settings.layers, ElementsAre("a,b"));
  EXPECT_TRUE(settings.allow_rules);
  apply_assignment(settings, "pack.name", found);
  apply_assignment(settings, R"(source.layers=["a")", found);
  EXPECT_THAT(codes_of(found), ElementsAre("usage", "bad-toml"));
}

TEST(Settings, EachFaultHasItsLineAndChangesNothing) {
  Settings settings;
  Diagnostics found;
  apply_settings_file(settings,
                      "[pack]\nnmae = 'x'\nname = 'My Game'\nversion = 1.10\n[instructions]\nmax_bytes = 5\n"
                      "[[patch]]\nfile = 'a'\n[[file]]\npath = '../a'\ntext = ''\n",
                      "s.toml", found);
  const Strings problems =
      list_of(found.all(), [](const Diagnostic& one) { return one.code.str() + " " + std::to_string(one.place.line); });
  ASSERT_THAT(problems, ElementsAre("unknown-setting 2", "bad-setting 3", "bad-setting 4", "bad-setting 6",
                                    "bad-setting 7", "bad-setting 9"));
  EXPECT_THAT(found.all()[0].hint, HasSubstr("`pack.name`"));
  EXPECT_THAT(found.all()[1].hint, HasSubstr("`my-game`"));
  EXPECT_TRUE(settings.origins.empty() && settings.patches.empty() && settings.files.empty());
}

TEST(Names, BecomePlainAndStayApart) {
  EXPECT_EQ(plain_name(" Café / Menu_2! "), "cafe-menu_2");
  EXPECT_NE(plain_name("設計"), plain_name("試験"));
  const std::string longest(kMaxName, 'a');
  EXPECT_NE(plain_name(longest + "b"), plain_name(longest + "c"));
  for (const std::string& text : Strings{"", "..", "設計", longest, longest + "b"}) {
    const std::string name = plain_name(text);
    EXPECT_TRUE(!name.empty() && name.size() <= kMaxName) << text;
    EXPECT_EQ(plain_name(name), name);
  }
  EXPECT_EQ(title_of("studio-kit"), "Studio Kit");
  EXPECT_TRUE(is_version("1.0.0-rc.1+a"));
  EXPECT_FALSE(is_version("../1"));
}

TEST(Report, SaysEachSentenceOnce) {
  Report report;
  report.record({.place = {"a.md"}, .reason = "One. Two."});
  report.record({.place = {"a.md"}, .reason = "One. Three."});
  EXPECT_EQ(report.all().at(0).reason, "One. Two. Three.");
}

}  // namespace
}  // namespace ccgs::model
