"""Packs that run on scripts: the cases of that kind, where path rules go, and paths that lead nowhere."""

import json
import re

import pytest

from harness import add_file, patch, shell, spawn
from harness.cases import copy_case
from harness.exporting import append, replace, skill
from harness.hooks import LAYOUTS, deliver

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)

NESTED = ("--set", "instructions.nested=true")
PREFERENCES = "care: thorough\n" + "# A comment.\n" * 8 + "climate: coastal\n"
GREETING = "DESK care=thorough days=21"


def opening_command(body):
    return re.search(r"^the output of `(.*)`$", body, re.MULTILINE)[1]


@in_both_layouts
def test_scripted_studio(world, codex, layout):
    """The comments give the rows of expected.md."""

    def bash(command, **options):
        return world.exec("bash", "-c", command, cwd="desk", **options).stdout

    copy_case(world, "scripted-studio")
    project = world.git_init("desk")
    verb = "export" if layout == "loose" else "install"
    converted = world.run(verb, "source", "--into", "desk", "--set", "pack.name=desk")
    assert set(converted.codes) <= {"unsupported-hook", "hook-limit"}  # 21
    assert world.read("desk/desk.yaml") == world.read("source/desk.yaml")  # 1
    world.git(project, "check-ignore", "desk.local.yaml")
    assert bash("bash .codex/scripts/tally.sh") == "pages=0 sheets=0\n"  # 2

    world.write({"desk.yaml": PREFERENCES, "sheets/fern.md": "State: Open\n"}, project)
    world.git(project, "branch", "old")
    names = ["file-sheet", "shelf", "prefs", "options"]
    prefix = "$" if layout == "loose" else "$desk:"
    first = codex.session(project, subdir="sheets", prompt=" ".join(prefix + name for name in names), compact=True)
    assert GREETING in first.assert_clean().hook_context[0]  # 13
    assert world.read("desk/daybook.log").startswith("turn ended\n")  # 17
    given = {found["name"].rpartition(":")[2]: found for found in first.injected_skills}
    file_sheet, shelf, prefs, options = (given[name]["body"] for name in names)

    assert "<skill-dir>/references/second-look.md" in file_sheet  # 22
    second_look = (world.path / given["file-sheet"]["path"]).with_name("references") / "second-look.md"
    assert "via `spawn_agent`" in second_look.read_text()  # 23
    assert "`Agent`" not in second_look.read_text()
    assert (project / re.search(r"app://([^`]+)", shelf)[1]).is_file()  # 24
    assert bash(re.search(r"```bash\n(.*) KEY\n", prefs)[1] + " care") == "care=thorough days=21\n"  # 5, 18
    assert "<!-- FLORA-SLOT" in first.instructions  # 19
    assert "@floras" not in prefs + first.instructions
    assert "Start `prefs` by reading its `SKILL.md`" in options  # 26
    assert "`Loans/**/{Outgoing,outgoing}/**/*.{md,txt}`" in first.instructions
    assert "`.codex/agent-memory/**`" in first.instructions

    refusals = [
        (shell("echo mail-loan"), "A loan is mailed by the curator alone"),  # 7
        (shell("git -C . branch -q -D old"), "git *branch* -D*"),  # 8
        (shell("git stash drop"), "git *stash* drop*"),
        (shell("git tag v1 --delete"), "git tag * --delete*"),
        (add_file("scans/a.tiff", "x"), "**/*.tiff"),
    ]
    calls = [
        (shell(opening_command(file_sheet)), "care=thorough days=21"),  # 3
        (shell(opening_command(shelf)), "pages=0 sheets=1"),  # 4
        *refusals,
        (shell("git branch -d old; echo RAN-$?"), "RAN-"),
    ]
    sloppy = patch("*** Begin Patch\n*** Update File: desk.yaml\n@@\n-care: thorough\n+care: sloppy\n*** End Patch")
    append(world, "desk/desk.yaml", "region: north\n")
    session = codex.session(project, calls=[*(call for call, _ in calls), sloppy, spawn("curator")]).assert_clean()
    for (_, expected), output in zip(calls, session.tool_outputs, strict=False):
        assert expected in output
    assert not (project / "scans").exists()
    context = "\n".join(session.hook_context)
    assert GREETING in context  # 6
    assert "PREFS care cannot be sloppy" in context  # 9
    assert "its flora is not loaded" in context  # 20
    (curator,) = session.subagents
    assert f"and for `{opening_command(shelf)}`. Run nothing else." in curator["instructions"]  # 25
    assert "Spawn no role but `labeller`." in curator["instructions"]

    line = re.search(r"put `` (.*?) `` under", prefs)[1].replace("<region>", "north")
    replace(world, "desk/AGENTS.md", "on the line below. -->\n", f"on the line below. -->\n{line}\n")
    assert "flora" not in bash("bash .codex/hooks/greet.sh")

    written = json.dumps({"tool_input": {"file_path": ".agents/skills/x/SKILL.md"}})
    assert "TOUCHED x" in bash("bash .codex/hooks/skill-touched.sh", stdin=written)  # 14
    bash("bash .codex/scripts/new-site.sh gallery")  # 15
    copies = {name: content for name, (content, _) in world.snapshot("desk/gallery").items()}
    assert copies == {name: content for name, (content, _) in world.snapshot("source/.claude/tables/starter").items()}
    bash("bash .codex/scripts/mark.sh sheets/fern.md Filed")  # 16
    assert world.read("desk/sheets/fern.md") == "State: Filed\n"


