#include "install/collisions.h"

#include <cstdlib>

#include "install/seeds.h"
#include "os/environment.h"
#include "plan/plan.h"
#include "scratch_folder.h"
#include "support.h"
#include "util/hash.h"

namespace ccgs::install {
namespace {

std::string skill(const std::string& name) { return "---\nname: " + name + "\ndescription: d\n---\n"; }

class InProject : public testing::Test {
 protected:
  void SetUp() override {
    for (const char* name : {"HOME", "CODEX_HOME"}) {
      saved_[name] = os::environment(name).value_or("");
    }
    ::setenv("HOME", (root / "home").c_str(), 1);
    ::unsetenv("CODEX_HOME");
  }
  void TearDown() override {
    for (const auto& [name, value] : saved_) {
      ::setenv(name.c_str(), value.c_str(), 1);
    }
  }

  [[nodiscard]] Diagnostics check(const std::set<RelPath>& ours = {}) const {
    Diagnostics diagnostics;
    check_collisions(pack, ProjectAssets(project), ours, diagnostics);
    return diagnostics;
  }
  [[nodiscard]] Strings places(const std::set<RelPath>& ours = {}) const {
    return list_of(check(ours).all(), [&](const Diagnostic& diagnostic) {
      return os::Path(diagnostic.place.file).lexically_relative(root).string();
    });
  }
  void install_plugin(const std::string& name) const {
    const std::string folder = "home/.codex/plugins/cache/m/" + name + "/1/";
    disk.put({{"home/.codex/config.toml", "[plugins.\"" + name + "@m\"]\nenabled = true\n"},
              {folder + ".codex-plugin/plugin.json", R"({"skills": "./s", "name": ")" + name + "\"}"},
              {folder + "s/start/SKILL.md", skill("start")},
              {folder + "s/help/SKILL.md", skill("help")}});
  }

  ScratchFolder disk{Listing{{"repo/.git", "/"}, {"repo/game", "/"}}};
  os::Path root = os::real_path(disk.path());
  os::Path project = root / "repo/game";
  bundle::Descriptor pack{.pack = "studio",
                          .skills = {"start", "help"},
                          .agents = {{"producer", {}}},
                          .blocks = {"AGENTS.md", "src/AGENTS.md"}};

