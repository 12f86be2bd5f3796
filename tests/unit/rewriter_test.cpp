#include "translate/rewriter.h"

#include <random>

#include "support.h"
#include "translate/rewrite_table.h"
#include "util/text.h"

namespace ccgs::translate {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

Vocabulary names(bundle::Layout layout) {
  return {.pack = "kit",
          .layout = layout,
          .skills = {{"start", "start"}, {"help", "help"}, {"kit:help", "help"}},
          .agents = {{"kit:critic", "critic"}},
          .placement = {"kit", layout == bundle::Layout::loose ? HookHome::project : HookHome::plugin, {}}};
}

Rewritten rewritten(const std::string& text, bundle::Layout layout = bundle::Layout::loose,
                    TextKind kind = TextKind::markdown) {
  const model::Skill skill{.name = "own", .argument_hint = "[file] [mode]"};
  const model::Pack pack;
  return rewrite(text, kind, names(layout), {.speaker = Speaker::skill, .pack = &pack, .skill = &skill});
}

void expect_in(bundle::Layout layout, const Cases& cases) {
  for (const auto& [source, expected] : cases) {
    EXPECT_EQ(rewritten(source, layout).text, expected) << name_of(layout);
  }
}

void expect_in_both(const Cases& cases) {
  expect_in(bundle::Layout::loose, cases);
  expect_in(bundle::Layout::plugin, cases);
}

TEST(Rewriter, QuestionsKeepTheirArticlesAndVerbs) {
  expect_in_both({
      {"Use `AskUserQuestion`:", "Use numbered choices:"},
      {"Use the `AskUserQuestion` tool to present it.", "Use numbered choices to present it."},
      {"Explain, then\ncall `AskUserQuestion` again.", "Explain, then\nuse numbered choices again."},
      {"Use `AskUserQuestion` with options:", "Ask a numbered-choice question with options:"},
      {"4. `AskUserQuestion` presents the plan", "4. A numbered-choice question presents the plan"},
      {"- [ ] `AskUserQuestion` used at the end", "- [ ] A numbered-choice question is used at the end"},
      {"No `AskUserQuestion` is used", "No numbered-choice question is used"},
      {"Close with an `AskUserQuestion` widget.", "Close with a numbered-choice question."},
      {"Use a second `AskUserQuestion`:", "Use a second numbered-choice question:"},
      {"in a single multi-tab `AskUserQuestion`", "in a single multi-part numbered-choice question"},
      {"Ask these as `AskUserQuestion` calls", "Ask these as numbered-choice questions"},
      {"Offer options via AskUserQuestion with three choices:", "Offer options as three numbered choices:"},
      {"## Decisions (AskUserQuestion)", "## Decisions (numbered choices)"},
  });
}

TEST(Rewriter, WidgetWordsChangeOnlyInATextThatAsks) {
  const Cases cases = {
      {"- Tab \"Scope\" — which?", "- Question \"Scope\" — which?"},
      {"Always close with this widget.", "Always close with this question."},
      {"One list with `multiSelect: true` for all.", "One list with several answers allowed for all."},
  };
  for (const auto& [source, expected] : cases) {
    expect_in_both({{"Use AskUserQuestion.\n" + source, "Use numbered choices.\n" + expected}, {source, source}});
  }
}

TEST(Rewriter, DelegationSpawnsAndWaits) {
  expect_in_both({
      {"Spawn `qa` via Task to check.", "Spawn `qa` via `spawn_agent` (then `wait_agent`) to check."},
      {"Use the Task tool to ask.", "Use `spawn_agent` (then `wait_agent`) to ask."},
      {"Use the Agent tool to ask.", "Use `spawn_agent` (then `wait_agent`) to ask."},
      {"If an agent (via Task) fails", "If an agent (via `spawn_agent`) fails"},
      {"agents spawned via `Task`.", "agents spawned via `spawn_agent`."},
      {"Issue all Task calls first.", "Issue all `spawn_agent` calls first."},
      {"as parallel Task\nagents", "as parallel subagents"},
      {"running as a Task subagent,", "running as a subagent,"},
      {"- `subagent_type: writer`", "- `agent_type: writer`"},
      {"`subagent_type: \"general-purpose\"`", "`agent_type: \"default\"`"},
      {"Pass a `subagent_type`.", "Pass an `agent_type`."},
      {"Ask kit:critic.", "Ask critic."},
  });
}

TEST(Rewriter, OtherToolsBecomeWhatCodexHas) {
  expect_in_both({
      {"Ask before using Write/Edit tools", "Ask before using `apply_patch`"},
      {"Use the Edit tool to replace it.", "Use `apply_patch` to replace it."},
      {"Do not use Write or Edit.", "Do not use `apply_patch`."},
      {"If not, use Write to create it.", "If not, use `apply_patch` to create it."},
      {"Open it with the Read tool.", "Open it with `cat`."},
      {"Run it via `Bash`.", "Run it via the shell."},
      {"Use Glob and Grep to find it.", "Use `rg` to find it."},
      {"Use `Glob` to check.", "Use `rg --files` to check."},
      {"1. Glob `a/*.md` and read them.", "1. List `a/*.md` and read them."},
      {"Glob for bug files.", "Look for bug files."},
      {"- Grep `src/` for keys.", "- Search `src/` for keys."},
      {"Use WebSearch and WebFetch to find it.", "Use web search to find it."},
      {"If WebSearch fails, use WebFetch.", "If web search fails, use web access."},
      {"Track it with TodoWrite.", "Track it with a checklist."},
      {"Load it via the Skill tool.", "Load it by reading its `SKILL.md`."},
      {"Open a fresh Claude Code session.", "Open a fresh Codex session."},
      {"Type `/` in Claude Code to list them.", "Type `$` in Codex to list them."},
      {"Use when Claude needs a form.", "Use when Codex needs a form."},
  });
}

TEST(Rewriter, WrittenOutSearchesBecomeCommands) {
  expect_in_both({
      {R"(Glob pattern="design/*.md")", "rg --files -g 'design/*.md'"},
      {R"(Grep pattern="## A" glob="d/*.md" output_mode="content" -A 4)", "rg -n -e '## A' -g 'd/*.md' -A 4"},
      {R"(Grep pattern="it's \"x\"" path=".claude/docs" output_mode="files_with_matches")",
       R"(rg -l -e 'it'\''s "x"' '.codex/docs')"},
      {R"(Glob pattern=".claude/agents/*.md")", "rg --files -g '.codex/agents/*.toml' --hidden"},
      {"Use `Glob('a/*.md')` first.", "Use `rg --files -g 'a/*.md'` first."},
      {R"(Grep pattern="never closed)", R"(Grep pattern="never closed)"},
  });
}

TEST(Rewriter, PlaceholdersAreLeftForTheModelToFill) {
  expect_in_both({
      {"Fix $ARGUMENTS, then $ARGUMENTS[0].", "Fix <arguments>, then <argument 1>."},
      {"Open $1 in mode $2.", "Open <argument 1> in mode <argument 2>."},
      {"Run ${CLAUDE_SKILL_DIR}/go.sh", "Run <skill-dir>/go.sh"},
      {"Branch: !`git branch`", "Branch: the output of `git branch`"},
  });
}

TEST(Rewriter, CallsAndPathsFollowTheLayout) {
  expect_in(bundle::Layout::loose, {{"Run `/start`, then /kit:help.", "Run `$start`, then $help."},
                                    {"See `.claude/skills/help/SKILL.md`.", "See `.agents/skills/help/SKILL.md`."},
                                    {"Run .claude/hooks/a.sh", "Run .codex/hooks/a.sh"}});
  expect_in(bundle::Layout::plugin, {{"Run `/start`, then /kit:help.", "Run `$kit:start`, then $kit:help."},
                                     {"See `.claude/skills/help/SKILL.md`.", "See `<plugin>/skills/help/SKILL.md`."},
                                     {"Run .claude/hooks/a.sh", "Run <plugin>/hooks/a.sh"}});
  expect_in_both({{"See .claude/docs/a.md.", "See .codex/docs/a.md."},
                  {"See `.claude/agents/qa.md` and CLAUDE.md.", "See `.codex/agents/qa.toml` and AGENTS.md."},
                  {"See .claude/rules/ui.md", "See .codex/docs/rules/ui.md"}});
}

TEST(Rewriter, ScriptsChangeOnlyInMessagesAndPaths) {
  expect_in(bundle::Layout::loose,
            {{"```sh\necho \"Run /help\"\ncat /help\n```", "```sh\necho \"Run \\$help\"\ncat /help\n```"}});
  EXPECT_EQ(rewritten("echo \"Run /start\"; cd /start # via Task", bundle::Layout::loose, TextKind::shell).text,
            "echo \"Run \\$start\"; cd /start # via Task");
  EXPECT_EQ(rewritten(R"(say="Done. Run /help"; do="ls /help")", bundle::Layout::loose, TextKind::shell).text,
            R"(say="Done. Run \$help"; do="ls /help")");
}

const Strings& look_alikes() {
  static const Strings kTexts = {
      "## Understand the Task",
      "| Task | Owner |",
      "- Task: write it",
      "Open it via Task Manager.",
      "```csharp\nawait Task.Delay(1000);\n```",
      "Return `Task` for async code.",
      "Free below $1M or $200K.",
      "Read the file. Write tool descriptions. Edit the text.",
      "Use Edit mode in Git Bash.",
      "Glob patterns are Global.",
      "Press Tab to focus the widget.",
      "Claude Code Game Studios calls the Claude API.",
      "Opus Magnum is a game.",
      "https://example.com/start/.claude/CLAUDE.md",
      "See docs/start and /start/here and /unknown.",
      "GET /help",
      R"(Call `filepath.Glob("*.go")`.)",
      "See ~/.claude/CLAUDE.md",
      "See .claude/settings.json",
      "Type /compact now.",
  };
  return kTexts;
}

TEST(Rewriter, LookAlikesStayAndNeedNoNote) {
  for (const std::string& text : look_alikes()) {
    expect_in_both({{text, text}});
    EXPECT_THAT(rewritten(text).notes, IsEmpty()) << text;
  }
}

TEST(Rewriter, EachRewriteBringsItsNote) {
  EXPECT_THAT(rewritten("Use AskUserQuestion.").notes, ElementsAre("choices"));
  EXPECT_THAT(rewritten("Spawn it via Task.").notes, ElementsAre("delegation"));
  EXPECT_THAT(rewritten("Use a Haiku agent.").notes, ElementsAre("tiers"));
  for (const Term& term : rewrite_table().terms) {
    for (const std::string& key : {term.note, term.only_with}) {
      EXPECT_EQ(notes_text({key}, names(bundle::Layout::loose)).empty(), key.empty()) << term.word;
    }
    for (const Form& form : term.forms) {
      EXPECT_FALSE(contains(form.replacement, "{")) << term.word << ": " << form.replacement;
    }
  }
}

TEST(Rewriter, TextWithNoClaudeismIsUnchanged) {
  const Strings words = {"use", "the",  "via", "task", "tool", "Read",   "an", "`",   "**",    "```",    "|", "$",
                         "$5M", "a/b",  "/",   ":",    ".",    "widget", "é",  "Tab", "\"",    "(",      "@", "\\",
                         "-",   "glob", "\n",  "\r\n", "\n\n", "claude", "—",  "> ",  "Tasks", "Global", "{", "1."};
  std::mt19937 random(4);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (auto count = random() % 40; count > 0; --count) {
      const std::string& word = words[random() % words.size()];
      text += word == "Read" ? "Read files " : word == "$" ? "$ " : word + (random() % 4 == 0 ? "" : " ");
    }
    text += "\n\n" + (contains(text, "`") ? "" : look_alikes()[random() % look_alikes().size()]);
    expect_in_both({{text, text}});
  }
}

}  // namespace
}  // namespace ccgs::translate
