#include "claude/reader.h"

#include "claude/frontmatter.h"
#include "model/layers.h"
#include "scratch_folder.h"
#include "support.h"

namespace ccgs {
namespace {

struct Read {
  Read(os::SourceTree source, model::Settings settings = {}) {
    settings.identity.name = "game";
    claude::apply_patches(source, settings, found);
    pack =
        claude::read_pack(source, claude::find_roots(source, "folder", "auto", found).all.at(0), settings, "", found);
  }
  explicit Read(const FileTree& files, model::Settings settings = {})
      : Read(os::SourceTree(files), std::move(settings)) {}

  /// Each diagnostic as "CODE PLACE".
  [[nodiscard]] Strings problems() const {
    Strings lines;
    for (const Diagnostic& one : found.all()) {
      lines.push_back(one.code.str() + " " + one.place.str());
      EXPECT_TRUE(one.severity == Severity::note || !one.hint.empty()) << one.code.str();
    }
    return lines;
  }

  [[nodiscard]] Strings documents() const {
    return list_of(pack.documents, [](const model::Document& document) { return document.source.str(); });
  }

  Diagnostics found;
  model::Pack pack;
};

const std::pair<std::string, std::string> kManifest = {".claude-plugin/plugin.json", R"({"name": "kit"})"};

TEST(Reader, KeepsAWholeSkillFolderAndNamesCommandsByPath) {
  const Read read(tree_of({{".claude/skills/ship/SKILL.md",
                            "\xEF\xBB\xBF---\r\ndescription: Ships\r\nname: Label\r\ncontext: fork\r\nagent: qa\r\n"
                            "disable-model-invocation: Yes\r\n---\r\n\r\nGo.\r\n"},
                           {".claude/skills/ship/bin/run", "#!/bin/sh\n"},
                           {".claude/skills/ship/sample/SKILL.md", "inner"},
                           {".claude/skills/ship/.DS_Store", ""},
                           {".claude/commands/README.md", "About"},
                           {".claude/commands/git/sync.md", "# Sync\n\nPulls, then\npushes.\n\nMore."}}));
  EXPECT_THAT(read.problems(), IsEmpty());
  ASSERT_EQ(read.pack.skills.size(), 2U);
  const model::Skill& skill = read.pack.skills[0];
  EXPECT_EQ(skill.name, "ship");
  EXPECT_EQ(skill.text.body, "Go.\n");
  EXPECT_EQ(skill.origin.str(), ".claude/skills/ship/SKILL.md:3");
  EXPECT_EQ(skill.text.origin.line, 9);
  EXPECT_EQ(skill.forks_to, "qa");
  EXPECT_FALSE(skill.model_invocable);
  EXPECT_EQ(skill.files, tree_of({{"bin/run", "#!/bin/sh\n"}, {"sample/SKILL.md", "inner"}}));
  const model::Skill& command = read.pack.skills[1];
  EXPECT_EQ(command.name, "git-sync");
  EXPECT_EQ(command.description, "Pulls, then pushes.");
  EXPECT_THAT(command.aliases, UnorderedElementsAre("git:sync", "project:git:sync", "sync", "project:sync"));
}

TEST(Reader, ReadsAgentsAndTellsNoToolsFromAll) {
  const Read read(tree_of({{".claude/agents/a.md", "---\nname: Code Reviewer\ntools: Read, Bash(git add:*)\n---\nA"},
                           {".claude/agents/b.md", "---\nname: worker\ntools: []\nmemory: Project\n---\nB"},
                           {".claude/agents/c.md", "---\nname: code-reviewer\ntools:\n---\nC"}}));
  EXPECT_THAT(read.problems(), ElementsAre("name-changed .claude/agents/a.md:2", "name-changed .claude/agents/b.md:2",
                                           "duplicate-name .claude/agents/c.md:2"));
  const auto& agents = read.pack.agents;
  ASSERT_EQ(agents.size(), 3U);
  EXPECT_THAT((Strings{agents[0].name, agents[1].name, agents[2].name}),
              ElementsAre("code-reviewer", "game-worker", "c"));
  EXPECT_EQ(agents[0].tools, (Strings{"Read", "Bash(git add:*)"}));
  EXPECT_EQ(agents[1].tools, Strings());
  EXPECT_EQ(agents[1].memory, "project");
  EXPECT_EQ(agents[2].tools, std::nullopt);
}

TEST(Reader, PlacesEachHookPermissionAndServerOnItsOwnLine) {
  const Read read(tree_of({{".claude/hooks/a.sh", "#!/bin/sh\n"},
                           {".claude/settings.json", R"json({"hooks": {"PreToolUse": [
      {"matcher": "Bash", "hooks": [{"command": "bash .claude/hooks/a.sh \"],\"", "timeout": 1.5, "if": "Bash(git *)"}]},
      {"hooks": [{"command": "echo", "args": ["a b"]},
                 {"type": "prompt"},
                 {"command": "bash .claude/hooks/gone.sh"}]}]},
    "permissions": {"allow": ["Bash(*)", "deny"],
      "deny": "Read(.env)"}})json"},
                           {".mcp.json", R"({"mcpServers": {"a": {"command": "b", "args": ["-v"], "env": {"N": 1}},
      "b": {"type": "http", "url": "https://example.com/mcp"}}})"}}));
  EXPECT_THAT(read.problems(),
              ElementsAre("unsupported-hook .claude/settings.json:4", "missing-script .claude/settings.json:5"));
  const model::Pack& pack = read.pack;
  ASSERT_EQ(pack.hooks.size(), 2U);
  EXPECT_EQ(pack.hooks[0].matcher, "Bash");
  EXPECT_EQ(pack.hooks[0].condition, "Bash(git *)");
  EXPECT_EQ(pack.hooks[0].timeout, 2);
  EXPECT_EQ(pack.hooks[1].command, "echo 'a b'");
  EXPECT_EQ(pack.hooks[1].origin.str(), ".claude/settings.json:3");
  ASSERT_EQ(pack.permissions.size(), 3U);
  EXPECT_EQ(pack.permissions[0].pattern, "");
  EXPECT_EQ(pack.permissions[2].decision, model::Decision::deny);
  EXPECT_EQ(pack.permissions[2].pattern, ".env");
  EXPECT_EQ(pack.permissions[2].origin.line, 7);
  ASSERT_EQ(pack.servers.size(), 2U);
  EXPECT_EQ(pack.servers[0].env.at("N"), "1");
  EXPECT_EQ(pack.servers[1].origin.str(), ".mcp.json:2");
  ASSERT_THAT(read.documents(), ElementsAre(".claude/hooks/a.sh"));
  EXPECT_TRUE(pack.documents[0].file.executable());
}