 private:
  std::map<std::string, std::string> saved_;
};

TEST_F(InProject, CodexHomeFollowsTheEnvironment) {
  EXPECT_EQ(codex::codex_home(), root / "home/.codex");
  ::setenv("CODEX_HOME", "/elsewhere", 1);
  EXPECT_EQ(codex::codex_home(), "/elsewhere");
}

TEST_F(InProject, FindsSkillsInEachRootByTheNameThatCodexGives) {
  disk.put({{"repo/game/.agents/skills/a/b/SKILL.md", skill("start")},
            {"repo/.codex/skills/help/SKILL.md", "---\r\ndescription: d\r\n---\r\n"},
            {"home/.agents/skills/linked", "-> ../../../store"},
            {"home/.agents/skills/loop", "-> ."},
            {"store/SKILL.md", skill("help")},
            {"home/.codex/skills/x/SKILL.md", skill("start")}});
  EXPECT_THAT(places(),
              UnorderedElementsAre("repo/game/.agents/skills/a/b/SKILL.md", "repo/.codex/skills/help/SKILL.md",
                                   "store/SKILL.md", "home/.codex/skills/x/SKILL.md"));
  EXPECT_FALSE(check().has_errors());
}

TEST_F(InProject, PassesOverOurOwnSkillsAndThoseThatCodexDoesNotLoad) {
  disk.put({{".agents/skills/start/SKILL.md", skill("start")},
            {"repo/game/.agents/skills/start/SKILL.md", skill("start")},
            {"repo/game/.agents/skills/old/SKILL.md", skill("help")},
            {"repo/game/.agents/skills/.hidden/SKILL.md", skill("help")},
            {"repo/game/.codex/skills/start/SKILL.md", skill("another")},
            {"repo/game/.codex/skills/help/SKILL.md", "no frontmatter"},
            {"home/.agents/skills/start", "-> ../../../repo/game/.agents/skills/start"}});
  EXPECT_THAT(places({RelPath(".agents/skills/old/SKILL.md")}), IsEmpty());
}

TEST_F(InProject, TheHintedEntryEndsTheWarningOnlyInTheUsersConfig) {
  disk.put({{"home/.agents/skills/start/SKILL.md", skill("start")}});
  const std::string line = "path = \"" + (root / "home/.agents/skills/start/SKILL.md").string() + "\"";
  disk.put({{"repo/game/.codex/config.toml", "[[skills.config]]\nenabled = false\n" + line}});
  const Diagnostics found = check();
  ASSERT_THAT(codes_of(found), ElementsAre("skill-collision"));
  EXPECT_THAT(found.all()[0].hint, HasSubstr(line));
  EXPECT_THAT(found.all()[0].message, HasSubstr("`$start` will load neither"));
  EXPECT_THAT(found.all()[0].notes, ElementsAre(HasSubstr("game/.agents/skills/start/SKILL.md")));
  disk.put({{"home/.codex/config.toml", "[[skills.config]]\nenabled = false\n" + line}});
  EXPECT_THAT(places(), IsEmpty());
}

TEST_F(InProject, APluginIsNamedOnceUnlessItIsOffOrOurOwn) {
  install_plugin("studio");
  const Diagnostics found = check();
  ASSERT_THAT(codes_of(found), ElementsAre("skill-collision"));
  EXPECT_THAT(found.all()[0].message, HasSubstr("2 skills in the enabled plugin `studio@m`"));
  EXPECT_THAT(found.all()[0].hint, HasSubstr("name = \"studio:help\""));
  pack.layout = bundle::Layout::plugin;
  EXPECT_THAT(places(), IsEmpty());
  install_plugin("rival");
  EXPECT_THAT(places(), ElementsAre("home/.codex/plugins/cache/m/rival/1/s"));
  disk.put({{"repo/game/.codex/config.toml", "[plugins.\"rival@m\"]\nenabled = false\n"}});
  EXPECT_THAT(places(), IsEmpty());
}

TEST_F(InProject, ABrokenConfigStopsNothing) {
  disk.put({{"home/.agents/skills/start/SKILL.md", skill("start")}});
  for (const char* config :
       {"[[", "\xff", "/", "plugins = 3\nskills = [1]", "plugins.a = 1\nskills.config = [1, {path = 2}]"}) {
    disk.put({{"home/.codex/config.toml", config}, {"repo/game/.codex/config.toml", config}});
    EXPECT_THAT(codes_of(check()), ElementsAre("skill-collision")) << config;
  }
}

TEST_F(InProject, RefusesAgentsOfOneNameAndBuiltInRoles) {
  const std::string role = "name = 'producer'";
  pack.agents["worker"] = {};
  disk.put({{"repo/game/.codex/agents/producer.toml", role},
            {"repo/game/.codex/agents/old.toml", role},
            {"repo/game/.codex/agents/broken.toml", "name ="},
            {"repo/game/.codex/agents/.team/boss.toml", role},
            {"home/.codex/agents/producer.toml", "name = 'another'"},
            {"home/.codex/agents/mine.toml", role}});
  const std::set<RelPath> ours{RelPath(".codex/agents/old.toml")};
  EXPECT_THAT(places(ours), ElementsAre("repo/game/.codex/agents/worker.toml",
                                        "repo/game/.codex/agents/.team/boss.toml", "home/.codex/agents/mine.toml"));
  EXPECT_EQ(check(ours).count(Severity::error), 3U);
}

TEST_F(InProject, WarnsOfAPrefixAndOfInstructionsThatCodexWouldMiss) {
  disk.put({{".claude-plugin/plugin.json", R"({"name": "outer"})"},
            {"repo/game/agents.md", "mine"},
            {"repo/game/src/AGENTS.override.md", ""}});
  EXPECT_THAT(codes_of(check()), ElementsAre("skills-prefixed", "instructions-hidden", "instructions-case"));
  pack.layout = bundle::Layout::plugin;
  EXPECT_THAT(codes_of(check()), ElementsAre("instructions-hidden", "instructions-case"));
}

/// The seeds that get the user's text.
FileTree personal_seeds(const bundle::Descriptor& pack, const os::Path& project, Diagnostics& diagnostics) {
  FileTree files;
  for (const auto& seed : pack.seeds) {
    files.emplace(RelPath(seed.first), File("stock\n"));
  }
  plan::WantedPack wanted = plan::wanted_pack(pack, files);
  add_personal_seeds(wanted, pack, project, diagnostics);
  files.clear();
  for (const auto& [path, seed] : wanted.files) {
    if (seed.seed_text == plan::SeedText::user) {
      files.emplace(path, seed.file);
    }
  }
  return files;
}

TEST_F(InProject, SeedsComeFromChangedClaudeCopiesOnly) {
  for (const std::string name : {"changed", "same", "present", "absent", "utf16", "outside"}) {
    pack.seeds[".codex/docs/" + name + ".md"] = {".claude/docs/" + name + ".md", sha256_hex("stock\n")};
  }
  disk.put({{"repo/game/.claude/docs/changed.md", "Run `/start`, then read `.claude/agents/producer.md`.\r\n"},
            {"repo/game/.claude/docs/same.md", "\xEF\xBB\xBFstock\r\n"},
            {"repo/game/.claude/docs/present.md", "mine"},
            {"repo/game/.codex/docs/present.md", "kept"},
            {"repo/game/.claude/docs/utf16.md", "\xFF\xFE"},
            {"repo/game/.claude/docs/outside.md", "-> ../../../other.md"},
            {"repo/other.md", "not the project's"}});
  Diagnostics diagnostics;
  // The plan merges the copy of a seed that is there already.
  EXPECT_EQ(personal_seeds(pack, project, diagnostics),
            tree_of({{".codex/docs/changed.md", "Run `$start`, then read `.codex/agents/producer.toml`.\n"},
                     {".codex/docs/present.md", "mine"}}));
  EXPECT_THAT(codes_of(diagnostics), ElementsAre("claude-copy-unused", "claude-copy-unused"));
  EXPECT_FALSE(diagnostics.has_errors());
}

TEST_F(InProject, AClaudeFolderOutsideTheProjectGivesOneWarning) {
  pack.seeds = {{".codex/a.md", {".claude/a.md"}}, {".codex/b.md", {".claude/b.md"}}};
  disk.put({{"repo/game/.claude", "-> ../../store"}, {"store/a.md", "a"}});
  Diagnostics diagnostics;
  EXPECT_THAT(personal_seeds(pack, project, diagnostics), IsEmpty());
  EXPECT_THAT(codes_of(diagnostics), ElementsAre("claude-copy-unused"));
}

}  // namespace
}  // namespace ccgs::install
