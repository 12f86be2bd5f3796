"""Installing and exporting a release, the trusted keys, and each refusal."""

import base64
import gzip
import json
import shutil
import tarfile
import zipfile

import pytest

from harness import REPO
from harness.exporting import MANIFEST, SKILL, write_source
from harness.kit import CCGS_SKILL_COUNT

FORMATS = ["tar.gz", "tar.zst", "zip"]
FLAGS = ["--force", "--allow-unsigned", "--allow-downgrade", "--allow-new-signer"]
KEY = ("--pubkey", "key.pub")
TRUSTED = "ccgs-pack/trusted-keys.json"
USER_CONFIG = b'# Mine.\r\nmodel_verbosity   = "low" # why not\r\n\r\n[tui]\r\nanimations = false\r\n# The end'


@pytest.fixture(autouse=True)
def _farm(world):
    write_source(world)
    world.write({"game/notes.txt": "Mine.\n"})
    for name in ("key", "other"):
        world.run("keygen", "--out", name, "--no-password")


@pytest.fixture(params=["install", "export"])
def command(request):
    if request.param == "install":
        request.getfixturevalue("codex")
    return request.param


def build(world, version="1.2.0", key="key", form="tar.gz"):
    """Returns the plugin's archive and the loose one."""
    out = f"dist-{version}-{key}"
    signed = ("--key", key) if key else ()
    world.run("build", "farm", "--out", out, "--set", f"pack.version={version}", "--format", form, *signed)
    return f"{out}/releases/farm-{version}.{form}", f"{out}/releases/farm-{version}-loose.{form}"


def archive_for(world, command, **options):
    return build(world, **options)[command == "export"]


def refused(world, code, *args, expect=1):
    """The only complaint is `code`, and nothing changes in the projects, the home folders or Codex."""
    before = world.snapshot(world.root)
    document = world.json(*args, expect=expect)
    errors = [found for found in document["diagnostics"] if found["severity"] == "error"]
    assert {found["code"] for found in errors} == {code}, errors
    assert world.snapshot(world.root) == before
    return errors[0]


def all_flags_but(flag):
    return [other for other in FLAGS if other != flag]


def key_line(world, name="key"):
    return world.read(f"{name}.pub").splitlines()[1]


def key_id(world, name="key"):
    return base64.b64decode(key_line(world, name))[2:10][::-1].hex().upper()


def recorded(world):
    return json.loads(world.read(f"game/{MANIFEST}"))["packs"]["farm"]


def trusted(world):
    return {key["key_id"]: key["packs"] for key in world.json("trust", "list")["result"]["keys"]}


@pytest.mark.parametrize("form", FORMATS)
def test_either_archive_gives_what_the_source_gives(world, command, form):
    archives = build(world, form=form)
    world.run(command, "farm", "--set", "pack.version=1.2.0", "--into", "from-source")
    expected = world.snapshot("from-source")
    del expected[MANIFEST]
    for number, archive in enumerate(archives):
        outcome = world.run(command, archive, *KEY, "--into", f"game-{number}")
        assert f"release farm-1.2.0, signed by key {key_id(world)}" in outcome.stdout
        found = world.snapshot(f"game-{number}")
        del found[MANIFEST]
        assert found == expected
    assert "Up to date" in world.run(command, f"{archives[0]}.minisig", *KEY, "--into", "game-1").stdout


