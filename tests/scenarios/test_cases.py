"""Each case in tests/fixtures/cases, held to its expected.md."""

import json
import re
import shutil
import tomllib
from pathlib import Path

import pytest
import yaml

from harness import spawn, tool
from harness.cases import CASES, copy_case
from harness.exporting import CONFIG, append, export, replace
from harness.hooks import LAYOUTS, deliver
from harness.kit import kit_script

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)


def delivered(world, layout, name, more=None):
    """Puts a case's source, with `more` files of its kind, into `project`."""
    copy_case(world, name)
    world.write(more or {}, "source")
    project = world.git_init("project")
    deliver(world, layout, "source", "project")
    return project


def call(layout, *skills, pack="source"):
    return " ".join(f"${skill}" if layout == "loose" else f"${pack}:{skill}" for skill in skills)


def listed(session):
    """{name without the pack: skill}. A plugin's set-up skill is not the source's."""
    skills = [(skill["name"].rpartition(":")[2], skill) for skill in session.skills]
    assert len(dict(skills)) == len(skills)
    return {name: skill for name, skill in skills if "setup" not in name}


def bodies(session):
    return {skill["name"].rpartition(":")[2]: skill["body"] for skill in session.injected_skills}


def source_body(world, name):
    return world.read(f"source/{name}").split("---\n", 2)[2]


def named_files(text, project, skill_dir=None):
    """The text of each existing Markdown file that `text` names."""
    names = re.findall(r"[\w./<>-]+\.md", text)
    names = [name.replace("<plugin>", "<skill-dir>/../..") for name in names]
    paths = [project / name.replace("<skill-dir>", str(skill_dir)) for name in names]
    return [path.read_text() for path in paths if path.is_file()]


def dropped_or_approximated(world):
    world.run("build", "source", "--out", "dist")
    (report,) = (world.path / "dist/reports").iterdir()
    return [item for item in json.loads(report.read_text())["items"] if item["disposition"] != "carried"]


def test_vitest_summary(world):
    copy_case(world, "vitest-summary")
    words = ["test", "production/epics/a/story-1.md", "--", "cat", "output.txt"]
    assert "Tests passed: 7 passed" in world.exec("bash", kit_script(world, "receipt"), *words, cwd="project").stdout


def test_every_case_has_a_test():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*cases.py"))
    assert [case.name for case in CASES.iterdir() if f"def test_{case.name.replace('-', '_')}(" not in tests] == []


def test_our_copy_of_a_shared_case_is_unchanged(shared_cases):
    def files(folder):
        found = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
        return {p.relative_to(folder): bytes(p.readlink()) if p.is_symlink() else p.read_bytes() for p in found}

    copies = [case for case in CASES.iterdir() if (shared_cases / case.name).is_dir()]
    assert copies
    assert [case.name for case in copies if files(case) != files(shared_cases / case.name)] == []


@in_both_layouts
def test_agent_with_backslashes(world, codex, layout):
    odd = 'Four """" and \'\'\'\' quotes, \\u00e9, \\n, a\ttab and \x1b[1m.\n[table]\nname = "other"\nEnds in \\"""'
    more = {".claude/agents/odd.md": f"---\nname: odd\ndescription: Reads C:\\new\\ and '''x''' \\\n---\n{odd}"}
    project = delivered(world, layout, "agent-with-backslashes", more)
    lines = source_body(world, ".claude/agents/log-reader.md")
    assert len(lines.splitlines()) == 5
    session = codex.session(project, calls=[spawn("log-reader"), spawn("odd")]).assert_clean()
    expected = [
        ("log-reader", 'Reads "raw" logs under D:\\logs.', lines),
        ("odd", "Reads C:\\new\\ and '''x''' \\", odd),
    ]
    for (name, description, body), subagent in zip(expected, session.subagents, strict=True):
        role = tomllib.loads(world.read(f"project/.codex/agents/{name}.toml"))
        assert name in session.agents
        assert role["description"] == description
        assert body in role["developer_instructions"]
        assert body.rstrip() in subagent["instructions"]


