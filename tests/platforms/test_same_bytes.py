"""A source gives the same output on every platform."""

import shutil
import subprocess

import pytest

from harness import REPO
from harness.exporting import skill, write_source
from machines import WINE_HOME, differences

KEY = REPO / "tests/fixtures/formats/test-only.key"
EVERYTHING = ["--format", "tar.gz,tar.zst,zip", "--key", "release.key"]

pytestmark = pytest.mark.skipif(not WINE_HOME, reason="it compares programs on one machine: run scripts/test-platforms")


def convert(world, source, name, *launcher):
    shutil.copy(KEY, world.path / "release.key")
    world.exec(*launcher or [world.binary], "build", source, "--out", f"{name}/dist", *EVERYTHING)
    world.exec(*launcher or [world.binary], "export", source, "--into", f"{name}/game")


def test_windows_converts_ccgs_as_linux_does_from_a_checkout_with_crlf(world, host, ccgs):
    host.git(".", "clone", "--quiet", ccgs, "lf/ccgs")
    host.git(".", "clone", "--quiet", "--config", "core.autocrlf=true", ccgs, "crlf/ccgs")
    assert b"\r\n" in (world.path / "crlf/ccgs/CLAUDE.md").read_bytes()
    convert(host, "lf/ccgs", "linux")
    convert(world, "crlf\\ccgs", "windows")
    assert differences(world.path / "linux", world.path / "windows") == []
    world.run("build", "crlf/ccgs", "--out", "linux/dist", "--check", *EVERYTHING)
    world.run("export", "crlf/ccgs", "--into", "linux/game", "--check")


def test_arm64_converts_ccgs_as_x64_does(host, program_for, ccgs):
    convert(host, ccgs, "x64")
    convert(host, ccgs, "arm64", "qemu-aarch64", program_for("linux-arm64"))
    assert differences(host.path / "x64", host.path / "arm64") == []


def test_links_execute_bits_and_any_letter_survive_a_windows_checkout(world, host):
    source = write_source(host)
    long_name = "references/" + "ü" * 60 + "/日本語.md"
    host.write({"shared/reap/SKILL.md": skill("reap"), "shared/reap/run.py": "#!/bin/python\n"}, source)
    host.write({f".claude/skills/sow/{name}": "Text.\n" for name in (long_name, "é.md")}, source)
    (source / ".claude/skills/reap").symlink_to("../../shared/reap")
    host.git_init(source)
    host.git(".", "clone", "--quiet", "--config", "core.symlinks=false", source, "clone/farm")
    (world.path / "clone/farm/shared/reap/run.py").chmod(0o644)
    convert(host, "farm", "linux")
    convert(world, "clone/farm", "windows")
    assert "run.py" in {path.name for path in (world.path / "windows/game/.agents/skills/reap").iterdir()}
    assert differences(world.path / "linux", world.path / "windows") == []
    for archive in (world.path / "linux/dist/releases").glob("farm-*[pzt]"):
        world.run("verify", world.spelled(archive), "--pubkey", world.spelled(f"{KEY}.pub"))
        world.run(
            "export",
            world.spelled(archive),
            "--into",
            "linux/game",
            "--dry-run",
            "--pubkey",
            world.spelled(f"{KEY}.pub"),
        )


def test_the_path_of_a_settings_file_stays_out_of_the_output(world, host):
    write_source(host)
    host.write({"mine/pack.toml": '[permissions]\nnetwork_domains = ["example.com"]\n'})
    for name, machine in (("linux", host), ("windows", world)):
        machine.run("build", "farm", "--config", "mine/pack.toml", "--out", name)
    assert differences(world.path / "linux", world.path / "windows") == []


def test_windows_fetches_a_git_url_as_linux_does(world, host):
    source = host.write({".gitattributes": "* text=auto\n", ".claude/skills/sow/a.csv": "a\nb\n"}, write_source(host))
    (source / ".claude/skills/sow/b.csv").symlink_to("a.csv")
    host.git(host.git_init(source), "tag", "v1.2.3")
    git = world.give_bash()
    world.env["WINEPATH"] += ";" + world.spelled(git / "bin")  # git starts the other end of the fetch through sh
    shutil.copy(git / "cmd/git.exe", git / "cmd/git-upload-pack.exe")
    host.run("build", source.as_uri(), "--out", "linux")
    world.run("build", source.as_uri().replace("file://", "file:///Z:"), "--out", "windows")
    assert differences(world.path / "linux", world.path / "windows") == []


def test_the_linux_program_needs_no_library_and_no_locale(host):
    """Its root folder holds nothing else."""
    write_source(host)
    host.write({"farm/.claude/skills/sow/é日.md": "Text.\n"})
    shutil.copy(host.binary, host.path)
    alone = ["unshare", "--map-root-user", f"--root={host.path}", "/ccgs-pack"]
    if subprocess.run([*alone[:2], "true"], check=False).returncode:
        pytest.skip("this machine allows no user namespace")
    host.exec(*alone, "build", "farm", "--out", "alone", "--format", "tar.gz,zip")
    host.run("build", "farm", "--out", "usual", "--format", "tar.gz,zip")
    assert differences(host.path / "usual", host.path / "alone") == []
