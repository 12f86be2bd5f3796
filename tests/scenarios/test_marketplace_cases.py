"""A Claude marketplace of many plugins: their own settings, dependencies, names and remote entries."""

import json
import shutil

import pytest

from harness.cases import copy_case
from harness.exporting import MANIFEST, append, skill

LISTING = "source/.claude-plugin/marketplace.json"


def list_plugins(world, *entries):
    plugins = [
        {"name": entry, "source": f"./plugins/{entry}"} if isinstance(entry, str) else entry for entry in entries
    ]
    world.write({LISTING: json.dumps({"name": "mk", "plugins": plugins})})


def packs_in(world, project):
    return sorted(json.loads(world.read(f"{project}/{MANIFEST}"))["packs"])


def test_sibling_renames(world, codex):
    copy_case(world, "sibling-renames")
    list_plugins(world, "one")
    world.run("export", "source", "--pack", "one", "--into", "game")
    append(world, "game/.agents/skills/review/SKILL.md", "Ours.\n")
    before = world.snapshot("game")
    list_plugins(world, "one", "two")
    world.run("export", "source", "--pack", "one", "--into", "game")
    assert world.snapshot("game") == before
    world.run("export", "source", "--pack", "two", "--into", "game", "other")
    assert packs_in(world, "other") == ["one", "two"]
    assert sorted(codex.session("game").assert_clean().skill_names) == ["review", "two-review"]
    world.run("sync", "game", "other", "--check")


def test_a_channel_brings_dependencies_and_one_command_lists_all_plugins(world, codex):
    copy_case(world, "sibling-renames")
    world.run("build", "source", "--out", "shop/built")
    assert (
        "no-such-pack"
        in world.run("export", "shop/built/releases", "--allow-unsigned", "--into", "game", expect=1).codes
    )
    world.run("export", "shop/built/releases", "--allow-unsigned", "--pack", "two", "--into", "game")
    assert packs_in(world, "game") == ["one", "two"]
    entries = world.json("marketplace", "add", "shop/built", "--root", "shop")["result"]["entries"]
    assert [(entry["plugin"], entry["action"]) for entry in entries] == [("one", "add"), ("two", "add")]
    codex.install(world.path / "shop", "two")
    assert codex.session(world.git_init("plain")).skill_names == ["two:review"]
    list_plugins(world, "two")
    assert "missing-dependency" in world.run("build", "source").codes


def test_a_channel_keeps_names_dependencies_and_packs_that_were_not_picked(world):
    copy_case(world, "sibling-renames")
    world.run("keygen", "--out", "key", "--no-password")
    list_plugins(world, "one")
    world.run("build", "source", "--key", "key")
    export = "export", "dist/releases", "--pubkey", "key.pub", "--into", "game"
    world.run(*export)
    list_plugins(world, "one", "two")
    world.run("build", "source", "--key", "key")
    world.run("build", "source", "--key", "key", "--pack", "one", "--set", "pack.version=2.0.0", "--max-versions", "1")
    assert world.run(*export, "--pack", "two").stdout.splitlines()[-1].startswith("Exported two 1.0.0.")
    assert sorted(path.name for path in (world.path / "game/.agents/skills").iterdir()) == ["review", "two-review"]


def test_a_plugins_own_settings_count_for_it_alone(world):
    copy_case(world, "sibling-renames")
    own = '[pack]\nname = "first"\nversion = "4.0.0"\n[source]\nexclude = ["agents"]\n'
    own += '[[patch]]\nfile = "skills/a/SKILL.md"\nold = "Last step."\nnew = "PATCHED."\n'
    world.write({"ccgs-pack.toml": own, "skills/a/SKILL.md": skill("a")}, "source/plugins/one")
    packs = world.json("build", "source", "--pack", "two")["result"]["packs"]
    assert [(pack["name"], pack["version"], pack["assets"]["agents"]) for pack in packs] == [
        ("first", "4.0.0", 0),
        ("two", "1.0.0", 1),
    ]
    assert "PATCHED." in world.read("dist/plugins/first/skills/a/SKILL.md")
    assert not list((world.path / "dist").rglob("ccgs-pack.toml"))
    assert json.loads(world.read("dist/releases/index.json"))["archives"][-1]["dependencies"] == ["first"]


def test_remote_entries_are_built_on_request_at_their_commit(world):
    copy_case(world, "sibling-renames")
    world.git_init(
        world.write({"tools/far/skills/dig/SKILL.md": skill("dig"), "bad/.claude-plugin/plugin.json": "{"}, "away")
    )
    place = {
        "source": "git-subdir",
        "url": (world.path / "away").as_uri(),
        "sha": world.git("away", "rev-parse", "HEAD").stdout.strip(),
    }
    append(world, "away/tools/far/skills/dig/SKILL.md", "LATER\n")
    world.git("away", "commit", "--all", "--message=Later")
    list_plugins(
        world,
        "one",
        {"name": "bad", "source": place | {"path": "bad"}},
        {"name": "lost", "source": place | {"url": (world.path / "none").as_uri()}},
        {"name": "far", "description": "From afar.", "source": place | {"path": "tools/far"}},
    )
    world.write({"source/ccgs-pack.toml": "[source]\nremote = true\n"})
    assert [pack["name"] for pack in world.json("build", "source")["result"]["packs"]] == ["one"]
    built = world.json("build", "source", "--remote")
    assert [pack["name"] for pack in built["result"]["packs"]] == ["one", "far"]
    failed = [found["message"].split("`")[1] for found in built["diagnostics"] if found["code"] == "remote-plugin"]
    assert failed == ["bad", "lost"]
    assert "LATER" not in world.read("dist/plugins/far/skills/dig/SKILL.md")
    assert "From afar." in world.read("dist/plugins/far/.codex-plugin/plugin.json")
    world.run("export", "source", "--remote", "--pack", "far", "--into", "game")
    assert "Up to date with far" in world.run("update", cwd="game").stdout


@pytest.mark.parametrize("out", ["dist", "."])
def test_outputs_in_a_plugins_repository_never_make_the_check_fail(world, out):
    world.write({".claude-plugin/plugin.json": '{"name": "lamp"}', "skills/a/SKILL.md": skill("a")}, "lamp")
    world.run("build", "--out", out, cwd="lamp")
    world.run("build", "--out", out, "--check", cwd="lamp")
    for name in ("lint.sarif", "results.json"):
        world.run("lint", "--sarif", name, cwd="lamp")
    world.run("build", "--out", "other", cwd="lamp")
    shutil.copytree(world.path / "lamp/other/releases", world.path / "lamp/downloads")
    world.run("build", "--out", out, "--check", cwd="lamp")
