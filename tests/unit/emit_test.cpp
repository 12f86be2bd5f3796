#include "emit/emit.h"

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "claude/yaml.h"
#include "os/disk.h"
#include "os/process.h"
#include "support.h"
#include "util/toml.h"

namespace ccgs::emit {
namespace {

model::Document document(const std::string& source) {
  return {.source = RelPath(source), .file = File("text\n"), .origin = {source}};
}

model::Pack small_pack() {
  return {.identity = {.name = "kit", .version = "1.0.0", .description = "A kit."},
          .skills = {{.name = "go",
                      .description = "Go.",
                      .text = {"Go on."},
                      .files = tree_of({{"data.bin", "abc"}}),
                      .source = RelPath(".claude/skills/go/SKILL.md"),
                      .model_invocable = false}},
          .agents = {{.name = "aide", .description = "Aid.", .text = {"Help."}, .source = RelPath("agents/aide.md")}},
          .hooks = {{.event = "SessionStart", .command = "true"}},
          .servers = {{.name = "tool", .command = "serve"}},
          .documents = {document(".claude/docs/a.txt")}};
}

Emitted emitted(const model::Pack& pack, bundle::Layout layout) {
  Diagnostics diagnostics;
  Emitted out = emit(pack, {}, layout, diagnostics);
  EXPECT_THAT(codes_of(diagnostics), IsEmpty());
  return out;
}

std::string text_of(const FileTree& tree, const std::string& path) { return tree.at(RelPath(path)).bytes(); }

Strings printed_words(const Strings& argv) {
  const std::string out = os::run_process({.argv = argv}).out;
  return list_of(split(out, '\x1e'), [](std::string_view word) { return std::string(word); });
}

TEST(ContentHash, IsStableAndChangesWithAnyByte) {
  const std::string original = emitted(small_pack(), bundle::Layout::plugin).plugin_version();
  EXPECT_THAT(original, testing::MatchesRegex(R"(1\.0\.0\+[0-9a-f]{12})"));
  EXPECT_EQ(emitted(small_pack(), bundle::Layout::plugin).plugin_version(), original);

  const std::vector<std::function<void(model::Pack&)>> changes = {
      [](model::Pack& pack) { pack.identity.description += "x"; },
      [](model::Pack& pack) { pack.skills[0].text.body += "x"; },
      [](model::Pack& pack) { pack.skills[0].files = tree_of({{"data.bin", "abd"}}); },
      [](model::Pack& pack) { pack.skills[0].files = tree_of({{"date.bin", "abc"}}); },
      [](model::Pack& pack) { pack.skills[0].files.begin()->second = File("abc", true); },
      [](model::Pack& pack) { pack.agents[0].text.body += "x"; },
      [](model::Pack& pack) { pack.hooks[0].command += "x"; },
      [](model::Pack& pack) { pack.servers[0].command += "x"; },
      [](model::Pack& pack) { pack.documents[0].file = File("next\n"); },
      [](model::Pack& pack) { pack.icon = document("icon.svg"); }};
  std::set<std::string> versions = {original};
  for (const auto& change : changes) {
    model::Pack pack = small_pack();
    change(pack);
    EXPECT_TRUE(versions.insert(emitted(pack, bundle::Layout::plugin).plugin_version()).second)
        << "change " << versions.size();
  }
}

TEST(ContentHash, JoinsBuildMetadataThatIsThereAlready) {
  model::Pack pack = small_pack();
  pack.identity.version = "1.0.0+beta";
  EXPECT_THAT(emitted(pack, bundle::Layout::plugin).plugin_version(), testing::StartsWith("1.0.0+beta."));
}

class HostileText : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Emit, HostileText,
                         testing::Values("a \"\"\" ''' \"", "back\\slash \\u0041 \\",
                                         "a\nmodel = \"x\"\ndeveloper_instructions = \"y\"\n[table]",
                                         "a\n---\nname: other # *b &c", "'; echo $(echo a) `echo b` $HOME {0} *",
                                         "a\x01\x1b\x7f\t\r\xc2\x85\u2028\xef\xbf\xbf é"));

TEST_P(HostileText, StaysTextInToml) {
  model::Pack pack = small_pack();
  pack.agents[0].description = pack.agents[0].text.body = GetParam();
  pack.agents[0].fields = {{"color", GetParam()}};
  pack.servers[0].args = {GetParam()};
  pack.environment[GetParam()] = GetParam();
  const FileTree project = emitted(pack, bundle::Layout::loose).project;
  Json role = parse_toml(text_of(project, ".codex/agents/aide.toml"), "role");
  EXPECT_TRUE(role.at("developer_instructions").get<std::string>().ends_with("\n\n" + GetParam() + "\n"));
  role.erase("developer_instructions");
  EXPECT_EQ(nlohmann::json(role), nlohmann::json({{"name", "aide"}, {"description", GetParam()}}));
  const Json config = parse_toml(text_of(project, ".codex/config.toml"), "config");
  EXPECT_EQ(config.at("mcp_servers").at("tool").at("args"), Json::array({GetParam()}));
  EXPECT_EQ(config.at("shell_environment_policy").at("set").at(GetParam()), GetParam());
}

TEST_P(HostileText, StaysTextInYaml) {
  model::Pack pack = small_pack();
  pack.skills[0].description = GetParam();
  const FileTree plugin = emitted(pack, bundle::Layout::plugin).plugin;
  const std::string skill = text_of(plugin, "skills/go/SKILL.md");
  EXPECT_EQ(claude::parse_yaml(skill.substr(0, skill.find("\n---\n"))).value(),
            Json({{"name", "go"}, {"description", GetParam()}}));
  const Json policy = claude::parse_yaml(text_of(plugin, "skills/go/agents/openai.yaml")).value();
  EXPECT_EQ(policy.at("policy").at("allow_implicit_invocation"), "false");
}

TEST_P(HostileText, StaysOneWordInAHookCommand) {
  model::Pack pack = small_pack();
  pack.hooks[0].matcher = pack.hooks[0].condition = pack.hooks[0].command = pack.environment["V"] = GetParam();
  for (const std::string& hooks : {text_of(emitted(pack, bundle::Layout::loose).project, ".codex/hooks.json"),
                                   text_of(emitted(pack, bundle::Layout::plugin).plugin, "hooks/hooks.json")}) {
    const std::string command = Json::parse(hooks).at("/hooks/SessionStart/0/hooks/0/command"_json_pointer);
    const Strings words = printed_words({"bash", "-c", R"(printf '\036%s' )" + command});
    EXPECT_THAT(Strings(std::ranges::find(words, "--matcher"), words.end()),
                ElementsAre("--matcher", GetParam(), "--if", GetParam(), "--env", "V=" + GetParam(), "--", GetParam()));
  }
}

TEST_P(HostileText, StaysOneWordWhenAShellStartsAServer) {
  model::Pack pack = small_pack();
  pack.servers[0].command = "printf";
  pack.servers[0].args = {R"(\036%s)", GetParam(), "${KIT_UNSET:-it's $(echo \"a\")}", "--from=.claude/docs"};
  const Json file = Json::parse(text_of(emitted(pack, bundle::Layout::plugin).plugin, ".mcp.json"));
  Strings argv = file.at("/mcpServers/tool/args"_json_pointer);
  argv.insert(argv.begin(), file.at("/mcpServers/tool/command"_json_pointer).get<std::string>());
  EXPECT_THAT(printed_words(argv), ElementsAre("", GetParam(), "it's $(echo \"a\")", "--from=.codex/docs"));
}

TEST(Servers, FindAHookScriptThatTheirEnvironmentNames) {
  model::Pack pack = small_pack();
  pack.documents = {document(".claude/hooks/lib.txt")};
  pack.servers[0].env["LIB"] = ".claude/hooks/lib.txt";
  const Emitted out = emitted(pack, bundle::Layout::plugin);
  EXPECT_THAT(text_of(out.plugin, ".mcp.json"), HasSubstr("LIB=.codex/hooks/lib.txt exec serve"));
  EXPECT_TRUE(out.project.contains(RelPath(".codex/hooks/lib.txt")));
}

TEST(PathClash, IsRefusedAtAFileOfTheSource) {
  for (const Strings& sources : std::vector<Strings>{{".claude/docs/a.md", ".claude/docs/A.md"},
                                                     {".claude/docs/claude-notes.md", ".claude/docs/claude.md"},
                                                     {".claude/docs/Notes", ".claude/docs/notes/a/b.md"},
                                                     {".claude/docs/notes/a/b.md", ".claude/docs/Notes"},
                                                     {".claude/commands/go/data.bin"}}) {
    for (const bundle::Layout layout : {bundle::Layout::loose, bundle::Layout::plugin}) {
      model::Pack pack = small_pack();
      std::ranges::transform(sources, std::back_inserter(pack.documents), document);
      pack.documents.back().is_seed = sources.size() > 1;
      Diagnostics diagnostics;
      std::ignore = emit(pack, {}, layout, diagnostics);
      ASSERT_THAT(codes_of(diagnostics), ElementsAre("path-clash")) << sources.back();
      EXPECT_EQ(diagnostics.all()[0].place.file, sources.back());
    }
  }
}

TEST(PathClash, WithAGeneratedFileNamesTheUsersOwn) {
  model::Pack pack = small_pack();
  pack.documents = {document(".claude/hooks/kit-adapter")};
  Diagnostics diagnostics;
  std::ignore = emit(pack, {}, bundle::Layout::loose, diagnostics);
  ASSERT_TRUE(diagnostics.has_errors());
  EXPECT_EQ(diagnostics.all()[0].place.file, ".claude/hooks/kit-adapter");
}

TEST(PathClash, IsNotASharedPrefix) {
  model::Pack pack = small_pack();
  pack.documents = {document(".claude/docs/a"), document(".claude/docs/a.md"), document(".claude/docs/ab/c")};
  const auto documents = [](const model::Pack& one) {
    return subtree(emitted(one, bundle::Layout::loose).project, RelPath(".codex/docs")).size();
  };
  const std::size_t with_them = documents(pack);
  pack.documents.clear();
  EXPECT_EQ(with_them - documents(pack), 3U);
}

std::string stored_descriptor() { return os::read_file(CCGS_FIXTURES "/formats/descriptor-1.json").bytes(); }

TEST(Descriptor, RoundTrips) {
  for (const bundle::Layout layout : {bundle::Layout::loose, bundle::Layout::plugin}) {
    const std::string text = emitted(small_pack(), layout).project.at(bundle::descriptor_path("kit", layout)).bytes();
    EXPECT_EQ(bundle::descriptor_text(bundle::parse_descriptor(text, "file")), text);
  }
}

TEST(Descriptor, OpensFormatOne) {
  const bundle::Descriptor descriptor = bundle::parse_descriptor(stored_descriptor(), "file");
  EXPECT_EQ(descriptor.layout, bundle::Layout::plugin);
  EXPECT_EQ(descriptor.scope, model::Scope::everywhere);
  EXPECT_EQ(descriptor.agents.at("level-reviewer").effort, "high");
  EXPECT_EQ(descriptor.seeds.at(".codex/docs/style.md").path, ".claude/docs/style.md");
  EXPECT_EQ(bundle::descriptor_text(descriptor), stored_descriptor());
}

TEST(Descriptor, RefusesWhatItCannotTrust) {
  const auto code_with = [](const std::string& patch) {
    Json json = Json::parse(stored_descriptor());
    json.merge_patch(Json::parse(patch));
    return failure_of([&] { std::ignore = bundle::parse_descriptor(json.dump(), "file"); }).code.str();
  };
  EXPECT_EQ(code_with(R"({"later": 1})"), "");
  EXPECT_EQ(code_with(R"({"format": 2, "pack": null})"), "newer-format");
  for (const char* patch :
       {R"({"format": 0})", R"({"pack": "../x"})", R"({"pack": ""})", R"({"version": null})", R"({"layout": "flat"})",
        R"({"scope": "all"})", R"({"skills": ["../x"]})", R"({"agents": {"../x": {}}})", R"({"agents": []})",
        R"({"blocks": ["../x"]})", R"({"entries": ["/x"]})", R"({"seeds": {"../x": {}}})",
        R"({"seeds": {"x": {"claude_copy": "../x"}}})"}) {
    EXPECT_EQ(code_with(patch), "bad-descriptor") << patch;
  }
}

}  // namespace
}  // namespace ccgs::emit