TEST(Reader, FollowsImportsAndReadsRules) {
  const Read read(tree_of({{"CLAUDE.md", "@docs/a.md\n`@docs/code.md` me@docs/code.md @someone\nSee @docs/gone.md."},
                           {"docs/a.md", "@b.md"},
                           {"docs/b.md", "@a.md @../CLAUDE.md"},
                           {"docs/code.md", ""},
                           {"src/CLAUDE.md", "Nested"},
                           {".claude/rules/c/style.md", "---\npaths: src/*.{c,h}, lib/**\n---\nTabs."}}));
  EXPECT_THAT(read.problems(), ElementsAre("dangling-import CLAUDE.md:3", "pages-left-out CLAUDE.md:2"));
  EXPECT_THAT(read.documents(), ElementsAre("docs/a.md", "docs/b.md"));
  ASSERT_EQ(read.pack.instructions.size(), 2U);
  EXPECT_EQ(read.pack.instructions[1].folder.str(), "src");
  ASSERT_EQ(read.pack.rules.size(), 1U);
  EXPECT_THAT(read.pack.rules[0].globs, ElementsAre("src/*.{c,h}", "lib/**"));
  EXPECT_EQ(read.pack.rules[0].text.origin.str(), ".claude/rules/c/style.md:4");
}

