"""The whole output for tests/golden/project/source. CCGS_UPDATE_GOLDEN=1 rewrites what is expected."""

import os
import re
import shutil

import pytest

from harness import REPO
from harness.world import snapshot

GOLDEN = REPO / "tests/golden/project"


def files_of(folder):
    """{path: (text, is executable)}, without our own scripts and the content hash, which have their own tests."""
    return {
        path: (re.sub(r'("version": "1\.2\.0\+)[0-9a-f]{12}"', r'\1HASH"', content.decode()), bool(mode & 0o100))
        for path, (content, mode) in snapshot(folder).items()
        if content is not None and "setup/scripts/" not in path
        if "/lighthouse-adapter/" not in path or path.endswith("/table.json")
    }


def store(files, folder):
    shutil.rmtree(folder, ignore_errors=True)
    for name, (text, is_executable) in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        path.chmod(0o755 if is_executable else 0o644)


def build(world, without=()):
    shutil.copytree(GOLDEN / "source", world.path / "source", ignore=shutil.ignore_patterns(*without))
    world.run("build", "source", "--out", "dist", "--strict")
    (world.path / "loose").mkdir()
    world.exec("tar", "-xzf", "dist/releases/lighthouse-1.2.0-loose.tar.gz", "-C", "loose")


@pytest.mark.parametrize(("layout", "output"), [("loose", "loose"), ("plugin", "dist/plugins/lighthouse")])
def test_the_output_is_the_stored_one(world, layout, output):
    build(world)
    built = files_of(world.path / output)
    if os.environ.get("CCGS_UPDATE_GOLDEN") == "1":
        store(built, GOLDEN / layout)

    expected = files_of(GOLDEN / layout)
    advice = "if the change is meant, run with CCGS_UPDATE_GOLDEN=1 and read the diff"
    assert list(built) == list(expected), advice
    for path, (text, is_executable) in built.items():
        assert text == expected[path][0], f"{path}: {advice}"
        assert is_executable == expected[path][1], f"{path}: {advice}"


@pytest.mark.parametrize(("layout", "prefix"), [("loose", ""), ("plugin", "lighthouse:")])
def test_codex_loads_that_output(world, codex, layout, prefix):
    build(world, without=[".mcp.json"])  # its servers do not exist
    project = "loose"
    if layout == "plugin":
        codex.install("dist", "lighthouse")
        project = shutil.copytree(world.path / "dist/plugins/lighthouse/assets/project", world.path / "game")
    world.git_init(project)
    session = codex.session(project).assert_clean()
    setup = ["setup"] if layout == "plugin" else []
    assert session.skill_names == [prefix + name for name in ["check-level", "release-notes", *setup]]
    assert "level-reviewer" in session.agents
    assert [hook["event"] for hook in session.hooks].count("PreToolUse") == 2  # its own, and the guard
    assert "Name a level after its number" in session.instructions
