"""The signed list of files in a plugin, and `verify` on a plugin's folder."""

import json
import shutil
from pathlib import Path

import pytest

from harness import REPO

PLUGIN = "dist/plugins/studio-kit"
LIST = ".codex-plugin/signed-files.json"
FORMATS = REPO / "tests/fixtures/formats"


@pytest.fixture
def signed(world):
    world.run("keygen", "--out", "key", "--no-password")
    world.run("build", "builtin:studio-kit", "--key", "key")
    return world


def verify(world, path, **options):
    return world.json("verify", path, "--pubkey", "key.pub", **options)


def refusal(world, path):
    (found,) = verify(world, path, expect=1)["diagnostics"]
    return found


def test_the_copy_that_codex_caches_loads_and_verifies(signed, codex):
    cache = Path(codex.install("dist", "studio-kit")["installedPath"])
    shutil.rmtree(signed.path / "dist")
    assert codex.session(signed.git_init("game")).assert_clean().skills
    (file,) = verify(signed, cache)["result"]["files"]
    assert [pack["pack"] for pack in file["packs"]] == ["studio-kit"]
    skill = next(cache.glob("skills/*/SKILL.md"))
    skill.write_text("Changed.\n")
    assert refusal(signed, cache)["notes"] == [f"changed: {skill.relative_to(cache)}"]


def test_an_installed_release_verifies_in_the_cache(signed, codex):
    (archive,) = (path for path in signed.path.glob("dist/releases/*.tar.gz") if "loose" not in path.name)
    signed.run("install", archive, "--pubkey", "key.pub", "--plugin-only")
    (cache,) = signed.codex_home.glob("plugins/cache/*/studio-kit/*")
    assert verify(signed, cache.parent)["result"] == verify(signed, cache)["result"]
    signed.write({cache / "stray.txt": "x"})
    assert refusal(signed, cache.parent)["notes"] == ["added: stray.txt"]
    signed.write({cache.parent / "studio-kit-9.tar.gz": "x"})
    verify(signed, cache.parent, expect=1)


@pytest.mark.parametrize("place", ["dist", "plugin", "cache"])
def test_the_trusted_keys_stand_in_for_pubkey(signed, codex, place):
    plugin = Path(codex.install("dist", "studio-kit")["installedPath"]) if place == "cache" else signed.path / PLUGIN
    path = "dist" if place == "dist" else plugin
    signed.run("keygen", "--out", "other", "--no-password")
    signed.run("trust", "add", "other.pub")
    assert signed.run("verify", path, expect=1).codes == ["unknown-signer"]
    signed.run("trust", "add", "key.pub", "--pack", "barn")
    assert signed.run("verify", path, expect=1).codes == ["key-not-for-pack"]
    signed.run("trust", "add", "key.pub", "--pack", "studio-kit")
    assert signed.json("verify", path)["result"] == verify(signed, path)["result"]
    changed, missing, *_ = (file.relative_to(plugin) for file in sorted(plugin.glob("skills/*/SKILL.md")))
    signed.write({changed: "Changed.\n", "extra.sh": ""}, under=plugin)
    (plugin / missing).unlink()
    (found,) = signed.json("verify", path, expect=1)["diagnostics"]
    assert set(found["notes"]) == {f"changed: {changed}", f"missing: {missing}", "added: extra.sh"}


def test_a_limited_key_is_held_to_the_name_in_the_plugin(signed):
    signed.exec("minisign", "-G", "-W", "-s", "stock", "-p", "stock.pub")
    comment = "ccgs-pack file:signed-files.json pack:barn version:1.0.0"
    signed.exec("minisign", "-S", "-s", "stock", "-t", comment, "-m", f"{PLUGIN}/{LIST}")
    signed.run("trust", "add", "stock.pub", "--pack", "barn")
    assert signed.run("verify", PLUGIN, expect=1).codes == ["key-not-for-pack"]