def test_the_manifest_and_status_name_the_signer(world, command):
    world.run(command, archive_for(world, command), "--pubkey", key_line(world), "--into", "game")
    pack = recorded(world)
    pack["origin"].pop("marketplace", None)
    assert pack["version"] == "1.2.0"
    assert pack["origin"] == {"release": "farm-1.2.0", "signer": key_id(world), "public_key": key_line(world)}
    assert f"signed by key {key_id(world)}" in world.run("status", "game").stdout


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("code", ["tampered", "truncated"])
def test_no_flag_allows_a_changed_archive(world, command, form, code):
    archive = archive_for(world, command, form=form)
    data = bytearray((world.path / archive).read_bytes())
    if code == "tampered":
        data[len(data) // 2] ^= 1
    else:
        del data[len(data) // 2 :]
    world.write({archive: bytes(data)})
    refused(world, code, command, archive, *KEY, "--into", "game", *FLAGS)


@pytest.mark.parametrize("signature", ["", "garbage\n"])
def test_a_broken_signature_is_not_a_missing_one(world, command, signature):
    archive = archive_for(world, command)
    world.write({f"{archive}.minisig": signature})
    refused(world, "bad-signature-file", command, archive, *KEY, "--into", "game", *FLAGS)


def test_a_renamed_archive_is_refused(world, command):
    archive = archive_for(world, command)
    renamed = archive.replace("farm-1.2.0", "farm-9.0.0")
    (world.path / archive).rename(world.path / renamed)
    assert "farm-1.2.0" in refused(world, "renamed", command, renamed, *KEY, "--into", "game")["message"]
    (world.path / f"{archive}.minisig").rename(world.path / f"{renamed}.minisig")
    refused(world, "renamed", command, renamed, *KEY, "--into", "game", *FLAGS)


def test_an_unsigned_release_needs_its_flag(world, command):
    args = (command, archive_for(world, command, key=None), "--into", "game")
    refused(world, "unsigned", *args, *all_flags_but("--allow-unsigned"))
    assert world.run(*args, "--allow-unsigned").codes == ["unsigned"]
    assert "signer" not in recorded(world)["origin"]
    world.run(command, archive_for(world, command), *KEY, "--into", "game")


def test_no_flag_allows_an_unknown_signer(world, command):
    args = (command, archive_for(world, command), "--into", "game", *FLAGS)
    assert key_id(world) in refused(world, "unknown-signer", *args)["message"]
    world.run("trust", "add", "other.pub")
    refused(world, "unknown-signer", *args)
    world.run("trust", "add", "key.pub", "--pack", "barn")
    refused(world, "key-not-for-pack", *args)
    world.run("trust", "add", "key.pub", "--pack", "farm")
    refused(world, "other-signer", *args, "--pubkey", "other.pub")
    world.run(*args)


@pytest.mark.parametrize("place", [("install", "--plugin-only"), ("export", "--into", "game")], ids=lambda it: it[0])
def test_a_downgrade_and_a_new_signer_each_need_their_flag(world, request, place):
    if "install" in place:
        request.getfixturevalue("codex")

    def args(source):
        return place[0], source, *place[1:]

    for name in ("key.pub", "other.pub"):
        world.run("trust", "add", name)
    old, new = build(world, "1.9.0")[0], build(world, "1.10.0")[0]
    world.run(*args(old))
    world.run(*args(new))
    refused(world, "downgrade", *args(old), *all_flags_but("--allow-downgrade"))
    refused(world, "downgrade", *args(old), "--dry-run")
    world.run(*args(old), "--allow-downgrade")

    by_other, unsigned = build(world, "2.0.0", "other")[0], build(world, "2.0.0", None)[0]
    for source in (by_other, unsigned, "farm"):
        refused(world, "new-signer", *args(source), *all_flags_but("--allow-new-signer"))
    world.run(*args(by_other), "--allow-new-signer")
    refused(world, "new-signer", *args(new), "--allow-downgrade")
    world.run(*args(unsigned), "--allow-unsigned", "--allow-new-signer")


def test_a_project_remembers_across_layouts_and_the_plugin_until_its_uninstall(world, codex):
    old, new = build(world, "1.0.0")[0], build(world, "2.0.0")[0]
    world.run("export", new, *KEY, "--into", "game")
    refused(world, "downgrade", "install", old, *KEY, "--into", "game")
    world.run("install", new, *KEY, "--into", "game")
    shutil.rmtree(world.path / "game")
    refused(world, "downgrade", "install", old, *KEY, "--into", "game")
    world.run("uninstall", "--plugin")
    world.run("install", old, *KEY, "--into", "game")


def test_a_key_that_copies_an_id_is_another_signer(world):
    world.run("export", build(world)[1], *KEY, "--into", "game")
    archive = build(world, "2.0.0", "other")[1]
    copied = base64.b64decode(key_line(world))[2:10]
    for name in ("other.pub", f"{archive}.minisig"):
        lines = world.read(name).splitlines()
        record = base64.b64decode(lines[1])
        lines[1] = base64.b64encode(record[:2] + copied + record[10:]).decode()
        world.write({name: "\n".join(lines)})
    refused(world, "new-signer", "export", archive, "--pubkey", "other.pub", "--into", "game")
    world.run("trust", "add", "key.pub")
    refused(world, "key-id-clash", "trust", "add", "other.pub")


def test_the_sibling_is_found_in_any_format_and_verified_too(world):
    zipped = world.path / build(world, form="zip")[1]
    files = {path.name: path.read_bytes() for path in zipped.parent.glob(f"{zipped.name}*")}
    shutil.rmtree(zipped.parent.parent)
    plugin, loose = build(world)
    args = ("export", plugin, *KEY, "--into", "game")
    (world.path / f"{loose}.minisig").unlink()
    assert refused(world, "unsigned", *args)["file"] == loose
    (world.path / loose).unlink()
    assert "farm-1.2.0-loose.tar.gz" in refused(world, "no-sibling", *args)["hint"]
    shutil.copy(world.path / build(world, "1.0.0")[1], world.path / loose)
    refused(world, "unsigned", *args, *FLAGS)
    world.run("trust", "add", "key.pub")
    refused(world, "renamed", "export", plugin, "--into", "game", *FLAGS)
    (world.path / loose).unlink()
    world.write(files, zipped.parent)
    world.run(*args)


@pytest.mark.parametrize("options", [[], ["-l"]], ids=["prehashed", "legacy"])
def test_a_release_signed_by_stock_minisign_installs(world, command, options):
    archive = archive_for(world, command, key=None)
    world.exec("minisign", "-G", "-W", "-s", "stock", "-p", "stock.pub")
    world.exec("minisign", "-S", *options, "-s", "stock", "-m", archive)
    world.run("trust", "add", "stock.pub", "--pack", "farm")
    world.run("verify", archive)
    assert world.run(command, archive, "--into", "game").codes == []
    assert recorded(world)["origin"]["signer"] == key_id(world, "stock")


def test_options_that_would_do_nothing_are_wrong_usage(world, command):
    archive = archive_for(world, command)
    for args in (("farm", *KEY), (archive, *KEY, "--set", "pack.name=barn"), (archive, *KEY, "--pack", "barn")):
        refused(world, "usage", command, *args, "--into", "game", expect=2)


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("../outside", "unsafe-archive"),
        (SKILL.upper(), "unsafe-archive"),
        (".git/hooks/pre-commit", "unsafe-path"),
        (".claude/settings.json", "unsafe-path"),
        ("CLAUDE.md", "unsafe-path"),
        (MANIFEST, "not-a-release"),
        (".codex/manifest/barn.plugin.json", "not-a-release"),
    ],
)
def test_a_signature_does_not_excuse_an_unsafe_entry(world, name, code):
    archive = build(world, form="zip")[1]
    with zipfile.ZipFile(world.path / archive, "a") as opened:
        opened.writestr(name, "{}")
    world.exec("minisign", "-G", "-W", "-s", "stock", "-p", "stock.pub")
    world.exec("minisign", "-S", "-s", "stock", "-m", archive)
    refused(world, code, "export", archive, "--pubkey", "stock.pub", "--into", "game", *FLAGS)


