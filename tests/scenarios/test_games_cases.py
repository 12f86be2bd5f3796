"""Several games on one machine: each keeps the plugin that was installed into it."""

import json
import shutil
import tomllib

import pytest

from harness.cases import copy_case
from harness.exporting import CONFIG, MANIFEST, refused, skill, write_source

USUAL = "farm@ccgs-pack"
USER_CONFIG = '# Mine.\r\nmodel_verbosity   = "low"\r\n'


@pytest.fixture(autouse=True)
def _codex(codex):
    pass


def farm(world, word):
    """A source whose skill, hook and server all say `word`."""
    write_source(world)
    files = {
        ".claude/skills/sow/SKILL.md": skill("sow", f"Say {word}.\n"),
        ".claude/hooks/farm.sh": f"#!/bin/bash\necho hook says {word}\n",
        ".mcp.json": json.dumps({"mcpServers": {"farm": {"command": f"{word}-server"}}}),
    }
    world.write(files, "farm")
    return "farm"


def install(world, word, *games, flags=(), **options):
    for game in games:
        if not (world.path / game).exists():
            world.git_init(game)
    return world.run("install", farm(world, word), "--into", *games, *flags, **options)


def plugin_of(world, game, pack="farm"):
    return f"{pack}@" + json.loads(world.read(f"{game}/{MANIFEST}"))["packs"][pack]["origin"]["marketplace"]


def said(world, game, name="sow", pack="farm"):
    """The text of the skill in Codex's copy of the game's plugin."""
    marketplace = plugin_of(world, game, pack).partition("@")[2]
    (file,) = (world.codex_home / "plugins/cache" / marketplace / pack).glob(f"*/skills/{name}/SKILL.md")
    return file.read_text().split()[-1].rstrip(".")


def user_plugins(world):
    config = tomllib.loads(world.read(world.codex_home / "config.toml"))
    assert {name.partition("@")[2] for name in config["plugins"]} == set(config["marketplaces"])
    return {name: table["enabled"] for name, table in config["plugins"].items()}


def machine(world):
    folders = [world.path, world.home / ".local/share", world.codex_home / "plugins"]
    files = {(top, name): it for top in folders if top.exists() for name, it in world.snapshot(top).items() if it[0]}
    return files, world.read(world.codex_home / "config.toml")


def trust(world, game):
    with (world.codex_home / "config.toml").open("a") as config:
        config.write(f'\n[projects."{world.path / game}"]\ntrust_level = "trusted"\n')


def commit(world, game):
    world.git(game, "add", "--all")
    world.git(game, "commit", "--quiet", "--message=Studio")


def assert_codex_gives(codex, game, word, **options):
    session = codex.session(game, prompt="$farm:sow", **options)
    assert session.skill_names.count("farm:sow") == 1
    assert f"Say {word}." in session.injected_skills[0]["body"]
    assert [text.strip() for text in session.hook_context if "<file" not in text] == [f"hook says {word}"]


def test_two_games_one_plugin(world, codex):
    copy_case(world, "two-games-one-plugin")
    games = {"source": "alpha", "project": "beta"}
    for game in games:
        world.run("install", ".", cwd=world.git_init(game))
    assert plugin_of(world, "source", "studio") == "studio@ccgs-pack"
    for game, word in games.items():
        session = codex.session(game, prompt="$studio:greet").assert_clean()
        assert session.skill_names.count("studio:greet") == 1
        assert f"Say {word}." in session.injected_skills[0]["body"]
        assert "Up to date" in world.run("install", ".", cwd=game).stdout


