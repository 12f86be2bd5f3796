// What the rewriter does to lists of folders, to written imports and to the wording of later Claude Code.
#include "os/process.h"
#include "scratch_folder.h"
#include "support.h"
#include "translate/rewriter.h"

namespace ccgs::translate {
namespace {

using Changes = std::vector<std::pair<std::string, std::string>>;

std::string in_codex(const std::string& text, TextKind kind) {
  return rewrite(text, kind, {.pack = "kit", .placement = {"kit", HookHome::project, {}}}).text;
}

void expect_changes(TextKind kind, const Changes& changes, const std::string& ending = "") {
  for (const auto& [source, expected] : changes) {
    EXPECT_EQ(in_codex(source + ending, kind), expected + in_codex(ending, kind));
  }
}

void expect_kept(TextKind kind, const Strings& texts) {
  for (const std::string& text : texts) {
    EXPECT_EQ(in_codex(text, kind), text);
  }
}

std::string printed_in(const ScratchFolder& folder, const std::string& script) {
  const std::string program = "cd \"$1\" || exit\n" + in_codex(script, TextKind::shell);
  return os::run_process({.argv = {"bash", "-c", program, "bash", folder.path().string()}}).out;
}

TEST(SkipLists, ShellScriptsStillFindTheProjectsOwnFileAlone) {
  const ScratchFolder project(
      {{".claude/a.txt", "x"}, {".codex/a.txt", "x"}, {".agents/a.txt", "x"}, {"src/agents/a.txt", "x"}});
  for (const char* script : {
           "find . -name .claude -prune -o -type f -print",
           "find . -type d -name '.claude' -prune -o -type f -print",
           R"(find . \( -name .git -o -name .claude \) -prune -o -type f -print)",
           R"(ROOT=.; find . -path "$ROOT/.claude" -prune -o -type f -print)",
           "find . -type f -not -path './.claude/*'",
           "grep -rl --exclude-dir=.claude x .",
           "grep -rl --exclude-dir={.git,.claude} x .",
           "find . -type f | grep -v '.claude/'",
           "find . -type f | grep -vF '/.claude/'",
           R"(find . -type f | grep -Ev '/(\.git|\.claude)/')",
           R"(find . -type f | grep -v '\.git/\|\.claude/')",
           "for f in $(find . -type f); do\n case $f in\n  ./.git/*|./.claude/*) ;;\n  *) echo $f ;;\n esac\ndone",
           R"(SKIP=".claude .git"; grep -rl $(printf -- '--exclude-dir=%s ' $SKIP) x .)",
           "SKIP=\".git|.claude\"\nfind . -type f | grep -Ev \"^./($SKIP)/\"",
           "skip=(\n  .git\n  .claude\n)\ngrep -rl \"${skip[@]/#/--exclude-dir=}\" x .",
           "git init -q .\ngit ls-files -o -- . ':!.claude' | sed 's|^|./|'\nrm -rf .git",
       }) {
    EXPECT_EQ(printed_in(project, script), "./src/agents/a.txt\n") << in_codex(script, TextKind::shell);
  }
}

TEST(SkipLists, OptionsAndWordsGainOurFolders) {
  expect_changes(TextKind::shell, {{"rsync -a --exclude .claude a b",
                                    "rsync -a --exclude .claude --exclude .codex --exclude .agents a b"},
                                   {"rg -g '!.claude/**' x", "rg -g '!.claude/**' -g '!.codex/**' -g '!.agents/**' x"},
                                   {"IGNORED=\".claude,.git\"", "IGNORED=\".claude,.codex,.agents,.git\""},
                                   {"for d in .git .claude; do", "for d in .git .claude .codex .agents; do"}});
  expect_changes(TextKind::markdown,
                 {{"Run `grep -r --exclude-dir=.claude x`.",
                   "Run `grep -r --exclude-dir=.claude --exclude-dir=.codex --exclude-dir=.agents x`."}});
}

TEST(SkipLists, ListsOfOtherLanguagesGainOurFolders) {
  expect_changes(TextKind::script,
                 {{R"(SKIP = {".claude", "dist"})", R"(SKIP = {".claude", ".codex", ".agents", "dist"})"},
                  {"if d not in ('.git', '.claude'):", "if d not in ('.git', '.claude', '.codex', '.agents'):"},
                  {"ignore_patterns('.claude', '*.pyc')", "ignore_patterns('.claude', '.codex', '.agents', '*.pyc')"},
                  {"new Set([\n  'node_modules',\n  '.claude/',\n])",
                   "new Set([\n  'node_modules',\n  '.claude/', '.codex/', '.agents/',\n])"}});
}

TEST(SkipLists, LookAlikesStay) {
  expect_kept(TextKind::shell,
              {"[ -d .git ] || [ -d .claude ]", "find . -name .claude -prune -exec rm -r {} +", "find . -name .claude",
               "cp -r .claude backup", "ls .claude | wc -l", "sed 's|.claude|x|'",
               "NOTE=\"skipping the .claude folder\"", "SKIP=\".claude .codex .agents\"",
               "rsync --exclude \"$HOME/.claude\" a b", "# --exclude .claude", "DIRS=(.claude docs)"});
  expect_kept(TextKind::script, {"skip = ['.claude', '.codex']", "join(ignoreRoot, '.claude')",
                                 "run(['rsync', '--exclude', '.claude', a, b])", "ignored = {'.claude': 1}",
                                 "made = ['.claude', 'docs']"});
  expect_kept(TextKind::markdown, {"Skip .git, .claude and node_modules.", "Skip `.claude` and `.git`."});
}

TEST(WrittenImports, AScriptFindsTheLineThatAnotherWrites) {
  for (const char* write : {
           "echo '@docs/x/web.md' >>CLAUDE.md",
           R"(printf '\n@docs/x/%s\n@docs/x/web.md\n' a >>CLAUDE.md)",
           R"(echo '@docs/x/old.md' | awk '/^@docs\/x\/[a-z]+\.md/ { print "@docs/x/web.md" }' >>CLAUDE.md)",
           R"(echo '@docs/x/old.md' | awk '/^@docs\/x\/[a-z]+\.md$/ { print "@docs/x/web.md" }' >>CLAUDE.md)",
           "echo '@docs/x/old.md' | sed 's|^@docs/x/.*md$|@docs/x/web.md|' >>CLAUDE.md",
       }) {
    for (const char* find : {"grep '^@docs/x/web'", R"(grep -E '^@docs/x/[a-z]+\.md$')", "grep -F '@docs/x/web.md'",
                             "grep -xF '@docs/x/web.md'"}) {
      const std::string script = std::string(write) + "\n" + find + " CLAUDE.md";
      EXPECT_EQ(printed_in(ScratchFolder(), script), "Read docs/x/web.md before you start work.\n")
          << in_codex(script, TextKind::shell);
    }
  }
}

TEST(WrittenImports, TextsAskForALineThatWorks) {
  expect_changes(
      TextKind::markdown,
      {{"Add `@docs/<x>.md` there.", "Add `` Read `docs/<x>.md` before you start work. `` there."},
       {"```\n@.claude/docs/a.md\n```", "```\nRead `.codex/docs/a.md` before you start work.\n```"},
       {"<!-- SLOT: put @a/b.md below -->", "<!-- SLOT: put \"Read `a/b.md` before you start work.\" below -->"},
       {"Install `@scope/docs`, or ask me@a.md.", "Install `@scope/docs`, or ask me@a.md."}},
      "\n\nSee CLAUDE.md.");
  expect_changes(TextKind::script,
                 {{"out.write('@docs/a.md\\n')", "out.write('Read docs/a.md before you start work.\\n')"}},
                 "\nprint('CLAUDE.md')");
  expect_kept(TextKind::markdown, {"Type `@docs/a.md` to attach it.", "CLAUDE.md holds only `@AGENTS.md`."});
  expect_kept(TextKind::shell, {"grep '^@scope/' list", "curl -d '@body.md' x", "grep '^@@' AGENTS.md"});
}

TEST(Schemes, OneWithNoHostStandsForTheRoot) {
  expect_changes(TextKind::markdown, {{"`-s res://.claude/docs/a.gd`", "`-s res://.codex/docs/a.gd`"}});
  expect_kept(TextKind::markdown, {"https://example.com/.claude/docs/a.md", "file:///srv/.claude/docs/a.md"});
}

TEST(LaterWording, GetsItsCodexForm) {
  expect_changes(TextKind::markdown, {{"Start `qa` via `Agent` for a check.",
                                       "Start `qa` via `spawn_agent` (then `wait_agent`) for a check."},
                                      {"Start qa via Agent.", "Start qa via `spawn_agent` (then `wait_agent`)."},
                                      {"Issue all `Agent` calls first.", "Issue all `spawn_agent` calls first."},
                                      {"Spawn a `general-purpose` agent with an `effort` input.",
                                       "Spawn a `default` agent with a `reasoning_effort` input."},
                                      {"Ask with the question tool.", "Ask with numbered choices."},
                                      {"Then `Read` the plan.", "Then read the plan."}});
  expect_kept(TextKind::markdown, {"A general-purpose parser.", "Built via Agent SDK.", "The Agent calls home.",
                                   "Set the `effort` parameter of a task.", "`ls`/`Read` the files."});
}

}  // namespace
}  // namespace ccgs::translate
