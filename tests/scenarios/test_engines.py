"""Tests and captures with real programs: Debian's Godot and Chromium, and Node."""

import hashlib
import json
import struct
import zlib

import pytest

from harness import shell
from harness.kit import PNG, RECEIPTS, STORY, Game, kit_script, settings, story

GODOT_3 = {
    "project.godot": 'config_version=4\n[application]\nconfig/name="Sea"\nrun/main_scene="res://blue.tscn"\n',
    **{
        f"{name}.tscn": f'[gd_scene format=2]\n[node name="N" type="ColorRect"]\n'
        f"margin_right=99\nmargin_bottom=9\ncolor=Color({colour},1)\n"
        for name, colour in [("blue", "0,0,1"), ("red", "1,0,0")]
    },
    "tests/save_test.gd": "extends SceneTree\nfunc _init():\n"
    '\tvar saved = File.new().open("user://slot", File.WRITE) == OK\n'
    '\tprint("1 passed" if saved else "1 failed")\n\tquit()\n',
}
SAVE_TEST = "godot3-server --path . -s tests/save_test.gd"
PAGE = '<body style="background: red"><script type="module" src="/src/main.js"></script>'
# Only a page that has really run for some frames turns blue.
PAINT = """let frames = 0;
(function next() {
  if (++frames < 10) return requestAnimationFrame(next);
  document.body.style.background = new URLSearchParams(location.search).get('colour') || 'blue';
})();"""
BLUE, RED, LIME = (0, 0, 255), (255, 0, 0), (0, 255, 0)


@pytest.fixture
def game(world):
    made = Game(world)
    made.write(settings("modes:\n  rigor: standard") | {STORY: story("UI")})
    return made


def capture(game, *args, **options):
    return game.run("receipt", "capture", STORY, "--size", "320x200", "--seconds", "1", *args, **options)


def picture(game):
    """The size of the last screenshot, and the colour at its top left, which no filter of PNG's changes."""
    data = game.file("screenshot").with_suffix(".png").read_bytes()
    first_row = zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :], 4)
    return struct.unpack(">II", data[16:24]), tuple(first_row[1:4])


def test_a_godot_save_test_passes_in_the_sandbox_and_gets_its_receipt(world, codex, game):
    game.write(GODOT_3 | settings(f"modes:\n  rigor: standard\ncommands:\n  test: {SAVE_TEST}") | {STORY: story()})
    scripts = kit_script(world, "close").parent
    calls = [shell(SAVE_TEST), shell(f"bash {scripts}/receipt.sh test '{STORY}' && bash {scripts}/close.sh '{STORY}'")]
    bare, recorded = codex.session(world.git_init(game.path), calls=calls).tool_outputs
    assert "1 failed" in bare
    assert game.counts() == ("passed", 1, 0, 0)
    assert f"Closed {STORY}" in recorded


def test_a_test_never_touches_the_players_own_saves(world, game):
    game.write(GODOT_3)
    game.test(SAVE_TEST)
    assert list(world.home.rglob("slot")) == list(world.root.glob("tmp/*")) == []


def test_a_godot_scene_is_captured(game):
    game.write(GODOT_3)
    capture(game)
    assert picture(game) == ((320, 200), BLUE)
    capture(game, "--scene", "red.tscn")
    assert picture(game) == ((320, 200), RED)
    assert "gave no image" in capture(game, "--scene", "gone.tscn", expect=2)
    game.close()


@pytest.mark.parametrize(("status", "outcome"), [(0, 0), (3, 2)])
def test_godot_4_gives_its_last_frame_unless_it_crashed(world, game, status, outcome):
    game.write({"project.godot": "config_version=5\n"})
    stand_in = f"""#!/bin/bash
        while [ $# -gt 1 ] && [ "$1" != --write-movie ]; do shift; done
        [ $# -gt 1 ] || exit 0
        for frame in 00000009 00000059; do printf '\\211PNG %s' $frame >"${{2%.png}}$frame.png"; done; exit {status}"""
    env = {"GODOT": world.write({"godot": stand_in}) / "godot", "DISPLAY": ":0"}
    capture(game, env=env, expect=outcome)
    assert [path.read_bytes()[-2:] for path in (game.path / RECEIPTS).glob("*.png")] == [b"59"] * (not outcome)


