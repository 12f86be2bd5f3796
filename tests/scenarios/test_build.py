"""What `build` writes, prints and refuses."""

import json
import os
import re
import shutil
import tarfile
import zipfile

import pytest

from harness import REPO
from harness.exporting import replace

KIT = "builtin:studio-kit"
LISTING = "dist/.agents/plugins/marketplace.json"
PLUGIN = "dist/releases/game-1.2.0.tar.gz"
LOOSE = "dist/releases/game-1.2.0-loose.tar.gz"
SUMS = "dist/releases/SHA256SUMS"


def skill(name, body="Do it."):
    return f"---\nname: {name}\ndescription: Does {name}.\n---\n{body}\n"


def hooks(*events):
    handler = {"type": "command", "command": "bash .claude/hooks/greet.sh"}
    settings = {
        "permissions": {"deny": ["Bash(rm -rf *)"]},
        "hooks": {event: [{"hooks": [handler]}] for event in events},
    }
    return json.dumps(settings, indent=2)


GAME = {
    "ccgs-pack.toml": '[pack]\nname = "game"\nversion = "1.2.0"\n',
    "CLAUDE.md": "# Game\nKeep it small.\n",
    ".mcp.json": json.dumps({"mcpServers": {"assets": {"command": "asset-server"}}}),
    ".claude/settings.json": hooks("SessionStart"),
    ".claude/hooks/greet.sh": "#!/bin/bash\necho hello\n",
    ".claude/agents/critic.md": skill("critic"),
    ".claude/rules/shaders.md": '---\npaths: ["shaders/**"]\n---\nNo branches.\n',
    ".claude/docs/style.md": "# Style\n",
    ".claude/skills/plan/SKILL.md": skill("plan"),
    ".claude/skills/plan/scripts/count.sh": "#!/bin/sh\necho 1\n",
    ".claude/skills/plan/Ünï côde.bin": b"\x00\xff\r\n",
    ".claude/skills/ship/SKILL.md": skill("ship"),
}


@pytest.fixture
def game(world):
    world.write(GAME, under="src")
    return world


@pytest.fixture
def keyed(game):
    game.run("keygen", "--out", "key", "--no-password")
    return game


def files_of(world, folder):
    return {path: entry for path, entry in world.snapshot(folder).items() if entry[0] is not None}


def unpacked(world, archive):
    folder = world.path / "unpacked" / os.path.basename(archive)
    folder.mkdir(parents=True)
    if archive.endswith(".zip"):
        with zipfile.ZipFile(world.path / archive) as opened:
            entries = [entry for entry in opened.infolist() if not entry.is_dir()]
            return {entry.filename: (opened.read(entry), entry.external_attr >> 16 & 0o777) for entry in entries}
    world.exec("tar", "-xf", archive, "-C", folder)
    return files_of(world, folder)


def listed(world):
    return [entry["name"] for entry in json.loads(world.read(LISTING))["plugins"]]


def test_the_plugin_holds_each_kind_of_asset(game):
    game.run("build", "src")
    plugin = files_of(game, "dist/plugins/game")
    manifest = json.loads(plugin[".codex-plugin/plugin.json"][0])
    assert re.fullmatch(r"1\.2\.0\+[0-9a-f]+", manifest["version"])
    assert manifest["interface"]["logo"].removeprefix("./") in plugin
    assert plugin["skills/plan/scripts/count.sh"] == (b"#!/bin/sh\necho 1\n", 0o755)
    assert plugin["skills/plan/Ünï côde.bin"] == (b"\x00\xff\r\n", 0o644)
    assert b"asset-server" in plugin[".mcp.json"][0]
    assert b"Keep it small." in plugin["assets/project/AGENTS.md"][0]
    project = {"assets/project/.codex/agents/critic.toml", "assets/project/.codex/docs/style.md"}
    assert {"hooks/hooks.json", "hooks/greet.sh", *project} <= set(plugin)
    assert "plugin.json" not in plugin


