#include <nlohmann/json.hpp>
#include <random>

#include "edit/block_edit.h"
#include "edit/entries.h"
#include "edit/marker_block.h"
#include "edit/toml_edit.h"
#include "support.h"
#include "util/toml.h"

namespace ccgs::edit {
namespace {

constexpr int kRounds = 60;
const std::string toml_file = "config.toml";
const std::string hooks_file = "hooks.json";

const std::string& pick(std::mt19937& random, const Strings& choices) { return choices[random() % choices.size()]; }

/// With LF, CRLF or mixed line ends, and perhaps a byte-order mark or no final line end.
std::string in_any_style(std::mt19937& random, std::string_view text) {
  const auto style = random() % 3;
  if (random() % 3 == 0 && text.ends_with('\n')) {
    text.remove_suffix(1);
  }
  std::string styled = random() % 4 == 0 ? "\xef\xbb\xbf" : "";
  for (const char c : text) {
    if (c == '\n' && (style == 1 || (style == 2 && random() % 2 == 0))) {
      styled += '\r';
    }
    styled += c;
  }
  return styled;
}

std::optional<std::string> read_block(const std::string& text, std::string_view pack) {
  return BlockFile(text, "f").read(pack);
}

std::string with_block(const std::string& text, std::string_view pack, std::string_view block) {
  BlockFile file(text, "f");
  file.put(pack, block);
  return file.text();
}

std::string without_block(const std::string& text, std::string_view pack) {
  BlockFile file(text, "f");
  file.remove(pack);
  return file.text();
}

TEST(Blocks, TwoPacksComeAndGoInEitherOrder) {
  std::mt19937 random(1);
  const Strings pieces = {"text\n", "\n", "  \n", "```\n", "~~~sh\n", "x\r", "\n<!-- BEGIN TOC -->\n"};
  const Strings bodies = {"plain", "```sh\ncode\n```", "```\nunclosed", "~~~"};
  for (int round = 0; round < 10 * kRounds; ++round) {
    std::string text;
    for (auto count = random() % 6; count > 0; --count) {
      text += pick(random, pieces);
    }
    text = in_any_style(random, text);
    SCOPED_TRACE(text);
    const std::string a = marker_block("a", pick(random, bodies));
    const std::string b = marker_block("b", pick(random, bodies));
    const std::string both = with_block(with_block(with_block(text, "a", marker_block("a", "old")), "b", b), "a", a);
    BlockFile kept_open(text, "f");
    kept_open.put("a", marker_block("a", "old"));
    kept_open.put("b", b);
    ASSERT_EQ(kept_open.read("b"), b);
    kept_open.put("a", a);
    ASSERT_EQ(kept_open.text(), both);
    ASSERT_EQ(read_block(both, "a"), a);
    ASSERT_EQ(read_block(both, "b"), b);
    ASSERT_EQ(with_block(both, "a", a), both);
    ASSERT_EQ(without_block(without_block(both, "a"), "b"), text);
    ASSERT_EQ(without_block(without_block(both, "b"), "a"), text);
  }
}

TEST(Blocks, MarkersCountOnTheirOwnLineOutsideCode) {
  const std::string block = marker_block("a", "x");
  EXPECT_EQ(read_block("```\n" + block + "```\nsee <!-- END A -->\n", "a"), std::nullopt);
  EXPECT_EQ(read_block("```\nexample\n\n" + block + "```\n", "a"), std::nullopt);
  EXPECT_EQ(read_block("```\nunclosed\n\n" + block + "\n```\nlater\n```\n", "a"), block);
  EXPECT_EQ(read_block("  <!--begin a--> \r\nx\r\n<!-- End A -->", "a"), "<!-- BEGIN A -->\nx\n<!-- END A -->\n");
  EXPECT_EQ(with_block("mine\r\n", "a", block), "mine\r\n\r\n" + replace_all(block, "\n", "\r\n"));
}

TEST(Blocks, DamageIsRefusedByLineAndName) {
  const std::string begin = "<!-- BEGIN A -->\n";
  const std::string end = "<!-- END A -->\n";
  const std::vector<std::tuple<std::string, int, std::string>> cases = {
      {"x\n" + begin, 2, "`<!-- BEGIN A -->` has no end"},
      {end, 1, "`<!-- END A -->` has no beginning"},
      {end + begin, 1, "comes before"},
      {begin + end + begin + end, 3, "doubled"},
      {begin + replace_all(marker_block("b", "x"), "x\n", end), 2, "`<!-- BEGIN B -->` overlaps"}};
  for (const auto& item : cases) {
    const Diagnostic failure = failure_of([&] { return without_block(std::get<0>(item), "a"); });
    EXPECT_EQ(failure.code.str(), "damaged-markers");
    EXPECT_EQ(failure.place, (Place{"f", std::get<1>(item)}));
    EXPECT_THAT(failure.message, HasSubstr(std::get<2>(item)));
  }
  EXPECT_EQ(failure_of([] { return read_block("\xff", "a"); }).code.str(), "not-utf8");
}

std::string marked(std::string_view text) { return replace_all(text, "%", kTomlMark); }

TEST(TomlEdit, AKeyJoinsItsTableInTheFormThatItHas) {
  const Strings path = {"plugins", "a@b", "enabled"};
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"x = 1\n", "x = 1\n\n[plugins.\"a@b\"]%\nenabled = false%\n"},
      {"[plugins.'a@b'] # c\n\n[z]\n", "[plugins.'a@b'] # c\nenabled = false%\n\n[z]\n"},
      {"[plugins]\n'a@b'.x = 1", "[plugins]\n'a@b'.x = 1\n\"a@b\".enabled = false%"},
      {"plugins = { c = {} }\n", "plugins = { c = {}, \"a@b\".enabled = false }\n"}};
  for (const auto& [before, after] : cases) {
    EXPECT_EQ(with_toml_key(before, path, false, "f"), marked(after));
    EXPECT_EQ(without_toml_key(marked(after), path, "f"), before);
  }
  EXPECT_EQ(with_toml_key("a  =  true # why\n", {"a"}, false, "f"), "a  =  false # why\n");
  EXPECT_EQ(with_toml_key("#:schema s\n# on z\n[z]\n", {"a"}, 1, "f"), marked("#:schema s\na = 1%\n# on z\n[z]\n"));
  EXPECT_EQ(failure_of([&] { return with_toml_key("plugins = 1\n", path, false, "f"); }).code.str(), "cannot-merge");
}

