"""Translation changes what would fail in Codex, and leaves the rest as its author wrote it."""

import json
import re

import pytest
import yaml

from harness.cases import copy_case
from harness.hooks import LAYOUTS, deliver

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)
PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit", "version": "1.0.0"}'}


def page(body, description="Does it."):
    return f"---\ndescription: {description}\n---\n{body}\n"


def installed_skills(world, layout):
    """Delivers `source`, and gives the folder that holds its skills."""
    project = world.git_init("project")
    folder = deliver(world, layout, "source", "project")
    return project / ".agents/skills" if layout == "loose" else folder / "skills"


def own_text(skill):
    """A skill's body without its frontmatter and the notes before it."""
    body = (skill / "SKILL.md").read_text().split("\n---\n", 1)[1].lstrip("\n")
    return re.sub(r"\A\*\*In Codex\*\*\n\n.*?\n\n", "", body, flags=re.S).rstrip("\n")


def translated(world, bodies, more=PLUGIN, folder="skills"):
    """Each body as the text of a skill of its own, after a loose export."""
    world.write({f"{folder}/s{number}/SKILL.md": page(body) for number, body in enumerate(bodies)}, "source")
    world.write({f"{folder}/next/SKILL.md": page("Go on."), **more}, "source")
    skills = installed_skills(world, "loose")
    return [own_text(skills / f"s{number}") for number in range(len(bodies))]


def shell_block(text):
    return re.search(r"```sh\n(.*?)```", text, re.S)[1]


@in_both_layouts
def test_script_data_paths(world, layout):
    copy_case(world, "script-data-paths")
    script = installed_skills(world, layout) / "sync/scripts/sync.sh"
    assert script.read_bytes() == (world.path / "source/skills/sync/scripts/sync.sh").read_bytes()
    world.write({"CLAUDE.md": "Claude rules.\n"}, "project")
    world.exec("sh", script, cwd="project")
    assert world.read("project/AGENTS.md") == "Codex rules.\n"


@in_both_layouts
def test_text_for_two_hosts(world, codex, layout):
    copy_case(world, "text-for-two-hosts")
    text = own_text(installed_skills(world, layout) / "ask")
    prefix = "dual:" if layout == "plugin" else ""
    source = world.read("source/skills/ask/SKILL.md").split("---\n", 2)[2]
    assert text.startswith(source[: source.index("```yaml")].replace("`$next`", f"`${prefix}next`"))
    calls = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", text, re.S)]
    assert calls == [
        {"spawn_agent": {"agent_type": "default", "prompt": "go"}},
        {"spawn_agent": {"agent_type": "helper"}},
    ]
    session = codex.session(world.path / "project", prompt=f"${prefix}next").assert_clean()
    assert [skill["name"] for skill in session.injected_skills] == [f"{prefix}next"]
    assert {"default", "helper"} <= set(session.agents)
    findings = json.dumps(world.json("lint", "source"))
    assert all(name in findings for name in ("TaskCreate", "EnterPlanMode", "mcp__plugin_dual_db__query"))


@in_both_layouts
def test_skill_name_inside_paths(world, layout):
    copy_case(world, "skill-name-inside-paths")
    source = world.read("source/.claude/skills/pack/SKILL.md").split("---\n", 2)[2].rstrip("\n")
    call = "$source:plan" if layout == "plugin" else "$plan"
    assert own_text(installed_skills(world, layout) / "pack") == source.replace("`/plan`", f"`{call}`", 1)


def test_escaped_dollar_in_skill(world):
    copy_case(world, "escaped-dollar-in-skill")
    text = own_text(installed_skills(world, "loose") / "scores")
    assert world.exec("sh", "-c", shell_block(text)).stdout == "ada\n"
    assert "the table <arguments>:" in text


@in_both_layouts
def test_own_script_by_home_path(world, layout):
    copy_case(world, "own-script-by-home-path")
    skills = installed_skills(world, layout)
    command = shell_block(own_text(skills / "palette")).replace("<plugin>", str(skills.parent))
    assert world.exec("sh", "-c", command, cwd="project").stdout == "PALETTE-OCHRE\n"


