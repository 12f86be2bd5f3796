"""The studio kit's scripts, run as the model's shell runs them: with no CLAUDE_* variable."""

import re

import pytest

from harness.kit import KIT, KIT_SKILLS, kit_script
from harness.world import REPO

STATUS, NEXT, SAVE, RESUME = "status", "next", "handoff/save", "resume"

STANDALONE = [
    "close-story",
    "handoff",
    "resume-from-handoff",
    "review-pr",
    "studio-automation",
    "studio-next",
    "studio-status",
]
DESIGN = ["animation-pipeline", "dialogue-system", "save-system", "world-tech"]

STAGE = "production/stage.txt"
MODE = "production/review-mode.txt"
ACTIVE = "production/session-state/active.md"
BLOCK = "<!-- STATUS -->\nEpic: Sailing\nFeature: Wind: gusts\nTask: Tune the café's $(boat)\n<!-- /STATUS -->\n"
FULL_STATUS = """Studio status
Stage: Pre-Production (from production/stage.txt)
Review mode: solo (from production/review-mode.txt)
Code root: src (found in the files)
Epic: Sailing
Feature: Wind: gusts
Task: Tune the café's $(boat)
Story gate: warn (default; there is no production/gates.json)
"""


@pytest.fixture
def kit(world):
    world.write({"src/deep/keep": ""}, under="my game")

    def run(script, *args, files=None, subdir=".", **options):
        world.write(files or {}, under="my game")
        return world.exec("bash", kit_script(world, script), *args, cwd=f"my game/{subdir}", **options)

    return run


def test_an_empty_project_gets_a_status_and_a_first_step(world, kit):
    before = world.snapshot()

    assert kit(STATUS).stdout.splitlines()[1:] == [
        "Stage: Concept (inferred from the files)",
        "Review mode: lean (default)",
        "Code root: src (found in the files)",
        "Focus: none recorded",
        "Story gate: warn (default; there is no production/gates.json)",
    ]
    assert "Next: Write the game concept" in kit(NEXT).stdout
    assert "There is no handoff" in kit(RESUME).stdout
    assert world.snapshot() == before


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: text.rstrip("\n"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: "\n  " + text.replace("\n", " \t\n"),
    ],
    ids=["clean", "no-newline", "bom-crlf", "utf-16", "padded"],
)
def test_state_is_read_however_it_was_saved(kit, saved):
    files = {STAGE: saved("Pre-Production\n"), MODE: saved("solo\n"), ACTIVE: saved(BLOCK)}
    outcome = kit(STATUS, files=files, subdir="src/deep")
    assert (outcome.stdout, outcome.stderr) == (FULL_STATUS, "")


def test_case_and_markdown_do_not_matter_and_only_the_block_counts(kit):
    block = BLOCK.replace("STATUS", "status").replace("Epic:", "- **EPIC**:").replace("Task:", "**task:**")
    files = {STAGE: "pre production", MODE: "Solo", ACTIVE: f"Task: before\n{block}Task: after\n"}
    assert kit(STATUS, files=files).stdout == FULL_STATUS


def test_an_unknown_value_is_named(kit):
    text = kit(STATUS, files={STAGE: "Alpha", MODE: "strict"}).stdout
    assert 'stage.txt says "Alpha"' in text
    assert 'review-mode.txt says "strict"' in text


@pytest.mark.parametrize(
    ("files", "stage"),
    [
        ({".codex/docs/technical-preferences.md": "- **Engine**: [TO BE CONFIGURED]\n"}, "Concept"),
        ({"design/gdd/systems-index.md": ""}, "Systems Design"),
        ({".codex/docs/technical-preferences.md": "- **Engine**: Godot 4\r\n"}, "Technical Setup"),
        ({"docs/architecture/adr-0001-saves.md": ""}, "Pre-Production"),
        ({f"src/{n}.gd": "" for n in range(9)}, "Concept"),
        ({f"src/{n}.gd": "" for n in range(10)}, "Production"),
    ],
)
def test_a_missing_stage_is_inferred(kit, files, stage):
    assert f"Stage: {stage} (inferred" in kit(STATUS, files=files).stdout


@pytest.mark.parametrize(
    ("files", "step"),
    [
        ({ACTIVE: BLOCK}, "Finish the current task: Tune"),
        ({ACTIVE: "<!-- STATUS -->\nEpic: Sailing\nTask:\n<!-- /STATUS -->"}, "Choose the next task of Sailing"),
        ({"design/gdd/game-concept.md": ""}, "List the systems"),
        ({"design/gdd/systems-index.md": ""}, "Design the system"),
        ({"design/gdd/systems-index.md": "", "design/gdd/wind.md": ""}, "Check that Systems Design is finished"),
        ({STAGE: "Technical Setup"}, "Choose the engine"),
        ({STAGE: "Technical Setup", "project.godot": ""}, "Record the hardest"),
        ({STAGE: "Pre-Production"}, "Prototype"),
        ({STAGE: "Production", "production/sprints/sprint-01.md": ""}, "Take the most important"),
        ({STAGE: "Polish"}, "Watch a new player"),
        ({STAGE: "Release"}, "Check the release build"),
    ],
)
def test_the_next_step_follows_the_state(kit, files, step):
    assert f"\nNext: {step}" in kit(NEXT, files=files).stdout