/// A file and the manifest's record of two packs.
struct Project {
  std::string file;
  std::optional<std::string> text;
  bool made_by_us = !text;
  std::array<std::vector<Entry>, 2> owned = {};
  std::shared_ptr<ParsedHooks> hooks = nullptr;

  EntriesResult install(std::size_t pack, const std::string& wanted, bool resets = false) {
    EntryCounts shared;
    count_entries(shared, owned[1 - pack], 1);
    EntriesResult result = edit_entries({file, text, made_by_us, wanted, owned[pack], shared, resets}, hooks);
    text = result.text;
    owned[pack] = result.owned;
    return result;
  }
  void edit(std::string_view from, std::string_view to) {
    ASSERT_THAT(*text, HasSubstr(std::string(from)));
    text = replace_all(*text, from, marked(to));
  }
};

std::string config_of(const std::string& name) {
  return replace_all(
      "key_@ = 1\n[features]\nomit = false\n[policy.set]\n@ = 'v'\n[mcp_servers.@]\ncommand = 'run'\n"
      "[mcp_servers.@.env]\nMODE = 'ro'\n",
      "@", name);
}

std::string hooks_of(const std::vector<std::pair<std::string, std::string>>& hooks) {
  Json root;
  for (const auto& [event, command] : hooks) {
    const Json handler = {{"type", "command"}, {"command", command}, {"timeout", 5}};
    root["hooks"][event].push_back({{"hooks", Json::array({handler})}});
  }
  return json_text(root);
}