STAYS = [
    "Read AGENTS.md first.\n\nThen read CLAUDE.md.",
    "Use the Task tool on Claude, or the agent tool of Gemini.",
    "Look in `.claude/skills/` and `.agents/skills/`.",
    "## Claude Code\n\nRun `/next` with AskUserQuestion.\n\n## Cursor\n\nNothing yet.",
    "| Step | Claude Code | Codex |\n|---|---|---|\n| Ask | `AskUserQuestion` | text |\n| Go | `/next` | - |",
    "In Claude Code, run:\n\n```\n/next\n```",
    'Test it with `claude -p "/next"`.',
    "Claude Code scans `.claude/skills/` at start.",
    "Claude must answer in JSON, and Claude should be brief.",
    "Put it in `.claude/settings.json`, `.claude/rules/x.md` or `.claude/kit.local.md`.",
    "Add `CLAUDE.local.md` to `.gitignore`, and fill in `CLAUDE.md.template`.",
    "Save the agent to `.claude/agents/new.md`.",
    '```json\n{"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/a.sh"}\n```',
    "```markdown\n---\nallowed-tools: AskUserQuestion, Read\n---\nFix $ARGUMENTS\n```",
    '```bash\n#!/bin/bash\ncd "$CLAUDE_PROJECT_DIR"\n```',
    "```bash\ngrep -c 'subagent_type[=:]' log\n```",
    "```yaml\nsteps:\n  - AskUserQuestion\n  - use: WebFetch\n```",
    "Load it with `select:AskUserQuestion`.",
    "Tools: Read, Grep, WebSearch, WebFetch.",
    "If the script returns `/next now`, stop.",
    "Crawl these URLs: /about, /contact and /next.",
    "Use the @agent.tool decorator, and @app.route for pages.",
    "Flag changes to `CLAUDE.md`, `MEMORY.md` or `.mcp.json`.",
    "Make it ready for Claude Code.\n\nWrite a CLAUDE.md.",
    "Type `/next` inside Claude Code.",
    "Do not use the `Write` tool, which the harness blocks.",
    'Its prompt:\n\n    /next now\n\nStart `launch -w a --title b "/next now"`.',
    "Use `.claude/skills/<name>/` for Claude skills.",
    "Mind that CLAUDE.md is written for Claude alone.",
    "For input, use the `$ARGUMENTS` placeholder.",
    "Verify ${CLAUDE_PLUGIN_ROOT} usage.",
    '```json\n["Skill(kit:next)", "Bash(ls)"]\n```',
    "| Tool | Allow it when |\n|---|---|\n| `WebSearch` | it looks |\n| `Read` | it reads |\n| `Bash` | it builds |",
    "```markdown\n---\nargument-hint: [type]\n---\nCommit.\n```\n\n**Usage:** `/next feat`",
    "The variable `${CLAUDE_PLUGIN_ROOT}` is not always set.",
    "Open the screenshot with the Read tool.",
    "Use the Grep tool, not bash grep.",
    "Never WebFetch a rendered page.",
    "Import from @/components, go to `#/next` or navigate to /next; see `a`/next.",
    "Install it: `cp -r next ~/.claude/skills/next`",
    "**AskUserQuestion ツールで確認**",
    "Frage per AskUserQuestion nach dem Ziel. Suche mittels WebSearch.",
    "Zapytaj za pomoca AskUserQuestion o wybor.",
    "- Claude: use the Task tool\n- Gemini CLI: use delegate_to_agent",
    "| Claude | Gemini |\n|---|---|\n| the Task tool | a |\n| CLAUDE.md | b |",
    "Cursor has no TodoWrite tool; use a list there.",
    '```\nTask(\n  subagent_type="general-purpose",\n  run_in_background=true)\n```',
    "Agent 도구의 `subagent_type` 을 지정한다",
    "Run `cp -r other-kit/.claude/skills/a .`, then the built-in `/next`.",
    "Use ${CLAUDE_PLUGIN_ROOT} for portability.",
    "Usa TodoWrite para la lista de tareas.",
    "Verwende AskUserQuestion, um den Nutzer zu fragen.",
    "現在のブランチ: !`git branch`",
]
CHANGES = {
    "Use the AskUserQuestion tool, TodoWrite and more.": "Use numbered choices, TodoWrite and more.",
    "```yaml\nplan: option A\nsubagent_type: x\n```": "```yaml\nplan: option A\nagent_type: x\n```",
    "Follow CLAUDE.md, then run /next.": "Follow AGENTS.md, then run $next.",
    "Write the Codex entry, then use AskUserQuestion.": "Write the Codex entry, then use numbered choices.",
    "Ask Codex and Claude, then run `/next`.": "Ask Codex and Claude, then run `$next`.",
    "## Claude Code\n## Cursor\nRun `/next`.": "## Claude Code\n## Cursor\nRun `$next`.",
    "Create it in `.claude/skills/new/`.": "Create it in `.agents/skills/new/`.",
    'Task tool で subagent_type="Explore" を指定': '`spawn_agent` tool で agent_type="explorer" を指定',
    "まず @docs/a.md を読む": "まず @`docs/a.md` を読む",
    '```json\n{"subagent_type": "general-purpose"}\n```': '```json\n{"agent_type": "default"}\n```',
    '```\nTask(prompt="a", subagent_type="Plan")\n```': '```\nspawn_agent(prompt="a", agent_type="default")\n```',
    "It costs \\$1.00, not \\$ARGUMENTS or \\$HOME.": "It costs $1.00, not $ARGUMENTS or \\$HOME.",
    "Read $HOME/.claude/plugins/cache/m/kit/1/skills/next/SKILL.md": "Read .agents/skills/next/SKILL.md",
    "Run `cd x && ${CLAUDE_PLUGIN_ROOT}/a.sh`": "Run `cd x && <project>/.codex/packs/kit/a.sh`",
}