TEST(Reader, LeavesOutPersonalAndExcludedFilesAndAppliesPatches) {
  const Read read(tree_of({{"CLAUDE.md", "old"},
                           {".claude/settings.local.json", "{}"},
                           {".claude/docs/a.md", ""},
                           {".claude/docs/b.tmp", ""},
                           {"design/seed.yaml", ""},
                           {"src/game.c", ""}}),
                  {.exclude = {"**/*.tmp"},
                   .starters = {"design/**"},
                   .patches = {{"CLAUDE.md", "old", "new", {"p", 1}}, {"CLAUDE.md", "absent", "", {"p", 2}}}});
  EXPECT_THAT(read.problems(), ElementsAre("stale-patch p:2", "personal-file .claude/settings.local.json"));
  EXPECT_THAT(read.documents(), ElementsAre(".claude/docs/a.md", "design/seed.yaml"));
  EXPECT_EQ(read.pack.instructions.at(0).text.body, "new");
  EXPECT_TRUE(read.pack.report.mentions(".claude/docs/b.tmp"));
}

TEST(Reader, ReadsAPluginThroughItsManifest) {
  const Read read(
      tree_of({{".claude-plugin/plugin.json",
                R"({"name": "kit", "version": "1.2.0", "author": {"name": "Ann"}, "agents": "./team"})"},
               {"skills/folder/SKILL.md", "---\nname: deploy\n---\nGo"},
               {"team/qa.md", "Tests."},
               {"CLAUDE.md", "Not loaded"},
               {"run.sh", "#!/bin/sh\n"},
               {"hooks/hooks.json",
                R"({"description": "x", "Stop": [{"hooks": [{"command": "${CLAUDE_PLUGIN_ROOT}/run.sh"}]}]})"},
               {".mcp.json", R"({"db": {"command": "db"}})"}}));
  EXPECT_THAT(read.problems(), IsEmpty());
  const model::Pack& pack = read.pack;
  EXPECT_EQ(pack.scope, model::Scope::everywhere);
  EXPECT_EQ(pack.identity.version, "1.2.0");
  EXPECT_EQ(pack.identity.author, "Ann");
  EXPECT_THAT(pack.skills.at(0).aliases, Contains("kit:deploy"));
  EXPECT_EQ(pack.agents.at(0).name, "qa");
  EXPECT_EQ(pack.hooks.at(0).event, "Stop");
  EXPECT_EQ(pack.servers.at(0).name, "db");
  EXPECT_THAT(pack.instructions, IsEmpty());
  EXPECT_THAT(read.documents(), ElementsAre("run.sh"));
}

TEST(Reader, KeepsTwoServersWhoseNamesBecomeOne) {
  const Read read(tree_of({kManifest, {".mcp.json", R"({"a.b": {"command": "x"}, "a-b": {"command": "y"}})"}}));
  ASSERT_EQ(read.pack.servers.size(), 2U);
  EXPECT_NE(read.pack.servers[0].name, read.pack.servers[1].name);
  EXPECT_THAT(codes_of(read.found), ElementsAre("name-changed", "duplicate-name"));
}

TEST(Reader, ShowsEveryFaultOfAPluginInOneRun) {
  const Read read(tree_of({{".claude-plugin/plugin.json", "{\"name\": \"kit\",\n\"hooks\": \"../h.json\"}"},
                           {"skills/a/SKILL.md", "---\nname: ../../a\n---\n"},
                           {"agents/b.md", "caf\xE9"},
                           {"hooks/hooks.json", R"({"hooks": []})"},
                           {".mcp.json", "{\n,}"}}));
  EXPECT_THAT(read.problems(), ElementsAre("path-leaves-source skills/a/SKILL.md:2", "not-utf8 agents/b.md:1",
                                           "bad-value hooks/hooks.json:1",
                                           "path-leaves-source .claude-plugin/plugin.json:2", "bad-json .mcp.json:2"));
  EXPECT_EQ(read.found.count(Severity::error), 5U);
}