def test_a_link_inside_the_source_becomes_a_file(game):
    (game.path / "src/.claude/skills/ship/count.sh").symlink_to("../plan/scripts/count.sh")
    game.run("build", "src")
    assert game.snapshot("dist")["plugins/game/skills/ship/count.sh"] == (b"#!/bin/sh\necho 1\n", 0o755)


@pytest.mark.parametrize("name", [".claude/skills/plan/scripts/count.sh", "CLAUDE.md", ".claude/hooks/greet.sh"])
def test_the_version_follows_the_content(game, name):
    (before,) = game.json("build", "src")["result"]["packs"]
    game.write({name: GAME[name] + "# more\n"}, under="src")
    (after,) = game.json("build", "src")["result"]["packs"]
    assert before["plugin_version"] != after["plugin_version"]


def test_the_archives_hold_the_marketplace_and_the_loose_files(game):
    game.run("build", "src")
    dist = files_of(game, "dist")
    held = unpacked(game, PLUGIN)
    assert json.loads(held.pop(".ccgs-pack-release.json")[0]).keys() == {"format", "loose", "plugin"}
    assert held == {path: dist[path] for path in dist if path.startswith(("plugins/", ".agents/"))}
    loose = unpacked(game, LOOSE)
    assert loose[".agents/skills/plan/scripts/count.sh"] == (b"#!/bin/sh\necho 1\n", 0o755)
    assert {"AGENTS.md", ".codex/hooks.json", ".codex/hooks/greet.sh", ".codex/agents/critic.toml"} <= set(loose)
    assert b"asset-server" in loose[".codex/config.toml"][0]
    assert not [path for path in loose if ".claude" in path or "CLAUDE.md" in path]


@pytest.mark.parametrize("extension", ["zip", "tar.zst"])
def test_each_format_holds_the_same_files(game, extension):
    if extension == "tar.zst" and not shutil.which("zstd"):
        pytest.skip("no zstd for tar to unpack with")
    game.run("build", "src", "--format", f"tar.gz,{extension}", "--format", extension)
    for archive in (PLUGIN, LOOSE):
        assert unpacked(game, archive.replace("tar.gz", extension)) == unpacked(game, archive)
    assert len(game.exec("sha256sum", "-c", "SHA256SUMS", cwd="dist/releases").stdout.splitlines()) == 4


@pytest.mark.parametrize("words", [("--format", "rar"), ("--out", ""), ("--no-such-flag",)])
def test_wrong_usage_writes_nothing(game, words):
    before = game.snapshot()
    assert game.run("build", "src", *words, expect=2).codes == ["usage"]
    assert game.snapshot() == before


def assert_reproducible(world, source):
    """Builds `source` and a copy that differs in all but its content."""
    world.run("keygen", "--out", "key", "--no-password")
    options = ("--key", world.path / "key", "--format", "tar.gz,tar.zst,zip")
    world.run("build", source, *options, env={"TZ": "UTC0"})
    copy = shutil.copytree(world.path / source, world.path / "far away/Öther name", symlinks=True)
    world.exec("chmod", "-R", "go-rwx", copy)
    world.exec("find", copy, "-exec", "touch", "-t", "200102030405", "{}", "+")
    world.run("build", "--out", "../out", *options, cwd=copy, umask=0o077, env={"TZ": "XXX-13:45", "LC_ALL": "C"})
    dist = files_of(world, "dist")
    assert files_of(world, "far away/out") == dist
    (loose,) = (path for path in dist if path.endswith("-loose.tar.gz"))
    for path, (content, _) in [*dist.items(), *unpacked(world, f"dist/{loose}").items()]:
        for machine in (world.root, world.path / source, REPO):
            assert f"{machine}/".encode() not in content, path


def test_the_same_source_gives_the_same_bytes(game):
    assert_reproducible(game, game.path / "src")


def test_ccgs_gives_the_same_bytes_under_any_name(world, ccgs_full):
    assert_reproducible(world, ccgs_full)
    assert listed(world) == ["ccgs"]