def test_text_that_was_right_stays(world):
    assert translated(world, STAYS) == STAYS


def test_text_that_would_fail_changes(world):
    assert translated(world, [*CHANGES]) == [*CHANGES.values()]


def test_a_name_that_must_stay_is_explained_once(world):
    translated(world, ["**AskUserQuestion ツールで確認**", "Tools: Read, WebFetch."])
    assert world.read("project/.agents/skills/s0/SKILL.md").count("`AskUserQuestion` stands for") == 1
    assert "In Codex" not in world.read("project/.agents/skills/s1/SKILL.md")


def test_a_skill_about_claude_code_keeps_its_examples_but_finds_its_own_files(world):
    lesson = "A PreToolUse hook goes in hooks.json. Use the Task tool, `$ARGUMENTS` and `${CLAUDE_PLUGIN_ROOT}/x.sh`."
    files = {
        "skills/hooks/SKILL.md": page(lesson + "\nRun ${CLAUDE_PLUGIN_ROOT}/check.sh", "Write Claude Code hooks."),
        "skills/hooks/more.md": "Read CLAUDE.md with the Read tool.\n",
        "check.sh": "#!/bin/sh\n",
    }
    world.write(PLUGIN | files, "source")
    skill = installed_skills(world, "loose") / "hooks"
    assert own_text(skill) == lesson + "\nRun .codex/packs/kit/check.sh"
    assert (skill / "more.md").read_text() == files["skills/hooks/more.md"]


def test_a_page_named_after_claude_keeps_its_placeholders(world):
    listing = "- `$ARGUMENTS`\n- `${CLAUDE_SESSION_ID}`\n"
    translated(world, [], PLUGIN | {"skills/next/claude-arguments.md": listing, "skills/next/steps.md": listing})
    assert world.read("project/.agents/skills/next/claude-arguments.md") == listing
    assert "CODEX_THREAD_ID" in world.read("project/.agents/skills/next/steps.md")


def test_a_small_price_among_others_is_no_argument(world):
    text = "---\ndescription: Prices.\nargument-hint: [plan]\n---\nAim for >$0, or $50 at best. Then run `sum $1`.\n"
    translated(world, [], PLUGIN | {"skills/price/SKILL.md": text})
    body = own_text(world.path / "project/.agents/skills/price")
    assert body == "Aim for >$0, or $50 at best. Then run `sum <argument 1>`."


def test_a_skills_own_manual_and_history_stay(world):
    text = "Check with `ls ~/.claude/skills/next/`, then type /next.\n"
    translated(world, [], PLUGIN | {f"skills/next/{name}.md": text for name in ("README", "CHANGELOG", "steps")})
    kept = {path.stem for path in world.path.glob("project/.agents/skills/next/*.md") if path.read_text() == text}
    assert kept == {"README", "CHANGELOG"}