void expect_round_trip(const Project& start, const std::array<std::string, 2>& wanted, const std::string& update) {
  SCOPED_TRACE(start.text.value_or("no file"));
  Project project = start;
  ASSERT_THAT(project.install(0, update).added, testing::Not(IsEmpty()));
  for (const std::size_t pack : {1, 0}) {
    ASSERT_THAT(project.install(pack, wanted[pack]).clashes, IsEmpty());
  }
  for (const std::size_t first : {0, 1}) {
    Project leaving = project;
    ASSERT_EQ(leaving.install(first, wanted[first]).text, project.text);
    ASSERT_EQ(leaving.owned, project.owned);
    leaving.install(first, "");
    ASSERT_THAT(leaving.install(1 - first, wanted[1 - first]).added, IsEmpty());
    ASSERT_EQ(leaving.install(1 - first, "").text, start.text);
  }
}

TEST(Entries, TwoPacksLeaveAnyConfigurationAsItWas) {
  std::mt19937 random(2);
  const std::vector<Strings> parts = {
      {"", "#:schema x\n", "# mine\n\n", "\n"},
      {"", "s = \"\"\"\n[features]\n\\\"\"\"\"\"\n", "l = [\n  ['features'], # ]\n]\nn = nan\n",
       "d = 1979-05-27 07:32:00 # c\n"},
      {"", "policy = {}\n", "policy = { set = { u = '}' }, v = 1 }\n", "policy.inherit = 'all'\n"},
      {"", "features.x = true\n", "features = { }\n", "[ \"features\" ] # f\n", "[features]\nomit = false\n\n",
       "[features.sub]\n"},
      {"", "[mcp_servers.mine]\nurl = '''\n[x]'''\n", "[mcp_servers]\nmine.url = 'u'\n",
       "[[rows]]\na = 1\n# end\n  \n"}};
  const auto check = [](std::optional<std::string> text) {
    expect_round_trip({toml_file, std::move(text)}, {config_of("a"), config_of("b")}, config_of("old"));
  };
  check(std::nullopt);
  check("");
  for (int round = 0; round < kRounds; ++round) {
    std::string text;
    for (const Strings& choices : parts) {
      text += pick(random, choices);
    }
    check(in_any_style(random, text));
  }
}

TEST(Entries, TwoPacksLeaveAnyHooksFileAsItWas) {
  std::mt19937 random(3);
  const Strings texts = {"",
                         "\n",
                         "{}\n",
                         "{ }\n",
                         "{\n}\n",
                         "{\"hooks\":{\"Stop\":[ ]}}\n",
                         "{\n\t\"n\": 1.10,\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t]\n\t}\n}\n",
                         "{\n    \"hooks\": {},\n    \"d\": \"\\u00e9\\\"]\"\n}\n",
                         hooks_of({{"Stop", "mine"}})};
  const auto check = [](std::optional<std::string> text) {
    expect_round_trip(
        {hooks_file, std::move(text)},
        {hooks_of({{"Stop", "a"}, {"Stop", "a"}, {"Start", "a"}}), hooks_of({{"Start", "b"}, {"Stop", "b"}})},
        hooks_of({{"Stop", "old"}, {"End", "old"}}));
  };
  check(std::nullopt);
  for (int round = 0; round < kRounds; ++round) {
    check(in_any_style(random, pick(random, texts)));
  }
}

TEST(Entries, TheUsersValueIsTheirs) {
  Project project = {toml_file, "a = 1\nb = 2\nt = 3\n"};
  const EntriesResult result = project.install(0, "a = 1\nb = 9\nt.x = 3\n");
  EXPECT_THAT(result.owned, IsEmpty());
  ASSERT_EQ(result.clashes.size(), 2U);
  EXPECT_THAT(result.clashes[0], testing::FieldsAre("b", 2, "2", "9"));
  EXPECT_THAT(result.clashes[1], testing::FieldsAre("t.x", 3, "{ t = 3 }", "3"));
  EXPECT_EQ(project.install(0, "").text, "a = 1\nb = 2\nt = 3\n");
}