def test_a_page_is_captured_once_it_has_run_and_its_errors_are_named(game):
    game.write(
        {"index.html": PAGE + '<img src="/.env"><img src="gone.png"><script>boom()</script>', "src/main.js": PAINT}
    )
    said = capture(game, "--shows", "The sea")
    assert picture(game) == ((320, 200), BLUE)
    assert "Look at" in said
    assert sorted(game.receipt("screenshot")["errors"]) == [
        "PAGE ERROR: /gone.png is missing",
        "PAGE ERROR: ReferenceError: boom is not defined",
    ]
    assert str(game.world.root) not in game.file("screenshot").read_text()

    game.write({"src/wind.gd": "changed"})
    assert game.refused() == ["RECEIPT_STALE"]
    # The same pixels are evidence again, since this build drew them.
    capture(game)
    game.close()
    assert "Faults: 0" in game.run("verify")


def test_a_game_with_a_build_step_is_built_first(game):
    def package(build):
        return {"package.json": json.dumps({"scripts": {"build": build}})}

    game.write(
        {"index.html": PAGE, "src/main.js": PAINT, "dist/index.html": "old"} | package("cp -r index.html src dist")
    )
    capture(game, "--page", "index.html?colour=lime")
    assert picture(game)[1] == LIME
    for build, cause in [("exit 1", "npm run build failed"), ("true", "wrote nothing")]:
        game.write(package(build))
        assert cause in capture(game, expect=2)


def test_a_page_may_load_only_the_games_files_and_what_was_built_now(game):
    page = PAGE.replace("/src/main.js", "dist/main.js") + "<script>prompt('Your name?')</script>"
    game.write({"index.html": page, "prototypes/old.html": "", "src/main.js": PAINT, "dist/main.js": ""})
    assert "loaded dist/main.js, which is not one" in capture(game, expect=1)
    assert "loaded prototypes/old.html" in capture(game, "--page", "prototypes/old.html", expect=1)
    game.write({"package.json": json.dumps({"scripts": {"build": "cp src/main.js dist"}})})
    capture(game)
    assert picture(game)[1] == BLUE


def test_godot_3_shows_no_asset_that_changed_since_its_import(game):
    def imported_as(data):
        name = hashlib.md5(b"res://art/sail.png").hexdigest()
        return {f".import/sail.png-{name}.md5": f'source_md5="{hashlib.md5(data).hexdigest()}"\n'}

    game.write(GODOT_3 | {"art/sail.png": PNG, "art/sail.png.import": ""} | imported_as(b"older"))
    assert "res://art/sail.png has changed since Godot imported it" in capture(game, expect=1)
    game.write(imported_as(PNG))
    capture(game)


def test_an_own_command_may_be_stopped_and_may_not_change_the_game(game):
    game.write({"docs/shot.png": PNG})
    draw = 'cat docs/shot.png >"$RECEIPT_IMAGE"'
    assert "$RECEIPT_IMAGE" in capture(game, "--", "true", expect=2)
    assert "BUILD_MISMATCH" in capture(game, "--", f"{draw}; echo >>src/wind.gd", expect=1)
    assert not (game.path / RECEIPTS).exists()
    capture(game, "--", f"{draw}; sleep 600")
    game.close()


@pytest.mark.parametrize("files", [GODOT_3, {"index.html": PAGE, "src/main.js": PAINT}], ids=["godot", "web"])
def test_in_the_sandbox_a_capture_says_what_to_approve(world, codex, game, files):
    game.write(files)
    calls = [shell(f"bash {kit_script(world, 'receipt')} capture '{STORY}'")]
    (said,) = codex.session(world.git_init(game.path), calls=calls).tool_outputs
    assert "approve this same command outside" in said
    assert not (game.path / RECEIPTS).exists()


def test_the_web_preset_runs_npm_and_filters_the_unit_tests(game):
    scripts = {"test": "echo '  Tests  2 passed (2)' && echo '  1 passed (2.0s)'", "test:unit": "echo 1 passed in"}
    game.write({"package.json": json.dumps({"scripts": scripts}), STORY: story()})
    game.run("receipt", "test", STORY)
    assert game.counts() == ("passed", 3, 0, 0)
    assert "1 passed in wind" in game.run("receipt", "test", STORY, "--filter", "wind")


def test_a_report_that_the_projects_command_names_counts_only_if_this_run_wrote_it(game):
    game.write(
        {
            "docs/report.txt": '<test-run result="Passed"><test-case result="Passed"/></test-run>',
            "test-results/keep": "",
        }
    )
    game.test("cp docs/report.txt test-results/editmode.xml")
    assert game.counts() == ("passed", 1, 0, 0)
    game.test("echo test-results/editmode.xml", expect=1)