def test_a_lesson_that_saves_a_hook_stays_whole(world):
    lesson = "A PreToolUse hook goes in settings.json.\n\n```bash\ncat > .claude/hooks/new.sh <a\n"
    lesson += "chmod +x $CLAUDE_PROJECT_DIR/.claude/hooks/new.sh\n```"
    files = {".claude/skills/hooks/SKILL.md": page(lesson, "Write Claude Code hooks."), ".claude/hooks/a.sh": "true\n"}
    translated(world, [], files, ".claude/skills")
    assert own_text(world.path / "project/.agents/skills/hooks") == lesson


def test_a_link_to_a_file_that_stays_in_the_project_still_leads_there(world):
    files = {".claude/commands/fix.md": page("See [it](../../lib/README.md)."), "lib/README.md": "Lib.\n"}
    assert translated(world, ["See [it](../../../lib/README.md)."], files, ".claude/skills") == [
        "See [it](../../../lib/README.md)."
    ]
    assert own_text(world.path / "project/.agents/skills/fix") == "See [it](../../../lib/README.md)."


def test_a_server_with_an_empty_address_and_a_sample_password_stop_nothing(world):
    samples = "password: YWRtaW4=\n\nhttp://127.0.0.1:6666\\@1.1.1.1/"
    files = PLUGIN | {".mcp.json": '{"mcpServers": {"mail": {"type": "http", "url": ""}}}', "hooks/hooks.json": "[]\n"}
    assert translated(world, [samples], files) == [samples]
    assert "mcp_servers" not in "".join(path.read_text() for path in world.path.glob("project/.codex/*.toml"))


@in_both_layouts
def test_a_portable_plugin_comes_through_unchanged(world, layout):
    body = "Ask with the question tool, run /next or kit:next, and see [it](../next/SKILL.md) and `../../docs/a.md`."
    script = "#!/bin/sh\nfind . ! -path '*/.claude/*'\necho \"Run /next\"\n"
    files = {
        ".codex-plugin/plugin.json": '{"name": "kit", "skills": "./skills/"}',
        "skills/go/SKILL.md": page(body),
        "skills/go/run.sh": script,
        "skills/next/SKILL.md": page("In Codex, the user types `$go`."),
        "docs/a.md": "A\n",
    }
    world.write(PLUGIN | files, "source")
    skill = installed_skills(world, layout) / "go"
    moved = body.replace("../../docs", "../../../.codex/packs/kit/docs") if layout == "loose" else body
    assert own_text(skill) == moved
    assert (skill / "run.sh").read_text() == script


@in_both_layouts
def test_links_follow_a_file_that_is_renamed_or_moved(world, layout):
    files = {
        "skills/go/SKILL.md": page(
            "[a](part/SKILL.md) [b](./part/SKILL.md#top) [c](../../commands/fix.md) [d](t/CLAUDE.md)"
        ),
        "skills/go/part/SKILL.md": "[up](../SKILL.md) [peer](../other/SKILL.md)\n",
        "skills/go/other/SKILL.md": "Read `*/SKILL.md`, then `SKILL.md`.\n",
        "skills/go/t/CLAUDE.md": "A form.\n",
        "commands/fix.md": page("[a](../skills/go/part/SKILL.md) [readme](../README.md)"),
        "README.md": "Type /fix: [fix](./commands/fix.md)\n",
    }
    world.write(PLUGIN | files, "source")
    skills = installed_skills(world, layout)
    readme = skills.parent / "README.md" if layout == "plugin" else world.path / "project/.codex/packs/kit/README.md"
    pages = [*skills.rglob("*.md"), readme]
    links = [path.parent / link for path in pages for link in re.findall(r"\]\(([^)#]+)", path.read_text())]
    assert len(links) == 9
    assert [link for link in links if not link.is_file()] == []
    assert (skills / "go/other/SKILL.nested.md").read_text() == "Read `*/SKILL.nested.md`, then `SKILL.md`.\n"


