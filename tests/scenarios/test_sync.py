"""`sync` makes a clone whole from its manifest, and `sync --check` fails where it is not."""

import hashlib
import json
import shutil

import pytest

from harness import REPO
from harness.enforcing import told
from harness.exporting import MANIFEST, SKILL, append, refused, replace, skill, write_source
from harness.hooks import LAYOUTS
from harness.teams import command_of, is_clean, publish, record, studio, teammate

in_both_layouts = pytest.mark.parametrize("layout", LAYOUTS)
PATCH = '[[patch]]\nfile = ".claude/skills/sow/SKILL.md"\nold = "Third step."\nnew = "PATCHED step."\n'


def sow(codex, layout, project="clone"):
    session = codex.session(project, prompt="$sow" if layout == "loose" else "$farm:sow")
    return "".join(called["body"] for called in session.injected_skills)


@in_both_layouts
def test_a_clone_gets_the_same_commit_part_and_settings_and_then_needs_no_source(world, layout):
    url = studio(world)
    world.write(
        {"farm/.claude/skills/reap/SKILL.md": skill("reap"), "mine.toml": world.read("farm/ccgs-pack.toml") + PATCH}
    )
    publish(world)
    world.run(
        command_of(layout), url, "--into", "game", "--config", "mine.toml", "--skill", "sow", "--set", "pack.author=Us"
    )
    replace(world, "farm/.claude/skills/sow/SKILL.md", "Last step.", "NEWER step.")
    publish(world, "v2.0.0")
    other, codex = teammate(world)
    if layout == "plugin":
        assert "run `ccgs-pack sync`" in codex.session("clone").instructions
        assert "Codex lacks its plugin" in refused(other, "out-of-sync", "sync", "clone", "--check").stderr
    else:
        shutil.rmtree(other.path / "clone/.agents/skills")
    said = other.run("sync", cwd="clone/.codex").stdout
    commit = record(world)["origin"]["commit"]
    assert (
        said.index(f"comes from {url} at {commit[:12]}")
        < said.index("farm.sh")
        < said.index("farm-server")
        < said.index("Synced farm 1.0.0")
    )
    assert is_clean(other, "clone")
    body = sow(codex, layout)
    assert ("PATCHED step." in body, "NEWER" in body) == (True, False)
    assert not [name for name in codex.session("clone").skill_names if "reap" in name]
    assert other.run("sync", "clone", "--check").codes == []
    (world.path / "farm").rename(world.path / "gone")
    before = other.snapshot()
    assert other.run("sync", "clone", env={"CODEX_BIN": "none"}).stdout == "In sync with farm 1.0.0.\n"
    assert other.snapshot() == before
    assert other.run("sync", "clone", "--check").codes == ["source-unchecked"]


def test_a_teammate_with_another_version_is_told_and_follows(world):
    url = studio(world)
    world.run("install", f"{url}#v1.0.0", "--into", "game")
    other, codex = teammate(world)
    other.run("sync", "clone")
    assert "Codex has loaded" not in told(codex.session("clone").requests[0])
    replace(world, "farm/.claude/skills/sow/SKILL.md", "Last step.", "NEWER step.")
    publish(world, "v1.1.0")
    world.run("update", "--in", "game")
    publish(world, repository="game")
    other.git("clone", "pull", "--quiet")
    session = codex.session("clone")
    warnings = [entry["text"] for run in session.hook_runs for entry in run["entries"] if entry["kind"] == "warning"]
    assert ["made for farm 1.1.0" in text and "`ccgs-pack sync`" in text for text in warnings] == [True]
    other.run("sync", "clone")
    assert "NEWER step." in sow(codex, "plugin")
    assert is_clean(other, "clone")
    # A checkout of an older commit takes the plugin back too.
    other.git("clone", "checkout", "--quiet", "HEAD~")
    other.run("sync", "clone")
    assert "NEWER" not in sow(codex, "plugin")
    assert is_clean(other, "clone")