TEST(Entries, AnEditStaysUntilItIsReset) {
  Project project = {toml_file, ""};
  EXPECT_THAT(project.install(0, "a = 1").added, ElementsAre("a = 1"));
  project.edit("1", "5");
  EXPECT_THAT(project.install(0, "a = 1").clashes, IsEmpty());
  EXPECT_THAT(project.install(0, "a = 2").clashes, testing::SizeIs(1));
  EXPECT_THAT(project.install(0, "a = 2").edited, ElementsAre("a"));
  EXPECT_EQ(Project(project).install(0, "").text, "a = 5\n");
  EXPECT_EQ(project.install(0, "a = 2", true).text, marked("a = 2%\n"));
  project.text = "";
  EXPECT_THAT(project.install(0, "a = 2").absent, ElementsAre("a"));
  EXPECT_EQ(project.text, marked("a = 2%\n"));
}

TEST(Entries, TheUsersKeysAndCommentsOutliveOurs) {
  Project project = {toml_file};
  project.install(0, config_of("a"));
  project.edit("omit =", "mine = 1\nomit =");
  project.edit("command =", "# why\ncommand =");
  project.install(0, replace_all(config_of("a"), "run", "walk"));
  EXPECT_THAT(*project.text, HasSubstr("# why\ncommand = \"walk\""));
  EXPECT_EQ(project.install(0, "").text, "[features]\nmine = 1\n# why\n");
}

TEST(Entries, ARewrittenFileIsStillKnown) {
  Project project = {toml_file};
  project.install(0, config_of("a"));
  project.text = toml_text(parse_toml(*project.text, "f"));
  EXPECT_THAT(project.install(0, config_of("a")).edited, IsEmpty());
  EXPECT_EQ(project.install(0, "").text, std::nullopt);
}

TEST(Entries, CoOwnersMoveToANewValueOneAfterTheOther) {
  Project project = {toml_file, ""};
  project.install(0, "a = 1");
  project.install(1, "a = 1");
  EXPECT_THAT(project.install(0, "a = 2").clashes, testing::SizeIs(1));
  EXPECT_EQ(project.install(1, "a = 2").text, marked("a = 2%\n"));
  EXPECT_THAT(project.install(0, "a = 2").owned, testing::SizeIs(1));
}

TEST(Entries, AnUpdateOfOurOwnFileEqualsAFreshInstall) {
  const std::vector<std::array<std::string, 3>> cases = {
      {toml_file, config_of("a"), "[first]\nx = 1\n" + replace_all(config_of("a"), "key_a = 1\n", "")},
      {hooks_file, hooks_of({{"Stop", "a"}}), hooks_of({{"Start", "c"}, {"Stop", "b"}, {"Stop", "a"}})}};
  for (const auto& [file, before, after] : cases) {
    Project updated = {file};
    Project fresh = {file};
    updated.install(0, before);
    EXPECT_EQ(updated.install(0, after).text, fresh.install(0, after).text);
    EXPECT_EQ(updated.owned, fresh.owned);
  }
}

TEST(Entries, HooksKeepTheirIndexAndTheFilesIndentation) {
  const auto tabbed = [](const std::string& text) { return replace_all(text, "  ", "\t"); };
  Project project = {hooks_file, tabbed(hooks_of({{"Stop", "mine"}}))};
  project.install(0, hooks_of({{"Stop", "a"}}));
  project.install(1, hooks_of({{"Stop", "b"}}));
  EXPECT_EQ(project.install(0, hooks_of({{"Stop", "new"}})).text,
            tabbed(hooks_of({{"Stop", "mine"}, {"Stop", "new"}, {"Stop", "b"}})));
  project.edit("5", "6");
  EXPECT_THAT(project.install(0, "").edited, ElementsAre("hooks.Stop: new"));
  EXPECT_THAT(*project.text, HasSubstr("new"));
}

TEST(Entries, BadFilesAreRefused) {
  const auto code = [](Project project, const std::string& wanted) {
    return failure_of([&] { project.install(0, wanted); }).code.str();
  };
  EXPECT_EQ(code({toml_file, "a ="}, "b = 1"), "bad-toml");
  EXPECT_EQ(code({hooks_file, "{"}, hooks_of({{"Stop", "a"}})), "bad-json");
  EXPECT_EQ(code({hooks_file, R"({"hooks": []})"}, hooks_of({{"Stop", "a"}})), "cannot-merge");
}

}  // namespace
}  // namespace ccgs::edit
