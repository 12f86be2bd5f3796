"""Replays docs/example.md: as a user types it, and as a model does it in Codex."""

import json
import re
import shutil

import pytest

from harness import REPO, shell, tool
from harness.hooks import LAYOUTS, deliver, path_without
from harness.kit import kit_script

EXAMPLE = REPO / "docs/example"
BLOCKS = re.findall(r"```sh\n(.*?)```", (REPO / "docs/example.md").read_text(), re.DOTALL)
STORY = "production/epics/coast/story-001-beam.md"
RECEIPTS = "production/qa/evidence/coast/story-001-beam"


def closure_in(game):
    return json.loads(max((game / RECEIPTS).glob("*-closure.json")).read_text())


def test_the_pages_commands_give_what_it_shows(world):
    env = {"example": EXAMPLE, "PATH": f"{world.binary.parent}:{path_without(world, 'jq')}"}
    world.exec("bash", "-ec", "".join(BLOCKS), env=env)
    game, closed = world.path / "lighthouse", EXAMPLE / "closed"
    assert world.read(game / STORY) == (closed / STORY).read_text()
    assert sorted(path.name for path in (game / RECEIPTS).iterdir()) == sorted(
        path.name for path in (closed / RECEIPTS).iterdir()
    )
    assert closure_in(game)["build"] == closure_in(closed)["build"]

    shutil.copytree(closed, game, dirs_exist_ok=True)
    assert "checked: 4. Faults: 0" in world.exec("bash", kit_script(world, "verify"), cwd=game).stdout


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_story_closes_in_codex_and_no_shortcut_does(world, codex, layout):
    game = world.git_init(shutil.copytree(EXAMPLE / "ready", world.path / "game"))
    installed = deliver(world, layout, "builtin:studio-kit", game)
    scripts = (game / ".agents" if layout == "loose" else installed) / "skills/close-story/scripts"
    test, close = shell(f"bash {scripts}/receipt.sh test {STORY}"), shell(f"bash {scripts}/close.sh {STORY}")
    capture = shell(
        f"bash {scripts}/receipt.sh capture {STORY} --seconds 1",
        sandbox_permissions="require_escalated",
        justification="It needs a browser.",
    )
    calls = {
        "failing": test,
        "early capture": capture,
        "code": shell(f"cp {EXAMPLE}/closed/src/beam.js src/"),
        "passing": test,
        "review": shell(
            f"bash {scripts}/receipt.sh review {STORY} --reviewer lead --model m --verdict approved --pass Gold"
        ),
        "stale": close,
        "shortcut": shell(f"sed -i s/Ready/Complete/ {STORY}"),
        "capture": capture,
        "look": tool("view_image", path=f"{game}/{RECEIPTS}/0005-screenshot.png"),
        "close": close,
    }
    env = {"PATH": str(path_without(world, "jq"))}
    session = codex.session(game, calls=list(calls.values()), approves=True, env=env).assert_clean()
    said = dict(zip(calls, session.tool_outputs, strict=True))

    assert "TESTS_FAILED: 2 failed and 1 passed" in said["failing"]
    assert "Tests passed: 3 passed" in said["passing"]
    assert f"RECEIPT_STALE (blocking): {RECEIPTS}/0002-screenshot.json" in said["stale"]
    assert "story gate refuses" in said["shortcut"]
    assert len(session.approved) == 2
    assert '"input_image"' in json.dumps(session.requests[-1])
    assert f"Closed {STORY}" in said["close"]
    assert world.read(game / STORY) == (EXAMPLE / "closed" / STORY).read_text()
    assert (closure_in(game)["previous_status"], closure_in(game)["advisories"]) == ("Ready", [])