def test_an_update_leaves_the_game_that_shared_the_plugin_as_it_was(world, codex):
    install(world, "alpha", "a", "b")
    assert user_plugins(world) == {USUAL: False}
    assert_codex_gives(codex, "b", "alpha")
    world.write({"plugins/data/farm-ccgs-pack/note": "kept"}, world.codex_home)
    farm(world, "beta")
    before, other = machine(world), world.snapshot("b")
    planned = world.json("install", "farm", "--into", "a", "--dry-run")["result"]
    assert machine(world) == before
    done = world.json("install", "farm", "--into", "a")["result"]
    assert (done["commands"], done["packs"]) == (planned["commands"], planned["packs"])
    assert len(done["updates"]) == 1
    assert world.snapshot("b") == other
    assert_codex_gives(codex, "b", "alpha", approve_hooks=False)
    assert_codex_gives(codex, "a", "beta")
    own = plugin_of(world, "a")
    assert world.read(world.codex_home / "plugins/data" / own.replace("@", "-") / "note") == "kept"
    for game, word in (("a", "beta"), ("b", "alpha")):
        trust(world, game)
        (server,) = codex.json("mcp", "list", cwd=game)
        assert f"{word}-server" in json.dumps(server)

    install(world, "gamma", "a")
    install(world, "delta", "b")
    assert user_plugins(world) == {USUAL: False, own: False}
    assert (said(world, "a"), said(world, "b")) == ("gamma", "delta")


def test_a_teammate_gets_no_diff(world):
    install(world, "alpha", "a")
    install(world, "beta", "b")
    install(world, "gamma", "b")
    commit(world, "b")
    world.git(".", "clone", "--quiet", "b", "clone")
    teammate = {"CODEX_HOME": world.root / "mate/codex", "XDG_DATA_HOME": world.root / "mate/data"}
    install(world, "gamma", "clone", env=teammate)
    assert world.git("clone", "status", "--porcelain").stdout == ""


def test_a_clone_whose_id_is_taken_is_told_and_gets_its_own(world):
    install(world, "beta", "b", env={"CODEX_HOME": world.root / "mate", "XDG_DATA_HOME": world.root / "mate/data"})
    install(world, "alpha", "a")
    assert plugin_of(world, "b") == USUAL
    assert "other-build" in world.run("doctor", "b", "--json", expect=None).stdout
    assert "new id" in install(world, "beta", "b").stdout
    assert (said(world, "a"), said(world, "b")) == ("alpha", "beta")
    assert "other-build" not in world.run("doctor", "b", "--json", expect=None).stdout


def test_a_game_that_is_away_keeps_its_plugin_and_updates_from_its_new_place(world):
    install(world, "alpha", "a")
    (world.path / "a").rename(world.path / "moved")
    install(world, "beta", "b")
    assert (said(world, "moved"), said(world, "b")) == ("alpha", "beta")
    install(world, "gamma", "moved")
    assert (said(world, "moved"), said(world, "b")) == ("gamma", "beta")
    if world.exec("stat", "-c", "%W", "moved").stdout.strip() != "0":  # the file system knows when it was made
        assert plugin_of(world, "moved") == USUAL


def test_a_copied_game_and_its_original_update_apart(world):
    install(world, "alpha", "a")
    for copy in ("trusted", "updated"):
        shutil.copytree(world.path / "a", world.path / copy)
    trust(world, "trusted")
    install(world, "beta", "updated")
    install(world, "gamma", "a")
    assert [said(world, game) for game in ("trusted", "updated", "a")] == ["alpha", "beta", "gamma"]


def test_each_game_has_its_own_version(world):
    for version in ("1.0.0", "2.0.0"):
        world.run("build", farm(world, "alpha"), "--out", version, "--set", f"pack.version={version}")
    old, new = ((next(world.path.rglob(f"farm-{it}.tar.gz")), "--allow-unsigned") for it in ("1.0.0", "2.0.0"))
    world.run("install", *new, "--into", "a")
    world.run("install", *old, "--into", "b")
    refused(world, "downgrade", "install", *old, "--into", "a")
    assert len(user_plugins(world)) == 2


def test_plugin_only_replaces_no_games_copy(world):
    install(world, "alpha", "a")
    for word in ("beta", "gamma"):
        assert f"--into {world.path / 'a'}`" in world.run("install", farm(world, word), "--plugin-only").stdout
    assert list(user_plugins(world).values()) == [False, False]
    assert said(world, "a") == "alpha"