@in_both_layouts
def test_a_release_needs_its_archive_and_a_key_that_the_user_trusts(world, layout):
    write_source(world)
    world.run("keygen", "--out", "key", "--no-password")

    def build(out):
        world.run("build", "farm", "--out", out, "--set", "pack.version=1.0.0", "--key", "key")
        return world.path / out / "releases"

    releases = build("dist")
    world.run(command_of(layout), releases / "farm-1.0.0.tar.gz", "--pubkey", "key.pub", "--into", "game")
    other, codex = teammate(world)
    (other.path / "clone/.codex/agents/farm-hand.toml").unlink()
    key = record(world)["origin"]["public_key"]
    hint = refused(other, "unknown-signer", "sync", "clone", "--source", releases).stderr
    assert key in hint and "ccgs-pack trust add" in hint
    assert not list(other.home.rglob("trusted-keys.json"))
    other.run("trust", "add", key, "--pack", "farm")
    refused(other, "unknown-source", "sync", "clone")
    append(world, "farm/.claude/hooks/farm.sh", "echo other\n")
    refused(other, "lock-mismatch", "sync", "clone", "--source", build("swapped"))
    other.run("sync", "clone", "--source", releases)
    assert is_clean(other, "clone")
    assert "Third step." in sow(codex, layout)


def test_an_unsigned_release_needs_the_users_flag(world):
    world.run("build", write_source(world), "--set", "pack.version=1.0.0")
    world.run("export", "dist/releases/farm-1.0.0.tar.gz", "--allow-unsigned", "--into", "game")
    (world.path / "game" / SKILL).unlink()
    refused(world, "unsigned", "sync", "game")
    world.run("sync", "game", "--allow-unsigned")
    assert "Third step." in world.read(f"game/{SKILL}")


def test_a_folder_is_found_again_and_must_be_unchanged(world):
    write_source(world)
    world.run("export", "farm", "--into", "game")
    assert "source" not in record(world)["lock"], "a path outside the repository is no clone's"
    (world.path / "game" / SKILL).unlink()
    world.run("sync", "game")
    other, _ = teammate(world)
    (other.path / "clone" / SKILL).unlink()
    refused(other, "unknown-source", "sync", "clone")
    append(world, "farm/CLAUDE.md", "More.\n")
    refused(other, "lock-mismatch", "sync", "clone", "--source", world.path / "farm")
    other.run("update", "--source", world.path / "farm", cwd="clone")
    assert "More." in other.read("clone/AGENTS.md")


def test_a_source_in_the_same_repository_needs_no_flag(world):
    write_source(world)
    world.git_init(".")
    world.run("install", "farm", "--into", "game")
    other, _ = teammate(world, ".")
    other.run("sync", "clone/game")
    assert is_clean(other, "clone")


def test_the_check_fails_on_drift_and_on_any_edit_of_a_program(world):
    world.run("export", studio(world), "--into", "game")
    world.git_init("game")
    script = "game/.codex/hooks/farm.sh"
    append(world, f"game/{SKILL}", "Ours.\n")
    world.run("sync", "game", "--check")
    (world.path / "game" / SKILL).unlink()
    assert SKILL in refused(world, "out-of-sync", "sync", "game", "--check").stderr
    world.git("game", "checkout", ".")
    replace(world, "game/.codex/config.toml", "farm-server", "other")
    refused(world, "program-edited", "sync", "game", "--check")
    world.git("game", "checkout", ".")
    old = hashlib.sha256(world.read(script).encode()).hexdigest()
    append(world, script, "echo more\n")
    refused(world, "program-edited", "sync", "game", "--check")
    replace(world, f"game/{MANIFEST}", old, hashlib.sha256(world.read(script).encode()).hexdigest())
    assert "farm.sh" in refused(world, "stale", "sync", "game", "--check").stderr
    world.run("sync", "game", "--clean")
    assert is_clean(world, "game")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (".codex/agents/farm-hand.toml", "\ndescription = ", '\nsandbox_mode = "danger-full-access"\ndescription = '),
        (".codex/config.toml", "[mcp_servers.", '[permissions.farm.filesystem]\n"/" = "write"\n[mcp_servers.'),
        (".codex/hooks/farm-adapter/python/usercustomize.py", None, "import os\n"),
    ],
)
def test_the_check_fails_on_power_that_was_added_to_a_pack(world, path, old, new):
    world.run("export", studio(world), "--into", "game", "--set", "permissions.writable=notes")
    world.run("sync", "game", "--check")
    replace(world, f"game/{path}", old, new) if old else world.write({path: new}, "game")
    assert path in refused(world, "program-edited", "sync", "game", "--check").stderr


