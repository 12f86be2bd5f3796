// Small sources, read and emitted in both layouts: where their paths lead, and what is said of those that lead nowhere.
#include "claude/reader.h"
#include "emit/emit.h"
#include "model/layers.h"
#include "support.h"

namespace ccgs {
namespace {

using bundle::Layout;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr std::array kLayouts = {Layout::loose, Layout::plugin};
constexpr const char* kSkillPage = ".claude/skills/go/SKILL.md";
constexpr const char* kPluginManifest = ".claude-plugin/plugin.json";

/// Its body starts on line 4.
std::string skill_page(const std::string& body) { return "---\ndescription: Goes.\n---\n" + body + "\n"; }

struct Converted {
  Converted(const FileTree& files, Layout layout, model::Settings settings = {}) {
    settings.identity.name = "kit";
    os::SourceTree source(files);
    pack = claude::read_pack(source, claude::find_roots(source, "kit", "auto", found).all.at(0), settings, "", found);
    out = emit::emit(pack, settings, layout, found);
  }

  /// Each as "CODE PLACE".
  [[nodiscard]] Strings warnings() const {
    Strings lines;
    for (const Diagnostic& one : found.all()) {
      if (one.severity != Severity::note) {
        lines.push_back(one.code.str() + " " + one.place.str());
      }
    }
    return lines;
  }

  [[nodiscard]] std::string file(const std::string& path) const { return out.project.at(RelPath(path)).bytes(); }
  [[nodiscard]] std::string skill(const std::string& name = "go") const {
    return out.skill_files(name).at(RelPath("SKILL.md")).bytes();
  }

