"""A game is never mistaken for a source, and each command that a hint gives works."""

import re
import shlex
import shutil

import pytest

from harness.exporting import append, refused, skill, write_source

GAME = "Sam's game"
ROLE = f"{GAME}/.codex/agents/farm-hand.toml"


@pytest.fixture(autouse=True)
def _farm(world, codex):
    write_source(world)
    world.write({"src/main.gd": "", "tools/agents/scout.md": skill("scout")}, GAME)
    world.git_init(GAME)


def follow(world, text, source=None):
    """Runs the first command in `text`, from a folder that has nothing to do with it."""
    words = shlex.split(re.search(r"run `ccgs-pack ((?:install|export) [^`]+)`", text)[1])
    assert ("SOURCE" in words) == ("as SOURCE" in text) == (source is not None)
    return world.run(*(source if word == "SOURCE" else word for word in words), cwd=world.home)


def fix_of(world, check):
    checks = world.json("doctor", GAME, expect=None)
    return next((it["hint"] for it in checks["diagnostics"] if it["code"] == check), None)


@pytest.mark.parametrize("verb", ["install", "export"])
def test_a_game_is_not_its_packs_source(world, verb):
    world.run(verb, "farm", "--into", GAME)
    config = world.snapshot(world.codex_home).get("config.toml")
    before = world.snapshot()
    tries = [(".", "install"), (".", "install ."), (".", "install --plugin-only"), (".", "export --into .")]
    tries += [(".", "export . --into ."), ("tools", "install"), ("src", "install ."), ("src", "install ..")]
    for folder, command in tries + [(".", "install .agents/skills")] * (verb == "export"):
        outcome = world.run(*command.split(), cwd=f"{GAME}/{folder}", expect=1)
        assert outcome.codes == ["not-a-source"], command
        assert f"`ccgs-pack {verb} " in outcome.stderr
    assert (world.snapshot(), world.snapshot(world.codex_home).get("config.toml")) == (before, config)
    assert "Up to date" in follow(world, outcome.stderr, world.path / "farm" if verb == "export" else None).stdout
    world.run("install", "tools/agents", "--dry-run", cwd=GAME)


def test_a_bare_install_guesses_no_plugin(world):
    outcome = world.run("install", cwd=GAME, expect=1)
    assert outcome.codes == ["not-a-source"]
    for text in (outcome.stderr.partition("hint:")[2], fix_of(world, "no-pack"), world.run("status", GAME).stdout):
        follow(world, text, world.path / "farm")
        world.run("uninstall", "--from", GAME)


@pytest.mark.parametrize("command", ["export", "install"])
def test_a_game_that_began_as_a_copy_of_its_source_is_not_that_source(world, command):
    shutil.copytree(world.path / "farm", world.path / "copy")
    world.run(command, "farm", "--into", "copy", "--set", "pack.version=1.0.0")
    for bare in (["install"], ["export", "--into", "."]):
        assert world.run(*bare, cwd="copy", expect=1).codes == ["not-a-source"]


def test_a_build_is_not_a_source(world):
    world.run("build", "farm")
    for folder in ("dist", "dist/plugins/farm"):
        refused(world, "not-a-source", "install", folder)


def test_a_claude_project_still_converts_into_itself(world):
    world.run("install", cwd="farm")
    assert "Up to date" in world.run("install", cwd="farm").stdout
    world.run("install", "farm", "--into", GAME)
    world.write({"CLAUDE.md": "Mine.\n"}, GAME)
    assert world.run("install", cwd=GAME, expect=1).codes == ["not-a-source"]
    assert "on in every project" not in world.run("install", ".", "--merge", "--dry-run", cwd=GAME).stdout


@pytest.mark.parametrize("kind", ["folder", "url", "release", "exported url"])
def test_doctors_commands_repair(world, kind):
    source = ["farm", "--set", "pack.version=1.2.3"]
    if "url" in kind:
        world.git(world.git_init("farm"), "tag", "v1.2.3")
        source = [f"file://{world.path}/farm#v1.2.3"]
    elif kind == "release":
        world.run("build", *source)
        source = [next(world.path.rglob("farm-1.2.3.tar.gz")).relative_to(world.path), "--allow-unsigned"]
    world.run("export" if kind == "exported url" else "install", *source, "--into", GAME)
    before = world.snapshot(GAME)
    (world.path / ROLE).unlink()
    follow(world, fix_of(world, "files-missing"))
    assert world.snapshot(GAME) == before
    append(world, ROLE, "# Mine\n")
    follow(world, fix_of(world, "files-edited"))
    assert fix_of(world, "files-edited") is None
    if kind != "exported url":
        shutil.rmtree(world.codex_home / "plugins/cache")
        follow(world, fix_of(world, "bad-cache"))
        assert fix_of(world, "bad-cache") is None


def test_a_source_that_is_gone_is_asked_for(world):
    world.run("install", "farm", "--into", GAME)
    (world.path / "farm").rename(world.path / "elsewhere")
    (world.path / ROLE).unlink()
    follow(world, fix_of(world, "files-missing"), world.path / "elsewhere")
    assert (world.path / ROLE).exists()


def test_a_game_with_its_packs_name_is_still_no_source(world):
    world.run("export", "farm", "--into", world.git_init("games/farm"))
    assert world.run("install", ".", cwd="games/farm", expect=1).codes == ["not-a-source"]


def test_a_folder_of_skills_updates_itself_and_the_projects_that_use_it(world):
    world.write({"skills/dig/SKILL.md": skill("dig")}, "tools")
    world.run("install", ".", "--into", ".", world.path / GAME, cwd="tools")
    append(world, "tools/skills/dig/SKILL.md", "Deeper.\n")
    outcome = world.run("install", ".", cwd="tools", expect=1)
    assert outcome.codes == ["plugin-in-use"]
    assert "tools@ccgs-pack: on in every project" in follow(world, outcome.stderr).stdout
    assert "Up to date" in world.run("install", ".", cwd="tools").stdout