@in_both_layouts
def test_folder_in_other_case(world, layout):
    copy_case(world, "folder-in-other-case")
    project = world.git_init("project")
    deliver(world, layout, "source", "project")
    assert [path.name for path in project.iterdir() if path.name.lower() == "assets"] == ["Assets"]
    assert "Keep it valid." in world.read("project/.codex/docs/rules/data.md")


def test_nested_rules_warn_of_a_folder_in_another_case(world):
    copy_case(world, "folder-in-other-case")
    assert world.run("export", "source", "--into", "project", *NESTED).codes == ["folder-case"]


def test_an_update_takes_nested_rules_out_of_the_games_folders(world, codex):
    rules = {f".claude/rules/{name}.md": f"---\npaths: [{name}/deep/**]\n---\nRule of {name}.\n" for name in "abc"}
    world.write(rules, "source")
    game = world.git_init(world.write({"c/deep/AGENTS.md": "Mine.\n"}, "game"))
    world.run("export", "source", "--into", "game", "--merge", *NESTED)
    instructions = codex.session(game, subdir="a/deep").assert_clean().instructions
    assert "Rule of a." in instructions
    assert "- `b/deep/**`: `b/deep/AGENTS.md`" in instructions

    replace(world, "game/b/deep/AGENTS.md", "Rule of b.", "My rule of b.")
    update = world.json("export", "source", "--into", "game", "--set", "instructions.nested=false")
    (warning,) = [found for found in update["diagnostics"] if found["severity"] == "warning"]
    assert (warning["code"], warning["file"]) == ("edit-kept", "game/b/deep/AGENTS.md")
    assert not (game / "a").exists()
    assert "My rule of b." in world.read("game/b/deep/AGENTS.md")
    assert world.read("game/c/deep/AGENTS.md") == "Mine.\n"
    assert "- `a/deep/**`: `.codex/docs/rules/a.md`" in world.read("game/AGENTS.md")


@pytest.mark.parametrize("top", [".claude/", ""], ids=["project", "plugin"])
def test_a_skills_script_finds_its_neighbours(world, top):
    climb = (
        '#!/bin/bash\ncd "$(dirname "$0")" && cat ../note.txt ../../shared.txt ../../aid/a.txt ../../../data/d.txt\n'
    )
    files = {
        f"{top}skills/go/SKILL.md": skill("go", "!`bash ${CLAUDE_SKILL_DIR}/scripts/go.sh`\n"),
        f"{top}skills/go/scripts/go.sh": climb,
        f"{top}skills/go/note.txt": "own ",
        f"{top}skills/shared.txt": "shared ",
        f"{top}skills/aid/SKILL.md": skill("aid", f'`cat "${{CLAUDE_PROJECT_DIR}}/{top}skills/aid/a.txt"`\n'),
        f"{top}skills/aid/a.txt": "sibling ",
        f"{top}data/d.txt": "outer",
    }
    world.write(files | ({} if top else {".claude-plugin/plugin.json": '{"name": "kit"}'}), "kit")
    for layout in LAYOUTS:
        world.git_init(layout)
        verb = "export" if layout == "loose" else "install"
        assert world.run(verb, "kit", "--into", layout).codes == []
        plugin = next(world.codex_home.glob("plugins/cache/*/*/*"), world.path / "loose/.agents")
        command = opening_command(world.read(plugin / "skills/go/SKILL.md")).replace("<plugin>", str(plugin))
        assert world.exec("bash", "-c", command, cwd=layout).stdout == "own shared sibling outer"
    world.run("equiv", "kit")


def test_each_command_tells_of_a_dead_path(world):
    files = {
        ".claude/skills/go/SKILL.md": skill("go", "Read `.claude/docs/mine.md`.\n\nRead `.claude/docs/gone.md`.\n"),
        ".claude/docs/gone.md": "Excluded.\n",
        ".claude/docs/mine.md": "A fresh clone lacks this, so it cannot be called dead.\n",
        ".gitignore": "mine.md\n",
        "ccgs-pack.toml": '[source]\nexclude = ["**/gone.md", "**/mine.md"]\n',
    }
    world.git_init(world.write(files, "kit"))
    world.git_init("second")
    for verb, *target in (["build", "--out", "dist"], ["export", "--into", "first"], ["install", "--into", "second"]):
        found = [one for one in world.json(verb, "kit", *target)["diagnostics"] if one["code"] == "dead-path"]
        assert [(one["severity"], one["file"], one["line"]) for one in found] == [
            ("warning", "kit/.claude/skills/go/SKILL.md", 7)
        ]
