"""A name that Windows cannot hold is reported on every platform."""

import pytest

from harness.exporting import skill


def warnings(world, files):
    world.write({".claude/skills/sow/SKILL.md": skill("sow")} | files, "source")
    found = world.json("build", "source")["diagnostics"]
    return [one for one in found if one["code"] == "windows-name"]


@pytest.mark.parametrize(
    "name", ["aux.md", "Nul", "com1.tar.gz", "why?.md", "12:30.md", "end.", "con/a.md", "a /b.md", "GIT~1"]
)
def test_it_is_reported_once_with_its_file(world, name):
    path = f".claude/skills/sow/notes/{name}"
    (warning,) = warnings(world, {path: "Text.\n"})
    assert f"`{name.split('/')[0]}`" in warning["message"]
    assert warning["file"].endswith(path)


def test_a_name_that_the_conversion_makes_counts_too(world):
    found = warnings(world, {".claude/agents/a.md": "---\nname: aux\ndescription: Helps.\n---\nHelp.\n"})
    assert any("`aux.toml`" in warning["message"] for warning in found)


def test_look_alikes_are_not_reported(world):
    names = ["auxiliary.md", "com10.md", "a.con", "icon.png", "a.md~", "long-name~1.md", "é [a] -b.md"]
    assert not warnings(world, {f".claude/skills/sow/{name}": "Text.\n" for name in names})