  Diagnostics found;
  model::Pack pack;
  emit::Emitted out;
};

TEST(ClimbingPaths, NameTheInstalledFile) {
  const std::vector<std::pair<std::string, std::string>> changes = {
      {R"(`bash "${CLAUDE_SKILL_DIR}/../../scripts/a.sh" x`)", R"(`bash ".codex/scripts/a.sh" x`)"},
      {R"(`bash "$CLAUDE_SKILL_DIR"/../../scripts/a.sh`)", "`bash .codex/scripts/a.sh`"},
      {"`sh ${CLAUDE_SKILL_DIR:-.}/../../scripts/a.sh`", "`sh .codex/scripts/a.sh`"},
      {"`cd x && sh ${CLAUDE_SKILL_DIR}/../../scripts/a.sh`", "`cd x && sh <project>/.codex/scripts/a.sh`"},
      {"`ls ${CLAUDE_SKILL_DIR}/../../scripts`", "`ls .codex/scripts`"},
      {"`ls ${CLAUDE_SKILL_DIR}/../../../`", "`ls <project>/`"},
      {"`cat ${CLAUDE_SKILL_DIR}/../../docs/<name>.md`", "`cat .codex/docs/<name>.md`"},
      {"See ${CLAUDE_SKILL_DIR}/../../agents/aide.md.", "See .codex/agents/aide.toml."},
      {"`cat ${CLAUDE_SKILL_DIR}/../shared.md`", "`cat <skill-dir>/../shared.md`"},
      {"Read ../../docs/a.md.", "Read .codex/docs/a.md."},
      {"Follow `references/b.md`, not `references/c.png`.",
       "Follow `<skill-dir>/references/b.md`, not `references/c.png`."},
      {"Follow `references/<part>.md`.", "Follow `<skill-dir>/references/<part>.md`."},
      {"See [references/b.md](references/b.md).", "See [references/b.md](references/b.md)."},
  };
  std::string body = "CLAUDE_SKILL_DIR/../../x is no variable.\n\n";
  for (const auto& change : changes) {
    body += change.first + "\r\n\r\n";
  }
  for (const Layout layout : kLayouts) {
    const Converted kit(tree_of({{kSkillPage, "\xEF\xBB\xBF" + skill_page(body)},
                                 {".claude/skills/go/references/b.md", "B."},
                                 {".claude/skills/shared.md", "Shared."},
                                 {".claude/agents/aide.md", "---\nname: aide\ndescription: Aids.\n---\nAid."},
                                 {".claude/docs/a.md", "A."},
                                 {".claude/scripts/a.sh", "#!/bin/sh\n"}}),
                        layout);
    EXPECT_THAT(kit.warnings(), IsEmpty());
    for (const auto& change : changes) {
      EXPECT_THAT(kit.skill(), HasSubstr("\n" + change.second + "\n"));
    }
  }
}

TEST(ClimbingPaths, OfAPluginLeadIntoThePack) {
  const FileTree files =
      tree_of({{kPluginManifest, R"({"name": "kit"})"},
               {"skills/go/SKILL.md",
                skill_page("`sh \"${CLAUDE_SKILL_DIR}\"/../../bin/a.sh ${CLAUDE_SKILL_DIR}/../_all/b.md`")},
               {"skills/_all/b.md", "B."},
               {"help/guide.md", "[go](../skills/go/SKILL.md) [a](../bin/a.sh)"},
               {"bin/a.sh", "#!/bin/sh\n"}});
  const Converted loose(files, Layout::loose);
  const Converted plugin(files, Layout::plugin);
  EXPECT_THAT(loose.skill(), HasSubstr(".codex/packs/kit/bin/a.sh\" .codex/packs/kit/skills/_all/b.md`"));
  EXPECT_THAT(plugin.skill(), HasSubstr("`sh \"<plugin>/bin/a.sh\" <plugin>/skills/_all/b.md`"));
  EXPECT_EQ(loose.file(".codex/packs/kit/help/guide.md"),
            "[go](../../../../.agents/skills/go/SKILL.md) [a](../bin/a.sh)");
  EXPECT_THAT(loose.warnings(), IsEmpty());
  EXPECT_THAT(plugin.warnings(), IsEmpty());
}

TEST(ClimbingPaths, OfAPageFollowWhatMoves) {
  for (const Layout layout : kLayouts) {
    const Converted kit(tree_of({{"CLAUDE.md", "Read @guides/main.md first."},
                                 {"guides/main.md", "[r](../.claude/rules/r.md)"},
                                 {".claude/rules/r.md", "---\npaths: [src/**]\n---\nRule."},
                                 {".claude/docs/a.md", "[r](../rules/r.md) [s](../scripts/s.sh)"},
                                 {".claude/scripts/s.sh", "#!/bin/sh\n"}}),
                        layout);
    EXPECT_THAT(kit.file(".codex/docs/imports/kit/guides/main.md"), HasSubstr("[r](../../../rules/r.md)"));
    EXPECT_THAT(kit.file(".codex/docs/a.md"), HasSubstr("[r](rules/r.md) [s](../scripts/s.sh)"));
    EXPECT_THAT(kit.warnings(), IsEmpty());
  }
}

TEST(RootedPaths, LeadIntoThePluginOrAreReported) {
  const FileTree files =
      tree_of({{kSkillPage, skill_page("`sh \"$CLAUDE_PROJECT_DIR/.claude/skills/go/a.sh\" "
                                       "./.claude/hooks/b.sh`\n\n`sh $TOP/.claude/skills/go/a.sh`\n\n"
                                       "```\n!`sh ${CLAUDE_SKILL_DIR}/example.sh`\n```")},
               {".claude/skills/go/a.sh", "true\n"},
               {".claude/hooks/b.sh", "true\n"}});
  const Converted loose(files, Layout::loose);
  const Converted plugin(files, Layout::plugin);
  EXPECT_THAT(loose.skill(), HasSubstr("`sh \"<project>/.agents/skills/go/a.sh\" ./.codex/hooks/b.sh`"));
  EXPECT_THAT(plugin.skill(), HasSubstr("`sh \"<plugin>/skills/go/a.sh\" <plugin>/hooks/b.sh`"));
  EXPECT_THAT(loose.warnings(), IsEmpty());
  EXPECT_THAT(plugin.warnings(), ElementsAre("dead-path .claude/skills/go/SKILL.md:6"));
}

TEST(DeadPaths, AScriptCannotReachASkillInAPlugin) {
  const FileTree files =
      tree_of({{kSkillPage, skill_page("Go.")},
               {".claude/skills/go/list.txt", "a"},
               {".claude/scripts/a.sh", "#!/bin/sh\n# .claude/skills/go/list.txt\ncat .claude/skills/go/list.txt\n"},
               {".claude/scripts/tests/t.sh", "#!/bin/sh\ncat .claude/skills/go/list.txt\n"}});
  EXPECT_THAT(Converted(files, Layout::loose).warnings(), IsEmpty());
  EXPECT_THAT(Converted(files, Layout::plugin).warnings(), ElementsAre("dead-path .claude/scripts/a.sh:3"));
}

TEST(DeadPaths, AreReportedWithTheirLines) {
  const FileTree files = tree_of({
      {"CLAUDE.md", "<!-- hidden -->\n\nSee `.claude/docs/gone.md`.\n"},
      {kSkillPage,
       skill_page("Use AskUserQuestion.\r\n\r\nRead `${CLAUDE_SKILL_DIR}/../../docs/gone.md`,\r\n`refs/gone.md`\r\n"
                  "and `.claude/docs/never.md`.\r\n\r\n!`bash ${CLAUDE_SKILL_DIR}/../../scripts/never.sh`")},
      {".claude/skills/go/refs/gone.md", ""},
      {".claude/skills/go/refs/kept.md", ""},
      {".claude/docs/gone.md", ""},
      {".claude/docs/index.json", "{\n\"rule\": \".claude/rules/r.md\",\n\"note\": \"See .claude/rules/r.md\"}"},
      {".claude/rules/r.md", "Rule."},
      {".claude/scripts/a.sh",
       "#!/bin/sh\nawk -f \"$HERE/gone.awk\" -f \"$HERE/kept.awk\"\ncat \"$(dirname \"$0\")/../rules/r.md\"\n"},
      {".claude/scripts/a.js", "require('./gone.js')\n"},
      {".claude/scripts/gone.js", ""},
      {".claude/scripts/gone.awk", ""},
      {".claude/scripts/kept.awk", ""},
  });
  model::Settings settings;
  settings.exclude = {"**/gone.*"};
  for (const Layout layout : kLayouts) {
    EXPECT_THAT(Converted(files, layout, settings).warnings(),
                UnorderedElementsAre("dead-path CLAUDE.md:3", "dead-path .claude/skills/go/SKILL.md:6",
                                     "dead-path .claude/skills/go/SKILL.md:7",
                                     "dangling-reference .claude/skills/go/SKILL.md:10",
                                     "dead-path .claude/docs/index.json:2", "dead-path .claude/scripts/a.sh:2",
                                     "dead-path .claude/scripts/a.sh:3", "dead-path .claude/scripts/a.js:1"));
  }
}

TEST(PagesLeftOut, AreToldOnceAndOnceForAPageThatDescribesTheProject) {
  const Converted kit(tree_of({{"CLAUDE.md", "See docs/a.md,\ndocs/b.md and src/main.c."},
                               {kSkillPage, skill_page("Read [c](../../../docs/c.md)\nand docs/d.md.")},
                               {"docs/a.md", ""},
                               {"docs/b.md", ""},
                               {"docs/c.md", ""},
                               {"docs/d.md", ""},
                               {"src/main.c", ""}}),
                      Layout::plugin);
  EXPECT_THAT(kit.warnings(), ElementsAre("pages-left-out CLAUDE.md:1", "pages-left-out .claude/skills/go/SKILL.md:4",
                                          "pages-left-out .claude/skills/go/SKILL.md:5"));
  EXPECT_THAT(kit.skill(), HasSubstr("[c](docs/c.md)"));
}

TEST(RootSettings, AreFoundBehindAVariableButNotInAFolder) {
  const Converted kit(tree_of({{kSkillPage, skill_page("See desk.yaml and site.yaml.")},
                               {".claude/scripts/read.sh", "cat $root/desk.yaml $root/desk.local.yaml web/site.yaml\n"},
                               {"desk.yaml", "care: quick\n"},
                               {"site.yaml", "title: Desk\n"}}),
                      Layout::loose);
  EXPECT_THAT(kit.out.descriptor.seeds, ElementsAre(testing::Key("desk.yaml")));
  EXPECT_THAT(kit.out.descriptor.untracked, ElementsAre("desk.local.yaml"));
}

TEST(Usage, NamesOtherSkillsAsCodexCallsThem) {
  const Converted kit(
      tree_of({{kSkillPage, "---\ndescription: Goes.\nargument-hint: a file, or /go next\n---\nGo.\n"}}),
      Layout::loose);
  EXPECT_THAT(kit.skill(), HasSubstr("Usage: `$go a file, or $go next`"));
}

TEST(RootSettings, ShipUnlessTheyMayBeTheProjectsOwn) {
  const std::string names = "desk.yaml desk.local.yaml package.json secrets.yaml config.yaml deploy.json";
  const Converted kit(tree_of({{kSkillPage, skill_page("See " + names + ".")},
                               {".claude/skills/go/read.py", "#!/usr/bin/python3\n'" + names + "'\n'unspoken.toml'\n"},
                               {"desk.yaml", "care: quick\napi_key: ''\n"},
                               {"desk.local.yaml", "care: mine\n"},
                               {"package.json", "{}"},
                               {"secrets.yaml", "a: b"},
                               {"config.yaml", "port: 80"},
                               {"deploy.json", R"({"host": "a", "apiKey": "hunter2"})"},
                               {"unspoken.toml", ""}}),
                      Layout::loose);
  EXPECT_THAT(kit.out.descriptor.seeds, ElementsAre(testing::Key("desk.yaml")));
  EXPECT_THAT(kit.out.descriptor.untracked, testing::Contains("desk.local.yaml"));
  EXPECT_THAT(kit.warnings(),
              ElementsAre("pages-left-out .claude/skills/go/read.py:2", "pages-left-out .claude/skills/go/read.py:2",
                          "pages-left-out .claude/skills/go/read.py:3"));

  model::Pack base;
  Diagnostics found;
  model::add_layer(base, kit.pack, found);
  EXPECT_THAT(base.personal_files, ElementsAre("desk.local.yaml"));
}

TEST(Markers, StayOnlyIfAWorkflowLooksForThem) {
  const Converted kit(
      tree_of({{"CLAUDE.md",
                "<!-- ENGINE-SLOT: see @docs/none.md -->\n@.claude/docs/a.md\n\n<!-- team-list -->\n\n<!-- LAST -->\n\n"
                "<!-- TO-DO: private -->\n<!---->\nText.\n"},
               {".claude/docs/a.md", "Inner."},
               {kSkillPage, skill_page("In CLAUDE.md, write under ENGINE-SLOT or team-list, up to `<!-- LAST -->`.")}}),
      Layout::loose);
  EXPECT_THAT(kit.file("AGENTS.md"), HasSubstr("before you start work.\" -->\nRead `.codex/docs/a.md` before"));
  EXPECT_THAT(kit.file("AGENTS.md"), HasSubstr("<!-- team-list -->\n\n<!-- LAST -->\n\nText."));
  EXPECT_THAT(kit.warnings(), IsEmpty());
}

TEST(OwnershipLines, AreLeftOutOfWhatScriptsCopy) {
  const Converted kit(
      tree_of({{".claude/scripts/new.sh", "#!/bin/sh\ncp -R \"$HERE/../kits/web/$1\" .\n. \"$HERE/lib.sh\"\n"},
               {".claude/scripts/new.py", "copytree(HERE.parent / 'kits' / 'desk', to)\n"},
               {".claude/scripts/lib.sh", "true\n"},
               {".claude/scripts/tests/t.sh", "cp ../lib.sh .claude/scripts/lib.sh\n"},
               {".claude/kits/web/a/main.js", "go()\n"},
               {".claude/kits/desk/README.md", "Desk.\n"},
               {".claude/kits/about.md", "About.\n"}}),
      Layout::loose);
  EXPECT_EQ(kit.file(".codex/kits/web/a/main.js"), "go()\n");
  EXPECT_EQ(kit.file(".codex/kits/desk/README.md"), "Desk.\n");
  EXPECT_THAT(kit.file(".codex/kits/about.md"), HasSubstr("Managed by"));
  EXPECT_THAT(kit.file(".codex/scripts/lib.sh"), HasSubstr("Managed by"));
}

TEST(SkillScripts, ThatDoNotClimbGetNoCopy) {
  const Converted kit(tree_of({{kSkillPage, skill_page("Go.")},
                               {".claude/skills/go/a.js", "require('x').parentNode.parentNode.parentElement\n"},
                               {".claude/skills/go/bin/b.sh", "#!/bin/sh\ncat \"$(dirname \"$0\")/../a.js\"\n"},
                               {".claude/skills/go/tests/t.sh", "#!/bin/sh\ncd \"$(dirname \"$0\")/../../../..\"\n"}}),
                      Layout::loose);
  EXPECT_THAT(subtree(kit.out.project, RelPath(".codex/skills")), IsEmpty());
}

TEST(SkillScripts, ThatClimbRunFromACopy) {
  for (const char* script :
       {"#!/usr/bin/python3\nroot = Path(__file__).resolve().parents[3]\n",
        "#!/usr/bin/python3\nhere = Path(__file__).parent\nown = here.parent\ntop = own.parent.parent\n",
        "#!/usr/bin/node\nconst lib = require('../../../lib/a.js')\n",
        "#!/bin/sh\nOWN=$(cd \"$(dirname \"$0\")/..\" && pwd)\nsh \"$OWN/../../scripts/a.sh\"\n"}) {
    const Converted kit(tree_of({{kSkillPage, skill_page("Run `bin/a`.")}, {".claude/skills/go/bin/a", script}}),
                        Layout::plugin);
    EXPECT_THAT(kit.skill(), HasSubstr("Run `.codex/skills/go/bin/a`.")) << script;
    EXPECT_TRUE(kit.out.project.contains(RelPath(".codex/skills/go/bin/a"))) << script;
  }
}

TEST(HookNetwork, IsToldForWhatAHookRuns) {
  const Converted kit(
      tree_of({{".claude/settings.json",
                R"({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "bash .claude/hooks/stop.sh"}]}]}})"},
               {".claude/hooks/stop.sh",
                "#!/bin/sh\ngrep -E '(curl |wget )'\necho see https://docs.test\n. \"$HERE/check.sh\"\n"},
               {".claude/hooks/check.sh", "# curl is needed\nURL=https://api.test/v1\nx=$(timeout 3 curl \"$URL\")\n"},
               {".claude/hooks/unused.sh", "curl https://other.test\n"}}),
      Layout::loose);
  Strings notes;
  for (const Diagnostic& one : kit.found.all()) {
    notes.push_back(one.place.str() + " " + one.message);
  }
  EXPECT_THAT(notes,
              ElementsAre(".claude/hooks/check.sh:3 a hook runs this, and it uses the network, to reach `api.test`"));
  EXPECT_THAT(kit.file(".codex/docs/MIGRATION.md"),
              HasSubstr("### Network use\n\n- `network` in `.claude/hooks/check.sh`"));
}

TEST(Roles, MayRunTheOpeningCommandsOfTheirSkillsAlone) {
  const Converted kit(
      tree_of(
          {{kSkillPage,
            skill_page("!`sh ${CLAUDE_SKILL_DIR}/../../scripts/a.sh`\n\n```!\ngit status\n```\n\nRun `make`.")},
           {".claude/scripts/a.sh", "#!/bin/sh\n"},
           {".claude/agents/aide.md", "---\nname: aide\ndescription: Aids.\ntools: Read\nskills: [go]\n---\nAid."}}),
      Layout::plugin);
  EXPECT_THAT(kit.file(".codex/agents/aide.toml"),
              HasSubstr("and for `sh .codex/scripts/a.sh`, `git status`. Run nothing"));
  EXPECT_THAT(kit.file(".codex/agents/aide.toml"), Not(HasSubstr("`make`")));
}

}  // namespace
}  // namespace ccgs
