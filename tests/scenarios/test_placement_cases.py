"""Every text gets the same answer to where a source path goes."""

import json
import shutil

import pytest

from harness.cases import copy_case
from harness.exporting import append, export
from harness.hooks import LAYOUTS, deliver

MEMORY = "agent-memory/scout/MEMORY.md"


@pytest.mark.parametrize("route", [*LAYOUTS, "release"])
def test_personal_seed_paths(world, route):
    copy_case(world, "personal-seed-paths")
    world.write({"ccgs-pack.toml": '[source]\ninclude = [".claude/agent-memory"]\n'}, "source")
    append(world, "source/ccgs-pack.toml", '[[rewrite]]\nold = "See"\nnew = "Look at"\n')
    if route == "release":
        world.run("build", "source")
    for project in ("project", "empty"):
        if route == "release":
            export(world, "--allow-unsigned", source="dist/releases/source-0.0.0-loose.tar.gz", into=project)
        else:
            deliver(world, route, "source", project)
    own, shipped = world.read(f"project/.codex/{MEMORY}"), world.read(f"empty/.codex/{MEMORY}")
    assert own.startswith(shipped) and "My own note." in own
    call, skills = ("$source:git-sync", "<plugin>/skills") if route == "plugin" else ("$git-sync", ".agents/skills")
    for part in (
        "Look at",
        ".codex/docs/rules/levels.md",
        f"{skills}/git-sync/SKILL.md",
        ".codex/templates/card.md",
        call,
    ):
        assert part in own


def test_the_descriptor_does_not_depend_on_the_name_of_the_sources_folder(world):
    copy_case(world, "personal-seed-paths")
    shutil.copytree(world.path / "source", world.path / "clone")
    for source in ("source", "clone"):
        export(world, "--set", "pack.name=kit", source=source, into=f"from-{source}")
    assert "translation" in json.loads(world.read("from-source/.codex/manifest/kit.loose.json"))
    assert world.snapshot("from-source") == world.snapshot("from-clone")


def test_home_path_in_hook(world):
    copy_case(world, "home-path-in-hook")
    export(world, source="source", into="project")
    hooks = world.read("project/.codex/hooks.json")
    assert "$USERPROFILE/.claude/skills/tidy/run.sh" in hooks and "$HOME/.claude/skills/tidy/run.sh" in hooks
    assert ".codex/packs/" not in hooks