def test_a_handoff_is_resumed_with_what_changed_since(world, kit):
    game = world.git_init(world.write({ACTIVE: BLOCK, ".gitignore": "production/session-logs/\n"}, under="my game"))
    world.git(game, "config", "color.ui", "always")
    saved = kit(SAVE, "Wind", stdin="Next: `tack` $HOME\n", files={"sail.gd": ""}, subdir="src/deep").stdout
    (note,) = (game / "production/session-logs").iterdir()
    world.git(game, "commit", "--allow-empty", "--message=Add rudder")
    then, now = kit(RESUME, subdir="src").stdout.split("=== Now ===")

    assert "Git ignores this note" in saved
    assert "\x1b" not in then + now
    for text in ("# Wind", "Next: `tack` $HOME", "Epic: Sailing", "Branch: main", "?? sail.gd"):
        assert text in then
    for text in ("Commits since the note: 1", "Add rudder", "Uncommitted:\n?? sail.gd", note.name):
        assert text in now


def test_notes_never_replace_each_other_and_can_be_chosen(kit):
    for title in ("Wind", "Waves", "Anchor"):
        kit(SAVE, title, stdin=f"About {title}.")

    assert [line.split("\t")[1] for line in kit(RESUME, "--list").stdout.splitlines()] == ["Wind", "Waves", "Anchor"]
    assert "About Anchor." in kit(RESUME).stdout
    assert "About Waves." in kit(RESUME, "waves").stdout
    assert 'No handoff matches "rudder"' in kit(RESUME, "rudder", expect=1).stderr


def test_a_note_that_cannot_be_saved_says_why(world, kit):
    assert "the note is empty" in kit(SAVE, stdin=" \n", expect=1).stderr
    assert not (world.path / "my game/production").exists()
    assert "not writable" in kit(SAVE, stdin="x", files={"production": "a file"}, expect=1).stderr


def test_an_automations_summary_is_kept_and_the_status_names_the_newest(world, kit):
    for name in ("sprint-summary", "pr-12"):
        kit("studio-automation/save", name, stdin=f"Result: {name} is done\n")
    notes = sorted((world.path / "my game/production/automation").iterdir())
    assert {note.read_text().split("\n")[2] for note in notes} == {
        "Result: sprint-summary is done",
        "Result: pr-12 is done",
    }
    assert f"Latest automation run: production/automation/{notes[-1].name}" in kit(STATUS).stdout
    assert "only letters" in kit("studio-automation/save", "../up", stdin="x", expect=2).stderr


def test_the_kits_own_source_runs_through_an_installed_ccgs_pack(world, kit):
    env = {"PATH": f"{world.binary.parent}:{world.env['PATH']}"}
    script = KIT / "skills/studio-status/scripts/status.sh"
    assert world.exec("bash", script, cwd="my game", env=env).stdout == kit(STATUS).stdout


def test_a_part_keeps_the_skills_that_the_hooks_send_the_model_to(world):
    world.run("export", "builtin:studio-kit", "--skill", "handoff", "--into", "game")
    names = sorted(path.name for path in (world.path / "game/.agents/skills").iterdir())
    assert names == ["close-story", "handoff", "studio-status"]


def test_a_sources_own_skill_keeps_its_name(world):
    files = {".claude/skills/review-pr/SKILL.md": "---\ndescription: Ours.\n---\nOur way.\n"}
    world.run("build", world.write(files, "own"), "--set", "source.layers=builtin:studio-kit", "--strict")
    assert "Our way." in world.read("dist/plugins/own/skills/review-pr/SKILL.md")
    assert "The source has a skill of this name." in world.read("dist/reports/own.json")


def skills_called_by(name):
    return set(re.findall(r"(?<=[ `])/([a-z][a-z-]+)", (KIT / "skills" / name / "SKILL.md").read_text()))


def test_skills_call_only_what_the_kit_has():
    assert sorted(STANDALONE + DESIGN) == KIT_SKILLS
    for name in STANDALONE:
        assert skills_called_by(name) <= set(KIT_SKILLS)
    for name in KIT_SKILLS:
        folder = KIT / "skills" / name
        files = re.findall(r"\$\{CLAUDE_SKILL_DIR\}/([\w/.-]*\w)", (folder / "SKILL.md").read_text())
        assert [file for file in files if not (folder / file).is_file()] == []


def test_the_design_skills_hand_over_to_skills_that_ccgs_has(ccgs_full):
    known = {*KIT_SKILLS, *(path.name for path in (ccgs_full / ".claude/skills").iterdir())}
    for name in DESIGN:
        assert set() < skills_called_by(name) <= known


def test_the_suggested_studio_skills_exist_in_ccgs(ccgs_full):
    source = (REPO / "packager/studio/next_step.cpp").read_text()
    named = set(re.findall(r'"([a-z]+(?:-[a-z]+)*)"(?=\}\}| : "dev-story")', source))
    assert {"brainstorm", "gate-check"} <= named <= {path.name for path in (ccgs_full / ".claude/skills").iterdir()}
