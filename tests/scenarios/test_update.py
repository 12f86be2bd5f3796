"""An export over an earlier one: edits, merges, dropped files and drift."""

import shutil
import tomllib

import pytest

from harness.exporting import (
    CONFIG,
    SKILL,
    append,
    backups,
    export,
    listed,
    refused_export,
    replace,
    skill,
    write_source,
)

UPSTREAM = {SKILL: "farm/.claude/skills/sow/SKILL.md", "AGENTS.md": "farm/CLAUDE.md"}
file_and_block = pytest.mark.parametrize("name", UPSTREAM)


@pytest.fixture(autouse=True)
def installed(world):
    write_source(world)
    world.write({"AGENTS.md": "My rule.\n", "src/main.c": "int main;\n"}, "game")
    export(world)


@file_and_block
def test_an_edit_survives_an_update_of_other_files(world, name):
    replace(world, f"game/{name}", "Last step", "My step")
    edited = world.read(f"game/{name}")
    export(world, "--check")
    world.write({".claude/skills/reap/SKILL.md": skill("reap")}, "farm")
    export(world, "--force")
    assert world.read(f"game/{name}") == edited
    assert ".agents/skills/reap/SKILL.md" in listed(world, "farm")


@file_and_block
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_changes_on_both_sides_merge_again_and_again(world, name, line_end):
    replace(world, f"game/{name}", "Last step", "My step")
    replace(world, f"game/{name}", "\n", line_end)
    for old, new in (("First step", "New start"), ("Second step", "New sequel")):
        expected = world.read(f"game/{name}").replace(old, new)
        replace(world, UPSTREAM[name], old, new)
        assert name in refused_export(world, "both-changed").stderr
        export(world, "--merge")
        assert world.read(f"game/{name}") == expected
        export(world, "--check")


@file_and_block
def test_a_merge_conflict_writes_nothing_until_forced(world, name):
    replace(world, f"game/{name}", "Last step", "My step")
    edited = world.read(f"game/{name}")
    replace(world, UPSTREAM[name], "Last step", "Their step")
    world.write({".claude/skills/reap/SKILL.md": skill("reap")}, "farm")
    refused_export(world, "merge-conflict", "--merge")
    export(world, "--merge", "--force")
    assert backups(world, name) == [edited]
    assert world.read(f"game/{name}") == edited.replace("My step", "Their step")


@pytest.mark.parametrize("damage", ["missing", "corrupt"])
def test_a_lost_base_stops_a_merge(world, damage):
    base = world.path / "game/.codex/manifest/farm.base.jsonl"
    base.unlink() if damage == "missing" else base.write_bytes(b"nonsense")
    replace(world, f"game/{SKILL}", "Last step", "My step")
    replace(world, UPSTREAM[SKILL], "First step", "New start")
    refused_export(world, "no-merge-base", "--merge")


def test_a_checkout_with_crlf_is_no_edit(world):
    for path, (content, _) in world.snapshot("game").items():
        if content and path.endswith((".md", ".toml", ".json", ".rules")):
            replace(world, f"game/{path}", "\n", "\r\n")
    export(world, "--check")
    for source in UPSTREAM.values():
        replace(world, source, "First step", "New start")
    export(world)
    world.run("uninstall", cwd="game")
    assert set(world.snapshot("game")) == {"AGENTS.md", "src", "src/main.c"}
    assert world.read("game/AGENTS.md") == "My rule.\r\n"


def test_what_the_pack_dropped_goes(world):
    shutil.rmtree(world.path / "farm/.claude/agents")
    for name in (".mcp.json", "CLAUDE.md", ".claude/settings.json"):
        (world.path / "farm" / name).unlink()
    export(world)
    world.write({"AGENTS.md": "My rule.\n", "src/main.c": "int main;\n"}, "fresh")
    export(world, into="fresh")
    assert world.snapshot("game") == world.snapshot("fresh")