def test_signed_ccgs_verifies_in_the_cache(signed, codex, ccgs_full):
    signed.run("build", ccgs_full, "--key", "key")
    verify(signed, "dist")
    verify(signed, codex.install("dist", "ccgs")["installedPath"])


def test_adding_the_plugin_again_brings_a_new_signature_to_the_cache(signed, codex):
    signed.run("build", "builtin:studio-kit", "--force")
    assert refusal(signed, codex.install("dist", "studio-kit")["installedPath"])["code"] == "unsigned"
    signed.run("build", "builtin:studio-kit", "--key", "key")
    verify(signed, codex.install("dist", "studio-kit")["installedPath"])


@pytest.mark.parametrize("path", [PLUGIN, "dist"])
def test_each_difference_is_named(signed, path):
    plugin = signed.path / PLUGIN
    skills = [file.relative_to(plugin) for file in sorted(plugin.glob("skills/*/SKILL.md"))]
    extra = [f".git/{number}" for number in range(30)]
    signed.write({**dict.fromkeys(extra, ""), skills[0]: "Changed.\n"}, under=PLUGIN)
    (plugin / skills[1]).rename(plugin / skills[1].with_name("skill.md"))
    (plugin / ".codex-plugin/plugin.json").chmod(0o755)
    (plugin / skills[2]).rename(signed.path / "same")
    (plugin / skills[2]).symlink_to(signed.path / "same")
    assert set(refusal(signed, path)["notes"]) == {
        *(f"added: {name}" for name in [*extra, skills[1].with_name("skill.md")]),
        f"changed: {skills[0]}",
        f"missing: {skills[1]}",
        f"changed: {skills[2]}",
        "execute bit changed: .codex-plugin/plugin.json",
    }


def test_an_unpacked_archive_verifies_also_with_minisign(signed):
    (archive,) = (path for path in signed.path.glob("dist/releases/*.tar.gz") if "loose" not in path.name)
    (signed.path / "out").mkdir()
    signed.exec("tar", "-xzf", archive, "-C", "out")
    verify(signed, "out")
    signed.exec("minisign", "-V", "-p", "key.pub", "-m", f"out/plugins/studio-kit/{LIST}")


def test_a_list_that_cannot_be_believed_is_refused(signed):
    path = f"{PLUGIN}/{LIST}"
    signed.write({path: signed.read(path) + " "})
    assert refusal(signed, PLUGIN)["code"] == "tampered"
    signed.run("keygen", "--out", "other", "--no-password")
    signed.run("sign", path, "--key", "other")
    assert refusal(signed, PLUGIN)["code"] == "other-signer"
    outside = {"format": 1, "files": [{"path": "../x", "sha256": "", "executable": False}]}
    for content, code in [({"format": 2}, "newer-format"), ([], "bad-signed-files"), (outside, "bad-signed-files")]:
        signed.write({path: json.dumps(content)})
        signed.run("sign", path, "--key", "key")
        assert refusal(signed, PLUGIN)["code"] == code
    (signed.path / f"{path}.minisig").unlink()
    assert refusal(signed, PLUGIN)["code"] == "unsigned"


def test_a_signed_build_repeats_and_agrees_with_the_loose_files(signed):
    signed.run("build", "builtin:studio-kit", "--key", "key", "--out", "again", umask=0o077)
    assert signed.snapshot("again/releases") == signed.snapshot("dist/releases")
    signed.run("export", "builtin:studio-kit", "--into", signed.git_init("game"))
    signed.run("equiv", "--plugin-dir", PLUGIN, "--loose-dir", "game")


def test_format_1_still_verifies(world):
    sample = {LIST + end: (FORMATS / f"signed-files-1.json{end}").read_bytes() for end in ("", ".minisig")}
    world.write({**sample, "README.md": "A sample.\n", "bin/run.sh": "#!/bin/sh\n"}, under="plugin")
    assert "Verified 2 files" in world.run("verify", "plugin", "--pubkey", FORMATS / "test-only.key.pub").stdout