LEFT_ALONE = {
    "branch.js": "const dir = runtime === 'claude' ? '.claude/skills' : '.agents/skills';\n",
    "eval.py": 'subprocess.run(["claude", "-p", "x"], cwd=".claude/skills")\n',
    "ask.sh": 'claude -p "$(cat CLAUDE.md)"\n',
    "reset.sh": "echo new > CLAUDE.md\n",
    "gemini.js": "const dir = runtime === 'claude' ? '.claude/skills' : '.gemini/skills';\n",
    "pipe.sh": "cat CLAUDE.md | claude\n",
    "bin.sh": '/usr/local/bin/claude -p "$(cat CLAUDE.md)"\n',
    "home.sh": "cp -r .claude/skills/ ~/.claude/skills/\n",
    "variable.sh": 'OUT="CLAUDE.md"\ncat tpl.md > "$OUT"\n',
    "variable.py": 'p = Path("CLAUDE.md")\np.write_text("x")\n',
    "copy.sh": "cp tpl.md CLAUDE.md 2>/dev/null && echo done\n",
    "move.sh": "mv new.md CLAUDE.md\n",
    "tee.sh": "gen | tee CLAUDE.md\n",
    "remove.sh": "if [ -f CLAUDE.md ]; then rm CLAUDE.md; fi\n",
    "open.py": 'open("CLAUDE.md", mode="w")\n',
    "write.rb": 'File.write("CLAUDE.md", "x")\n',
    "case.sh": "sed 's/a/b/' CLAUDE.md > agents.md\n",
    "install.sh": 'TO="${HOME}/.claude/skills"\ncp -r next "$TO"\necho "Done. Try: /next now"\n',
    "models.sh": "sed -n '/^---/,/^---/p' .claude/agents/*.md\n",
}


def test_a_script_changes_only_where_it_would_miss_a_moved_file(world):
    same = {
        "other.sh": '# .claude/skills and /next\ncp a "$tmp/.claude/"; ls .claude/rules .claude/cache\n',
        "tests/check.sh": "ls .claude/skills\n",
    }
    files = {f".claude/skills/next/{name}": text for name, text in (LEFT_ALONE | same).items()}
    follows = "ls {0}/skills gpt-5-codex; echo more >>{1}\nF={1}\n"
    follows += "tr a b <$F >CLAUDE.md.new && mv CLAUDE.md.new $F; rm -f $F.old\n"
    files |= {"CLAUDE.md": "Rules.\n", ".claude/skills/next/list.sh": follows.format(".claude", "CLAUDE.md")}
    translated(world, [], files, ".claude/skills")
    for name, text in (LEFT_ALONE | same | {"list.sh": follows.format(".agents", "AGENTS.md")}).items():
        assert world.read(f"project/.agents/skills/next/{name}") == text
    assert "script-left-alone" in world.run("diff", "source").codes
    world.run("build", "source", "--out", "dist")
    (report,) = (world.path / "dist/reports").iterdir()
    named = [item for item in json.loads(report.read_text())["items"] if "names and paths in it stay" in str(item)]
    assert sorted(item["file"].rpartition("/")[2] for item in named) == sorted(LEFT_ALONE)


@pytest.mark.parametrize("folder", ["hooks", "scripts"])
@pytest.mark.parametrize("work", ['claude -p "$(cat CLAUDE.md)"', "protect AGENTS.md CLAUDE.md .codex/hooks/*"])
def test_a_hook_that_is_left_alone_still_finds_its_helper(world, folder, work):
    hook = {"type": "command", "command": f"sh .claude/{folder}/a.sh"}
    files = {
        ".claude/settings.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}),
        f".claude/{folder}/a.sh": f". .claude/{folder}/lib.sh\n{work}\n",
        f".claude/{folder}/lib.sh": "true\n",
        "CLAUDE.md": "Rules.\n",
    }
    translated(world, [], files, ".claude/skills")
    assert world.read(f"project/.codex/{folder}/a.sh").endswith(f". .codex/{folder}/lib.sh\n{work}\n")


def test_a_development_file_that_is_named_in_a_roundabout_way_ships(world):
    hook = {"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/hooks/all.sh"}
    kept = dict.fromkeys(["docs/style guide.md", "doc/a.md", "hooks/lint_test.sh"], "x\n")
    files = {
        "hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}),
        "hooks/all.sh": 'for f in "$(dirname "$0")"/*_test.sh; do sh "$f"; done\n',
        "scripts/a.py": 'ROOT = Path(__file__).parent.parent\nROOT.joinpath("doc").glob("*.md")\n',
        "docs/spare.md": "x\n",
    }
    translated(
        world, ["Read `${CLAUDE_PLUGIN_ROOT}/docs/style guide.md`, run ../../scripts/a.py"], PLUGIN | files | kept
    )
    pack = world.path / "project/.codex/packs/kit"
    assert [name for name in [*kept, "docs/spare.md"] if (pack / name).exists()] == [*kept]