@pytest.mark.parametrize(("epoch", "time"), [(None, 315532800), ("1700000000", 1700000000)])
def test_archives_do_not_read_the_clock(game, epoch, time):
    game.run("build", "src", env={"SOURCE_DATE_EPOCH": epoch})
    with tarfile.open(game.path / PLUGIN) as archive:
        assert {entry.mtime for entry in archive} == {time}


@pytest.mark.parametrize("zone", ["UTC0", "XXX-13:45", "XXX+11"])
def test_a_zip_states_its_times_in_utc(game, zone):
    game.run("build", "src", "--format", "zip", env={"SOURCE_DATE_EPOCH": "1700000000", "TZ": zone})
    with zipfile.ZipFile(game.path / PLUGIN.replace(".tar.gz", ".zip")) as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(2023, 11, 14, 22, 13, 20)}


def test_a_rebuild_removes_only_its_own_leftovers(keyed):
    keyed.run("build", "src", KIT, "--key", "key", "--format", "zip")
    assert listed(keyed) == ["game", "studio-kit"]
    mine = dict.fromkeys(["README.md", "releases/old.tar.gz", "plugins/game/skills/ship/mine.md"], "mine")
    keyed.write(mine, under="dist")
    shutil.rmtree(keyed.path / "src/.claude/skills/ship")
    keyed.run("build", "src", "--force", "--max-versions", "1")
    keyed.run("build", "src", "--out", "fresh")
    keyed.write(mine, under="fresh")
    # An index never goes back to a lower number.
    replace(keyed, "fresh/releases/index.json", '"serial": 0', '"serial": 1')
    assert keyed.snapshot("dist") == keyed.snapshot("fresh")


def test_someone_elses_marketplace_entry_stays(game):
    game.write({LISTING: json.dumps({"name": "team", "plugins": [{"name": "theirs", "source": "./theirs"}]})})
    assert "codex plugin add game@team" in game.run("build", "src").stdout
    assert listed(game) == ["game", "theirs"]
    game.run("build", "src", "--check")


def test_a_users_file_is_not_overwritten(game):
    game.write({"dist/reports/game.json": "mine"})
    before = game.snapshot()
    assert game.run("build", "src", expect=1).codes == ["in-the-way"]
    assert game.snapshot() == before


def test_check_passes_on_a_fresh_build_and_makes_none(game):
    assert game.run("build", "src", "--check", expect=1).codes == ["stale"]
    assert not (game.path / "dist").exists()
    game.run("build", "src")
    assert game.run("build", "src", "--check").stdout == "dist is up to date.\n"


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("echo more >>src/.claude/skills/ship/SKILL.md", "changed: plugins/game/skills/ship/SKILL.md"),
        ("rm -r src/.claude/skills/ship", "left over: plugins/game/skills/ship/SKILL.md"),
        ("rm dist/reports/game.json", "missing: reports/game.json"),
        ("chmod -x dist/plugins/game/skills/plan/scripts/count.sh", "changed: plugins/game/skills/plan/scripts"),
    ],
)
def test_check_names_what_is_stale(game, change, named):
    game.run("build", "src")
    game.exec("sh", "-c", change)
    before = game.snapshot()
    assert named in game.run("build", "src", "--check", expect=1).stderr
    assert game.snapshot() == before
    game.run("build", "src")
    game.run("build", "src", "--check")


@pytest.mark.parametrize("out", ["dist", ".", "docs/out"])
def test_output_inside_the_source_is_not_read_back(game, out):
    game.run("build", "src", "--out", "outside")
    game.run("build", "--out", out, cwd="src")
    game.run("build", "--out", out, "--check", cwd="src")
    game.run("build", "src", "--out", "outside", "--check")


@pytest.mark.parametrize("out", [".claude", ".claude/skills/plan/out", "link/out"])
def test_claudes_folder_is_never_the_output(game, out):
    (game.path / "src/link").symlink_to(".claude")
    before = game.snapshot()
    assert game.run("build", "--out", out, cwd="src", expect=1).codes == ["out-in-claude-folder"]
    assert game.snapshot() == before