def test_an_archive_of_a_source_is_not_a_release(world):
    shutil.make_archive(world.path / "farm", "zip", world.path / "farm")
    refused(world, "not-a-release", "export", "farm.zip", "--into", "game", "--allow-unsigned")


@pytest.mark.parametrize(("where", "code"), [("file", "too-large"), ("after the end", "bad-archive")])
def test_a_decompression_bomb_is_refused_in_little_memory(world, where, code):
    entry = tarfile.TarInfo("zeros")
    entry.size = 900 << 20 if where == "file" else 0
    world.write({"bomb.tar.gz": gzip.compress(entry.tobuf()) + gzip.compress(bytes(1 << 20)) * 901})
    limited = ("sh", "-c", 'ulimit -d 65536 && exec "$@"', "sh", world.binary)
    outcome = world.exec(*limited, "export", "bomb.tar.gz", "--into", "game", "--allow-unsigned", expect=1)
    assert outcome.codes == ["unsigned", code]


@pytest.mark.parametrize("data_bytes", [0, 16384])
def test_a_sparse_file_is_never_cut_short(world, data_bytes):
    world.run("build", "farm", "--out", "built")
    (world.path / "unpacked").mkdir()
    world.exec("tar", "-xf", next((world.path / "built/releases").glob("*-loose.tar.gz")), "-C", "unpacked")
    with (world.path / "unpacked/holes").open("wb") as holes:
        holes.write(b"x" * data_bytes)
        holes.truncate(1 << 20)
    world.exec("tar", "--sparse", "-czf", "sparse.tar.gz", "-C", "unpacked", ".")
    outcome = world.run("export", "sparse.tar.gz", "--into", "game", "--allow-unsigned", expect=None)
    written = world.path / "game/holes"
    assert written.stat().st_size == 1 << 20 if written.exists() else "stored as a sparse file" in outcome.stderr


