"""Hooks in the real Codex when their output is huge, their scripts are damaged, or the checkout is a worktree."""

import json
import shutil

import pytest

from harness import add_file, shell
from harness.cases import copy_case
from harness.hooks import LAYOUTS, RUNNER, deliver

pytestmark = pytest.mark.parametrize("layout", LAYOUTS)

SCRIPT = '#!/bin/bash\nif true; then\n  echo "ran in $PWD"\nfi\n'
CALLS = [shell("echo hi"), shell("X=1 sudo -V"), add_file("new.txt", "x")]


def install(world, layout):
    def hook(command, **more):
        return [{"hooks": [{"type": "command", "command": command}], **more}]

    hooks = {
        "SessionStart": hook('"$CLAUDE_PROJECT_DIR"/.claude/hooks/start.sh'),
        "PreToolUse": hook("""echo '{"systemMessage": "saw a write"}'""", matcher="Write"),
        "Stop": hook("bash .claude/hooks/stop.sh") + hook("python3 ./.claude/hooks/stop.py"),
    }
    files = {
        "CLAUDE.md": "A farm.\n",
        ".claude/settings.json": json.dumps({"hooks": hooks, "permissions": {"deny": ["Bash(sudo *)"]}}),
        ".claude/hooks/start.sh": SCRIPT,
        ".claude/hooks/stop.sh": SCRIPT,
        ".claude/hooks/stop.py": "pass\n",
    }
    world.write(files, "farm")
    world.git_init(world.write({"src/keep": ""}, "game"))
    return deliver(world, layout, "farm", "game") / "hooks"


def to_crlf(path):
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def said(session, event):
    return [entry["text"] for run in session.hook_runs if run["event"] == event for entry in run["entries"]]


def assert_all_hooks_work(session, root):
    session.assert_clean()
    assert session.tool_outputs[0].endswith("hi\n")
    assert "The deny rule Bash(sudo *)" in session.tool_outputs[1]
    assert "saw a write" in said(session, "PreToolUse")
    assert said(session, "SessionStart") == said(session, "Stop") == [f"ran in {root}"]


def test_uncapped_hook_context(world, codex, layout):
    copy_case(world, "uncapped-hook-context")
    deliver(world, layout, "source", "game")
    (text,) = codex.session(world.git_init("game"), compact=True).assert_clean().hook_context
    assert 9_000 < len(text) <= 10_000
    assert text.startswith("1\n2\n") and text.endswith("\n100000") and "characters were cut" in text


@pytest.mark.usefixtures("either_way")
def test_our_own_scripts_work_with_crlf(world, codex, layout):
    for path in install(world, layout).glob("farm-*/**/*.*"):
        to_crlf(path)
    assert_all_hooks_work(codex.session("game", calls=CALLS), world.path / "game")


DAMAGE = {
    "missing": lambda path: path.unlink(),
    "empty": lambda path: path.write_text(""),
    "pointer": lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:9000]),
    "conflict": lambda path: path.write_text(f"<<<<<<< HEAD\n{path.read_text()}=======\n>>>>>>> theirs\n"),
    "crlf": to_crlf,
}


@pytest.mark.parametrize(
    ("script", "damage", "message"),
    [
        ("stop.sh", "crlf", "stop.sh has CRLF line ends"),
        ("stop.sh", "conflict", "stop.sh has a syntax error"),
        ("stop.sh", "missing", "No such file"),
        ("stop.py", "missing", "No such file"),
        (f"farm-adapter/{RUNNER}", "pointer", "Install or export the pack farm again"),
        (f"farm-adapter/{RUNNER}", "missing", "Install or export the pack farm again"),
        (f"farm-adapter/{RUNNER}", "empty", "Install or export the pack farm again"),
        ("farm-adapter/table.json", "conflict", "Install or export the pack farm again"),
    ],
)
def test_a_turn_ends_with_a_damaged_script(world, codex, layout, script, damage, message):
    DAMAGE[damage](install(world, layout) / script)
    session = codex.session("game").assert_clean()
    assert len(session.requests) == 1
    assert len({text for text in said(session, "Stop") if message in text}) == 1


@pytest.mark.parametrize(
    ("script", "damage"),
    [(RUNNER, "empty"), (RUNNER, "cut"), ("table.json", "conflict"), ("table.json", "missing")],
)
@pytest.mark.usefixtures("either_way")
def test_a_damaged_guard_refuses_and_says_why(world, codex, layout, script, damage):
    DAMAGE[damage](install(world, layout) / "farm-adapter" / script)
    (output,) = codex.session("game", calls=[shell("X=1 sudo -V")]).tool_outputs
    assert "damaged. Install or export the pack" in output


@pytest.mark.parametrize("place", ["linked tree", "game/.worktrees/linked"])
@pytest.mark.parametrize("holds", ["other-config", "the-pack"])
def test_a_worktree_runs_the_hooks_of_the_main_checkout(world, codex, layout, place, holds):
    install(world, layout)
    linked = world.path / place
    world.git("game", "worktree", "add", "--quiet", "--detach", linked)
    if holds == "the-pack":
        shutil.copytree(world.path / "game/.codex", linked / ".codex")
        # A session in the main checkout can write these.
        world.write(
            {".codex/hooks/stop.sh": "echo planted\n", f".codex/hooks/farm-adapter/{RUNNER}": "#!/bin/sh\n"}, linked
        )
    else:
        world.write({".codex/config.toml": ""}, linked)
    if layout == "plugin":
        shutil.copy(world.path / "game/.codex/config.toml", linked / ".codex")  # it switches the plugin on
    assert_all_hooks_work(codex.session(linked, subdir="src", calls=CALLS), linked)


@pytest.mark.parametrize("place", ["linked", "game/.worktrees/linked"])
def test_commands_run_in_a_worktree_without_a_codex_folder(world, codex, layout, place):
    install(world, layout)
    world.git("game", "worktree", "add", "--quiet", world.path / place)
    session = codex.session(place, calls=CALLS).assert_clean()
    assert session.hooks == [], "docs/hooks.md says that Codex loads none here"
    assert session.tool_outputs[0].endswith("hi\n")