@in_both_layouts
def test_claude_in_paths_and_names(world, codex, layout):
    kept = (
        "See https://claude.ai/code and https://example.com/.claude/docs/checklist.md.\n"
        "Logs are in `$HOME/.claude/logs`, `${HOME}/.claude/CLAUDE.md` and `~/.claude/CLAUDE.md`.\n"
        "Claude Shannon wrote `my.claude/notes.txt`, `.claude-cache/x` and `NOT_CLAUDE.md`.\n"
        "Install `@anthropic-ai/claude-code`, and write to noreply@claude.com.\n"
    )
    more = {".claude/skills/kept/SKILL.md": f"---\ndescription: Keeps names.\n---\n{kept}"}
    project = delivered(world, layout, "claude-in-paths-and-names", more)
    session = codex.session(project, prompt=call(layout, "survey", "kept")).assert_clean()
    sent = bodies(session)
    assert "\n".join(source_body(world, ".claude/skills/survey/SKILL.md").splitlines()[-3:]) in sent["survey"]
    assert kept in sent["kept"]
    (reference,) = [line for line in sent["survey"].splitlines() if line.startswith("Follow the checklist")]
    (checklist,) = named_files(reference, project)
    assert "CHECKLIST-TEXT" in checklist
    assert ".Codex" not in str(
        [world.snapshot("project"), [Path(skill["path"]).read_text() for skill in session.skills]]
    )


ALIASES = {
    "link": "Follow [the count](inventory.md).",
    "dotted": "Follow [the count](./inventory.md#store).",
    "imported": "Follow @inventory.md now.",
    "rooted": "Follow `${CLAUDE_PLUGIN_ROOT}/commands/inventory.md`.",
    "from-top": "Follow `commands/inventory.md`.",
    "deep/up": "Follow `../inventory.md`.",
}


@in_both_layouts
def test_long_command_and_alias(world, codex, layout):
    more = {f"commands/{name}.md": f"---\ndescription: Short.\n---\n{text}\n" for name, text in ALIASES.items()}
    project = delivered(world, layout, "long-command-and-alias", more)
    session = codex.session(project, prompt=call(layout, "inventory", pack="stockroom")).assert_clean()
    aliases = ["inv", *(name.replace("/", "-") for name in ALIASES)]
    assert set(listed(session)) == {"inventory", *aliases}
    whole = source_body(world, "commands/inventory.md").partition("$ARGUMENTS")[2]
    assert "INVENTORY-END" in whole
    assert whole in bodies(session)["inventory"]
    paths = {alias: Path(listed(session)[alias]["path"]) for alias in aliases}
    found = {alias: named_files(path.read_text(), project, path.parent) for alias, path in paths.items()}
    assert [paths[alias].read_text() for alias in aliases if whole not in "".join(found[alias])] == []


@in_both_layouts
def test_manual_only_skill(world, codex, layout):
    manual = "---\ndescription: Only by hand.\n{}\n---\nBY-HAND\n"
    more = {
        ".claude/commands/launch.md": manual.format("disable-model-invocation: Yes"),
        ".claude/skills/quoted/SKILL.md": manual.format('disable_model_invocation: "true" # asked for'),
        ".claude/skills/branded/SKILL.md": manual.format("disable-model-invocation: 1"),
        ".claude/skills/branded/agents/openai.yaml": "interface:\n  display_name: Branded\n",
        ".claude/skills/unclosed/SKILL.md": "---\ndescription: By hand.\ndisable-model-invocation: on\n\nBY-HAND\n",
    }
    others = ["launch", "quoted", "branded", "unclosed"]
    project = delivered(world, layout, "manual-only-skill", more)
    fresh = str(codex.session(project).assert_clean().requests)
    assert [name for name in ["weigh", "ship", *others] if f"{name}/SKILL.md" in fresh] == ["weigh"]
    sent = bodies(codex.session(project, prompt=call(layout, "ship", *others)).assert_clean())
    assert "SHIP-BODY" in sent["ship"]
    assert all("BY-HAND" in sent[name] for name in others)


def reachable(text, project):
    return "\n".join([text, *named_files(text, project)])


@in_both_layouts
def test_oversized_instructions(world, codex, layout):
    project = delivered(world, layout, "oversized-instructions")
    notes = [world.read(f"source/notes/{name}.md") for name in ("cellar", "attic")]
    assert len("".join(notes)) > 32 * 1024
    instructions = codex.session(project, subdir="shed").assert_clean().instructions
    assert all(rule in instructions for rule in ("FIRST-RULE", "LAST-RULE", "SHED-RULE"))
    text = reachable(instructions, project)
    assert "CELLAR-END" in text
    assert "ATTIC-END" in text
    assert [line for line in "".join(notes).splitlines() if line.lstrip("# ") not in text] == []


