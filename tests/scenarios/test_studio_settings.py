"""The kit agrees with the settings of CCGS 1.1 and later, and asks for the evidence that they ask for."""

import shutil

import pytest

from harness import REPO
from harness.kit import OTHER, PNG, SHOT, STORY, Game, settings, story

LOCAL = "project.local.yaml"


@pytest.fixture
def game(world):
    return Game(world)


def shown(game, files):
    game.write(files)
    return dict(line.split(": ", 1) for line in game.run("status", subdir="src").splitlines() if ": " in line)


def problems(game):
    return "\n".join(line for line in game.run("status").splitlines() if line.startswith("Settings: "))


@pytest.mark.parametrize(("rigor", "mode"), [("minimal", "solo"), ("standard", "lean"), ("full", "full")])
def test_the_status_agrees_with_the_settings_at_each_rigor(game, rigor, mode):
    text = (
        f"project:\n  stage: Production\nmodes:\n  rigor: {rigor}\nengine:\n  name: Unity\ncommands:\n  test: make test"
    )
    assert (
        shown(game, settings(text)).items()
        >= {
            "Stage": "Production (from project.yaml)",
            "Rigor": f"{rigor} (from project.yaml)",
            "Review mode": f"{mode} (from rigor {rigor})",
            "QA level": f"{rigor} (from rigor {rigor})",
            "Engine": "Unity (from project.yaml)",
            "Code root": "Assets (from the engine)",
            "Test command": "make test (from project.yaml)",
        }.items()
    )
    assert problems(game) == ""


def test_each_place_overrules_the_one_before(game):
    steps = [
        ({}, "lean (default)"),
        ({".codex/hooks/yaml-helper.sh": ""}, "solo (from rigor minimal)"),
        (settings("modes:\n  rigor: full"), "full (from rigor full)"),
        ({"production/review-mode.txt": "lean\n"}, "lean (from production/review-mode.txt)"),
        (settings("modes:\n  review_mode: full"), "full (from project.yaml)"),
        ({LOCAL: "modes:\n  review_mode: solo\n"}, "solo (from project.local.yaml)"),
    ]
    assert [shown(game, files)["Review mode"] for files, _ in steps] == [value for _, value in steps]


def test_another_tools_project_yaml_is_not_the_studios(game):
    assert "Rigor" not in shown(game, {"project.yaml": "name: sea\ncommands:\n  test: false\n"})


WRITTEN = """# A comment: with a colon
modes:
  rigor: "standard"   # why
notes: |
  modes:
    rigor: full

project:
    stage: 'Systems Design'
modes:
  review_mode: full # a second block
engine:
  name: ~
  code_root: ./src/
commands:
  test:
    windows: test.bat
    default: "\\"my engine\\" --run #all"
"""


@pytest.mark.parametrize(
    "saved",
    [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"), lambda text: text.encode("utf-16")],
)
def test_the_file_is_read_as_people_write_and_save_it(game, saved):
    values = shown(game, {"project.yaml": saved(WRITTEN)})
    assert [
        values[name].removesuffix(" (from project.yaml)")
        for name in ("Rigor", "Stage", "Review mode", "Engine", "Code root", "Test command")
    ] == ["standard", "Systems Design", "full", "not set", "src", '"my engine" --run #all']


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (
            settings("modes:\n  rigor: strict"),
            'modes.rigor to "strict", which is ignored. The legal values are minimal, standard and full',
        ),
        (settings("modes:\n  rigor: Full"), 'CCGS takes only the spelling "full"'),
        (settings("modes:\n\trigor: full"), "line 3 is indented with a tab"),
        (settings("modes: {rigor: full}"), "line 2 has its keys in braces"),
        (
            settings() | {LOCAL: "modes:\n  rigor: full\n"},
            "project.local.yaml sets modes.rigor, which is ignored there",
        ),
        (settings("engine:\n  name: Bevy"), "Godot, Unity, Unreal and Web"),
        (settings("testing:\n  strict:\n    ui: maybe"), 'testing.strict.ui to "maybe"'),
        *(
            (settings(f"engine:\n  name: Godot\n  code_root: {root}"), "so there is no code root")
            for root in ("Src", "../x", "/tmp", "production")
        ),
    ],
)
def test_a_wrong_value_is_named_and_ignored(game, files, named):
    values = shown(game, files)
    assert values["Rigor"] == "minimal (default)"
    assert (values["Code root"] == "not set") == ("code root" in named)
    assert named in problems(game)


@pytest.mark.parametrize(
    ("files", "stage"),
    [
        ({}, "Pre-Production"),
        (settings("engine:\n  name: Unity") | {f"Assets/{n}.cs": "" for n in range(10)}, "Production"),
        (settings("engine:\n  code_root: .") | {f"tools/{n}.js": "" for n in range(10)}, "Pre-Production"),
    ],
)
def test_a_missing_stage_is_inferred_as_ccgs_does(game, files, stage):
    assert shown(game, settings() | files)["Stage"] == f"{stage} (inferred from the files)"