def test_a_script_that_runs_its_own_file_from_home_gets_a_warning(world):
    files = {"skills/go/SKILL.md": page("Go."), "skills/go/a.sh": "sh ~/.claude/skills/go/b.sh\n", "skills/go/b.sh": ""}
    world.write(PLUGIN | files, "source")
    assert "dead-path" in world.run("build", "source", "--out", "dist").codes


MARKED = """Run /next.
<!-- ccgs-pack: off -->
Run /next with CLAUDE.md and $ARGUMENTS.
<!-- ccgs-pack: on -->
<!-- ccgs-pack: only claude -->
FOR-CLAUDE
<!-- ccgs-pack: end -->
<!--ccgs-pack: Only Codex-->FOR-CODEX /next<!-- ccgs-pack: end --> or /next.
<!-- ccgs-pack: only codex
HIDDEN-FROM-CLAUDE /next
-->
`<!-- ccgs-pack: off -->` starts a passage, as /next says."""
UNMARKED = """Run $next.
Run /next with CLAUDE.md and $ARGUMENTS.
FOR-CODEX /next or $next.
HIDDEN-FROM-CLAUDE /next
`<!-- ccgs-pack: off -->` starts a passage, as $next says."""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markers_keep_a_passage_or_give_it_to_one_host(world, line_end):
    text = MARKED.replace("\n", line_end)
    script = "# ccgs-pack: off\nls .claude/skills\n# ccgs-pack: on\nls {}/skills\n"
    files = {"CLAUDE.md": text, ".claude/skills/next/a.sh": script.format(".claude")}
    assert translated(world, [text], files, ".claude/skills") == [UNMARKED]
    assert UNMARKED in world.read("project/AGENTS.md")
    assert world.read("project/.agents/skills/next/a.sh") == script.format(".agents")


@pytest.mark.parametrize("marker", ["only claude", "of", "end"])
def test_a_bad_marker_is_named_and_nothing_is_lost(world, marker):
    world.write(PLUGIN | {"skills/go/SKILL.md": page(f"One.\n<!-- ccgs-pack: {marker} -->\nKEPT")}, "source")
    world.git_init("project")
    assert "SKILL.md:5: warning[bad-marker]" in world.run("export", "source", "--into", "project").stderr
    assert "KEPT" in world.read("project/.agents/skills/go/SKILL.md")


def test_a_plugin_with_a_codex_manifest_that_knows_only_slash_calls_gets_codexs(world):
    manifest = {".codex-plugin/plugin.json": '{"name": "kit", "skills": "./skills/"}'}
    assert translated(world, ["Run /next with kit:next."], PLUGIN | manifest) == ["Run $next with kit:next."]


def test_a_folder_with_both_instruction_files_keeps_both(world):
    files = {"skills/s0/t/CLAUDE.md": "C\n", "skills/s0/t/AGENTS.md": "A\n"}
    assert translated(world, ["Copy t/CLAUDE.md."], PLUGIN | files) == ["Copy t/claude-notes.md."]
    assert [world.read(f"project/.agents/skills/s0/t/{name}.md") for name in ("claude-notes", "AGENTS")] == [
        "C\n",
        "A\n",
    ]


def test_a_plugins_own_pages_keep_their_words_unless_a_skill_sends_the_model_there(world):
    pages = dict.fromkeys(["CHANGELOG.md", "docs/guide.md"], "Run /next.\n")
    files = PLUGIN | pages | {"hooks/a.sh": 'cat "$CLAUDE_PLUGIN_ROOT/CHANGELOG.md"\n'}
    translated(world, ["Read ${CLAUDE_PLUGIN_ROOT}/docs/guide.md"], files)
    assert [world.read(f"project/.codex/packs/kit/{name}") for name in pages] == ["Run /next.\n", "Run $next.\n"]
