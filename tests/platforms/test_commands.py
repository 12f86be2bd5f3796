"""The main jobs, from a key to an uninstall."""

import json
import subprocess
import time

import pytest

from harness.exporting import SKILL, replace, skill, write_source
from machines import contents


def test_a_signed_release_is_exported_updated_with_an_edit_and_taken_out(world):
    write_source(world)
    game = world.write({"AGENTS.md": "Mine.\r\n", "src/é.gd": "pass\n"}, "my game é")
    before = contents(game)
    world.run("keygen", "--out", "keys é/release.key", env={"CCGS_PACK_PASSWORD": "pässword"})
    world.run("trust", "add", "keys é/release.key.pub")

    def release(version):
        flags = ["--key", "keys é/release.key", "--set", f"pack.version={version}"]
        world.run("build", "farm", *flags, env={"CCGS_PACK_PASSWORD": "pässword"})
        world.run("verify", "dist")
        return f"dist/releases/farm-{version}-loose.tar.gz"

    world.run("export", release("1.0.0"), "--into", game.name)
    replace(world, f"{game.name}/{SKILL}", "First step.", "My step.")
    replace(world, "farm/.claude/skills/sow/SKILL.md", "Last step.", "Their step.")
    world.run("export", release("1.1.0"), "--into", game.name, "--merge")
    assert all(text in world.read(f"{game.name}/{SKILL}") for text in ("My step.", "Their step."))
    [pack] = world.json("status", game.name)["result"]["packs"]
    assert (pack["version"], [file["path"] for file in pack["changed"]]) == ("1.1.0", [SKILL])

    edited = (game / SKILL).read_bytes()
    world.run("uninstall", "farm", "--from", game.name)
    assert contents(game) == {**before, SKILL: edited}
    world.write({"dist/plugins/farm/skills/sow/SKILL.md": "Changed.\n"})
    assert "plugin-differs" in world.run("verify", "dist", expect=1).codes


def test_a_plugin_is_installed_updated_and_taken_out(world, codex):
    write_source(world)
    game = world.git_init("my game é")
    world.run("install", "farm", "--into", game.name)
    if world.is_windows:
        assert (world.local_data / "ccgs-pack").is_dir()
    assert "Up to date" in world.run("install", "farm", "--into", game.name).stdout
    world.write({"farm/.claude/skills/reap/SKILL.md": skill("reap")})
    world.run("install", "farm", "--into", game.name)
    session = codex.session(game)
    assert {"farm:reap", "farm:sow"} <= set(session.skill_names)
    assert "farm-hand" in session.agents
    world.run("uninstall", "farm", "--from", game.name, "--plugin")
    assert contents(game) == {}
    assert codex.json("plugin", "list")["installed"] == []


def test_output_is_utf8_with_plain_line_ends_and_whole_native_paths(world):
    outcome = world.run("export", world.spelled(world.path / "none é"), "--into", "game", "--json", expect=1)
    assert "\r" not in outcome.stdout + outcome.stderr
    assert json.loads(outcome.stdout)["diagnostics"][0]["file"] == world.spelled(world.path / "none é")


def test_sessions_lists_a_running_codex_and_says_when_to_restart_it(world):
    write_source(world)
    game = world.git_init("my game é")
    command = [*world.codex_command, "app-server"]
    with (
        world.open_log(world.root / "log") as log,
        subprocess.Popen(command, cwd=game, env=world.env, stdin=subprocess.PIPE, stdout=log, stderr=log) as running,
    ):
        deadline = time.monotonic() + 60
        while not (found := world.json("sessions")["result"]["sessions"]):
            assert running.poll() is None and time.monotonic() < deadline
        assert [(one["folder"], one["needs_restart"]) for one in found] == [(world.spelled(game), False)]
        assert f"Restart the Codex in {game.name}" in world.run("export", "farm", "--into", game.name).stdout
        assert [one["needs_restart"] for one in world.json("sessions")["result"]["sessions"]] == [True]


def test_doctor_names_what_windows_lacks(windows):
    def problems():
        checks = windows.json("doctor", "game", expect=None)["result"]["checks"]
        return {check["name"]: check["summary"] for check in checks if check["status"] == "failed"}

    write_source(windows)
    windows.git_init("game")
    windows.run("install", "farm", "--into", "game")
    found = problems()
    assert "sandbox is not set up" in found["windows"]
    assert ("bash" in found) != windows.has_bash
    windows.give_bash()
    config = windows.codex_home / "config.toml"
    config.write_bytes(config.read_bytes() + b'\n[windows]\nsandbox = "elevated"\n')
    assert "set-up has not run" in problems()["windows"]
    windows.write({windows.codex_home / ".sandbox/setup_marker.json": "{}"})
    found = problems()
    assert set(found) == {"trust", "hooks"}, found


@pytest.mark.parametrize("name", ["aux.md", "notes:hidden", "GIT~1/a.md", "end./a.md"])
def test_windows_refuses_a_release_with_a_name_that_it_cannot_hold(windows, host, name):
    if host.is_windows:
        pytest.skip("another system must make that release")
    host.write({f".claude/skills/sow/{name}": "Text.\n"}, write_source(host))
    assert "windows-name" in host.run("build", "farm").codes
    [archive] = (host.path / "dist/releases").glob("*-loose.tar.gz")
    outcome = windows.run("export", f"dist/releases/{archive.name}", "--into", "game", "--allow-unsigned", expect=1)
    assert "Windows cannot hold the name" in outcome.stderr
    assert not (windows.path / "game").exists()