def test_trust_takes_a_key_in_any_spelling(world):
    world.write({"windows.pub": "\ufeff" + world.read("key.pub").replace("\n", "\r\n")})
    spellings = ["windows.pub", "key.pub", f" {key_line(world)}\r", world.read("key.pub")]
    assert [world.json("trust", "add", it)["result"]["changed"] for it in spellings] == [True, False, False, False]
    for spelling in [*spellings, key_id(world).lower()]:
        world.run("trust", "add", "key.pub")
        assert trusted(world) == {key_id(world): []}
        world.run("trust", "remove", spelling)
        assert trusted(world) == {}
    refused(world, "not-trusted", "trust", "remove", "key.pub")
    refused(world, "wrong-key-kind", "trust", "add", "key")


def test_a_limited_key_never_becomes_unlimited_by_accident(world):
    world.run("trust", "add", "key.pub", "--pack", "Farm,barn", "--pack", "silo")
    refused(world, "usage", "trust", "add", "key.pub", "--pack", "", expect=2)
    refused(world, "not-trusted", "trust", "remove", "key.pub", "--pack", "mill")
    world.run("trust", "remove", "key.pub", "--pack", "silo")
    assert trusted(world) == {key_id(world): ["barn", "farm"]}
    world.run("trust", "remove", "key.pub", "--pack", "barn,farm")
    assert trusted(world) == {}


def test_verify_uses_the_trusted_keys(world):
    archive = build(world)[0]
    dist = archive.split("/")[0]
    world.run("trust", "add", "other.pub")
    for path in (dist, archive):
        refused(world, "unknown-signer", "verify", path)
    world.run("trust", "add", "key.pub", "--pack", "barn")
    for path in (dist, archive):
        refused(world, "key-not-for-pack", "verify", path)
    world.run("trust", "add", "key.pub", "--pack", "farm")
    for path in (dist, archive):
        assert world.json("verify", path)["result"]["key_id"] == key_id(world)
    world.write({archive: "This is something else entirely."})
    refused(world, "tampered", "verify", archive)


def test_a_limited_key_cannot_claim_another_pack_in_its_comment(world):
    archive = build(world, key=None)[1]
    world.exec("minisign", "-G", "-W", "-s", "stock", "-p", "stock.pub")
    comment = "ccgs-pack file:farm-1.2.0-loose.tar.gz pack:barn version:1.2.0"
    world.exec("minisign", "-S", "-s", "stock", "-t", comment, "-m", archive)
    world.run("trust", "add", "stock.pub", "--pack", "barn")
    refused(world, "key-not-for-pack", "verify", archive)
    refused(world, "key-not-for-pack", "export", archive, "--into", "game")


def test_the_stored_list_of_keys_is_read_and_a_damaged_one_kept(world):
    samples = REPO / "tests/fixtures/formats"
    world.write({TRUSTED: (samples / "trusted-keys-1.json").read_bytes()}, world.home / ".config")
    assert list(trusted(world).values()) == [["farm"]]
    assert not world.json("trust", "add", samples / "test-only.key.pub", "--pack", "farm")["result"]["changed"]
    for text, code in [
        ('{"format": 2}', "newer-format"),
        ("{", "bad-trust-list"),
        (json.dumps({"format": 1, "keys": [{"key": key_line(world)}]}), "bad-trust-list"),
    ]:
        world.write({TRUSTED: text}, world.home / ".config")
        refused(world, code, "trust", "add", "key.pub")


def test_a_signed_ccgs_release_outlives_dist_and_uninstalls_cleanly(world, codex, ccgs_full):
    config = world.codex_home / "config.toml"
    config.write_bytes(USER_CONFIG)
    world.git_init("game")
    before = world.snapshot("game")
    world.run("build", ccgs_full, "--key", "key", "--set", "pack.version=1.0.0")
    world.run("install", "dist/releases/ccgs-1.0.0.tar.gz", *KEY, "--into", "game")
    shutil.rmtree(world.path / "dist")
    installed = config.read_bytes()

    session = codex.session("game", prompt="$ccgs:start").assert_clean()
    assert len(set(session.skill_names) - {"ccgs:setup"}) == CCGS_SKILL_COUNT
    assert len(set(session.agents) - {"default", "explorer", "worker"}) == 49
    assert len(session.injected_skills) == 1
    assert {run["status"] for run in session.hook_runs} == {"completed"}

    config.write_bytes(installed)  # without the trust and approvals that the session gave
    world.run("uninstall", "--plugin", "--from", "game")
    assert config.read_bytes() == USER_CONFIG
    assert codex.json("plugin", "list")["installed"] == []
    assert not (world.home / ".local/share/ccgs-pack/marketplace").exists()
    assert before.items() <= world.snapshot("game").items()