@pytest.mark.parametrize("separator", ["\n", "\n\n"], ids=["one-list", "paragraphs"])
@pytest.mark.parametrize("count", [130, 900])
def test_long_instructions_in_a_chain_of_folders_are_not_cut(world, codex, separator, count):
    folders = ["", "a/", "a/b/", "a/b/c/", "a/b/c/d/"]
    rules = {
        f: [f"- Rule {n} of /{f}: zähle die Kisten, note the date, close the door." for n in range(count)]
        for f in folders
    }
    world.write({f"{folder}CLAUDE.md": separator.join(lines) for folder, lines in rules.items()}, "source")
    project = world.git_init("project")
    deliver(world, "loose", "source", "project")
    text = reachable(codex.session(project, subdir=folders[-1]).assert_clean().instructions, project)
    assert [line for lines in rules.values() for line in lines if line not in text][:1] == []


@in_both_layouts
def test_path_scoped_rules(world, codex, layout):
    more = {
        ".claude/rules/tables.md": "---\npaths: **/*.{c,h}, my docs/*.md # both\n---\nSAME-NAME-RULE\n",
        ".claude/rules/cursor.md": "---\nglobs: ['*.lua']\nalwaysApply: no\n---\nCURSOR-RULE\n",
    }
    project = delivered(world, layout, "path-scoped-rules", more)
    instructions = codex.session(project).assert_clean().instructions
    assert "ALWAYS-RULE" in instructions
    scopes = {
        "TABLE-RULE": "`data/**/*.{csv,tsv}`",
        "SAME-NAME-RULE": "`**/*.{c,h}`, `my docs/*.md`",
        "CURSOR-RULE": "`*.lua`",
    }
    for rule, scope in scopes.items():
        assert rule not in instructions
        (line,) = [line for line in instructions.splitlines() if scope in line]
        (text,) = named_files(line, project)
        assert rule in text
        assert f"applies only to {scope}." in text


@in_both_layouts
def test_read_only_agent(world, codex, layout):
    limits = {
        "listed": "tools:\n  - Read\n  - Grep",
        "denied": "disallowedTools: [Write, Edit]",
        "planner": "permissionMode: plan",
        "empty": "tools: []",
        "dated": "tools: Read\nLast updated: 2024",
    }
    agents = {**limits, "unset": "tools: null"}
    more = {
        f".claude/agents/{name}.md": f"---\nname: {name}\ndescription: Looks.\n{key}\n---\nLook.\n"
        for name, key in agents.items()
    }
    project = delivered(world, layout, "read-only-agent", more)
    session = codex.session(project, calls=[spawn("proofreader"), spawn("typist")]).assert_clean()
    assert {"proofreader", "typist", *agents} <= set(session.agents)
    ban = "Do not create, change or delete any file"
    assert [ban in subagent["instructions"] for subagent in session.subagents] == [True, False]
    for name in ("typist", "unset"):
        role = tomllib.loads(world.read(f"project/.codex/agents/{name}.toml"))
        assert "sandbox_mode" not in role
        assert not re.search("Do not|Never|only", role["developer_instructions"])
    unenforced = [item["file"] for item in dropped_or_approximated(world) if "not enforce" in item.get("reason", "")]
    assert {Path(file).stem for file in unenforced} - {"unset"} == {"proofreader", *limits}
    assert all(ban in world.read(f"project/.codex/agents/{name}.toml") for name in limits)


@in_both_layouts
def test_skills_without_metadata(world, codex, layout):
    more = {
        "blank/SKILL.md": "---\nname:\ndescription: ''\n---\n# Title\n\nFolds towels.\n\nBLANK-BODY\n",
        "empty-block/Skill.MD": "---\n---\nDries cups.\n\nEMPTY-BODY\n",
        "heading/SKILL.md": "# Polish spoons\n\n```\nHEADING-BODY\n```\n",
        "long/SKILL.md": "Long words. " * 400 + "\n\nLONG-BODY\n",
    }
    project = delivered(world, layout, "skills-without-metadata", {f".claude/skills/{k}": v for k, v in more.items()})
    skills = listed(codex.session(project).assert_clean())
    expected = {
        "no-name": ("Sorts seed packets by sowing month.", "NO-NAME-BODY"),
        "no-block": ("Counts the jars in the pantry.", "NO-BLOCK-BODY"),
        "lower-file": ("Labels storage boxes.", "LOWER-BODY"),
        "blank": ("Folds towels.", "BLANK-BODY"),
        "empty-block": ("Dries cups.", "EMPTY-BODY"),
        "heading": ("Polish spoons", "HEADING-BODY"),
        "long": ("Long words. " * 84 + "Long words.…", "LONG-BODY"),
    }
    assert set(skills) == set(expected)
    for name, (description, marker) in expected.items():
        path = Path(skills[name]["path"])
        assert skills[name]["description"] == description
        assert [file.name for file in path.parent.iterdir()] == ["SKILL.md"]
        assert marker in path.read_text()


