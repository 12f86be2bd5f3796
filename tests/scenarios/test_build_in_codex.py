"""The real Codex loads what `build` writes."""

import shlex
from pathlib import Path

import pytest

from harness import add_file, shell, spawn
from harness.kit import CCGS_SKILL_COUNT, KIT_SKILLS

PLUGIN_SKILLS = [f"studio-kit:{name}" for name in KIT_SKILLS]


def assert_injected_whole(world, session, pack, name):
    (injected,) = session.injected_skills
    assert injected["name"] == f"{pack}:{name}"
    assert injected["body"].strip() == world.read(f"dist/plugins/{pack}/skills/{name}/SKILL.md").strip()
    return injected["body"]


def test_the_embedded_pack_works_at_once(world, codex):
    (pack,) = world.json("build", "builtin:studio-kit")["result"]["packs"]
    assert codex.install("dist", "studio-kit")["version"] == pack["plugin_version"]
    world.write({"game/production/stage.txt": "Polish\n"})
    session = codex.session(world.git_init("game"), prompt="$studio-kit:handoff").assert_clean()
    assert session.skill_names == PLUGIN_SKILLS
    assert_injected_whole(world, session, "studio-kit", "handoff")
    runs = [(run["event"], run["status"]) for run in session.hook_runs]
    assert runs == [("SessionStart", "completed"), ("UserPromptSubmit", "completed")]
    assert "Polish" in "".join(session.hook_context)


@pytest.mark.parametrize("out", ["owner/repo", ".hidden/out", "it's here"])
def test_the_printed_commands_add_the_plugin(world, codex, out):
    printed = world.run("build", "builtin:studio-kit", "--out", out).stdout.splitlines()
    register, add = (shlex.split(line)[1:] for line in printed if line.startswith("  codex "))
    assert register[-1].startswith("./")
    codex.cli(*register)
    assert (Path(codex.json(*add)["installedPath"]) / "skills/handoff/SKILL.md").exists()


def test_the_unpacked_archives_load(world, codex):
    (pack,) = world.json("build", "builtin:studio-kit")["result"]["packs"]
    for archive, folder in zip(pack["archives"], ("market", "loose"), strict=True):
        (world.path / folder).mkdir()
        world.exec("tar", "-xf", f"dist/releases/{archive}", "-C", folder)
    loose = codex.session(world.git_init("loose")).assert_clean()
    assert [f"studio-kit:{name}" for name in loose.skill_names] == PLUGIN_SKILLS
    assert "studio-coordinator" in loose.agents
    assert loose.hook_context
    codex.install("market", "studio-kit")
    assert codex.session(world.git_init("game")).assert_clean().skill_names == PLUGIN_SKILLS


def test_ccgs_loads_whole_and_is_silent_where_it_is_not_set_up(world, codex, ccgs_full):
    built = world.run("build", ccgs_full)
    assert len((built.stdout + built.stderr).splitlines()) <= 12
    codex.install("dist", "ccgs")
    project = world.git_init("other")
    calls = [shell("git commit --dry-run"), add_file("assets/Bad Name.json", "{"), spawn()]
    session = codex.session(
        project, prompt="$ccgs:design-system", calls=calls, compact=True, settings=['sandbox_mode="workspace-write"']
    ).assert_clean()

    names = sorted(f"ccgs:{path.parent.name}" for path in ccgs_full.glob(".claude/skills/*/SKILL.md"))
    names = sorted(names + [f"ccgs:{name}" for name in KIT_SKILLS])
    assert len(names) == CCGS_SKILL_COUNT
    assert session.skill_names == sorted([*names, "ccgs:setup"])
    body = assert_injected_whole(world, session, "ccgs", "design-system")
    original = (ccgs_full / ".claude/skills/design-system/SKILL.md").read_text()
    assert len(body.encode()) > 40_000
    assert body.count("\n#") >= original.count("\n#")

    # The session is over before Codex could report a run at its end.
    events = {hook["event"] for hook in session.hooks} - {"SessionEnd"}
    assert {run["event"] for run in session.hook_runs} == events != set()
    assert [run for run in session.hook_runs if run["status"] != "completed" or run["entries"]] == []
    assert [path for path in world.snapshot("other") if path.split("/")[0] != ".git"] == [
        "assets",
        "assets/Bad Name.json",
    ]
