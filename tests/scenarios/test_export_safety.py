"""What no flag allows: links, damaged markers, and manifests that cannot be trusted."""

import hashlib
import json
import tomllib

import pytest

from harness.exporting import (
    CONFIG,
    EVERY_FLAG,
    MANIFEST,
    SKILL,
    backups,
    export,
    refused,
    refused_export,
    replace,
    skill,
    write_source,
)


@pytest.fixture(autouse=True)
def farm(world):
    write_source(world)
    world.write({"game/readme": "Mine.\n", "outside/file.md": "Not the project's.\n"})


def link(world, name, target):
    path = world.path / "game" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.mark.parametrize(
    ("name", "target", "real"),
    [
        ("AGENTS.md", "claude.MD", "claude.MD"),
        ("CLAUDE.md", "AGENTS.md", None),
        (".agents/skills", "../.claude/skills", ".claude/skills/mine/SKILL.md"),
        (".agents", ".Claude", ".Claude/skills/mine/SKILL.md"),
        (".claude/skills", "../.agents/skills", ".agents/skills/mine/SKILL.md"),
        (".claude/skills/sow", "../../.agents/skills/sow", None),
        (".claude", ".agents", ".agents/skills/mine/SKILL.md"),
        (".agents", "../outside", None),
        (".codex", "../outside", None),
        ("AGENTS.md", "../outside/file.md", None),
        (CONFIG, "../../outside/absent.toml", None),
    ],
)
def test_no_write_goes_through_a_link_to_claude_or_outside(world, name, target, real):
    world.write({real: skill("mine")} if real else {}, "game")
    link(world, name, target)
    for flags in [*EVERY_FLAG, ("--dry-run",)]:
        outcome = refused_export(world, "unsafe-path", *flags)
        assert outcome.codes.count("unsafe-path") == 1, outcome.stderr


@pytest.mark.parametrize("flags", EVERY_FLAG)
@pytest.mark.parametrize(
    ("name", "target", "real"),
    [
        ("AGENTS.md", "CLAUDE.md", "CLAUDE.md"),
        ("CLAUDE.md", "AGENTS.md", "AGENTS.md"),
        (".claude/CLAUDE.md", "../AGENTS.md", "AGENTS.md"),
    ],
)
def test_an_agents_md_that_is_claudes_too_is_never_written(world, name, target, real, flags):
    world.write({real: "My rule.\n"}, "game")
    link(world, name, target)
    before = world.snapshot()
    for _ in ("first", "again"):
        export(world, *flags)
        after = world.snapshot()
        assert before.items() <= after.items()
        assert [path for path in after.keys() - before if not path.startswith(("game/.codex", "game/.agents"))] == []
    block = world.read("game/.codex/docs/instructions/farm/block.md")
    assert "Rule of farm." in block
    assert tomllib.loads(world.read(f"game/{CONFIG}"))["developer_instructions"] == block
    world.run("uninstall", "--from", "game")
    assert world.snapshot() == before


def test_a_looping_link_in_claudes_folder_hides_no_other_link(world):
    for number in range(20):  # a folder's entries come in no fixed order
        link(world, f".claude/skills/loop{number}", f"loop{number}")
    link(world, ".claude/skills/sow", "../../.agents/skills/sow")
    refused_export(world, "unsafe-path")


def test_a_link_inside_the_project_is_followed_and_kept(world):
    world.write({"docs/rules.md": "My rule.\n"}, "game")
    link(world, "AGENTS.md", "docs/rules.md")
    before = world.snapshot("game")
    export(world)
    assert "Rule of farm" in world.read("game/docs/rules.md")
    world.run("uninstall", cwd="game")
    assert world.snapshot("game") == before


@pytest.mark.parametrize("place", ["game/.claude/skills", "outside/skills"])
def test_a_link_made_after_the_export_stops_an_uninstall(world, place):
    export(world)
    (world.path / place).parent.mkdir(exist_ok=True)
    (world.path / "game/.agents/skills").rename(world.path / place)
    link(world, ".agents/skills", world.path / place)
    refused(world, "unsafe-path", "uninstall", "--from", "game")