TEST(Reader, RefusesOnlyTheOutwardLinksThatThePackNeeds) {
  const ScratchFolder folder({{"outside", "x"},
                              {"in/AGENTS.md", "Shared"},
                              {"in/CLAUDE.md", "-> AGENTS.md"},
                              {"in/art", "-> ../outside"},
                              {"in/.claude/docs/out", "-> ../../../outside"}});
  const Read read{os::SourceTree(folder / "in")};
  EXPECT_THAT(read.problems(), ElementsAre("link-leaves-source .claude/docs/out"));
  EXPECT_EQ(read.pack.instructions.at(0).text.body, "Shared");
  EXPECT_FALSE(claude::has_assets(Read(tree_of({{"main.c", ""}})).pack));
}

TEST(Layers, CollapseCopiesAndRefuseClashes) {
  const FileTree files = tree_of({{"CLAUDE.md", "Hi"},
                                  {".claude/commands/a.md", "A"},
                                  {".claude/settings.json", R"({"hooks": {"Stop": [{"command": "true"}]}})"}});
  Read base(files);
  model::add_layer(base.pack, Read(files).pack, base.found);
  EXPECT_THAT(base.problems(), IsEmpty());
  EXPECT_EQ(base.pack.hooks.size(), 1U);
  EXPECT_EQ(base.pack.instructions.size(), 1U);
  model::add_layer(base.pack, Read(tree_of({kManifest, {"commands/a.md", "Other"}, {"commands/b.md", "B"}})).pack,
                   base.found);
  EXPECT_THAT(base.problems(), ElementsAre("layer-clash .claude/commands/a.md:1"));
  EXPECT_EQ(base.pack.skills.size(), 2U);
  EXPECT_EQ(base.pack.scope, model::Scope::project);
}

claude::Page page_of(const std::string& block) { return {"---\n" + block + "\n---\nBody", "f.md"}; }

TEST(Frontmatter, TakesProseAsTypedWhereYamlWouldNot) {
  for (const std::string typed : {"Plans work: goals", "\"Fast\" mode", "Fix bug #12", "[file] [--fix]", "[file]",
                                  "`x` y", "no", "Use it\nContext: x\nuser: \"y\""}) {
    const claude::Page page = page_of("description: " + typed + "\nversion: 1.10");
    EXPECT_EQ(page.text("description"), typed);
    EXPECT_EQ(page.text("version"), "1.10") << typed;
  }
  EXPECT_EQ(page_of("description: >\n  a\n  b").text("description"), "a b");
  EXPECT_EQ(page_of("{Max_Turns: 3}").text("maxTurns"), "3");
}

TEST(Frontmatter, ReadsEverySpellingOfAList) {
  for (const std::string typed : {"*.{c,h}, **/x", "[*.{c,h}, \"**/x\"]", "\n  - *.{c,h}\n  - **/x",
                                  "\n- '*.{c,h}'\n- '**/x'\n-", "'*.{c,h}', '**/x'"}) {
    EXPECT_THAT(page_of("paths: " + typed).list("paths"), ElementsAre("*.{c,h}", "**/x")) << typed;
  }
  EXPECT_THAT(page_of("paths: [ab]/*.[ch]").list("paths"), ElementsAre("[ab]/*.[ch]"));
}

TEST(Frontmatter, LeavesRulesInTheBodyAndStopsAtItsLimits) {
  for (const std::string text : {"", "---", "---\nJust prose.\n---\nMore", "---\nNote: a rule, then prose"}) {
    EXPECT_EQ(claude::Page(text, "f.md").body().body, text);
  }
  const Diagnostic deep = failure_of([] { page_of("a: " + std::string(200, '[') + std::string(200, ']')); });
  EXPECT_EQ(deep.code.str() + " " + deep.place.str(), "yaml-too-large f.md:1");
}

}  // namespace
}  // namespace ccgs