def test_the_next_step_at_minimal_rigor_needs_only_the_brief(game):
    shutil.rmtree(game.path / "production")
    checkpoint = "<!-- CHECKPOINT -->\n**Current task:** Wind\n**Next step:** play it\n<!-- /CHECKPOINT -->\n"
    for files, step in [
        (settings(), "Write the game's brief"),
        ({"design/game-brief.md": ""}, "Choose the engine"),
        (settings("engine:\n  name: Web"), "Turn the brief's features into stories"),
        ({STORY: story(status="Blocked")}, "Settle what keeps"),
        ({STORY: story(status="Ready")}, f"Build the story {STORY}"),
        ({OTHER: story(status="In Review")}, f"Finish the story {OTHER}"),
        (dict.fromkeys([STORY, OTHER], story(status="Done")), "Play the game"),
        ({"production/session-state/active.md": checkpoint}, "Go on from the last checkpoint: play it"),
    ]:
        game.write(files)
        assert f"\nNext: {step}" in game.run("next")


def lacks(game):
    """The level of each reason against a story that has no evidence."""
    lines = game.run("close", "--check", STORY, expect=None).splitlines()
    return [line.split()[1].strip("():") for line in lines if line.startswith(("EVIDENCE", "SIGNOFF"))]


@pytest.mark.parametrize(
    ("level", "wanted"),
    [
        ("minimal", [[], [], ["blocking"] * 2, ["blocking"], []]),
        ("standard", [["blocking"], ["blocking"], ["blocking"] * 2, ["blocking"], ["advisory"]]),
        ("full", [["blocking"], ["blocking"], ["blocking"] * 2, ["blocking"], ["blocking"]]),
    ],
)
def test_the_qa_level_says_what_each_type_needs(game, level, wanted):
    game.write(settings(f"qa:\n  level: {level}"))
    found = []
    for kind in ("Logic", "Integration", "Visual/Feel", "UI", "Config/Data"):
        game.write({STORY: story(kind)})
        found.append(lacks(game))
    assert found == wanted


def test_strictness_comes_from_the_nearest_setting(game):
    game.write({STORY: story("UI")})
    for files, level in [
        (settings("testing:\n  strict: false"), "advisory"),
        (settings("testing:\n  strict:\n    ui: true\n    logic: false"), "blocking"),
        ({LOCAL: "testing:\n  strict:\n    ui: false\n"}, "advisory"),
    ]:
        game.write(files)
        assert lacks(game) == [level]


def test_a_ui_story_needs_only_a_screenshot_of_this_build(game):
    game.write(settings() | {STORY: story("UI"), SHOT: PNG})
    game.test()
    assert game.refused() == ["EVIDENCE_MISSING"]
    game.run("receipt", "screenshot", STORY, SHOT)
    game.write({"src/wind.gd": "changed"})
    assert game.refused() == ["RECEIPT_STALE"]
    game.write({"src/wind.gd": "var gust = 1\n"})
    game.close()


def test_waived_tests_need_not_exist_and_a_failure_is_still_noted(game):
    game.write(settings() | {STORY: story() + "- Logic: `tests/unit/wind_test.gd`\n"})
    game.test("echo 1 failed", expect=1)
    game.close()
    assert game.receipt("closure")["types"] == {"Logic": "waived"}
    assert [note["code"] for note in game.receipt("closure")["advisories"]] == ["TESTS_FAILED"]


def test_a_change_of_settings_makes_no_receipt_stale(game):
    game.write(settings("modes:\n  rigor: standard\ncommands:\n  test: echo 4 passed"))
    game.test()
    assert game.refused() == ["EVIDENCE_MISSING"]
    game.run("receipt", "test", STORY)
    game.write(settings("modes:\n  rigor: full\ncommands:\n  test: echo 5 passed"))
    game.write({LOCAL: "modes:\n  review_mode: lean\n", "ccgs-pack.toml": ""})
    assert "ran: echo 4 passed" in game.close()


def test_the_kits_own_test_command_wins_and_the_status_says_so(game):
    files = settings("commands:\n  test: npm test") | {"production/qa/test-command.txt": "make test\n"}
    assert shown(game, files)["Test command"] == "make test (from production/qa/test-command.txt)"
    assert "project.yaml has another test command" in problems(game)


def test_a_receipt_whose_build_counted_the_settings_still_closes_its_story(game):
    shutil.rmtree(game.path)
    shutil.copytree(REPO / "tests/fixtures/formats/receipts-1-with-settings", game.path)
    assert "0001-test.json" in game.run("close", "production/epics/sailing/story-001-wind.md")


def test_closed_stories_are_accepted_in_one_step(world, game):
    old = {f"production/epics/old/story-{n:03}.md": story(status="Complete") for n in range(203)}
    game.write(old | {STORY: story(status="Done")})
    assert "no closure receipt: 204" in game.run("status")
    before = world.snapshot()
    assert "204 closed stories would be" in game.run("close", "--check", "--accept-closed")
    assert world.snapshot() == before
    assert "Accepted 204" in game.run("close", "--accept-closed")
    assert [name for name in world.snapshot().keys() - before.keys() if name.endswith(".json")] == [
        "my game/production/qa/evidence/project/0001-acceptance.json"
    ]
    assert "closure receipt" not in game.run("status")
    assert "Faults: 0" in game.run("verify")

    game.write({STORY: story()})
    game.test()
    game.write(dict.fromkeys([STORY, OTHER], story(status="Done")))
    assert f"no closure receipt: 2\n  {STORY}\n  {OTHER}" in game.run("status")