@pytest.mark.parametrize("project", ["farm/.claude", "farm/.claude/skills", "game/readme", "../home"])
def test_what_is_no_project_is_refused(world, project):
    refused(world, "not-a-project", "export", "farm", "--into", project, "--force")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<!-- END FARM -->", ""),
        ("<!-- BEGIN FARM -->", ""),
        ("<!-- END FARM -->", "<!-- END FARM -->\n<!-- BEGIN FARM -->\n<!-- END FARM -->"),
    ],
)
def test_damaged_markers_are_refused_by_name(world, old, new):
    export(world)
    replace(world, "game/AGENTS.md", old, new)
    before = world.snapshot()
    for outcome in (export(world, "--force", "--clean", expect=1), world.run("uninstall", cwd="game", expect=1)):
        assert "AGENTS.md" in outcome.stderr
        assert "FARM -->" in outcome.stderr
    assert world.snapshot() == before


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("../outside/file.md", "bad-manifest"),
        ("{work}/outside/file.md", "bad-manifest"),
        ("docs/../../outside/file.md", "bad-manifest"),
        (".claude/notes.md", "unsafe-path"),
        (".CLAUDE/notes.md", "unsafe-path"),
        ("src/CLAUDE.md", "unsafe-path"),
        ("Claude.md", "unsafe-path"),
        (".git/description", "unsafe-path"),
    ],
)
def test_a_hand_edited_manifest_reaches_nothing_forbidden(world, path, code):
    export(world)
    path = path.format(work=world.path)
    world.write({path: "Precious.\n"}, "game")
    manifest = json.loads(world.read(f"game/{MANIFEST}"))
    digest = hashlib.sha256(b"Precious.\n").hexdigest()
    manifest["packs"]["farm"]["files"].append({"path": path, "mode": "whole-file", "sha256": digest, "before": None})
    world.write({MANIFEST: json.dumps(manifest)}, "game")
    refused(world, code, "uninstall", "--from", "game")
    refused_export(world, code, "--force", "--clean")


def test_a_hand_edited_list_of_folders_spares_claudes(world):
    export(world)
    (world.path / "game/.claude/empty").mkdir(parents=True)
    replace(world, f"game/{MANIFEST}", '"folders": [', '"folders": [".claude", ".claude/empty",')
    world.run("uninstall", cwd="game", expect=None)
    assert (world.path / "game/.claude/empty").is_dir()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "bad-manifest"),
        ("[]", "bad-manifest"),
        ('<<<<<<< HEAD\n{"format": 1}', "bad-manifest"),
        ('{"format": 1, "packs": {"farm": {}}, "folders": []}', "bad-manifest"),
        ('{"format": 1.5, "packs": {}, "folders": []}', "bad-manifest"),
        ('{"format": 2}', "newer-format"),
        ('{"format": 4294967297, "packs": {}, "folders": []}', "newer-format"),
    ],
)
def test_an_unreadable_manifest_gets_no_guess(world, text, code):
    export(world)
    world.write({MANIFEST: text}, "game")
    refused_export(world, code, "--force", "--clean")
    refused(world, code, "uninstall", "--from", "game")
    refused(world, code, "status", "game")


def test_a_missing_manifest_is_reported_and_force_recovers(world):
    before = world.snapshot("game")
    export(world)
    replace(world, f"game/{SKILL}", "Last step", "My step")
    (world.path / "game" / MANIFEST).unlink()
    refused_export(world, "no-manifest")
    refused_export(world, "no-manifest", "--if-installed")
    refused(world, "no-manifest", "uninstall", "--from", "game")
    refused(world, "no-manifest", "status", "game")
    export(world, "--force")
    assert "My step" in backups(world, SKILL)[0]
    export(world, "--check")
    assert world.read("game/.codex/hooks.json").count("farm.sh'\"") == 1
    world.run("uninstall", cwd="game")
    left = {path for path, (content, _) in world.snapshot("game").items() if content and "backups" not in path}
    # Nothing says any more who wrote a seed, or what the edit was made to.
    assert left == {*before, SKILL, ".codex/docs/farm-notes.md", ".codex/models.toml"}


def test_force_does_not_claim_an_equal_entry_of_the_users(world):
    (world.path / "farm/.mcp.json").unlink()
    limits = "[skills]\nmax_context_tokens = 10000\n[agents]\nmax_concurrent_threads_per_session = 12\n"
    world.write({CONFIG: f"[features]\nomit_skill_descriptions = false\n{limits}"}, "game")
    before = world.snapshot("game")
    export(world, "--force")
    world.run("uninstall", cwd="game")
    assert world.snapshot("game") == before
