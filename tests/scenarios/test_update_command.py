"""`update` follows each pack's origin, and keeps a project's edits, settings and choice."""

import json
import re
import shutil

import pytest

from harness import spawn
from harness.enforcing import agent
from harness.enforcing import skill as skill_files
from harness.exporting import SKILL, append, export, refused, replace, write_source
from harness.hooks import LAYOUTS
from harness.teams import command_of, publish, record, studio

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)
SOURCE = "farm/.claude/skills/sow/SKILL.md"
ROLE = ".codex/agents/farm-hand.toml"
PATCH = '[[patch]]\nfile = "CLAUDE.md"\nold = "Second step."\nnew = "PATCHED step."\n'


def release(world, tag):
    append(world, SOURCE, f"Since {tag}.\n")
    publish(world, tag)


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("#v1.0.0", "v1.10.0"),
        ("#v2.0.0-rc1", "v2.0.0-rc2"),
        ("#v1.9.0-beta", "v1.10.0"),
        ("#main", "main"),
        ("", ""),
        ("#kept", "kept"),
    ],
)
def test_it_follows_releases_or_a_branch_and_leaves_a_pin(world, start, expected):
    url = studio(world)
    for tag in ("kept", "v1.9.0-beta", "v1.9.0", "v1.10.0", "v2.0.0-rc1"):
        release(world, tag)
    export(world, source=url + start)
    release(world, "v2.0.0-rc2")
    said = world.run("update", cwd="game").stdout
    assert record(world)["origin"]["ref"] == expected
    assert world.read(f"game/{SKILL}").endswith(
        f"Since {expected if expected not in ('', 'main') else 'v2.0.0-rc2'}.\n"
    )
    assert ("`--to` moves it" in said) == (expected == "kept")
    assert "Up to date" in world.run("update", cwd="game").stdout


@in_both_layouts
def test_ten_projects_go_forward_and_back_with_their_edits_and_settings(world, codex, layout):
    url = studio(world)
    world.git("farm", "tag", "v1.0.0-beta")
    world.git("farm", "tag", "--delete", "v1.0.0")
    games = [f"game-{number}" for number in range(10)]
    world.write({"mine.toml": world.read("farm/ccgs-pack.toml") + PATCH, "game-1/.codex/packs/farm.toml": PATCH})
    command = command_of(layout), f"{url}#v1.0.0-beta", "--into"
    world.run(*command, games[0], "--config", "mine.toml")
    world.run(*command, games[2], "--set", "instructions.append=APPENDED")
    world.run(*command, games[1], *games[3:])
    (world.path / "mine.toml").unlink()
    for game in games:
        replace(world, f"{game}/{ROLE}", "Helps.", f"Helps in {game}.")
    append(world, "farm/.claude/agents/farm-hand.md", "\nNEWER duty.\n")
    append(world, "farm/.claude/hooks/farm.sh", "true\n")
    publish(world, "v1.0.0")

    def state():
        return [(record(world, game)["version"], "NEWER" in world.read(f"{game}/{ROLE}")) for game in games]

    def assert_kept():
        assert all(f"Helps in {game}." in world.read(f"{game}/{ROLE}") for game in games)
        texts = [world.read(f"{game}/AGENTS.md") for game in games]
        assert [("PATCHED" in text, "APPENDED" in text) for text in texts[:4]] == [(1, 0), (1, 0), (0, 1), (0, 0)]

    refused(world, "both-changed", "update", "--in", *games)
    before = world.snapshot()
    plan = world.run("update", "--in", *games, "--merge", "--dry-run").stdout
    assert world.snapshot() == before
    assert plan.count(": farm 1.0.0-beta -> 1.0.0\n") == 10
    assert re.search(r"Power gained \(1\):\n  changed script +\S*farm.sh", plan)
    world.run("update", "--in", *games, "--merge")
    assert state() == [("1.0.0", True)] * 10
    assert_kept()
    (helper,) = codex.session(world.git_init(games[0]), calls=[spawn("farm-hand")]).subagents
    assert "NEWER duty." in helper["instructions"]
    back = ["update", "farm", "--in", *games, "--merge", "--to", "1.0.0-beta"]
    refused(world, "downgrade", *back)
    assert "Went back to farm 1.0.0-beta" in world.run(*back, "--allow-downgrade").stdout
    assert state() == [("1.0.0-beta", False)] * 10
    assert_kept()
    world.run("sync", *games, "--check")