@in_both_layouts
def test_unquoted_frontmatter(world, codex, layout):
    typed = {
        "examples": 'Use when asked.\\n\\nContext: x\\nuser: "y"',
        "star": "*Fast* mode",
        "at": "@here tells everyone",
        "tick": "`make` runs it",
        "hash": "Fix bug #12",
        "brace": "{draft} notes: short",
        "percent": "% of the work",
        "colon": "Ends in a colon:",
        "apostrophe": "'Tis the season",
    }
    page = "---\nname: {0}\ndescription: {1}\n---\n{2}-BODY\n"
    more = {f".claude/skills/{name}/SKILL.md": page.format(name, text, name.upper()) for name, text in typed.items()}
    project = delivered(world, layout, "unquoted-frontmatter", more)
    skills = listed(codex.session(project).assert_clean())
    assert set(skills) == {"crop", "brew", "knead", *typed}
    for name, skill in skills.items():
        raw = re.search("^description: (.*)", world.read(f"source/.claude/skills/{name}/SKILL.md"), re.MULTILINE)[1]
        _, block, body = Path(skill["path"]).read_text().split("---\n", 2)
        assert yaml.safe_load(block) == {"name": name, "description": raw}
        assert skill["description"] == raw
        assert f"{name.upper()}-BODY" in body


def test_existing_codex_config(world, codex):
    copy_case(world, "existing-codex-config")
    project = world.git_init("project")
    original = world.read(f"project/{CONFIG}")
    outcome = export(world, "--merge", source="source", into="project")
    assert "entry-clash" in outcome.codes
    assert "almanac" in outcome.stderr

    merged = world.read(f"project/{CONFIG}")
    lines = iter(merged.splitlines())
    assert all(line in lines for line in original.splitlines())
    servers = tomllib.loads(merged)["mcp_servers"]
    assert servers["almanac"] == tomllib.loads(original)["mcp_servers"]["almanac"]
    assert servers["tides"]["command"] == "tide-server"

    once = world.snapshot("project")
    export(world, source="source", into="project")
    assert world.snapshot("project") == once

    instructions = codex.session(project).instructions
    assert "USER-RULE" in instructions
    assert "SOURCE-RULE" in instructions


def test_skill_removed_upstream(world):
    copy_case(world, "skill-removed-upstream")
    skills = "project/.agents/skills"
    notes = world.snapshot(f"{skills}/my-notes")
    export(world, source="source", into="project")
    append(world, f"{skills}/mulch/SKILL.md", "Use straw.\n")
    shutil.copytree(world.path / "source", world.path / "newer", ignore=shutil.ignore_patterns("weed", "mulch"))
    outcome = export(world, source="newer", into="project")
    assert {path.name for path in (world.path / skills).iterdir()} == {"sow", "mulch", "my-notes"}
    assert world.snapshot(f"{skills}/my-notes") == notes
    assert world.read(f"{skills}/mulch/SKILL.md").endswith("Use straw.\n")
    assert "edit-kept" in outcome.codes
    assert "mulch" in outcome.stderr


def test_edit_without_version_bump(world, codex):
    copy_case(world, "edit-without-version-bump")
    project = world.git_init("project")

    def install(source):
        world.run("install", source)
        (plugin,) = codex.json("plugin", "list")["installed"]
        return plugin["version"]

    assert install("source") == install("source")
    shutil.copytree(world.path / "source", world.path / "newer")
    replace(world, "newer/skills/timetable/SKILL.md", "OLD-TIME", "NEW-TIME")
    install("newer")
    sent = str(codex.session(project, prompt="$ferry:timetable").assert_clean().requests)
    assert "NEW-TIME" in sent
    assert "OLD-TIME" not in sent


def test_mcp_server_in_plugin_root(world, codex):
    copy_case(world, "mcp-server-in-plugin-root")
    world.run("install", "source")
    (world.path / "source").rename(world.path / "moved")
    approval = 'plugins={"belfry@ccgs-pack"={mcp_servers={bells={default_tools_approval_mode="approve"}}}}'
    session = codex.session(world.git_init("unrelated"), calls=[tool("ring", "mcp__bells")], settings=[approval])
    session.assert_clean()
    assert "BELL-RUNG" in session.tool_outputs[0]
    package = world.snapshot(world.home / ".local/share/ccgs-pack/marketplace")
    assert "plugins/belfry/server/bells.py" in package
    assert str(world.root) not in str(package)