def test_a_plugin_that_is_on_everywhere_and_a_games_own_stay_apart(world, codex):
    world.run("install", farm(world, "alpha"), "--plugin-only")
    install(world, "beta", "b")
    world.run("install", farm(world, "gamma"), "--plugin-only")
    assert_codex_gives(codex, "b", "beta")
    assert "Say gamma." in codex.session(world.git_init("other"), prompt="$farm:sow").injected_skills[0]["body"]


def test_a_claude_plugin_in_two_games(world, codex):
    def tools(word):
        manifest = json.dumps({"name": "tools"})
        return world.write({".claude-plugin/plugin.json": manifest, "skills/dig/SKILL.md": skill("dig", word)}, "tools")

    world.run("install", tools("alpha"), "--into", world.git_init("a"))
    world.run("install", tools("beta"), "--into", world.git_init("b"))
    refused(world, "plugin-in-use", "install", tools("gamma"))
    for game, word in (("a", "alpha"), ("b", "beta")):
        session = codex.session(game, prompt="$tools:dig")
        assert session.skill_names == ["tools:dig"]
        assert word in session.injected_skills[0]["body"]


@pytest.mark.parametrize("words", [("uninstall",), ("uninstall", "--plugin"), ("export", "../farm", "--into", ".")])
@pytest.mark.parametrize(("leaves", "stays"), [("a", "b"), ("b", "a")])
def test_a_copy_goes_with_its_last_game(world, words, leaves, stays):
    world.write({"config.toml": USER_CONFIG}, world.codex_home)
    install(world, "alpha", "a")
    install(world, "beta", "b")
    before, word, gone = machine(world), said(world, stays), plugin_of(world, leaves)
    assert f"codex plugin remove {gone}" in world.run(*words, "--dry-run", cwd=leaves).stdout
    assert machine(world) == before
    world.run(*words, cwd=leaves)
    assert (user_plugins(world), said(world, stays)) == ({plugin_of(world, stays): False}, word)
    world.run("uninstall", "--plugin", cwd=stays)
    assert world.read(world.codex_home / "config.toml") == USER_CONFIG
    assert not (world.home / ".local/share/ccgs-pack").exists()
    assert world.snapshot(world.codex_home / "plugins/cache") == {}


@pytest.mark.parametrize("call", ["marketplace", "add"])
def test_a_failure_takes_the_new_copy_back(world, call):
    install(world, "alpha", "a", "b")
    world.write({"plugins/data/farm-ccgs-pack/note": "kept"}, world.codex_home)
    script = f'#!/bin/sh\n{world.root}/bin/codex "$@" && [ "$2" != {call} ]\n'
    world.write({world.root / "bin/failing": script})
    farm(world, "beta")
    before = machine(world)
    assert install(world, "beta", "a", expect=1, env={"CODEX_BIN": world.root / "bin/failing"}).codes == [
        "codex-refused"
    ]
    assert machine(world) == before


def test_a_lost_store_is_rebuilt_without_mixing_the_games(world, codex):
    for word, game in (("alpha", "a"), ("beta", "b"), ("gamma", "c")):
        install(world, word, game)
        trust(world, game)
    configs = [world.read(f"{game}/{CONFIG}") for game in "abc"]
    shutil.rmtree(world.home / ".local/share/ccgs-pack")
    for word, game in (("beta", "b"), ("alpha", "a"), ("gamma", "c")):
        install(world, word, game)
    assert [world.read(f"{game}/{CONFIG}") for game in "abc"] == configs
    assert [said(world, game) for game in "abc"] == ["alpha", "beta", "gamma"]
    assert len(codex.json("plugin", "list")["installed"]) == 3


def test_a_signed_release_of_the_same_build_costs_no_approval(world, codex):
    install(world, "alpha", "a")
    assert_codex_gives(codex, "a", "alpha")
    world.run("keygen", "--out", "key", "--no-password")
    world.run("build", "farm", "--key", "key")
    world.run("install", "dist/releases/farm-0.0.0.tar.gz", "--pubkey", "key.pub", "--into", "b")
    assert user_plugins(world) == {USUAL: False}
    assert_codex_gives(codex, "a", "alpha", approve_hooks=False)
