"""A project that was installed with manifest format 1 keeps working."""

import shutil

import pytest

from harness import REPO

SKILL = ".agents/skills/greet/SKILL.md"


@pytest.fixture
def project(world):
    return shutil.copytree(REPO / "tests/fixtures/formats/install-1", world.path / "game")


def edit_skill(world):
    world.write({SKILL: world.read(f"game/{SKILL}").replace("Say goodbye.", "Wave.")}, "game")


def test_status_reads_it(world, project):
    [pack] = world.json("status", project)["result"]["packs"]
    assert (pack["name"], pack["version"], pack["origin"], pack["changed"]) == ("sample", "1.0.0", {}, [])
    edit_skill(world)
    [pack] = world.json("status", project)["result"]["packs"]
    assert pack["changed"] == [{"path": SKILL, "mode": "whole-file", "found": "edited"}]


def test_its_base_archive_serves_a_three_way_merge(world, project):
    edit_skill(world)
    skill = "---\nname: greet\ndescription: Greets the user.\n---\nSay welcome.\n\nAsk for a name.\n\nSay goodbye.\n"
    world.write({".claude/skills/greet/SKILL.md": skill}, "sample")
    assert "both-changed" in world.run("export", "sample", "--into", project, expect=1).codes
    world.run("export", "sample", "--into", project, "--merge")
    assert world.read(f"game/{SKILL}").endswith("Say welcome.\n\nAsk for a name.\n\nWave.\n")
    assert [path.name for path in project.glob(".codex/manifest/*.base.*")] == ["sample.base.jsonl"]


def test_the_merge_base_of_the_second_format_serves_as_well(world, project):
    (project / ".codex/manifest/sample.base.tar.gz").unlink()
    shutil.copy(REPO / "tests/fixtures/formats/merge-base-2.jsonl", project / ".codex/manifest/sample.base.jsonl")
    test_its_base_archive_serves_a_three_way_merge(world, project)


def test_uninstall_leaves_only_the_users_files(world, project):
    world.run("uninstall", "--from", project)
    assert {path: content for path, (content, _) in world.snapshot(project).items()} == {
        ".codex": None,
        ".codex/config.toml": b'# why\nmodel = "ours"\n',
        "AGENTS.md": b"# Ours\n",
    }