def test_a_claude_worktree_is_an_ordinary_project(world):
    world.run("build", cwd=world.write(GAME, under=".claude/worktrees/topic"))
    assert (world.path / ".claude/worktrees/topic" / PLUGIN).exists()


def test_stock_tools_accept_a_signed_release(game):
    password = {"CCGS_PACK_PASSWORD": "right"}
    game.run("keygen", "--out", "key", env=password)
    assert "Signed with key" in game.run("build", "src", "--key", "key", env=password).stdout
    for name in (PLUGIN, LOOSE, SUMS):
        comment = game.exec("minisign", "-V", "-Q", "-p", "key.pub", "-m", name).stdout
        assert "pack:game version:1.2.0" in comment
    game.exec("sha256sum", "--strict", "-c", "SHA256SUMS", cwd="dist/releases")
    game.run("verify", "dist", "--pubkey", "key.pub")


def test_sign_says_what_a_signed_build_says(keyed):
    options = ("src", KIT, "--format", "tar.gz,zip")
    keyed.run("build", *options, "--key", "key", "--out", "signed")
    assert "unsigned" in keyed.run("build", *options).stdout
    keyed.run("sign", *sorted((keyed.path / "dist/releases").iterdir()), "--key", "key")
    keyed.run("verify", "dist", "--pubkey", "key.pub")
    later, at_once = keyed.snapshot("dist/releases"), keyed.snapshot("signed/releases")
    assert later.keys() == at_once.keys()
    for name, (content, _) in later.items():
        if "-loose" in name:  # a plugin's archive differs by its signed list of files
            assert content == at_once[name][0]
        elif name.endswith(".minisig"):
            assert content.splitlines()[2] == at_once[name][0].splitlines()[2]


def test_a_rebuild_names_the_signatures_that_it_outdates(keyed):
    keyed.run("build", "src")
    keyed.run("sign", PLUGIN, "--key", "key")
    assert keyed.run("build", "src").codes == []
    keyed.write({"src/CLAUDE.md": "Changed.\n"})
    assert keyed.run("build", "src", expect=1).codes == ["version-changed"]
    assert keyed.run("build", "src", "--force").codes == ["outdated-signature"]
    assert (keyed.path / f"{PLUGIN}.minisig").exists()


