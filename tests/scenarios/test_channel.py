"""A releases folder on a static host: its versions, its index, and the keys that sign it over time."""

import base64
import contextlib
import json
import re
import shlex
import shutil

import pytest

from harness import REPO
from harness.channels import answer, hosting, release
from harness.exporting import MANIFEST, append, refused, write_source
from harness.hooks import LAYOUTS
from harness.teams import command_of, is_clean, record, teammate

ARCHIVE = "farm-2.0.0-loose.tar.gz"


@pytest.fixture
def host(world):
    write_source(world)
    release(world, "1.0.0")
    world.run("trust", "add", "key.pub", "--pack", "farm")
    with hosting(world.path / "dist") as server:
        yield server


def index(world):
    return json.loads(world.read("dist/releases/index.json"))


def versions(world):
    return sorted({archive["version"] for archive in index(world)["archives"]})


def run_hint(world, text):
    return world.run(*shlex.split(re.search(r"run `ccgs-pack (trust [^`]+)`", text)[1]))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_user_installs_updates_goes_back_and_syncs_a_clone(world, codex, host, layout):
    def body(its_codex, project):
        return its_codex.session(project, prompt="$sow" if layout == "loose" else "$farm:sow").injected_skills[0][
            "body"
        ]

    world.run(command_of(layout), host.url, "--into", "game")
    release(world, "2.0.0")
    release(world, "3.0.0-rc1")
    assert "1.0.0 -> 2.0.0" in world.run("update", cwd="game").stdout
    assert "Since 2.0.0." in body(codex, "game")
    refused(world, "downgrade", "update", "--in", "game", "--to", "1.0.0")
    world.run("update", "--to", "v1.0.0", "--allow-downgrade", cwd="game")
    name = f"farm-1.0.0{'-loose' * (layout == 'loose')}.tar.gz"
    (listed,) = [archive for archive in index(world)["archives"] if archive["file"] == name]
    assert (record(world)["origin"]["address"], record(world)["lock"]["archive"]) == (
        f"{host.url}/{name}",
        listed["sha256"],
    )
    other, its_codex = teammate(world)
    shutil.rmtree(other.path / "clone/.codex/agents")
    run_hint(other, refused(other, "unknown-signer", "sync", "clone").stderr)
    other.run("sync", "clone")
    other.run("sync", "clone", "--check")
    text = body(its_codex, "clone")
    assert ("Since 1.0.0." in text, "Since 2.0.0." in text, is_clean(other, "clone")) == (True, False, True)


def test_diff_verify_and_export_take_an_archive_or_a_channel(world, host):
    append(world, "farm/.claude/hooks/farm.sh", "echo more\n")
    release(world, "2.0.0")
    said = world.run("diff", f"{host.url}#1.0.0", f"{host.url}/farm-2.0.0.tar.gz").stdout
    assert "farm 1.0.0 -> 2.0.0" in said and "farm.sh" in said
    files = [file["file"] for file in world.json("verify", host.url + "/")["result"]["files"]]
    assert len(files) == 6 and all(file.startswith(host.url) for file in files)
    assert f"ok {host.url}/{ARCHIVE}" in world.run("verify", f"{host.url}/{ARCHIVE}").stdout
    world.run("verify", "dist")
    for number, source in enumerate(
        [f"{host.url}/farm-1.0.0.tar.gz", f"{host.url}/index.json#1.0.0", "dist/releases#1.0.0"]
    ):
        world.run("export", source, "--into", f"game{number}")
        assert record(world, f"game{number}")["version"] == "1.0.0"
        world.run("update", cwd=f"game{number}")
        assert record(world, f"game{number}")["version"] == "2.0.0"


def endless(handler):
    handler.send_response(200)
    handler.end_headers()
    with contextlib.suppress(OSError):
        while True:
            handler.wfile.write(b" " * 65536)


