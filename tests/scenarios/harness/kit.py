"""The studio kit: what it adds to a pack, and a game in which to run its scripts."""

import json

from .world import REPO

KIT = REPO / "plugin-template/studio-kit"
KIT_SKILLS = sorted(path.parent.name for path in KIT.glob("skills/*/SKILL.md"))
# CCGS v1.0.0 has 73 of its own.
CCGS_SKILL_COUNT = 73 + len(KIT_SKILLS)

STORY = "production/epics/high seas/story-001 wind.md"
OTHER = "production/epics/high seas/story-002.md"
EVIDENCE = "production/qa/evidence"
RECEIPTS = f"{EVIDENCE}/high seas/story-001 wind"
PNG = b"\x89PNG\r\n\x1a\n sail"
SHOT = f"{EVIDENCE}/sail.png"


def exported_kit(world):
    """A folder beside the test's own, into which the kit is exported as loose files."""
    if not (world.root / "kit").exists():
        world.run("export", "builtin:studio-kit", "--into", world.root / "kit")
    return world.root / "kit"


def kit_script(world, name):
    """A script by its name, or as SKILL/NAME where two skills have that name."""
    skill, _, stem = name.rpartition("/")
    (path,) = exported_kit(world).glob(f".agents/skills/{skill or '*'}/scripts/{stem}.sh")
    return path


def story(kind="Logic", status="In Progress"):
    return (
        f"# Café\n\n> **Status**: {status}\n> **Type**: {kind}\n\n## Test Evidence\n\n**Status**: [ ] Not yet created\n"
    )


def settings(text=""):
    """The project.yaml of CCGS 1.1 and later."""
    return {"project.yaml": f"schema_version: 1\n{text}\n"}


class Game:
    """A game with two stories. Its scripts run as the model's shell runs them."""

    def __init__(self, world):
        self.world = world
        self.path = self.write({STORY: story(), OTHER: story(), "src/wind.gd": "var gust = 1\n"})

    def write(self, files):
        return self.world.write(files, under="my game")

    def run(self, script, *args, subdir=".", **options):
        outcome = self.world.exec("bash", kit_script(self.world, script), *args, cwd=self.path / subdir, **options)
        assert outcome.stderr == "" or outcome.returncode == 2
        return outcome.stdout + outcome.stderr

    def test(self, command="echo 3 passed", *flags, **options):
        return self.run("receipt", "test", STORY, *flags, "--", command, **options)

    def review(self, *more, verdict="approved", by="Ada", **options):
        words = ["--reviewer", by, "--model", "human", "--verdict", verdict, "--pass", "Gusts", *more]
        return self.run("receipt", "review", STORY, *words, **options)

    def close(self):
        said = self.run("close", STORY)
        assert "**Status**: Complete" in (self.path / STORY).read_text()
        return said

    def refused(self):
        before = self.world.snapshot("my game")
        said = self.run("close", STORY, expect=1)
        assert self.world.snapshot("my game") == before
        return sorted(line.split()[0] for line in said.splitlines() if "(blocking)" in line)

    def file(self, kind):
        return max((self.path / RECEIPTS).glob(f"*-{kind}.json"))

    def receipt(self, kind):
        return json.loads(self.file(kind).read_text())

    def counts(self):
        return tuple(self.receipt("test")[key] for key in ("result", "passed", "failed", "skipped"))