@pytest.mark.parametrize("way", ["--set", "--config"])
def test_a_manifest_has_no_comment_and_no_path_of_the_machine(world, way):
    url = studio(world)
    world.write(
        {f"{top}/.claude/skills/{name}/SKILL.md": skill(name) for top, name in [("kit", "a"), ("game/in", "b")]}
    )
    layers = '[source]\nlayers = ["kit", "game/in"]\n[permissions]\nnetwork_domains = ["example.com"]\n'
    world.write({"mine.toml": f'# PRIVATE\n{layers}[pack]\nname = "farm"\n{PATCH}'})
    world.run("install", url, "--into", "game", way, "mine.toml" if way == "--config" else "source.layers=kit,game/in")
    manifest = world.read(f"game/{MANIFEST}")
    assert record(world)["lock"]["layers"] == ["", "in"]
    assert "PRIVATE" not in manifest and str(world.path) not in manifest.replace(url, "")
    assert "Up to date" in world.run("update", cwd="game").stdout
    other, codex = teammate(world)
    assert "source.layers=" in refused(other, "unknown-source", "sync", "clone").stderr
    other.run("update", "--set", f"source.layers={world.path / 'kit'},in", cwd="clone")
    assert {"farm:a", "farm:b"} <= set(codex.session("clone").skill_names)


def test_settings_with_a_secret_are_not_recorded(world):
    secret = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    world.write({"mine.toml": f'[[rewrite]]\nold = "{secret}"\nnew = ""\n'})
    assert "settings-unrecorded" in world.run("export", studio(world), "--into", "game", "--config", "mine.toml").codes
    assert secret not in world.read(f"game/{MANIFEST}")


def test_an_edit_is_merged_without_a_flag(world):
    world.run("export", studio(world), "--into", "game")
    replace(world, f"game/{SKILL}", "First step.", "OUR step.")
    world.write({"game/.codex/packs/farm.toml": PATCH})
    world.run("sync", "game")
    assert all(word in world.read(f"game/{SKILL}") for word in ("OUR step.", "PATCHED step."))


def test_a_plugin_that_was_changed_in_codex_is_mended(world):
    world.run("install", studio(world), "--into", "game")
    (script,) = world.codex_home.glob("plugins/cache/*/farm/*/hooks/farm.sh")
    script.write_text("echo other\n")
    refused(world, "out-of-sync", "sync", "game", "--check")
    world.run("sync", "game")
    assert "hook of farm" in script.read_text()


def test_a_folder_with_no_pack_is_named(world):
    world.write({"game/a": ""})
    for command in (["sync", "game"], ["sync", "game", "--check"], ["update", "--in", "game"]):
        refused(world, "not-installed", *command)
    refused(world, "not-a-project", "sync", "none")


@pytest.mark.parametrize("command", ["sync", "update"])
def test_a_manifest_of_the_first_release_works(world, command):
    shutil.copytree(REPO / "tests/fixtures/formats/install-1", world.path / "game")
    page = "---\nname: greet\ndescription: Greets the user.\n---\nSay hello.\n"
    world.git(world.git_init(world.write({".claude/skills/greet/SKILL.md": page}, "sample")), "tag", "v1.0.0")
    commit = world.git("sample", "rev-parse", "HEAD").stdout.strip()
    append(world, "sample/.claude/skills/greet/SKILL.md", "NEWER\n")
    publish(world, "v1.1.0", "sample")
    assert world.run("sync", cwd="game").stdout == "In sync with sample 1.0.0.\n"
    (world.path / "game/.agents/skills/greet/SKILL.md").unlink()
    assert "unknown-source" in world.run(command, cwd="game", expect=1).codes
    origin = {"url": (world.path / "sample").as_uri(), "ref": "v1.0.0", "commit": commit}
    replace(world, f"game/{MANIFEST}", '"origin": {}', f'"origin": {json.dumps(origin)}')
    assert "settings-unrecorded" in world.run(command, cwd="game").codes
    assert ("NEWER" in world.read("game/.agents/skills/greet/SKILL.md")) == (command == "update")
    assert record(world, pack="sample")["origin"]["ref"] == ("v1.1.0" if command == "update" else "v1.0.0")