def test_one_refusal_stops_all_projects_whatever_their_settings(world):
    url = studio(world)
    export(world, "--set", "pack.author=Us", source=f"{url}#v1.0.0", into="a")
    export(world, source=f"{url}#v1.0.0", into="b")
    append(world, f"b/{SKILL}", "Ours.\n")
    release(world, "v1.1.0")
    refused(world, "both-changed", "update", "--in", "a", "b")


def test_settings_are_remembered_until_they_are_replaced_or_forgotten(world):
    write_source(world)
    export(world, "--set", "instructions.append=ONE", "--set", "pack.version=3.0.0")
    assert "`instructions.append=ONE`" in export(world).stdout
    export(world, "--set", "instructions.append=TWO")
    assert record(world)["lock"]["set"] == ["pack.version=3.0.0", "instructions.append=TWO"]
    export(world, "--check")
    world.write({"game/.codex/packs/farm.toml": PATCH})
    refused(world, "out-of-sync", "sync", "game", "--check")
    world.run("sync", "game")
    assert "TWO" in world.read("game/AGENTS.md")
    export(world, "--forget-settings")
    assert [word in world.read("game/AGENTS.md") for word in ("TWO", "PATCHED")] == [False, True]


@pytest.mark.parametrize("form", ["tar.gz", "tar.zst", "zip"])
def test_a_release_is_followed_in_its_folder(world, form):
    write_source(world)
    world.run("keygen", "--out", "key", "--no-password")
    world.run("trust", "add", "key.pub")

    def build(version):
        append(world, SOURCE, f"Since {version}.\n")
        world.run("build", "farm", "--key", "key", "--format", form, "--set", f"pack.version={version}")
        shutil.copytree(world.path / "dist/releases", world.path / "downloads", dirs_exist_ok=True)

    build("1.0.0")
    export(world, source=f"downloads/farm-1.0.0.{form}")
    for version in ("1.2.0", "1.1.0", "2.0.0-rc1"):
        build(version)
    for flags, version in [([], "1.2.0"), (["--to", "v1.1.0", "--allow-downgrade"], "1.1.0")]:
        world.run("update", *flags, cwd="game")
        assert record(world)["version"] == version
    refused(world, "no-such-ref", "update", "--in", "game", "--to", "9")


def test_a_starter_that_nobody_touched_is_updated(world):
    write_source(world)
    append(world, "farm/ccgs-pack.toml", 'starters = ["docs"]\n')
    world.write({f"farm/docs/{name}.md": "Run /sow.\n" for name in ("left", "edited", "own")})
    world.write({"game/docs/own.md": "Run /sow.\n"})
    world.run("install", "farm", "--into", "game")
    append(world, "game/docs/edited.md", "Ours.\n")
    world.write({f"farm/docs/{name}.md": "Run /sow twice.\n" for name in ("left", "edited", "own")})
    export(world)
    texts = [world.read(f"game/docs/{name}.md") for name in ("left", "edited", "own")]
    assert texts == ["Run $sow twice.\n", "Run $farm:sow.\nOurs.\n", "Run /sow.\n"]
    export(world, "--check")
    (world.path / "game/docs/left.md").unlink()
    world.run("sync", "game", "--check")
    world.run("update", cwd="game")
    assert not (world.path / "game/docs/left.md").exists()
    world.run("update", "--clean", cwd="game")
    assert world.read("game/docs/left.md") == "Run $sow twice.\n"