def test_an_edited_entry_wins_until_clean(world):
    replace(world, f"game/{CONFIG}", "farm-server", "my-server")
    replace(world, "farm/.mcp.json", "farm-server", "new-server")
    export(world, "--merge")
    assert "my-server" in world.read(f"game/{CONFIG}")
    export(world, "--clean")
    assert tomllib.loads(world.read(f"game/{CONFIG}"))["mcp_servers"]["farm"]["command"] == "new-server"
    assert "my-server" in backups(world, CONFIG)[0]


def test_clean_regenerates_ours_and_touches_nothing_else(world):
    world.write({".agents/skills/sow/mine.md": "Mine.\n"}, "game")
    before = world.snapshot("game")
    for name in UPSTREAM:
        replace(world, f"game/{name}", "Last step", "My step")
    (world.path / "game/.codex/agents/farm-hand.toml").unlink()
    (world.path / "game/.codex/hooks/farm.sh").chmod(0o644)
    export(world, "--clean")
    assert {path: file for path, file in world.snapshot("game").items() if "backups" not in path} == before
    assert all("My step" in backups(world, name)[0] for name in UPSTREAM)


def test_check_lists_only_our_stale_files(world):
    append(world, "game/AGENTS.md", "Another rule.\n")
    world.write({".agents/skills/mine/SKILL.md": skill("mine")}, "game")
    export(world, "--check")
    replace(world, UPSTREAM[SKILL], "First step", "New start")
    (world.path / "game/.codex/agents/farm-hand.toml").unlink()
    said = refused_export(world, "stale", "--check").stderr
    assert SKILL in said
    assert "farm-hand.toml" in said
    assert "AGENTS.md" not in said
    assert "mine" not in said
    export(world)
    export(world, "--check")


def test_check_lists_the_stale_files_beside_a_conflict(world):
    replace(world, f"game/{SKILL}", "Last step", "My step")
    for source in UPSTREAM.values():
        replace(world, source, "First step", "New start")
    said = refused_export(world, "both-changed", "--check").stderr
    assert SKILL in said
    assert "AGENTS.md" in said


def test_if_installed_refreshes_and_is_silent_elsewhere(world):
    write_source(world, "mill", "grind")
    export(world, source="mill", into="other")
    world.write({"plain/readme": "Mine.\n"})
    replace(world, UPSTREAM[SKILL], "First step", "New start")
    before = world.snapshot()
    for project in ("other", "plain", "absent"):
        outcome = export(world, "--if-installed", into=project)
        assert outcome.stdout + outcome.stderr == ""
    assert world.snapshot() == before
    world.run("export", "farm", "--into", "game", "plain", "--if-installed")
    assert "New start" in world.read(f"game/{SKILL}")
    assert list(world.snapshot("plain")) == ["readme"]


def test_status_names_what_changed(world):
    assert "as it was installed" in world.run("status", cwd="game").stdout
    append(world, f"game/{SKILL}", "My step.\n")
    (world.path / "game/.codex/agents/farm-hand.toml").unlink()
    before = world.snapshot()
    (pack,) = world.json("status", "game")["result"]["packs"]
    changed = {file["path"]: file["found"] for file in pack["changed"]}
    assert changed == {SKILL: "edited", ".codex/agents/farm-hand.toml": "missing"}
    assert world.snapshot() == before
    assert "No pack" in world.run("status", "farm").stdout


def test_a_merge_in_a_git_hook_ignores_the_users_git_config(world):
    repository = world.git_init("game") / ".git"
    world.write({".gitconfig": "[merge]\nconflictStyle = of-a-newer-git\n"}, world.home)
    replace(world, f"game/{SKILL}", "Last step", "My step")
    expected = world.read(f"game/{SKILL}").replace("First step", "New start")
    replace(world, UPSTREAM[SKILL], "First step", "New start")
    export(world, "--merge", env={"GIT_DIR": repository})
    assert world.read(f"game/{SKILL}") == expected