FAULTS = {
    "cut": ("truncated", ARCHIVE, lambda files: answer(files[ARCHIVE][:99], length=len(files[ARCHIVE]))),
    "short": ("truncated", ARCHIVE, lambda files: answer(files[ARCHIVE][:999])),
    "page": ("error-page", ARCHIVE, lambda _: answer(b"<!doctype html><p>Log in")),
    "index-page": ("error-page", "index.json", lambda _: answer(b"\n<html>")),
    "status": ("download-failed", ARCHIVE, lambda _: answer(b"<html>", status=503)),
    "gone": ("download-failed", ARCHIVE, lambda _: answer(status=404)),
    "swapped": ("checksum-mismatch", ARCHIVE, lambda files: answer(files["farm-1.0.0-loose.tar.gz"])),
    "edited": ("tampered", "index.json", lambda files: answer(files["index.json"].replace(b"2.0.0", b"2.0.1"))),
    "stripped": ("unsigned", "index.json.minisig", lambda _: answer(status=404)),
    "large": ("download-too-large", ARCHIVE, lambda _: answer(length=2**29)),
    "endless": ("download-too-large", "index.json", lambda _: endless),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_download_is_refused_by_name(world, host, fault):
    world.run("export", host.url, "--into", "game")
    release(world, "2.0.0")
    code, name, make = FAULTS[fault]
    host.answers[name] = make({path.name: path.read_bytes() for path in (world.path / "dist/releases").iterdir()})
    before = world.snapshot(world.root / "home")
    assert host.url in refused(world, code, "update", "--in", "game").stderr
    assert world.snapshot(world.root / "home") == before


def test_an_older_index_and_other_bytes_under_a_version_are_refused(world, host):
    old = {
        name: answer((world.path / "dist/releases" / name).read_bytes())
        for name in ("index.json", "index.json.minisig")
    }
    release(world, "2.0.0")
    world.run("export", host.url, "--into", "game")
    host.answers = old
    refused(world, "stale-index", "export", host.url, "--into", "other")
    host.answers = {}
    release(world, "2.0.0", "--force")
    refused(world, "version-changed", "update", "--in", "game")
    assert f"which {host.url}/{ARCHIVE} does" in refused(world, "lock-mismatch", "sync", "game", "--check").stderr


def test_credentials_are_sent_and_neither_stored_nor_printed(world, host):
    url = host.url.replace("//", "//ada:hush1@") + "?token=hush2"
    runs = [world.run("install", url, "--into", "game"), world.run("diff", url, url), world.run("verify", url)]
    runs += [world.run("install", url + "#9", "--json", expect=1), world.run("status", "game")]
    runs.append(world.run("verify", url.replace("/releases", "/site"), expect=1))
    host.answers["index.json"] = answer(status=403)
    runs.append(world.run("export", url, "--into", "game", expect=1))
    assert host.asked[0] == ("/releases/index.json?token=hush2", "Basic " + base64.b64encode(b"ada:hush1").decode())
    assert not [run for run in runs if "hush" in run.stdout + run.stderr]
    assert not [path for path in world.root.rglob("*") if path.is_file() and b"hush1" in path.read_bytes()]
    assert "hush" not in world.read(f"game/{MANIFEST}")


def test_versions_stay_until_they_are_pruned(world, host):
    first = (world.path / "dist/releases/farm-1.0.0.tar.gz").read_bytes()
    release(world, "1.10.0")
    release(world, "1.9.0")
    assert (versions(world), index(world)["serial"]) == (["1.0.0", "1.10.0", "1.9.0"], 3)
    assert (world.path / "dist/releases/farm-1.0.0.tar.gz").read_bytes() == first
    same = "build", "farm", "--set", "pack.version=1.9.0"
    world.run(*same, "--key", "key", "--check")
    refused(world, "drops-signature", *same)
    append(world, "farm/CLAUDE.md", "More.\n")
    refused(world, "version-changed", *same, "--key", "key")
    refused(world, "version-changed", *same, "--key", "key", "--format", "zip")
    assert "Removed releases/farm-1.0.0" in release(world, "2.0.0", "--max-versions", "2").stdout
    assert versions(world) == ["1.10.0", "2.0.0"]
    release(world, "1.10.1", "--max-versions", "1")
    assert versions(world) == ["1.10.1", "2.0.0"]
    world.run("verify", "dist")


@pytest.mark.parametrize("kept", ["record", "releases"])
def test_a_build_goes_on_from_a_folder_without_an_index_or_a_record(world, host, kept):
    if kept == "record":
        for path in (world.path / "dist/releases").glob("index.json*"):
            path.unlink()
    else:
        shutil.move(world.path / "dist", world.path / "old")
        shutil.copytree(world.path / "old/releases", world.path / "dist/releases")
    release(world, "2.0.0")
    assert versions(world) == ["1.0.0", "2.0.0"]
    world.run("verify", "dist")


def test_a_key_is_rotated_with_one_command(world, host):
    world.run("install", host.url, "--into", "game")
    assert release(world, "2.0.0", key="new", expect=1).codes == ["drops-signature"]
    release(world, "2.0.0", "--previous-key", "key", key="new")
    world.run("verify", "dist", "--pubkey", "new.pub")
    assert (
        "trusted for `farm`" in run_hint(world, refused(world, "key-announced", "update", "--in", "game").stderr).stdout
    )
    assert "Updated to farm 2.0.0" in world.run("update", cwd="game").stdout
    world.run("update", "--to", "1.0.0", "--allow-downgrade", cwd="game")
    world.run("update", cwd="game")
    release(world, "3.0.0", "--force")
    refused(world, "stale-index", "update", "--in", "game")
    refused(world, "new-signer", "install", f"{host.url}/farm-3.0.0.tar.gz", "--into", "game")
    release(world, "4.0.0", "--force", key="new")
    world.run("trust", "revoke", "key.pub")
    refused(world, "revoked-key", "verify", host.url)


def test_a_signed_build_vouches_for_nothing_that_its_key_did_not_sign(world, host):
    stored = index(world)
    for archive in stored["archives"]:
        (world.path / f"dist/releases/{archive['file']}.minisig").unlink()
        archive["signer"] = ""
    world.write({"dist/releases/index.json": json.dumps(stored)})
    assert release(world, "2.0.0", expect=1).codes == ["tampered"]
    del stored["key"]
    world.write({"dist/releases/index.json": json.dumps(stored)})
    assert "release-dropped" in release(world, "2.0.0").codes
    assert versions(world) == ["2.0.0"]


def test_a_rebuild_names_the_signatures_by_hand_that_it_outdates(world):
    world.run("keygen", "--out", "key", "--no-password")
    world.run("build", write_source(world))
    world.run("sign", *(world.path / "dist/releases").iterdir(), "--key", "key")
    world.run("export", "dist/releases", "--pubkey", "key.pub", "--into", "game")
    assert world.run("build", "farm", "--set", "pack.version=2.0.0").codes.count("outdated-signature") == 2


def test_a_forged_announcement_is_not_offered(world, host):
    release(world, "2.0.0", "--force", key="thief")
    release(world, "3.0.0", "--previous-key", "thief", key="new")
    keys = [world.read(f"{name}.pub").split()[-1] for name in ("thief", "key")]
    world.write({"dist/releases/index.json": world.read("dist/releases/index.json").replace(*keys)})
    refused(world, "unknown-signer", "export", host.url, "--into", "game")


def test_a_revoked_key_is_refused_and_flagged(world, host):
    world.run("install", host.url, "--into", "game")
    world.run("trust", "remove", "key.pub")
    assert "not among those that you trust" in world.run("status", "game").stdout
    world.run("trust", "revoke", "key.pub")
    archive = "dist/releases/farm-1.0.0.tar.gz"
    for words in (
        ["export", host.url, "--into", "other"],
        ["install", archive],
        ["verify", "dist"],
        ["diff", archive, archive],
    ):
        refused(world, "revoked-key", *words)
        refused(world, "revoked-key", *words, "--pubkey", "key.pub")
    for words in (["trust", "add", "key.pub"], ["sync", "game", "--check"], ["update", "--in", "game"]):
        refused(world, "revoked-key", *words)
    assert world.run("status", "game").codes == ["revoked-key"]
    assert "you have revoked it" in world.run("doctor", "game", expect=1).stdout
    release(world, "2.0.0", "--force", key="new")
    world.run("trust", "add", "new.pub")
    world.run("update", "--allow-new-signer", cwd="game")
    assert world.run("status", "game").codes == []
    assert "revoked" in world.run("trust", "list").stdout


def test_the_sample_of_the_index_opens(world):
    shutil.copytree(REPO / "tests/fixtures/formats/channel-1", world.path / "releases")
    world.run("export", "releases", "--into", "game", "--pubkey", REPO / "tests/fixtures/formats/test-only.key.pub")
    assert record(world, pack="sample")["version"] == "1.0.0"
