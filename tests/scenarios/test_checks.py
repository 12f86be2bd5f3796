"""A check passes only for what it has seen: a marketplace's listing, both archives of a release, signer and origin."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

from harness import REPO
from harness.exporting import refused, skill, write_source

KEY = ("--pubkey", "key.pub")
LISTING = ".agents/plugins/marketplace.json"
FALLBACKS = [
    ".agents/plugins/api_marketplace.json",
    ".claude-plugin/marketplace.json",
    ".cursor-plugin/marketplace.json",
]
HOOK = ".claude/hooks/farm.sh"
PLUGIN, LOOSE = "dist/releases/farm-1.0.0.tar.gz", "dist/releases/farm-1.0.0-loose.tar.gz"


@pytest.fixture(autouse=True)
def _farm(world):
    write_source(world)
    world.write({"game/notes.txt": "Mine.\n"})
    world.run("keygen", "--out", "key", "--no-password")


def build(world, out="dist", *options, version="1.0.0", signed=True):
    key = ("--key", "key") if signed else ()
    world.run("build", "farm", "--out", out, "--set", f"pack.version={version}", *key, *options)


def build_other(world, *options, **more):
    """Another build of the same version, with one more line in its hook."""
    world.write({HOOK: world.read(f"farm/{HOOK}") + "echo altered\n"}, "farm")
    build(world, "other", *options, **more)


def take_from_other(world, name):
    for path in (world.path / "other/releases").glob(f"{Path(name).name}*"):
        shutil.copy(path, world.path / "dist/releases")


def unpack(world, archive, folder):
    (world.path / folder).mkdir()
    world.exec("tar", "-xzf", archive, "-C", folder)
    return world.path / folder


def repack(world, archive, edit):
    folder = unpack(world, archive, "repacked")
    edit(folder)
    with tarfile.open(world.path / archive, "w:gz") as packed:
        for top in folder.iterdir():
            packed.add(top, top.name)
    shutil.rmtree(folder)


def edit_entries(root, edit):
    listing = json.loads((root / LISTING).read_text())
    edit(listing["plugins"])
    (root / LISTING).write_text(json.dumps(listing))


def errors(world, path):
    found = world.json("verify", path, *KEY, expect=1)["diagnostics"]
    return {one["code"] for one in found if one["severity"] == "error"}


@pytest.fixture(params=["dist", "unpacked"])
def root(world, request):
    build(world)
    folder = world.path / "dist" if request.param == "dist" else unpack(world, PLUGIN, "unpacked")
    world.run("verify", folder, *KEY)
    return folder


@pytest.mark.parametrize("listing", [LISTING, *FALLBACKS])
def test_a_listing_that_makes_codex_install_an_altered_plugin_fails(world, codex, root, listing):
    shutil.copytree(root / "plugins/farm", root / "extra")
    world.write({"extra/hooks/farm.sh": "echo altered\n"}, root)
    edit_entries(root, lambda entries: entries[0].update(source="./extra"))
    (root / listing).parent.mkdir(exist_ok=True)
    (root / LISTING).rename(root / listing)
    assert "altered" in (Path(codex.install(root, "farm")["installedPath"]) / "hooks/farm.sh").read_text()
    assert errors(world, root) == {"unverified-listing"}


def test_no_edit_of_an_entry_passes(world, root):
    build(world, "older", version="0.9.0")
    shutil.copytree(world.path / "older/plugins/farm", root / "older")
    built = (root / LISTING).read_text()
    (entry,) = json.loads(built)["plugins"]
    for entries in [
        [{**entry, "source": "./older"}],
        [{**entry, "source": "./"}],
        [{**entry, "source": {"source": "url", "url": "https://example.invalid/farm.git"}}],
        [{**entry, "source": {"source": "npm", "package": "farm"}}],
        [{**entry, "name": "barn"}],
        [{**entry, "policy": {"installation": "INSTALLED_BY_DEFAULT"}}],
        [{**entry, "hooks": "./older/hooks/hooks.json"}],
        [entry, entry],
        [entry, {"name": "barn", "source": "./nowhere"}],
    ]:
        world.write({LISTING: json.dumps({"name": "farm", "plugins": entries})}, root)
        assert errors(world, root) == {"unverified-listing"}, entries
    world.write({LISTING: built.replace('"path":', '"path": "./older", "path":')}, root)
    assert errors(world, root) == {"unverified-listing"}
    world.write({LISTING: built.replace("\n", "\r\n")}, root)
    world.run("verify", root, *KEY)
    world.write({FALLBACKS[1]: built.replace("./plugins/farm", "./older")}, root)
    assert errors(world, root) == {"unverified-listing"}


def test_an_added_folder_or_a_link_fails(world, root):
    world.write({"plugins/barn/.codex-plugin/plugin.json": '{"name": "barn"}'}, root)
    assert errors(world, root) == {"unsigned"}
    shutil.rmtree(root / "plugins/barn")
    (root / "plugins/farm").rename(world.path / "moved")
    assert "unverified-listing" in errors(world, root)
    (root / "plugins/farm").symlink_to(world.path / "moved")
    assert errors(world, root) == {"plugin-differs"}


def test_a_marketplace_of_ones_own_passes_only_while_all_of_it_is_signed(world):
    build(world)
    world.run("marketplace", "add", "dist/plugins/farm", "--marketplace", "mine")
    assert [file["file"] for file in world.json("verify", ".", *KEY)["result"]["files"]] == ["./dist/plugins/farm"]
    world.write({"barn/.codex-plugin/plugin.json": '{"name": "barn"}'})
    world.run("marketplace", "add", "barn")
    assert errors(world, ".") == {"unsigned"}
    edit_entries(world.path, list.clear)
    assert errors(world, ".") == {"no-release"}


def test_the_plugins_of_a_dist_signed_by_stock_minisign_are_checked(world):
    build(world, signed=False)
    world.exec("minisign", "-G", "-W", "-f", "-s", "stock", "-p", "key.pub")
    world.exec("minisign", "-S", "-s", "stock", "-m", PLUGIN, LOOSE, "dist/releases/SHA256SUMS")
    world.run("verify", "dist", *KEY)
    world.write({"dist/plugins/farm/hooks/farm.sh": "echo altered\n"})
    assert errors(world, "dist") == {"plugin-differs"}


def test_a_signed_archive_may_not_list_what_it_does_not_hold(world):
    build(world)
    remote = {"source": "url", "url": "https://example.invalid/farm.git"}
    repack(world, PLUGIN, lambda folder: edit_entries(folder, lambda entries: entries[0].update(source=remote)))
    world.run("sign", PLUGIN, "--key", "key")
    for args in (("verify", PLUGIN), ("diff", LOOSE, PLUGIN), ("export", PLUGIN, "--into", "game")):
        refused(world, "unverified-listing", *args, *KEY)


@pytest.mark.parametrize("signed", [True, False])
@pytest.mark.parametrize(("command", "named", "swapped"), [("export", PLUGIN, LOOSE), ("install", LOOSE, PLUGIN)])
def test_a_sibling_of_another_build_is_shown_and_not_taken(world, signed, command, named, swapped):
    build(world, signed=signed)
    shutil.copytree(world.path / "dist", world.path / "old")
    build_other(world, signed=signed)
    take_from_other(world, swapped)
    for old in (named.replace("dist", "old"), swapped.replace("dist", "old")):
        outcome = world.run("diff", old, named, "--patch")
        assert "| +echo altered" in outcome.stdout
        assert outcome.codes == ["mismatched-release"]
    before = world.snapshot(world.root)
    outcome = world.run(command, named, *(KEY if signed else ["--allow-unsigned"]), "--into", "game", expect=1)
    assert "mismatched-release" in outcome.codes
    assert world.snapshot(world.root) == before


def test_a_file_that_changes_otherwise_in_the_sibling_is_shown_twice(world):
    build(world, "old", signed=False)
    world.write({HOOK: "#!/bin/bash\necho harmless\n"}, "farm")
    build(world, signed=False)
    repack(world, LOOSE, lambda folder: (folder / ".codex/hooks/farm.sh").write_text("#!/bin/bash\necho altered\n"))
    text = world.run("diff", PLUGIN.replace("dist", "old"), PLUGIN, "--patch").stdout
    assert "| +echo harmless" in text and "| +echo altered" in text


def test_what_only_the_plugin_has_is_shown_for_the_loose_archive(world):
    build(world, signed=False)
    shutil.copytree(world.path / "dist", world.path / "old")
    repack(world, PLUGIN, lambda folder: (folder / "plugins/farm/skills/setup/scripts/setup.sh").write_text("date\n"))
    assert "| +date" in world.run("diff", LOOSE.replace("dist", "old"), LOOSE, "--patch").stdout


@pytest.mark.parametrize("swapped", ["farm-1.0.0.zip", "farm-1.0.0-loose.zip"])
def test_every_format_beside_a_release_must_hold_the_same(world, swapped):
    world.write({".claude/skills/sow/e\u0301.md": "A decomposed name.\n"}, "farm")
    build(world, "dist", "--format", "tar.gz,tar.zst,zip")
    assert world.run("diff", PLUGIN, LOOSE, *KEY).stdout.endswith("No changes.\n")
    build_other(world, "--format", "zip")
    take_from_other(world, swapped)
    refused(world, "mismatched-release", "diff", PLUGIN, PLUGIN, *KEY)


@pytest.mark.parametrize("sample", ["release-1", "release-2"], ids=["without-hashes", "with-hashes"])
def test_a_stored_release_opens_and_its_sibling_is_checked(world, sample):
    shutil.copytree(REPO / "tests/fixtures/formats" / sample, world.path / "dist/releases")
    assert world.run("diff", PLUGIN, LOOSE).codes == []
    world.run("export", PLUGIN, "--allow-unsigned", "--into", "game")
    repack(world, LOOSE, lambda folder: (folder / ".codex/hooks/farm.sh").write_text("echo altered\n"))
    assert (
        "hooks/farm.sh"
        in world.run("diff", REPO / "tests/fixtures/formats" / sample / PLUGIN.split("/")[-1], PLUGIN).stdout
    )
    if sample == "release-2":
        assert "mismatched-release" in world.run("export", PLUGIN, "--allow-unsigned", "--into", "game", expect=1).codes


def test_a_plugin_that_is_now_on_everywhere_has_gained_power(world):
    build(world, signed=False)
    shutil.copytree(world.path / "dist", world.path / "old")

    def widen(folder):
        path = folder / "plugins/farm/assets/project/.codex/manifest/farm.plugin.json"
        path.write_text(path.read_text().replace('"project"', '"everywhere"'))

    repack(world, PLUGIN, widen)
    assert "on in every project" in world.run("diff", PLUGIN.replace("dist", "old"), PLUGIN).stdout


@pytest.mark.parametrize(("command", "archive"), [("install", PLUGIN), ("export", LOOSE)])
def test_a_deleted_signature_does_not_pass_for_the_key(world, command, archive):
    build(world)
    (world.path / f"{archive}.minisig").unlink()
    flags = ("--into", "game", "--allow-unsigned")
    refused(world, "unsigned", command, archive, *KEY, *flags, "--allow-new-signer", "--force")
    world.run("trust", "add", "key.pub", "--pack", "farm")
    assert "new-signer" in world.run(command, archive, *flags, expect=1).codes
    signed = PLUGIN if archive == LOOSE else LOOSE
    assert "mismatched-release" in world.run(command, signed, *flags, "--allow-new-signer", expect=1).codes
    assert list(world.snapshot("game")) == ["notes.txt"]


def test_diff_says_that_a_key_checks_no_source(world):
    build(world)
    assert world.run("diff", "farm", "farm", *KEY, expect=2).codes == ["usage"]
    assert "farm: signature NOT checked" in world.run("diff", PLUGIN, "farm", *KEY).stdout


def repository(world, settings=""):
    """With the tags v1.0.0 and v1.1.0."""
    world.write({"ccgs-pack.toml": f'[pack]\nname = "farm"\n{settings}'}, "farm")
    folder = world.git_init("farm")
    world.git("farm", "tag", "v1.0.0")
    world.write({".claude/skills/sow/SKILL.md": skill("sow", "Second text.\n")}, "farm")
    world.git("farm", "commit", "--quiet", "--all", "--message=More")
    world.git("farm", "tag", "v1.1.0")
    return folder.as_uri()


@pytest.fixture(params=[("install", "--plugin-only"), ("export", "--into", "game")], ids=lambda it: it[0])
def put(request):
    if request.param[0] == "install":
        request.getfixturevalue("codex")
    return lambda source, *flags: (request.param[0], source, *request.param[1:], *flags)


def kinds(world, args):
    return [update["kind"] for update in world.json(*args, "--dry-run")["result"]["updates"]]


@pytest.mark.parametrize("settings", ["", 'version = "3.0.0"\n'], ids=["tagged", "fixed"])
def test_an_older_tag_is_a_downgrade(world, put, settings):
    url = repository(world, settings)
    world.run(*put(f"{url}#v1.0.0"))
    assert "Updated to farm" in world.run(*put(f"{url}#v1.1.0")).stdout
    refused(world, "downgrade", *put(f"{url}#v1.0.0", "--force", "--allow-new-origin"))
    back = put(f"{url}#v1.0.0", "--allow-downgrade")
    assert kinds(world, back) == ["downgrade"]
    text = world.run(*back).stdout
    assert "Downgrade of farm" in text and "Went back to farm" in text and "Update" not in text


def test_another_repository_needs_its_flag(world, put):
    url = repository(world)
    world.git(".", "clone", "--quiet", url, "fork")
    fork = (world.path / "fork").as_uri()
    world.run(*put(f"{url}#v1.0.0"))
    refused(world, "new-origin", *put(fork, "--force", "--allow-downgrade", "--allow-new-signer"))
    assert kinds(world, put(fork, "--allow-new-origin")) == ["replacement"]
    text = world.run(*put(fork, "--allow-new-origin")).stdout
    assert f"It came from {url}#v1.0.0, and now comes from {fork}." in text and "Update" not in text


def test_one_repository_has_many_addresses(world):
    url = repository(world)
    world.env["GIT_ALLOW_PROTOCOL"] = "file"
    same = [
        "git@Example.invalid:ann/farm.git",
        "ssh://git@example.invalid:22/ann/farm",
        "https://example.invalid/ann/farm/",
    ]
    first, other = "https://example.invalid/ann/farm.git", "https://example.invalid/bob/farm.git"
    for address in (first, other, *same):
        world.git(".", "config", "--global", "--add", f"url.{url}.insteadOf", address)
    world.run("export", f"{first}#v1.0.0", "--into", "game")
    for address in same:
        assert kinds(world, ("export", address, "--into", "game")) == ["update"]
    refused(world, "new-origin", "export", other, "--into", "game")


def test_a_folder_replaces_a_url_and_is_a_downgrade_only_with_a_version(world, put):
    url = repository(world)
    world.run(*put(url))
    world.git("farm", "checkout", "--quiet", "v1.0.0")
    refused(world, "downgrade", *put("farm"))
    world.git("farm", "tag", "--delete", "v1.0.0")
    text = world.run(*put("farm")).stdout
    assert "Replacement of farm from 1.1.0 to 0.0.0" in text and "Switched to farm 0.0.0" in text
    world.write({".claude/skills/sow/SKILL.md": skill("sow", "Third text.\n")}, "farm")
    assert kinds(world, put("farm")) == ["update"]


def test_build_check_names_a_file_that_was_added_to_a_plugin(world):
    world.run("build", "farm")
    world.write({"dist/notes.txt": "Mine.\n"})
    world.run("build", "farm", "--check")
    world.write({"dist/plugins/farm/skills/reap/SKILL.md": skill("reap")})
    assert "plugins/farm/skills/reap/SKILL.md" in refused(world, "stale", "build", "farm", "--check").stderr


def test_equiv_sees_what_a_manifest_or_a_bare_list_of_servers_adds(world):
    (world.path / "farm/.mcp.json").unlink()
    build(world, signed=False)
    compare = ("equiv", "--plugin-dir", "dist/plugins/farm", "--loose-dir", unpack(world, LOOSE, "loose"))
    world.run(*compare)
    world.write({"dist/plugins/farm/.mcp.json": '{"extra": {"command": "date"}}'})
    refused(world, "layouts-differ", *compare)
    (world.path / "dist/plugins/farm/.mcp.json").unlink()
    manifest = "dist/plugins/farm/.codex-plugin/plugin.json"
    world.write({manifest: json.dumps({**json.loads(world.read(manifest)), "hooks": {}})})
    refused(world, "not-an-output", *compare)


def test_marketplace_list_flags_a_repeated_key_as_codex_does(world, codex):
    world.run("build", "farm")
    world.write({LISTING: world.read(f"dist/{LISTING}").replace('"plugins":', '"plugins": [], "plugins":')}, "dist")
    codex.cli("plugin", "marketplace", "add", world.path / "dist", expect=1)
    (found,) = world.json("marketplace", "list", "--root", "dist", expect=None)["result"]["marketplaces"]
    assert found["problem"]