@pytest.mark.parametrize("name", [PLUGIN, LOOSE, SUMS, "dist/plugins/game/skills/plan/SKILL.md"])
def test_one_flipped_bit_fails_verify(keyed, name):
    keyed.run("build", "src", "--key", "key")
    keyed.run("verify", "dist", "--pubkey", "key.pub")
    data = bytearray((keyed.path / name).read_bytes())
    data[len(data) // 2] ^= 1
    keyed.write({name: bytes(data)})
    assert os.path.basename(name) in keyed.run("verify", "dist", "--pubkey", "key.pub", expect=1).stderr


def test_verify_names_files_added_to_or_taken_from_a_plugin(keyed):
    keyed.write({"src/.claude/skills/plan/e\u0301.md": "A decomposed name.\n"})
    keyed.run("build", "src", "--key", "key", "--format", "zip,tar.gz")
    keyed.run("verify", "dist", "--pubkey", "key.pub")
    keyed.exec("mv", "ship", "other", cwd="dist/plugins/game/skills")
    (found,) = keyed.json("verify", "dist", "--pubkey", "key.pub", expect=1)["diagnostics"]
    assert found["code"] == "plugin-differs"
    assert {"added: skills/other/SKILL.md", "missing: skills/ship/SKILL.md"} <= set(found["notes"])


def test_all_bad_input_is_reported_in_one_run(game):
    game.run("build", "src")
    game.run("keygen", "--out", "key", env={"CCGS_PACK_PASSWORD": "right"})
    game.write(
        {
            "empty/README.md": "Nothing.\n",
            "src/.claude/settings.json": '{\n"hooks": ,\n}',
            "src/.mcp.json": "[",
            "named/.claude-plugin/plugin.json": '{"name": "../up"}',
            "named/skills/a/SKILL.md": skill("a"),
        }
    )
    (game.path / "src/.claude/skills/plan/out.md").symlink_to(game.path / "empty/README.md")
    (game.path / "src/.claude/agents/critic.md").chmod(0)
    before = game.snapshot("dist")
    # Root reads any file unless it gives that right up.
    plain_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    command = ["build", "src", "empty", "named", "absent", "--key", "key", "--json"]
    outcome = game.exec(*plain_user, game.binary, *command, env={"CCGS_PACK_PASSWORD": "wrong"}, expect=1)
    errors = [found for found in json.loads(outcome.stdout)["diagnostics"] if found["severity"] == "error"]
    assert sorted((error["code"], error["file"], error["line"]) for error in errors) == [
        ("bad-json", "src/.claude/settings.json", 2),
        ("bad-json", "src/.mcp.json", 1),
        ("cannot-read", "src/.claude/agents/critic.md", None),
        ("link-leaves-source", "src/.claude/skills/plan/out.md", None),
        ("no-assets", "empty", None),
        ("no-source", "absent", None),
        ("path-leaves-source", "named/.claude-plugin/plugin.json", 1),
        ("wrong-password", "key", None),
    ]
    assert all(error["message"] and error["hint"] for error in errors)
    assert game.snapshot("dist") == before


def test_strict_refuses_what_is_otherwise_a_warning(game):
    game.run("build", "src", "--strict")
    before = game.snapshot("dist")
    game.write({"src/.claude/settings.json": hooks("Notification")})
    assert "error[unsupported-hook]" in game.run("build", "src", "--strict", expect=1).stderr
    assert game.snapshot("dist") == before
    assert "warning[unsupported-hook]" in game.run("build", "src").stderr


def test_notes_are_counted_and_only_json_lists_them(game):
    game.write(
        {"src/.claude/skills/ship/SKILL.md": skill("ship", "Read `.claude/docs/a.md`.\nRead `.claude/docs/b.md`.")}
    )
    outcome = game.run("build", "src", "--strict")
    assert outcome.stderr == ""
    assert "2 notes not shown" in outcome.stdout
    assert len([line for line in outcome.stdout.splitlines() if "has no runner for" not in line]) <= 8
    assert [found["code"] for found in game.json("build", "src")["diagnostics"]] == ["dangling-reference"] * 2


def test_json_says_what_was_built(game):
    result = game.json("build", "src")["result"]
    assert set(result) >= {"out", "marketplace", "key_id", "packs", "added", "changed", "removed"}
    assert set(result["added"]) == set(files_of(game, "dist")) - {".ccgs-pack-build.json"}
    (pack,) = result["packs"]
    assert pack["archives"] == [os.path.basename(PLUGIN), os.path.basename(LOOSE)]
    assert pack["assets"] == json.loads(game.read(pack["report"]))["assets"]
    assert [pack["assets"][kind] for kind in ("skills", "agents", "hooks", "rules", "mcp_servers")] == [2, 1, 1, 1, 1]
    again = game.json("build", "src")["result"]
    assert again["added"] + again["changed"] + again["removed"] == []


def shape(value, path=""):
    """Each key's path, with the type of its value."""
    if isinstance(value, dict):
        return {found for key, inner in value.items() for found in shape(inner, f"{path}.{key}")}
    if isinstance(value, list):
        return {found for inner in value for found in shape(inner, f"{path}[]")}
    return {(path, type(value))}


def test_the_report_keeps_the_keys_of_format_1(game):
    game.run("build", "src")
    sample = json.loads((REPO / "tests/fixtures/formats/report-1.json").read_text())
    report = json.loads(game.read("dist/reports/game.json"))
    assert report["format"] == sample["format"]
    assert shape(sample) <= shape(report)
    assert sum(report["totals"].values()) == len(report["items"])
    assert {name for name in GAME if name.startswith(".claude/")} <= {item["file"] for item in report["items"]}