def test_a_dry_run_goes_on_past_an_origin_that_is_out_of_reach(world):
    url = studio(world)
    world.git(".", "clone", "--quiet", "farm", "copy")
    world.run("export", (world.path / "copy").as_uri(), "--into", "a")
    world.run("export", url, "--into", "b")
    release(world, "v1.1.0")
    (world.path / "copy").rename(world.path / "gone")
    assert "b: farm 1.0.0 -> 1.1.0" in refused(world, "cannot-fetch", "update", "--in", "a", "b", "--dry-run").stdout


def test_a_conflict_is_solved_by_hand_once_for_all_projects(world):
    export(world, source=f"{studio(world)}#v1.0.0")
    replace(world, f"game/{SKILL}", "Third step.", "OUR step.")
    shutil.copytree(world.path / "game", world.path / "twin")
    replace(world, SOURCE, "Third step.", "THEIR step.")
    publish(world, "v1.1.0")
    command = ["update", "--in", "game", "twin", "--merge"]
    file = re.search(r"markers in (\S+),", refused(world, "merge-conflict", *command).stderr)[1]
    replace(world, file, "OUR step.", "BOTH steps.")
    refused(world, "merge-conflict", *command)
    world.write({file: re.sub(r"<<<<<<< yours\n|=======\n.*>>>>>>> new\n", "", world.read(file), flags=re.DOTALL)})
    world.run(*command)
    for game in ("game", "twin"):
        assert "Second step.\n\nBOTH steps.\n\nLast step." in world.read(f"{game}/{SKILL}")
    assert "Up to date" in world.run(*command).stdout


@in_both_layouts
def test_a_part_brings_what_it_needs_and_stays_through_an_update(world, codex, layout):
    url = studio(world)
    files = skill_files("team-art", "Spawn art-lead. Use `../paint/colours.md`. Next, try /sow.") | skill_files(
        "team-sound"
    )
    files |= skill_files("paint") | skill_files("style") | {".claude/skills/paint/colours.md": "Red.\n"}
    files |= (
        agent("art-lead", tools="Agent(painter)") | agent("painter", skills=["style"], tools="Read") | agent("coder")
    )
    files[".claude/agents/painter.md"] += "Tell coder of it.\n"
    world.write(files, "farm")
    publish(world, "v1.1.0")
    assert (
        "did you mean `paint`"
        in refused(world, "bad-setting", "export", url, "--into", "game", "--skill", "pant").stderr
    )
    world.run(command_of(layout), f"{url}#v1.1.0", "--into", world.git_init("game"), "--skill", "team-*")
    world.write(skill_files("team-ui") | skill_files("other"), "farm")
    publish(world, "v1.2.0")
    world.run("update", cwd="game")
    session = codex.session("game")
    assert {name.removeprefix("farm:") for name in session.skill_names} - {"setup"} == {
        "team-art",
        "team-sound",
        "team-ui",
        "paint",
        "style",
    }
    assert set(session.agents) - {"default", "explorer", "worker"} == {"art-lead", "painter"}
    world.run("update", "--agent", "coder", cwd="game")
    assert "coder" in codex.session("game").agents


def test_a_choice_past_the_budget_names_the_flags(world):
    for number in range(60):
        world.write({f"big/.claude/skills/s{number}/SKILL.md": f"---\ndescription: {'Word ' * 180}\n---\nWork.\n"})
    outcome = export(world, source="big")
    assert outcome.codes == ["descriptions-cut"] and "`--skill`" in outcome.stderr
    assert export(world, "--skill", "s1*", source="big").codes == []


def test_one_setting_leaves_out_the_other_engines_of_ccgs(world, ccgs_full):
    export(world, "--set", "part.engine=Godot", source=ccgs_full)
    roles = json.loads(world.read("game/.codex/manifest/ccgs.loose.json"))["agents"]
    assert len(roles) == 39 and "godot-specialist" in roles
    assert [role for role in roles if role.startswith(("unity", "unreal", "ue-"))] == []
    assert (
        "`unity`"
        in refused(world, "bad-setting", "export", ccgs_full, "--into", "game", "--set", "part.engine=unty").stderr
    )
